#include "loading.hpp"

#include <weir/kit/server_rounding.hpp>
#include <weir/kit/spelling.hpp>

#include "catalog.hpp"
#include "postgres_text.hpp"

namespace odbc {

namespace {

class Chunk : public weir::BulkChunk {
 public:
  Chunk(const Connection& connection, const std::vector<ColumnFacts>& targets,
        const std::vector<PostgresTextColumn>& checked)
      : schema_(schema_of(targets)), checked_(checked), elements_(checked.size()) {
    for (const ColumnFacts& target : targets)
      parameters.emplace_back(connection.product(), connection.is_wide(), target);
  }

  void add(const ArrowArray* array) override {
    const weir::Batch batch(schema_, array);
    for (size_t i = 0; i < batch.width(); ++i) {
      try {
        parameters[i].add(batch[i]);
      } catch (Error& error) {
        clear();
        throw error.within(weir::format("column '{}'", schema_[i].name));
      }
    }
    for (size_t i = 0; i < checked_.size(); ++i)
      add_array_elements(batch[checked_[i].position], elements_[i]);
  }

  void require_kept(Connection& connection) const {
    for (size_t i = 0; i < checked_.size(); ++i) checked_[i].require_kept(connection, elements_[i]);
  }

  size_t rows() const { return parameters[0].rows(); }
  void clear() {
    for (Parameter& parameter : parameters) parameter.clear();
    for (std::string& elements : elements_) elements.clear();
  }

  // Each row of an array takes the room of its longest, so a long value goes with few others.
  size_t end_of_array(size_t first_row, size_t most_rows) const {
    constexpr size_t most_bytes = 4 << 20;
    std::vector<size_t> widths(parameters.size());
    size_t end = first_row;
    for (; end < rows() && end - first_row < most_rows; ++end) {
      size_t row_size = 0;
      for (size_t i = 0; i < widths.size(); ++i)
        row_size += widths[i] = std::max(widths[i], parameters[i].size_of(end));
      if (end > first_row && row_size * (end + 1 - first_row) > most_bytes) break;
    }
    return end;
  }

  std::vector<Parameter> parameters;

 private:
  weir::Schema schema_;
  const std::vector<PostgresTextColumn>& checked_;
  std::vector<std::string> elements_;  // for each of those
};

std::vector<ColumnFacts> targets_of(Connection& connection, const weir::Table& table) {
  const auto all = facts_of_table(connection, table.name);
  if (!all) throw Error("there is no table '{}'", table.name).hint("check its name");
  std::vector<ColumnFacts> targets;
  for (const weir::Field& column : table.columns) {
    targets.push_back((*all)[kit::require_name(weir::names_of(schema_of(*all)), column.name, nullptr)]);
    targets.back().type = column.type;
  }
  if (connection.product() != Product::mysql) return targets;
  kit::require_mysql_rollback(connection, table.name);
  auto declared = kit::mysql_columns(connection, table.name);
  for (ColumnFacts& target : targets) target.mysql = declared[target.name];
  return targets;
}

std::string placeholder_for(Product product, const ColumnFacts& target) {
  // As a datetime2, .003 would not equal the 300th of a second that a key holds.
  if (product == Product::sql_server && target.type_name == "datetime") return "cast(? as datetime)";
  if (product != Product::postgres || target.type_name != "money") return "?";
  return weir::format("(select {} from cast(? as text) as v)", kit::PostgresRounding::as_money("v"));
}

std::string placeholders_for(Product product, const std::vector<ColumnFacts>& targets) {
  std::vector<std::string> all;
  for (const ColumnFacts& target : targets) all.push_back(placeholder_for(product, target));
  return weir::join(all);
}

class Bulk : public kit::CountingBulk {
 public:
  Bulk(Connection& connection, const weir::Table& table)
      : connection_(connection),
        targets_(targets_of(connection, table)),
        is_upsert_(!table.keys.empty()),
        statement_(connection) {
    if (connection.product() == Product::postgres)
      checked_ = postgres_text_columns(connection, table.name, targets_);
    statement_.prepare(insert_statement(connection.product(), connection, table,
                                        placeholders_for(connection.product(), targets_)));
    // A driver without arrays says so, or puts 1 in place of the size. SQLite's loses bytes from them.
    if (connection.product() == Product::sqlite ||
        SQLSetStmtAttr(statement_.handle(), SQL_ATTR_PARAMSET_SIZE, as_attribute(statuses_.size()), 0) !=
            SQL_SUCCESS)
      statuses_.resize(1);
    SQLSetStmtAttr(statement_.handle(), SQL_ATTR_PARAM_STATUS_PTR, statuses_.data(), 0);
  }

