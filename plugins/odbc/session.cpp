#include "session.hpp"

#include "catalog.hpp"
#include "loading.hpp"
#include "results.hpp"
#include "sqlite_rows.hpp"

namespace odbc {

namespace {

// A batch holds many statements, so any of its words may start one.
bool may_write(const kit::SqlStatement& statement) {
  return std::ranges::any_of(statement.words, [](const std::string& word) {
    return kit::is_among(word, {"alter", "create", "delete", "drop", "grant", "insert", "into", "merge",
                                "revoke", "truncate", "update"});
  });
}

// The rows of a statement that writes cannot come through SqliteRows.
void require_no_reals(const weir::Schema& columns) {
  for (const weir::Field& column : columns) {
    if (!column.type.is_float()) continue;
    throw Error("the statement has run, but SQLite's driver gives only 15 digits of its column '{}'",
                column.name)
        .hint("read it with a SELECT, or use the sqlite connector");
  }
}

// While one lives, PostgreSQL's driver reads through a cursor, and not all at once. Only a plain query can
// take that.
class ServerCursors : public weir::Object {
 public:
  explicit ServerCursors(const Connection& connection) : connection_(connection) { use(1); }
  ~ServerCursors() override { use(0); }

 private:
  void use(uintptr_t is_on) const {
    constexpr SQLINTEGER use_declare_fetch = 65539;
    if (connection_.product() == Product::postgres)
      SQLSetConnectAttr(connection_.handle(), use_declare_fetch, as_attribute(is_on), SQL_IS_UINTEGER);
  }

  const Connection& connection_;
};

// The rows of a query, which are whole only once nothing but row counts has followed them.
class Query : public kit::ServerRows {
 public:
  Query(Connection& connection, const kit::SqlStatement& query) : statement_(connection) {
    if (connection.product() == Product::mysql) kit::clear_mysql_warnings(connection);
    const ServerCursors streaming(connection);
    statement_.run(query.text, query.values);
    while (statement_.facts().empty() && statement_.next_result()) {
    }
    results_ = std::make_unique<Results>(statement_, Results::Fetch::by_array);
    columns_ = results_->columns();
  }

  const weir::Schema& columns() const override { return columns_; }
  const Cells* next() override {
    if (const Cells* cells = results_->next()) return cells;
    results_.reset();
    while (statement_.next_result()) {
      if (!statement_.facts().empty()) throw kit::not_one_query();
    }
    Connection& connection = statement_.connection();
    // A driver may end the rows early for a cancel.
    connection.context.stop_if_cancelled();
    if (connection.product() == Product::mysql) kit::require_whole_mysql_result(connection);
    return nullptr;
  }

 private:
  Statement statement_;
  std::unique_ptr<Results> results_;
  weir::Schema columns_;
};

class Session : public weir::Session {
 public:
  Session(weir::Context context, const Settings& settings)
      : connection_(context, settings),
        product_(connection_.product()),
        markers_{"weir_commits", marker_definition(product_), connection_,
                 [this]() -> std::unique_ptr<Connection> {
                   if (product_ == Product::sqlite) return nullptr;
                   return connection_.open_another();
                 }},
        savepoint_(product_, "weir"),
        ddl_commits_(
            product_ == Product::mysql ||
            (product_ == Product::other && connection_.info<SQLUSMALLINT>(SQL_TXN_CAPABLE) != SQL_TC_ALL)),
        usual_isolation_(connection_.info<SQLUINTEGER>(SQL_DEFAULT_TXN_ISOLATION)) {}

  bool in_transaction() noexcept override {
    return stage_ != Stage::none || connection_.has_users_transaction;
  }
  bool has_state() noexcept override { return in_transaction() || connection_.temporary_tables.any(); }

  void begin(std::string_view id, uint32_t isolation) override {
    connection_.require_unbroken();
    try {
      start(id, isolation);
      connection_.manage();
    } catch (const Error&) {
      if (stage_ != Stage::none) rollback();
      throw;
    }
  }

