#include "reading.hpp"

#include <weir/kit/server_rows.hpp>
#include <weir/kit/server_sql.hpp>

#include "postgres_checks.hpp"

namespace adbc {

namespace {

constexpr size_t usual_batch_rows = 1024;

class Cursor final : public weir::Cursor, Occupant {
 public:
  Cursor(Connection& connection, const kit::SqlStatement& query, const weir::Schema& columns)
      : connection_(connection), columns_(columns), spool_(columns) {
    statement_.emplace(connection, query.text, query.values).query();
    importer_.emplace(statement_->schema(), columns);
    connection.occupant = this;
  }
  ~Cursor() override {
    if (connection_.occupant == this) connection_.occupant = nullptr;
  }

  const ArrowArray* fetch(size_t max_rows) override {
    if (failure_) throw Error(*failure_);
    max_rows_ = max_rows;
    if (!statement_) return spool_.read(reading_) ? spool_.unpack(reading_) : nullptr;
    const Slice slice = statement_->next(max_rows);
    return slice.rows == 0 ? nullptr : importer_.value().take(slice).array();
  }

 private:
  // The rest goes to a temporary file. A failure is the cursor's, and not the next user's.
  void make_way() override {
    try {
      Statement& statement = statement_.value();
      // The last batch may still be in use.
      Importer ahead(statement.schema(), columns_);
      spool_.write_all([&](kit::Spool::Reading& /*memory*/) {
        const Slice slice = statement.next(max_rows_);
        return slice.rows == 0 ? nullptr : ahead.take(slice).array();
      });
    } catch (const Error& error) {
      failure_ = error;
    }
    statement_.reset();
  }

  Connection& connection_;
  weir::Schema columns_;
  std::optional<Statement> statement_;
  std::optional<Importer> importer_;
  size_t max_rows_ = usual_batch_rows;
  kit::Spool spool_;
  kit::Spool::Reading reading_;
  std::optional<Error> failure_;
};

// Its columns would depend on the rows.
void require_listed_pivot(const kit::SqlStatement& query) {
  const auto end = query.words.end();
  const auto pivot = std::find_if(query.words.begin(), end, [](const std::string& word) {
    return kit::is_among(word, {"pivot", "pivot_wider"});
  });
  const auto on = std::find(pivot, end, "on");
  const auto aggregates = std::find(on, end, "using");
  if (on != end && std::find(pivot, on, "for") == on && std::find(on, aggregates, "in") == aggregates)
    throw Error("a PIVOT's columns must be known before the run").hint("list them: ON column IN ('a', 'b')");
}

// DuckDB foresees nothing for a query that has values, and starting it could take as long as running it.
weir::Schema describe_without_rows(Connection& connection, const kit::SqlStatement& query) {
  // A subquery's repeated names would be numbered.
  const Connection::Rows names =
      connection.rows_of(weir::format("select column_name from (describe {}\n)", query.text), query.values);
  Statement empty(connection, weir::format("from ({}\n) limit 0", query.text), query.values);
  empty.query();
  weir::Schema columns = schema_of(**empty.schema());
  for (size_t i = 0; i < columns.size(); ++i) columns[i].name = names.at(i)[0];
  return columns;
}

}  // namespace

bool only_reads(const kit::SqlStatement& statement) {
  kit::SqlStatement as_select = statement;
  if (kit::is_among(statement.word(0), {"from", "pivot", "unpivot", "summarize"}))
    as_select.words[0] = "select";
  return kit::only_reads(as_select);
}

kit::SqlStatement one_query(const weir::Sql& sql, const kit::SqlDialect& dialect) {
  std::vector<kit::SqlStatement> statements = kit::split_statements(sql, dialect);
  if (statements.size() != 1 || !adbc::only_reads(statements[0])) throw kit::not_one_query();
  return std::move(statements[0]);
}

weir::Schema describe_query(Connection& connection, const kit::SqlStatement& query,
                            const weir::Schema& declared) {
  const Make make = connection.database->make;
  if (make == Make::duckdb) require_listed_pivot(query);
  try {
    if (make == Make::postgres) require_no_oids(connection, query);
    if (make == Make::duckdb && !query.values.empty())
      return kit::with_declared_types(describe_without_rows(connection, query), declared);
    Statement statement(connection, query.text, query.values);
    if (const Owned<ArrowSchema> schema = statement.foresee())
      return kit::with_declared_types(schema_of(*schema), declared);
    statement.query();
    return kit::with_declared_types(schema_of(**statement.schema()), declared);
  } catch (Error& error) {
    // An earlier task may make what is missing.
    throw error.may_appear_later();
  }
}

std::unique_ptr<weir::Cursor> open_cursor(Connection& connection, const kit::SqlStatement& query,
                                          const weir::Schema& columns) {
  return std::make_unique<Cursor>(connection, query, columns);
}

void give_rows(Statement& statement, weir::Results& results) {
  statement.query();
  const weir::Schema columns = schema_of(**statement.schema());
  results.columns(weir::names_of(columns));
  Importer importer(statement.schema(), columns);
  bool is_wanted = true;
  for (Slice slice = statement.next(usual_batch_rows); slice.rows > 0;
       slice = statement.next(usual_batch_rows)) {
    if (!is_wanted) continue;
    const weir::Batch batch = importer.take(slice);
    for (size_t row = 0; is_wanted && row < batch.rows(); ++row) {
      weir::Row values;
      for (size_t i = 0; i < batch.width(); ++i) values.push_back(batch[i].value(row));
      is_wanted = results.row(values);
    }
  }
}

}  // namespace adbc
