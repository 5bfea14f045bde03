#include "connection.hpp"

#include <weir/kit/utf8.hpp>

#include "results.hpp"
#include "transcoder.hpp"

namespace odbc {

namespace {

SQLHENV environment() {
  // It is never freed, as a driver may be in use until the process ends.
  static const Handle* const shared = [] {
    const auto* made = new Handle(SQL_HANDLE_ENV, nullptr);
    SQLSetEnvAttr(*made, SQL_ATTR_ODBC_VERSION, as_attribute(SQL_OV_ODBC3), 0);
    return made;
  }();
  return *shared;
}

// For a driver without wide calls, the driver manager would narrow text by the locale.
bool has_wide_calls(std::string_view library) {
  return !library.contains("sqlite") && !library.starts_with("psqlodbca");
}

// Each layer that a message passed through has put its name in brackets before it.
std::string without_senders(std::string_view message) {
  while (message.starts_with('[') && message.contains(']')) message.remove_prefix(message.find(']') + 1);
  // PostgreSQL's driver also puts a level before the server's words, and a line of its own after them.
  if (message.starts_with("ERROR: ")) message.remove_prefix(message.find(' '));
  std::string line(weir::trim(message.substr(0, message.rfind(";\n"))));
  std::ranges::replace(line, '\n', ' ');
  return kit::printable(line);
}

bool is_any(SQLINTEGER number, std::initializer_list<SQLINTEGER> numbers) {
  return std::ranges::contains(numbers, number);
}

bool ends_connection(Product product, const Diagnostic& cause) {
  if (cause.state.starts_with("08") || cause.state == "HYT01") return true;
  if (product == Product::postgres) return cause.state.starts_with("57P");
  return product == Product::mysql && is_any(cause.number, {1053, 1927, 2006, 2013});
}

bool is_about_a_lock(Product product, const Diagnostic& cause) {
  switch (product) {
    case Product::sql_server: return cause.number == 1222;
    case Product::postgres: return cause.state == "55P03";
    case Product::mysql: return cause.number == 1205;
    case Product::sqlite: return is_any(cause.number & 0xFF, {5, 6});
    default: return cause.state == "HYT00";
  }
}

bool is_about_data(Product product, const Diagnostic& cause) {
  if (kit::is_among(cause.state.substr(0, 2), {"22", "23", "44"})) return true;
  switch (product) {
    case Product::sql_server: return is_any(cause.number, {2628, 8114, 8152});
    case Product::postgres: return cause.state == "P0001";
    case Product::mysql: return cause.state == "45000" || is_any(cause.number, {1265, 1364, 1366, 1526});
    case Product::sqlite: return is_any(cause.number & 0xFF, {19, 20});
    default: return false;
  }
}

}  // namespace

Handle::Handle(SQLSMALLINT kind, SQLHANDLE parent) : kind_(kind) {
  if (!SQL_SUCCEEDED(SQLAllocHandle(kind, parent, &handle_)))
    throw Error("the ODBC driver gave no handle")
        .of_kind(WEIR_PROBLEM_CONNECTION)
        .hint("run again once the server answers");
}

Connection::Connection(weir::Context its_context, Settings its_settings)
    : context(its_context),
      settings(std::move(its_settings)),
      handle_(SQL_HANDLE_DBC, environment()),
      is_wide_(has_wide_calls(settings.text.library())),
      watch(context, [this] { interrupt(); }) {
  try {
    connect();
    product_ = product_named(ask_for_text<char>([this](auto... text) {
                               return SQLGetInfo(handle_, SQL_DBMS_NAME, text...);
                             }).value_or(""));
    dialect_ = dialect_of(product_);
    for (const std::string& sql : session_settings(product_, settings.lock_timeout, settings.is_read_only))
      Connection::run(sql);
    if (product_ == Product::mysql) kit::keep_mysql_warnings(*this);
  } catch (Error& error) {
    close();
    throw Error(
        "cannot connect to {}: {}", settings.identity,
        settings.text.without_secrets(last_failure_.state.empty() ? error.message() : last_failure_.message))
        .of_kind(WEIR_PROBLEM_CONNECTION)
        .hint(last_failure_.state.starts_with("IM") || last_failure_.state == "01000"
                  ? "check the Driver or DSN; 'odbcinst -q -d' lists the drivers"
                  : "check the connection_string and the password, and that the server is running");
  }
}

void Connection::connect() {
  SQLSetConnectAttr(handle_, SQL_ATTR_LOGIN_TIMEOUT,
                    as_attribute(static_cast<uintptr_t>(settings.connect_timeout)), 0);
  std::string text = settings.text.text();
  std::u16string wide = widen(text);
  check(handle_, is_wide_ ? SQLDriverConnectW(handle_, nullptr, reinterpret_cast<SQLWCHAR*>(wide.data()),
                                              SQL_NTS, nullptr, 0, nullptr, SQL_DRIVER_NOPROMPT)
                          : SQLDriverConnect(handle_, nullptr, reinterpret_cast<SQLCHAR*>(text.data()),
                                             SQL_NTS, nullptr, 0, nullptr, SQL_DRIVER_NOPROMPT));
}

Connection::~Connection() { close(); }

// A driver refuses to disconnect within a transaction, or commits it.
void Connection::close() noexcept {
  SQLEndTran(SQL_HANDLE_DBC, handle_, SQL_ROLLBACK);
  SQLDisconnect(handle_);
}

SQLHDBC Connection::ready() {
  stream.clear();
  if (std::exchange(needs_rollback_, false)) run("rollback");
  return handle_;
}

void Connection::set_running(SQLHSTMT statement) {
  const std::scoped_lock lock(running_mutex_);
  running_ = statement;
  has_outlasted_interrupt_ = false;
}

void Connection::interrupt() {
  const std::scoped_lock lock(running_mutex_);
  if (running_ == nullptr) return;
  // SQLite's driver frees the current row without a lock, so a fetch that is about to end is left alone.
  if (std::exchange(has_outlasted_interrupt_, true) || product_ != Product::sqlite) SQLCancel(running_);
}

Connection::Rows Connection::run(std::string_view sql, const std::vector<weir::Value>& values) {
  Statement statement(*this);
  statement.run(sql, values);
  return all_rows(statement);
}

bool Connection::lacked_table() const {
  return kit::is_among(last_failure_.state, {"42S02", "42P01", "3F000", "42704"}) ||
         last_failure_.message.starts_with("no such table");
}

bool Connection::has_table(std::string_view quoted_name) {
  // There, any error would abort the transaction.
  if (product_ == Product::postgres)
    return !run("select 1 where to_regclass(?) is not null", {weir::Value::of_text(quoted_name)}).empty();
  try {
    run(weir::format("select 1 from {} where 1 = 0", quoted_name));
    return true;
  } catch (const Error&) {
    if (!lacked_table()) throw;
    return false;
  }
}

void Connection::set_attribute(SQLINTEGER attribute, uintptr_t value) {
  ready();
  check(handle_, SQLSetConnectAttr(handle_, attribute, as_attribute(value), SQL_IS_UINTEGER));
}

void Connection::start_transaction() {
  // IMMEDIATE waits for the write lock now; one that is upgraded later can only fail.
  if (product_ == Product::sqlite) {
    run("begin immediate");
    return;
  }
  set_attribute(SQL_ATTR_AUTOCOMMIT, SQL_AUTOCOMMIT_OFF);
  is_manual_ = true;
  // Its transaction may start only with the first use of a table, and a savepoint needs one.
  if (product_ == Product::sql_server) run("select count(*) from sys.types");
}

void Connection::end_transaction(bool commits) {
  if (product_ == Product::sqlite) {
    run(commits ? "commit" : "rollback");
    return;
  }
  stream.clear();
  check(handle_, SQLEndTran(SQL_HANDLE_DBC, handle_, commits ? SQL_COMMIT : SQL_ROLLBACK));
  is_manual_ = false;
  // The outcome is settled, whatever becomes of this. Left in manual mode, it would lose later work.
  is_lost_ = is_lost_ || !SQL_SUCCEEDED(SQLSetConnectAttr(handle_, SQL_ATTR_AUTOCOMMIT,
                                                          as_attribute(SQL_AUTOCOMMIT_ON), SQL_IS_UINTEGER));
}

void Connection::undo_transaction() {
  try {
    end_transaction(false);
  } catch (const Error&) {
    if (!is_lost_ && !last_failure_.message.starts_with("cannot rollback - no transaction")) throw;
  }
}

void Connection::require_undoable() {
  if (product_ == Product::mysql && is_managed_ && !temporary_tables.any() && !has_run_routine)
    kit::require_mysql_undoable(*this);
}

void Connection::manage() {
  const std::string_view witness = transaction_witness(product_);
  if (!witness.empty()) witness_ = run(witness);
  is_managed_ = true;
  is_broken = false;
}

void Connection::all_or_nothing(const std::function<void()>& write) {
  const Savepoint savepoint(product_, "weir_rows");
  const auto release = [&] {
    if (!savepoint.release.empty()) run(savepoint.release);
  };
  require_unbroken();
  run(savepoint.make);
  try {
    write();
  } catch (Error& refusal) {
    if (refusal.kind() != WEIR_PROBLEM_DATA) throw;
    try {
      run(savepoint.undo);
      release();
      is_broken = false;
    } catch (const Error&) {
      if (is_lost()) throw;
      refusal.of_kind(WEIR_PROBLEM_OTHER)
          .hint("the database ended the transaction over this row, so it cannot be redirected");
    }
    throw;
  }
  release();
}

void Connection::require_unbroken() const {
  if (is_lost_) {
    throw Error("{}: the connection has been lost", settings.identity)
        .of_kind(WEIR_PROBLEM_CONNECTION)
        .hint("run again once the server answers");
  }
  if (has_lost_transaction || (is_managed_ && is_broken)) throw kit::transaction_ended_early();
}

void Connection::confirm_unbroken() {
  require_unbroken();
  const std::string_view witness = transaction_witness(product_);
  if (is_managed_ && !witness.empty()) is_broken = run(witness) != witness_;
  require_unbroken();
}

std::vector<Diagnostic> Connection::diagnostics(const Handle& handle) const {
  std::vector<Diagnostic> all;
  for (SQLSMALLINT record = 1; record < INT16_MAX; ++record) {
    Diagnostic found;
    std::optional<std::string> message;
    std::array<SQLCHAR, 6> state{};
    std::array<SQLWCHAR, 6> wide_state{};
    if (!is_wide_) {
      message = ask_for_text<char>([&](char* text, auto... rest) {
        return SQLGetDiagRec(handle.kind(), handle, record, state.data(), &found.number,
                             reinterpret_cast<SQLCHAR*>(text), rest...);
      });
    } else if (const auto wide = ask_for_text<char16_t>([&](char16_t* text, auto... rest) {
                 return SQLGetDiagRecW(handle.kind(), handle, record, wide_state.data(), &found.number,
                                       reinterpret_cast<SQLWCHAR*>(text), rest...);
               })) {
      // A message that was cut within a character is still wanted.
      Transcoder(Transcoder::wide, Transcoder::utf8)
          .add({reinterpret_cast<const char*>(wide->data()), 2 * wide->size()}, message.emplace());
      std::ranges::copy(wide_state, state.begin());
    }
    if (!message) break;
    found.state.assign(state.begin(), state.end() - 1);
    found.message = without_senders(*message);
    // PostgreSQL gives a notice the state of the error that it stands in for.
    if (found.message.starts_with("NOTICE: ") || found.message.starts_with("WARNING: "))
      found.state = "01000";
    all.push_back(std::move(found));
  }
  return all;
}

std::vector<Diagnostic> Connection::check(const Handle& handle, SQLRETURN result) {
  if (result == SQL_SUCCESS || result == SQL_NO_DATA) return {};
  std::vector<Diagnostic> all = diagnostics(handle);
  // An error in one statement of a batch, or one row of an array, comes as a success with information.
  const auto cause = std::ranges::find_if(all, [](const Diagnostic& one) { return one.is_error(); });
  if (cause != all.end()) throw failure(*cause);
  if (result == SQL_SUCCESS_WITH_INFO) return all;
  throw failure(all.empty() ? Diagnostic{"HY000", 0, "the driver failed and gave no reason"} : all[0]);
}

Error Connection::failure(const Diagnostic& cause) {
  last_failure_ = cause;
  SQLUINTEGER is_dead = SQL_CD_FALSE;
  if (product_ == Product::postgres || product_ == Product::sql_server)
    SQLGetConnectAttr(handle_, SQL_ATTR_CONNECTION_DEAD, &is_dead, SQL_IS_UINTEGER, nullptr);
  is_lost_ = is_lost_ || ends_connection(product_, cause) || is_dead == SQL_CD_TRUE;
  // These end the whole transaction over a deadlock.
  if (has_users_transaction && product_ != Product::postgres && cause.state.starts_with("40"))
    has_lost_transaction = true;
  // That driver reads within a transaction of its own, and leaves it open after an error.
  needs_rollback_ = product_ == Product::postgres && !is_lost_ && !is_manual_ && !has_users_transaction;
  Error error("{}", cause.message);
  if (is_lost_)
    return error.within(settings.identity)
        .of_kind(WEIR_PROBLEM_CONNECTION)
        .hint("run again once the server answers");
  if (is_about_a_lock(product_, cause)) {
    return error.of_kind(WEIR_PROBLEM_CONNECTION)
        .hint("another session kept a lock for {} s; run again, or raise lock_timeout",
              settings.lock_timeout);
  }
  if (cause.state.starts_with("40"))
    return error.of_kind(WEIR_PROBLEM_CONNECTION).hint("run again, or add retry");
  if (is_about_data(product_, cause))
    return error.of_kind(WEIR_PROBLEM_DATA).hint("correct the data, or the table");
  if (lacked_table() && cause.message.contains("'#")) {
    return error.may_appear_later().hint(
        "a temporary table needs retain_same_connection: true, and vanishes with its batch if that has a ${{ "
        "}}");
  }
  if (lacked_table() || kit::is_among(cause.state, {"42S22", "42703"}))
    return error.hint("check the name").may_appear_later();
  return error.hint(settings.is_read_only ? "check the statement, and that the connection is not read_only"
                                          : "check the statement");
}

}  // namespace odbc