  void settle() override {
    connection_.confirm_unbroken();
    if (product_ == Product::postgres && stage_ == Stage::plain)
      connection_.run("set constraints all immediate");
  }

  std::optional<std::string> mark(std::string_view marker, bool is_needed) override {
    connection_.confirm_unbroken();
    if (stage_ == Stage::nested) return std::nullopt;
    if (product_ == Product::mysql && is_needed) kit::require_mysql_durability(connection_);
    if (product_ == Product::postgres) {
      connection_.run(
          "select set_config('synchronous_commit', 'local', true) where "
          "current_setting('synchronous_commit') = 'off'");
      connection_.run(savepoint_.make);
    }
    std::optional<std::string> proof = markers_.add(marker, is_needed);
    // It may have been declined after an error, which aborts a transaction there.
    if (!proof && product_ == Product::postgres) connection_.run(savepoint_.undo);
    if (proof && product_ == Product::mysql) kit::require_mysql_rollback(connection_, markers_.name);
    return proof;
  }
  bool has_marker(std::string_view marker, std::string_view /*proof*/) override {
    return markers_.has(marker);
  }
  void forget_markers(std::string_view prefix) override { markers_.forget(prefix); }

  void commit() override {
    connection_.confirm_unbroken();
    if (stage_ == Stage::nested) {
      if (!savepoint_.release.empty()) connection_.run(savepoint_.release);
      return leave();
    }
    if (stage_ == Stage::xa) connection_.run("xa end " + xid_);
    try {
      if (stage_ == Stage::xa) connection_.run(weir::format("xa commit {} one phase", xid_));
      if (stage_ == Stage::plain) connection_.end_transaction(true);
    } catch (Error& error) {
      const std::string& state = connection_.last_failure().state;
      const bool was_refused = product_ == Product::sqlite || error.kind() == WEIR_PROBLEM_DATA ||
                               (state.starts_with("40") && state != "40003");
      throw was_refused ? error : kit::in_doubt(error);
    }
    leave();
  }

  void rollback() override {
    const Stage stage = stage_;
    try {
      if (stage == Stage::plain) connection_.undo_transaction();
      if (stage == Stage::nested) undo_nested();
      if (stage == Stage::xa) undo_xa();
      if (stage == Stage::none && connection_.has_users_transaction)
        connection_.run(product_ == Product::sql_server ? "if @@trancount > 0 rollback" : "rollback");
      if (stage == Stage::none) connection_.has_users_transaction = connection_.has_lost_transaction = false;
    } catch (const Error&) {
      if (!connection_.is_lost()) throw;
    }
    leave();
  }

  void execute(const weir::Sql& script, weir::Results& results) override {
    for (const kit::SqlStatement& statement : split_statements(product_, script)) {
      try {
        admit(statement);
        execute(statement, results);
      } catch (Error& error) {
        throw statement.locate(error);
      }
    }
  }

  void try_execute(const weir::Sql& script) override {
    weir::Results ignored;
    connection_.all_or_nothing([&] { execute(script, ignored); });
  }

  weir::Schema describe(const weir::Sql& sql, const weir::Schema& declared) override {
    // There, a failed check would abort the transaction.
    const bool is_guarded = product_ == Product::postgres && in_transaction();
    const Savepoint guard(product_, "weir_check");
    if (is_guarded) connection_.run(guard.make);
    weir::Schema columns;
    try {
      columns = columns_of(sql, declared);
    } catch (const Error&) {
      if (is_guarded && !connection_.is_lost()) connection_.run(guard.undo);
      throw;
    }
    if (is_guarded) connection_.run(guard.release);
    if (columns.empty()) throw kit::not_one_query();
    return kit::with_declared_types(columns, declared);
  }

  std::unique_ptr<weir::Cursor> read(const weir::Sql& sql, const weir::Schema& columns) override {
    connection_.require_unbroken();
    const kit::CancelWatch::Scope watched(connection_.watch);
    return connection_.stream.open(rows_of(sql, columns), columns, connection_.watch);
  }