  std::unique_ptr<weir::BulkChunk> chunk() const override {
    return std::make_unique<Chunk>(connection_, targets_, checked_);
  }

  void send(weir::BulkChunk& given) override {
    auto& chunk = static_cast<Chunk&>(given);
    numbering(chunk.rows(), [&] { write(chunk); });
  }

  void try_send(weir::BulkChunk& chunk) override {
    connection_.all_or_nothing([&] { write(static_cast<Chunk&>(chunk)); });
  }

  void finish() override {
    connection_.confirm_unbroken();
    connection_.require_undoable();
  }

 private:
  void write(Chunk& chunk) {
    try {
      connection_.require_unbroken();
      const kit::CancelWatch::Scope watched(connection_.watch);
      chunk.require_kept(connection_);
      for (size_t row = 0; row < chunk.rows();) {
        const size_t end = chunk.end_of_array(row, statuses_.size());
        write_array(chunk, std::exchange(row, end), end);
      }
    } catch (const Error&) {
      chunk.clear();
      connection_.is_broken = true;
      SQLFreeStmt(statement_.handle(), SQL_CLOSE);
      if (is_upsert_ && connection_.product() == Product::mysql &&
          connection_.last_failure().number == kit::mysql_upsert_clash)
        throw kit::upsert_clash();
      throw;
    }
    chunk.clear();
  }

  void write_array(Chunk& chunk, size_t first_row, size_t end_row) {
    const SQLHSTMT handle = statement_.handle();
    if (statuses_.size() > 1)
      statement_.check(SQLSetStmtAttr(handle, SQL_ATTR_PARAMSET_SIZE, as_attribute(end_row - first_row), 0));
    for (size_t i = 0; i < chunk.parameters.size(); ++i)
      statement_.check(chunk.parameters[i].bind(handle, i, first_row, end_row));
    std::ranges::fill(statuses_, SQL_PARAM_SUCCESS);
    statement_.execute();
    while (statement_.next_result()) {
    }
    const auto refused = [](std::string_view why) {
      return Error("{}", why).of_kind(WEIR_PROBLEM_DATA).hint("correct the data, or the table");
    };
    for (const Diagnostic& message : statement_.messages) {
      // An index with IGNORE_DUP_KEY drops the row, and only says so.
      const bool is_dropped = connection_.product() == Product::sql_server && message.number == 3604;
      if (is_dropped || kit::is_among(message.state, {"01004", "01S01", "01S07"}))
        throw refused(message.message);
    }
    if (std::any_of(
            statuses_.begin(), statuses_.begin() + static_cast<ptrdiff_t>(end_row - first_row),
            [](SQLUSMALLINT status) { return status == SQL_PARAM_ERROR || status == SQL_PARAM_UNUSED; }))
      throw Error("the driver did not write a row, and gave no reason").hint("look at the server's log");
    if (connection_.product() == Product::mysql) kit::require_no_mysql_warning(connection_);
  }

  Connection& connection_;
  std::vector<ColumnFacts> targets_;
  std::vector<PostgresTextColumn> checked_;
  bool is_upsert_;
  std::vector<SQLUSMALLINT> statuses_ = std::vector<SQLUSMALLINT>(1024);
  Statement statement_;
};

}  // namespace

std::unique_ptr<weir::Bulk> open_bulk(Connection& connection, const weir::Table& table) {
  return std::make_unique<Bulk>(connection, table);
}

}  // namespace odbc
