#include "loading.hpp"

#include <weir/kit/print.hpp>
#include <weir/kit/server_text.hpp>
#include <weir/kit/spelling.hpp>

#include "statement.hpp"

namespace mysql {

namespace {

// The columns that are written, each with the type that its values have.
using Targets = std::vector<ColumnFacts>;

void add_load_field(std::string& out, std::string_view text) {
  const auto is_special = [](char c) { return c == '\t' || c == '\n' || c == '\\'; };
  while (true) {
    const char* special = std::ranges::find_if(text, is_special);
    out.append(text.begin(), special);
    if (special == text.end()) return;
    out.append({'\\', *special});
    text = {special + 1, text.end()};
  }
}

// No literal needs an escape, so none can be read in two ways.
void add_literal(std::string& out, std::string_view text, const ColumnFacts& target) {
  const weir::Type type = target.field.type;
  if (type.is_integer() || type.id == WEIR_BOOL) {
    out += text;
  } else if (type.id == WEIR_BYTES) {
    out.append("x'").append(text) += '\'';
  } else if (std::ranges::none_of(text, [](char c) { return c == '\'' || c == '\\'; })) {
    out.append("'").append(text) += '\'';
  } else {
    out += kit::mysql_literal(text);
  }
}

class Chunk : public weir::BulkChunk {
 public:
  Chunk(const Targets& targets, bool is_for_load)
      : targets_(targets),
        schema_(schema_of(targets)),
        is_for_load_(is_for_load),
        printers_(targets.size()),
        hex_(targets.size()) {}

  void add(const ArrowArray* array) override {
    const weir::Batch batch(schema_, array);
    std::vector<weir::Column> columns;
    for (size_t i = 0; i < batch.width(); ++i) {
      try {
        targets_[i].declared.require_kept(batch[i]);
        if (schema_[i].type.id == WEIR_BYTES) kit::print_column(batch[i], hex_[i]);
        columns.push_back(schema_[i].type.id == WEIR_BYTES
                              ? hex_[i].finish()
                              : printers_[i].print(batch[i], targets_[i].decimals));
      } catch (Error& error) {
        throw error.within(weir::format("column '{}'", schema_[i].name));
      }
    }
    for (size_t row = 0; row < batch.rows(); ++row) {
      is_for_load_ ? add_line(columns, row) : add_tuple(columns, row);
      row_ends.push_back(text.size());
    }
  }

  void clear() {
    text.clear();
    row_ends.clear();
  }

  std::string text;
  std::vector<size_t> row_ends;

 private:
  void add_line(const std::vector<weir::Column>& columns, size_t row) {
    for (size_t i = 0; i < columns.size(); ++i) {
      if (columns[i].is_null(row)) {
        text += "\\N";
      } else if (schema_[i].type.id == WEIR_STRING) {
        add_load_field(text, columns[i].text(row));
      } else {
        text += columns[i].text(row);
      }
      text += '\t';
    }
    text.back() = '\n';
  }

  void add_tuple(const std::vector<weir::Column>& columns, size_t row) {
    text += ",(";
    for (size_t i = 0; i < columns.size(); ++i) {
      if (columns[i].is_null(row)) {
        text += "null";
      } else {
        add_literal(text, columns[i].text(row), targets_[i]);
      }
      text += ',';
    }
    text.back() = ')';
  }