  std::optional<weir::Schema> describe_table(std::string_view table) override {
    const auto facts = facts_of_table(connection_, table);
    return facts ? std::optional(schema_of(*facts)) : std::nullopt;
  }
  std::vector<std::string> primary_key(std::string_view table) override {
    return primary_key_of(connection_, table);
  }

  void create_table(const weir::Table& table) override {
    connection_.require_unbroken();
    if (connection_.has_table(kit::quote_table(table.name, connection_.dialect()))) return;
    std::string sql = kit::create_table_sql(
        table, connection_.dialect(),
        [this](weir::Type type, bool is_key) { return declaration_for(product_, type, is_key); });
    if (product_ == Product::mysql) sql += kit::mysql_table_options;
    ddl_commits_ ? connection_.open_another()->run(sql) : connection_.run(sql);
  }
  std::unique_ptr<weir::Bulk> write(const weir::Table& table) override {
    return open_bulk(connection_, table);
  }

 private:
  enum class Stage : uint8_t { none, nested, plain, xa };

  void start(std::string_view id, uint32_t isolation) {
    if (connection_.has_users_transaction) {
      connection_.run(savepoint_.make);
      stage_ = Stage::nested;
    } else if (product_ == Product::mysql) {
      // Within XA the server refuses whatever would commit, where a plain transaction would let it.
      xid_ = weir::format("'{}'", id);
      set_isolation(isolation);
      connection_.run("xa start " + xid_);
      stage_ = Stage::xa;
    } else {
      if (product_ == Product::other && connection_.info<SQLUSMALLINT>(SQL_TXN_CAPABLE) == SQL_TC_NONE)
        throw Error("the driver has no transactions, so a failed task could not be undone")
            .hint("use a driver that has");
      set_isolation(isolation);
      stage_ = Stage::plain;
      connection_.start_transaction();
    }
  }

  // A level that the database lacks becomes a stricter one.
  void set_isolation(uint32_t isolation) {
    if (isolation == WEIR_ISOLATION_DEFAULT || product_ == Product::sqlite) return;
    const bool is_snapshot = isolation == WEIR_ISOLATION_SNAPSHOT;
    if (product_ == Product::mysql) {
      connection_.run(
          weir::format("set transaction isolation level {}",
                       kit::isolation_name(is_snapshot ? uint32_t{WEIR_ISOLATION_SERIALIZABLE} : isolation)));
      return;
    }
    has_set_isolation_ = true;
    constexpr SQLINTEGER sql_server_isolation = 1227;
    constexpr uintptr_t sql_server_snapshot = 32;
    if (is_snapshot && product_ == Product::sql_server)
      return connection_.set_attribute(sql_server_isolation, sql_server_snapshot);
    // The other levels have the same numbers in ODBC.
    uint32_t level = !is_snapshot                    ? isolation
                     : product_ == Product::postgres ? SQL_TXN_REPEATABLE_READ
                                                     : SQL_TXN_SERIALIZABLE;
    const auto offered = connection_.info<SQLUINTEGER>(SQL_TXN_ISOLATION_OPTION);
    while (level < SQL_TXN_SERIALIZABLE && (offered & level) == 0) level <<= 1;
    connection_.set_attribute(SQL_ATTR_TXN_ISOLATION, level);
  }

  // It cannot fail, as it may follow a commit.
  void leave() {
    stage_ = Stage::none;
    connection_.unmanage();
    if (std::exchange(has_set_isolation_, false))
      SQLSetConnectAttr(connection_.handle(), SQL_ATTR_TXN_ISOLATION, as_attribute(usual_isolation_),
                        SQL_IS_UINTEGER);
  }

  // If the savepoint is gone, so is the user's transaction.
  void undo_nested() {
    try {
      connection_.run(savepoint_.undo);
    } catch (const Error&) {
      connection_.has_lost_transaction = true;
      return;
    }
    if (!savepoint_.release.empty()) connection_.run(savepoint_.release);
  }

