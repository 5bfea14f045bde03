#include "session.hpp"

#include <weir/kit/server_sql.hpp>

#include "loading.hpp"
#include "postgres_checks.hpp"
#include "reading.hpp"

namespace adbc {

namespace {

// ADBC has no savepoints, and after an error some databases roll back at COMMIT and call that a success. So
// any failure spoils the transaction, whoever began it.
class Session : public weir::Session {
 public:
  Session(weir::Context context, std::shared_ptr<Database> database, const Product& product,
          bool is_read_only)
      : connection_(context, std::move(database), product.dialect),
        product_(product),
        is_read_only_(is_read_only),
        markers_{"weir_commits", "(id varchar(64) not null primary key)", connection_,
                 [this] { return open_apart(); }} {
    if (is_read_only && make() == Make::postgres) connection_.run("set default_transaction_read_only = on");
  }

  bool in_transaction() noexcept override { return is_managed_ || is_manual_; }
  bool has_state() noexcept override { return in_transaction() || temporary_tables_.any(); }

  void begin(std::string_view /*id*/, uint32_t /*isolation*/) override {
    require_unspoiled();
    if (!is_manual_) connection_.start_transaction();
    is_managed_ = true;
    has_written_ = false;
  }

  void settle() override { confirm_unspoiled(); }

  std::optional<std::string> mark(std::string_view marker, bool is_needed) override {
    confirm_unspoiled();
    if (is_manual_ || (!is_needed && !connection_.has_table(markers_.name))) return std::nullopt;
    // It could not be declined after a failure.
    return markers_.add(marker, true);
  }
  bool has_marker(std::string_view marker, std::string_view /*proof*/) override {
    // The usual probe counts on the key, which some databases do not enforce.
    Connection fresh(connection_.context, connection_.database, product_.dialect);
    const kit::MarkerTable committed{markers_.name, "", fresh, [] { return nullptr; }};
    return committed.has(marker) || (!product_.is_embedded && markers_.has(marker));
  }
  void forget_markers(std::string_view prefix) override { markers_.forget(prefix); }

  void commit() override {
    confirm_unspoiled();
    try {
      if (!is_manual_) connection_.commit_transaction();
    } catch (Error& error) {
      throw error.kind() == WEIR_PROBLEM_DATA ? error : kit::in_doubt(error);
    }
    is_managed_ = false;
  }

  void rollback() override {
    if (is_managed_ && is_manual_) {
      is_spoiled_ = is_spoiled_ || has_written_;
      is_managed_ = false;
      return;
    }
    is_spoiled_ = false;
    if (std::exchange(is_managed_, false)) connection_.undo_transaction();
    if (std::exchange(is_manual_, false)) connection_.run("rollback");
  }

  void execute(const weir::Sql& script, weir::Results& results) override {
    for (const kit::SqlStatement& statement : kit::split_statements(script, product_.dialect)) {
      try {
        admit(statement);
        execute(statement, results);
      } catch (Error& error) {
        throw statement.locate(error);
      }
    }
  }

  void try_execute(const weir::Sql& script) override {
    try {
      weir::Results ignored;
      execute(script, ignored);
    } catch (const Error& error) {
      throw no_way_back(error);
    }
  }

  weir::Schema describe(const weir::Sql& query, const weir::Schema& declared) override {
    require_unspoiled();
    return describe_query(connection_, one_query(query, product_.dialect), declared);
  }
  std::unique_ptr<weir::Cursor> read(const weir::Sql& query, const weir::Schema& columns) override {
    require_unspoiled();
    const kit::SqlStatement statement = one_query(query, product_.dialect);
    if (is_read_only_ && writes_within(statement)) throw could_write();
    return open_cursor(connection_, statement, columns);
  }

  std::optional<weir::Schema> describe_table(std::string_view table) override {
    require_unspoiled();
    if (!connection_.has_table(table)) return std::nullopt;
    return layout_of_table(connection_, table).columns;
  }

  std::vector<std::string> primary_key(std::string_view table) override {
    const size_t dot = table.find('.');
    const Connection::Rows keys = connection_.run(
        "select column_name, table_name, table_schema, current_schema() from "
        "information_schema.table_constraints "
        "join information_schema.key_column_usage using (constraint_catalog, constraint_schema, "
        "constraint_name, table_schema, table_name) where constraint_type = 'PRIMARY KEY'");
    const auto same = [](std::string_view a, std::string_view b) {
      return weir::ascii_lower(a) == weir::ascii_lower(b);
    };
    std::vector<std::string> names;
    for (const auto& row : keys) {
      if (same(row[1], table.substr(dot + 1)) &&
          same(row[2], dot == std::string_view::npos ? row[3] : table.substr(0, dot)))
        names.push_back(row[0]);
    }
    return names;
  }

