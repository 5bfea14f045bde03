#include "writing.hpp"

#include <weir/kit/server_rounding.hpp>
#include <weir/kit/server_sql.hpp>

#include "binary.hpp"
#include "statements.hpp"
#include "tables.hpp"

namespace postgres {

namespace {

namespace kit = weir::kit;
using weir::Error;

// For a column that travels as text.
std::string from_text(const TableColumn& column, const std::string& text) {
  return column.type.oid == money_oid ? kit::PostgresRounding::as_money(text)
                                      : text + "::" + column.type_name;
}

kit::PostgresRounding rounding_on(Link& link) {
  return kit::PostgresRounding([&link](const std::string& query) {
    const Result result = link.run(query);
    kit::PostgresRounding::Rows rows;
    for (int row = 0; row < PQntuples(result.get()); ++row) {
      rows.emplace_back();
      for (int i = 0; i < PQnfields(result.get()); ++i) rows.back().emplace_back(cell(result, row, i));
    }
    return rows;
  });
}

// The statements that write a table. Where COPY cannot, an INSERT takes an array for each column: a
// temporary table would keep the transaction from being prepared.
struct Plan {
  Plan(const weir::Table& table, const TableShape& shape, const kit::PostgresRounding& rounding)
      : uses_copy(shape.takes_copy && table.keys.empty()) {
    std::vector<std::string> arrays;

    std::vector<std::string> values;
    std::vector<std::string> checks;
    for (const weir::Field& field : table.columns) {
      const TableColumn& column = find(table, shape, field);
      const std::string alias = weir::format("c{}", arrays.size());
      arrays.push_back(
          weir::format("unnest(${}::{}[]) as {}", arrays.size() + 1, counterpart_of(field.type).name, alias));
      second_digits.push_back(column.type.modifier < 0 ? 6 : column.type.modifier);
      uses_copy = uses_copy && column.type.native();
      values.push_back(column.type.native() ? alias : from_text(column, alias));
      if (column.type.native()) continue;
      const std::string is_changed =
          rounding.condition(std::to_string(column.type.oid), std::to_string(column.type.modifier), alias);
      if (!is_changed.empty())
        checks.push_back(weir::format("({}, {}, {})", literal(column.name), alias, is_changed));
    }
    const std::string target = weir::format("{} ({})", kit::quote_table(table.name, dialect),
                                            kit::quote_names(weir::names_of(table.columns), dialect));

    const std::string rows = weir::format("(select {}) as given", weir::join(arrays));
    statement = uses_copy ? weir::format("copy {} from stdin (format binary)", target)
                          : weir::format("insert into {} overriding system value select {} from {}{}", target,
                                         weir::join(values), rows,
                                         (table.keys.empty() ? "" : kit::on_conflict_clause(table, dialect)));
    if (!checks.empty()) {
      rounding_query = weir::format(
          "select name, value from {}, lateral (values {}) as checks (name, value, differs) "
          "where differs limit 1",
          rows, weir::join(checks));
    }
  }

  bool uses_copy;
  std::string statement;
  // Gives a column and a value, if one that travels as text would not be kept whole. Empty if none could.
  std::string rounding_query;
  std::vector<int> second_digits;

 private:
  static const TableColumn& find(const weir::Table& table, const TableShape& shape,
                                 const weir::Field& field) {
    for (const TableColumn& column : shape.columns) {
      if (column.name == field.name && column.type.native().value_or(weir::Type()) == field.type)
        return column;
    }
    throw Error("the table '{}' has no column '{}' of the type {}", table.name, field.name, field.type)
        .hint("run again, if the table was altered meanwhile");
  }
};

struct Chunk : weir::BulkChunk {
  Chunk(const weir::Schema& columns, const Plan& plan) : rows(columns, plan.second_digits) {}
  void add(const ArrowArray* batch) override { rows.add(batch); }

  EncodedRows rows;
};

// One COPY goes on from chunk to chunk, until the connection is needed for something else.
class Copy : public Stream {
 public:
  Copy(Link& link, const std::string& statement, std::string table)
      : link_(link), statement_(statement), table_(std::move(table)) {}
  ~Copy() override {
    if (link_.is_occupied_by(*this)) link_.abandon();
  }