  // After a deadlock or a failed commit it has ended already, and may be gone.
  void undo_xa() {
    for (const std::string_view step : {"end", "rollback"}) {
      try {
        connection_.run(weir::format("xa {} {}", step, xid_));
      } catch (const Error&) {
        if (!connection_.last_failure().state.starts_with("XA")) throw;
      }
    }
  }

  kit::SqlStatement one_query(const weir::Sql& sql) const {
    std::vector<kit::SqlStatement> statements = split_statements(product_, sql);
    if (statements.size() != 1 || statements[0].controls_transaction ||
        (product_ == Product::sql_server ? may_write(statements[0]) : !kit::only_reads(statements[0])))
      throw kit::not_one_query();
    return std::move(statements[0]);
  }

  std::vector<ColumnFacts> facts_of(const kit::SqlStatement& query) {
    Statement statement(connection_);
    statement.prepare(query.text, query.values);
    return statement.facts();
  }

  weir::Schema columns_of(const weir::Sql& sql, const weir::Schema& declared) {
    const kit::CancelWatch::Scope watched(connection_.watch);
    const std::vector<ColumnFacts> facts = facts_of(one_query(sql));
    const auto is_untyped = [&declared](const ColumnFacts& column) {
      return may_lack_declaration(column) && !weir::find_column(declared, column.name);
    };
    if (product_ != Product::sqlite || std::ranges::none_of(facts, is_untyped)) return schema_of(facts);
    SqliteRows rows(connection_, one_query(with_sqlite_constants(connection_, sql)), schema_of(facts));
    rows.type_by_first_row(facts);
    return rows.columns();
  }

  std::unique_ptr<kit::ServerRows> rows_of(const weir::Sql& sql, const weir::Schema& columns) {
    if (product_ != Product::sqlite) return std::make_unique<Query>(connection_, one_query(sql));
    return std::make_unique<SqliteRows>(connection_, one_query(with_sqlite_constants(connection_, sql)),
                                        columns);
  }

  // Returns false if the driver does not take it for a query.
  bool run_sqlite_query(const kit::SqlStatement& query, weir::Results& results) {
    const std::vector<ColumnFacts> facts = facts_of(query);
    if (facts.empty()) return false;
    SqliteRows rows(connection_, query, schema_of(facts));
    rows.type_by_first_row(facts);
    kit::give_rows(rows, results);
    return true;
  }

  void admit(const kit::SqlStatement& statement) {
    connection_.context.stop_if_cancelled();
    if (kit::rolls_back(statement) && !connection_.is_managed()) connection_.has_lost_transaction = false;
    connection_.require_unbroken();
    if (connection_.is_managed() && statement.controls_transaction) throw kit::transaction_control_refused();
    if (connection_.is_managed() && ddl_commits_ && kit::commits_implicitly(statement))
      throw kit::implicit_commit_refused(statement);
    // There, COMMIT after an error rolls back and succeeds, where any query fails.
    if (product_ == Product::postgres && kit::is_among(statement.word(0), {"commit", "end"}))
      connection_.run("select 1");
    // The others have a read-only mode of their own.
    if (connection_.settings.is_read_only &&
        (product_ == Product::sql_server || product_ == Product::other) && may_write(statement))
      throw Error("the statement could write, and the connection is read_only")
          .hint("use another connection");
  }