  void create_table(const weir::Table& table) override {
    require_loadable();
    if (connection_.has_table(table.name)) return;
    if (product_.declare != nullptr) {
      connection_.run(
          kit::create_table_sql(table, product_.dialect,
                                [this](weir::Type type, bool /*is_key*/) { return product_.declare(type); }));
      return;
    }
    connection_.create_table(table.name, table.columns);
    if (table.keys.empty()) return;
    connection_.run(weir::format("alter table {} add primary key ({})",
                                 kit::quote_table(table.name, product_.dialect),
                                 kit::quote_names(table.keys, product_.dialect)));
  }

  std::unique_ptr<weir::Bulk> write(const weir::Table& table) override {
    require_loadable();
    return open_bulk(connection_, table, product_.stages);
  }

 private:
  Make make() const { return connection_.database->make; }

  std::unique_ptr<kit::PlainConnection> open_apart() const {
    if (product_.is_embedded) return nullptr;
    return std::make_unique<Connection>(connection_.context, connection_.database, product_.dialect);
  }

  void require_unspoiled() const {
    if (is_spoiled_) throw kit::transaction_ended_early();
  }
  // Also sends the rows that wait, and finds a failure that only the database has seen.
  void confirm_unspoiled() {
    require_unspoiled();
    connection_.run("select 1");
  }
  void require_loadable() {
    require_unspoiled();
    has_written_ = true;
  }

  void admit(const kit::SqlStatement& statement) {
    connection_.context.stop_if_cancelled();
    if (is_managed_ && statement.controls_transaction) throw kit::transaction_control_refused();
    if (kit::rolls_back(statement)) is_spoiled_ = false;
    require_unspoiled();
    if (is_manual_ && statement.controls_transaction && !kit::rolls_back(statement)) confirm_unspoiled();
    if (is_read_only_ && !statement.controls_transaction &&
        (!adbc::only_reads(statement) || writes_within(statement)))
      throw could_write();
    // No lock, marker or other session of this run would know of that database.
    if (make() == Make::duckdb && kit::is_among(statement.word(0), {"attach", "explain", "prepare"}) &&
        statement.has_word("attach"))
      throw Error("ATTACH could lose rows that another connection commits")
          .hint("give that database a connection of its own, and move rows with a data_flow");
  }

  static Error could_write() {
    return Error("the statement could write, and the connection is read_only").hint("use another connection");
  }

  // As with nextval. DuckDB tells from the plan, but only in a transaction that began as read only.
  bool writes_within(const kit::SqlStatement& query) const {
    if (make() != Make::duckdb) return false;
    Connection trial(connection_.context, connection_.database, product_.dialect);
    trial.run("begin transaction read only");
    try {
      Statement(trial, "explain " + query.text, query.values).query();
      return false;
    } catch (const Error& error) {
      // The query itself will meet any other error.
      return error.message().contains("read-only mode");
    }
  }

  void execute(const kit::SqlStatement& statement, weir::Results& results) {
    const bool writes = !adbc::only_reads(statement);
    has_written_ = has_written_ || writes;
    temporary_tables_.note(statement);
    try {
      run(statement, writes, results);
    } catch (Error& error) {
      const bool may_commit = writes && !is_managed_ && (!is_manual_ || statement.controls_transaction);
      is_spoiled_ = in_transaction();
      if (may_commit && error.kind() == WEIR_PROBLEM_CONNECTION) kit::in_doubt(error);
      if (refuses_values(statement, error)) throw kit::value_not_allowed_there();
      throw;
    }
    if (statement.controls_transaction)
      is_manual_ = kit::is_among(statement.word(0), {"begin", "start"}) ||
                   (statement.has_word("chain") && !statement.has_word("no"));
  }

  static bool refuses_values(const kit::SqlStatement& statement, const Error& failure) {
    const auto has = [&failure](std::string_view part) { return failure.message().contains(part); };
    return !statement.values.empty() && (has("near \"?") || has("near \"$"));
  }

  void run(const kit::SqlStatement& given, bool writes, weir::Results& results) {
    if (!writes && make() == Make::postgres) require_no_oids(connection_, given);
    Statement statement(connection_, given.text, given.values);
    if (!writes || given.has_word("returning") || kit::is_among(given.word(0), {"call", "explain", "pragma"}))
      return give_rows(statement, results);
    const int64_t rows = statement.update();
    if (rows >= 0 && kit::is_among(given.word(0), {"insert", "update", "delete", "merge", "with"}))
      results.affected(static_cast<uint64_t>(rows));
  }

  Connection connection_;
  Product product_;
  bool is_read_only_;
  kit::MarkerTable markers_;
  kit::TemporaryTables temporary_tables_;
  bool is_managed_ = false;
  bool is_manual_ = false;  // the user has begun a transaction, which a managed one then nests within
  bool has_written_ = false;
  bool is_spoiled_ = false;
};

}  // namespace

std::unique_ptr<weir::Session> open_session(weir::Context context, std::shared_ptr<Database> database,
                                            const Product& product, uint32_t flags) {
  return std::make_unique<Session>(context, std::move(database), product, (flags & WEIR_OPEN_READ_ONLY) != 0);
}

}  // namespace adbc