  const Targets& targets_;
  weir::Schema schema_;
  bool is_for_load_;
  std::vector<kit::ServerText> printers_;
  std::vector<kit::ColumnBuilder> hex_;
};

Targets targets_of(Connection& connection, const weir::Table& table) {
  const std::optional<Targets> all = facts_of_table(connection, table.name);
  if (!all) throw Error("there is no table '{}'", table.name).hint("check its name");
  const std::vector<std::string> names = weir::names_of(schema_of(*all));
  auto declared = kit::mysql_columns(connection, table.name);
  Targets targets;
  for (const weir::Field& column : table.columns) {
    targets.push_back((*all)[kit::require_name(names, column.name, nullptr)]);
    targets.back().declared = declared[targets.back().field.name];
    targets.back().field = column;
  }
  return targets;
}

std::string load_statement(std::string_view table, const Targets& targets) {
  std::vector<std::string> fields;
  std::vector<std::string> conversions;
  for (const ColumnFacts& target : targets) {
    const std::string name = kit::quote_name(target.field.name, kit::mysql_dialect);
    const std::string variable = weir::format("@weir_{}", fields.size());
    // As text, the year 0 would be 2000.
    const bool is_number = target.is_bit || target.declared.is_year();
    const bool is_converted = is_number || target.field.type.id == WEIR_BYTES;
    fields.push_back(is_converted ? variable : name);
    if (is_converted)
      conversions.push_back(
          weir::format(is_number ? "{} = cast({} as unsigned)" : "{} = unhex({})", name, variable));
  }
  return weir::format(
      "load data local infile 'rows' into table {} character set utf8mb4 fields terminated by x'09' escaped "
      "by "
      "x'5c' lines terminated by x'0a' ({}){}{}",
      table, weir::join(fields), conversions.empty() ? "" : " set ", weir::join(conversions));
}

class Bulk : public kit::CountingBulk {
 public:
  Bulk(Connection& connection, const weir::Table& table)
      : connection_(connection), targets_(targets_of(connection, table)) {
    kit::require_mysql_rollback(connection, table.name);
    const std::vector<std::string> server = connection.run("select @@local_infile, @@max_allowed_packet")[0];
    const std::string name = kit::quote_table(table.name, kit::mysql_dialect);
    uses_load_ = table.keys.empty() && server[0] == "1";
    packet_size_ = std::stoull(server[1]);
    head_ = uses_load_ ? load_statement(name, targets_)
                       : weir::format("insert into {} ({}) values ", name,
                                      kit::quote_names(weir::names_of(table.columns), kit::mysql_dialect));
    if (!table.keys.empty()) tail_ = kit::mysql_upsert_clause(connection, table);
  }

  std::unique_ptr<weir::BulkChunk> chunk() const override {
    return std::make_unique<Chunk>(targets_, uses_load_);
  }

  void send(weir::BulkChunk& given) override {
    auto& chunk = static_cast<Chunk&>(given);
    numbering(chunk.row_ends.size(), [&] { write(chunk); });
  }

  void try_send(weir::BulkChunk& chunk) override {
    connection_.run("savepoint weir_rows");
    try {
      write(static_cast<Chunk&>(chunk));
    } catch (const Error& error) {
      if (error.kind() == WEIR_PROBLEM_DATA) connection_.run("rollback to weir_rows");
      throw;
    }
  }

  // A view or a trigger may lead to another table.
  void finish() override {
    connection_.require_unbroken();
    connection_.require_undoable();
  }

 private:
  void write(Chunk& chunk) {
    if (chunk.row_ends.empty()) return;
    try {
      connection_.require_unbroken();
      connection_.restore_settings();
      const kit::CancelWatch::Scope watched(connection_.watch);
      uses_load_ ? load(chunk) : insert(chunk);
    } catch (const Error&) {
      chunk.clear();
      if (!tail_.empty() && connection_.last_failure() == kit::mysql_upsert_clash) throw kit::upsert_clash();
      throw;
    }
    chunk.clear();
  }

  // With LOCAL, the server skips or bends a bad row and only warns, even in strict mode.
  void load(const Chunk& chunk) {
    connection_.load(head_, chunk.text);
    const uint64_t loaded = connection_.affected_rows();
    if (connection_.has_warnings()) kit::require_no_mysql_warning(connection_);
    if (loaded == chunk.row_ends.size()) return;
    throw Error("the table took {} of {} rows", loaded, chunk.row_ends.size())
        .of_kind(WEIR_PROBLEM_DATA)
        .hint("look at its triggers");
  }

  void insert(const Chunk& chunk) {
    const size_t room = packet_size_ - std::min(packet_size_, head_.size() + tail_.size() + 1);
    for (size_t start = 0; start < chunk.text.size();) {
      const auto beyond = std::ranges::upper_bound(chunk.row_ends, start + room);
      const size_t end = beyond == chunk.row_ends.begin() ? 0 : *std::prev(beyond);
      if (end <= start) {
        throw Error("a row takes more than the {} bytes that the server accepts at once", packet_size_)
            .of_kind(WEIR_PROBLEM_DATA)
            .hint("raise the server's max_allowed_packet");
      }
      connection_.run(std::string(head_).append(chunk.text, start + 1, end - start - 1).append(tail_));
      if (connection_.has_warnings()) kit::require_no_mysql_warning(connection_);
      start = end;
    }
  }

  Connection& connection_;
  Targets targets_;
  bool uses_load_ = false;
  size_t packet_size_ = 0;
  std::string head_;
  std::string tail_;
};

}  // namespace

std::unique_ptr<weir::Bulk> open_bulk(Connection& connection, const weir::Table& table) {
  return std::make_unique<Bulk>(connection, table);
}

}  // namespace mysql