  void execute(const kit::SqlStatement& statement, weir::Results& results) {
    const bool is_batch = product_ == Product::sql_server;
    const bool only_reads =
        kit::only_reads(statement) &&
        !(is_batch && (may_write(statement) || statement.has_word("exec") || statement.has_word("execute")));
    const bool may_commit =
        !only_reads && !connection_.is_managed() &&
        (!connection_.has_users_transaction || statement.controls_transaction || ddl_commits_);
    connection_.temporary_tables.note(statement);
    connection_.has_run_routine = connection_.has_run_routine || kit::runs_mysql_routine(statement);
    if (product_ == Product::mysql) kit::clear_mysql_warnings(connection_);
    try {
      const kit::CancelWatch::Scope watched(connection_.watch);
      run(statement, results);
    } catch (Error& error) {
      connection_.is_broken = true;
      if (connection_.is_lost()) throw may_commit ? kit::in_doubt(error) : error;
      if (is_batch && !connection_.is_managed()) {
        const bool had_transaction = connection_.has_users_transaction;
        follow_transaction(statement);
        if (had_transaction && !connection_.has_users_transaction) connection_.has_lost_transaction = true;
      }
      if (!statement.values.empty() && refuses_values(error)) throw kit::value_not_allowed_there();
      throw;
    }
    // An interrupted function, such as SLEEP, gives a value as if it had finished.
    if (only_reads) connection_.context.stop_if_cancelled();
    if (product_ == Product::mysql && only_reads) kit::require_whole_mysql_result(connection_);
    if (product_ == Product::mysql && !only_reads) kit::log_mysql_warnings(connection_, connection_.context);
    connection_.is_managed() ? connection_.confirm_unbroken() : follow_transaction(statement);
    if (!only_reads) connection_.require_undoable();
  }

  static bool refuses_values(const Error& failure) {
    const auto has = [&failure](std::string_view part) { return failure.message().contains(part); };
    return has("near '?") || has("near \"?\"") || has("near \"$") || has("near '@P") ||
           has("variable \"@P") || has("parameters are not allowed");
  }

  void run(const kit::SqlStatement& given, weir::Results& results) {
    if (product_ == Product::sqlite && kit::only_reads(given) && run_sqlite_query(given, results)) return;
    const bool changes_rows = product_ == Product::sql_server || given.has_word("insert") ||
                              given.has_word("update") || given.has_word("delete") ||
                              kit::is_among(given.word(0), {"merge", "replace"});
    Statement statement(connection_);
    std::optional<ServerCursors> streaming;
    if (kit::only_reads(given)) streaming.emplace(connection_);
    statement.run(given.text, given.values);
    // That driver takes a routine's body for several statements, and crashes when asked for the next.
    if (product_ == Product::mysql && given.word(0) == "create") return;
    do {
      Results rows(statement, Results::Fetch::by_row);
      if (product_ == Product::sqlite) require_no_reals(rows.columns());
      if (!rows.columns().empty()) kit::give_rows(rows, results);
      if (rows.columns().empty() && changes_rows && given.word(0) != "create" && statement.row_count() >= 0)
        results.affected(static_cast<uint64_t>(statement.row_count()));
    } while (statement.next_result());
    for (const Diagnostic& message : statement.messages) {
      if (product_ == Product::sql_server) connection_.context.info("the server says: {}", message.message);
    }
  }

  // ODBC has no call that tells whether a statement has opened a transaction.
  void follow_transaction(const kit::SqlStatement& statement) {
    if (product_ == Product::sql_server) {
      connection_.has_users_transaction = connection_.run("select @@trancount").at(0).at(0) != "0";
    } else if (statement.controls_transaction) {
      const bool chains = statement.has_word("chain") && !statement.has_word("no");
      connection_.has_users_transaction =
          chains || kit::is_among(statement.word(0), {"begin", "start", "set", "xa"});
    } else if (ddl_commits_ && kit::commits_implicitly(statement)) {
      connection_.has_users_transaction = false;
    } else if (product_ == Product::sqlite && statement.word(0) == "savepoint") {
      connection_.has_users_transaction = true;
    }
  }

  Connection connection_;
  Product product_;
  kit::MarkerTable markers_;
  Savepoint savepoint_;
  bool ddl_commits_;
  SQLUINTEGER usual_isolation_;
  Stage stage_ = Stage::none;
  std::string xid_;
  bool has_set_isolation_ = false;
};

}  // namespace

std::unique_ptr<weir::Session> open_session(weir::Context context, const Settings& settings) {
  return std::make_unique<Session>(context, settings);
}

}  // namespace odbc