  void send(const EncodedRows& rows) {
    if (!is_open_) {
      link_.run(statement_);
      link_.occupy(*this);
      is_open_ = true;
      rows_before_ = rows_sent_;
      link_.put_copy(copy_header);
    }
    require_unbroken();
    link_.put_copy(rows.bytes());
    rows_sent_ += rows.count();
  }

  void end() {
    if (!is_open_) return;
    require_unbroken();
    link_.leave();
    is_open_ = false;
    link_.put_copy(copy_trailer);
    try {
      link_.end_copy();
    } catch (Error& error) {
      if (error.kind() == WEIR_PROBLEM_DATA && names_rows) error.within(place_of_refusal());
      throw;
    }
  }

  // The refusal may then reach another caller first.
  void make_way() override {
    try {
      end();
    } catch (const Error& error) {
      refusal = error;
      throw;
    }
  }

  std::optional<Error> refusal;
  bool names_rows = true;

 private:
  // The server counts the rows of each COPY, and says so in its own language.
  std::string place_of_refusal() const {
    constexpr std::string_view label = ", line ";
    const std::string& context = link_.error_context();
    const size_t start = context.rfind(label);
    if (start == std::string::npos ||
        context.find("COPY ", context.rfind('\n', start) + 1) == std::string::npos)
      return weir::format("a row for '{}'", table_);
    char* rest = nullptr;
    const size_t line = std::strtoull(context.c_str() + start + label.size(), &rest, 10);
    return weir::format("row {} for '{}'{}", rows_before_ + line, table_, on_one_line(rest));
  }

  void require_unbroken() const {
    if (!link_.is_occupied_by(*this))
      throw Error("the load was broken off").hint("see the error before this one");
  }

  Link& link_;
  const std::string& statement_;
  std::string table_;
  size_t rows_sent_ = 0;
  size_t rows_before_ = 0;  // the COPY that is open
  bool is_open_ = false;
};

class Bulk : public weir::Bulk {
 public:
  Bulk(Link& link, const weir::Table& table)
      : link_(link),
        columns_(table.columns),
        plan_(table, shape_of_table(link, table.name), rounding_on(link)),
        copy_(link, plan_.statement, table.name) {}

  std::unique_ptr<weir::BulkChunk> chunk() const override { return std::make_unique<Chunk>(columns_, plan_); }

  void send(weir::BulkChunk& chunk) override {
    EncodedRows& rows = static_cast<Chunk&>(chunk).rows;
    if (copy_.refusal) throw Error(*copy_.refusal);
    if (rows.count() > 0) plan_.uses_copy ? copy_.send(rows) : insert(rows);
    rows.clear();
  }

  void try_send(weir::BulkChunk& chunk) override {
    copy_.names_rows = false;
    bool has_begun = false;
    try {
      link_.attempt([&] {
        has_begun = true;
        send(chunk);
        copy_.end();
      });
    } catch (Error& error) {
      static_cast<Chunk&>(chunk).rows.clear();
      // What failed before was another's work, and is no verdict on these rows.
      if (!has_begun && error.kind() == WEIR_PROBLEM_DATA) error.of_kind(WEIR_PROBLEM_OTHER);
      throw;
    }
  }

  void finish() override {
    if (copy_.refusal) throw Error(*copy_.refusal);
    copy_.end();
  }

 private:
  void insert(const EncodedRows& rows) {
    const Parameters arrays = rows.as_arrays();
    const Result rounded = plan_.rounding_query.empty() ? nullptr : link_.run(plan_.rounding_query, arrays);
    if (PQntuples(rounded.get()) > 0)
      throw kit::PostgresRounding::refusal(cell(rounded), cell(rounded, 0, 1));
    link_.run(plan_.statement, arrays);
  }

  Link& link_;
  weir::Schema columns_;
  Plan plan_;
  Copy copy_;
};

}  // namespace

std::unique_ptr<weir::Bulk> open_bulk(Link& link, const weir::Table& table) {
  return std::make_unique<Bulk>(link, table);
}

}  // namespace postgres
