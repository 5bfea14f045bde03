#include "connection.hpp"

#include <weir/kit/utf8.hpp>

#include <errmsg.h>
#include <mysqld_error.h>

#include <cstdio>

namespace mysql {

namespace {

using File = std::optional<std::string_view>;

// The library's own handler would open any path that the server names.
void serve_only(MYSQL* handle, File* file) {
  mysql_set_local_infile_handler(
      handle,
      [](void** state, const char* /*name*/, void* given) {
        *state = given;
        return given != nullptr && *static_cast<File*>(given) ? 0 : 1;
      },
      [](void* state, char* out, unsigned room) {
        std::string_view& rest = **static_cast<File*>(state);
        const size_t size = rest.copy(out, room);
        rest.remove_prefix(size);
        return static_cast<int>(size);
      },
      [](void* /*state*/) {},
      [](void* /*state*/, char* out, unsigned room) {
        std::snprintf(out, room, "LOAD DATA LOCAL is refused, as it lets the server choose a file to read");
        return ER_NOT_ALLOWED_COMMAND;
      },
      file);
}

const char* or_null(const std::string& text) { return text.empty() ? nullptr : text.c_str(); }

bool ends_connection(unsigned number) {
  return number == CR_SERVER_GONE_ERROR || number == CR_SERVER_LOST || number == CR_SERVER_LOST_EXTENDED ||
         number == CR_SSL_CONNECTION_ERROR || number == ER_CONNECTION_KILLED ||
         number == ER_SERVER_SHUTDOWN ||
         (number >= ER_ABORTING_CONNECTION && number <= ER_NET_WRITE_INTERRUPTED);
}

}  // namespace

Connection::Handle Connection::connect(const Settings& settings, File* file) {
  static const int initialised = mysql_library_init(0, nullptr, nullptr);
  Handle handle(initialised == 0 ? mysql_init(nullptr) : nullptr);
  if (!handle) throw Error("the MariaDB client library could not start");
  const Address& address = settings.address;
  const auto set = [&handle](mysql_option option, const auto& value) {
    mysql_options(handle.get(), option, &value);
  };
  // Or "localhost" would mean the system's own server, whatever the port.
  set(MYSQL_OPT_PROTOCOL,
      static_cast<unsigned>(address.socket.empty() ? MYSQL_PROTOCOL_TCP : MYSQL_PROTOCOL_SOCKET));
  set(MYSQL_OPT_CONNECT_TIMEOUT, settings.connect_timeout);
  set(MYSQL_OPT_LOCAL_INFILE, 1U);
  set(MYSQL_SET_CHARSET_NAME, "utf8mb4");
  serve_only(handle.get(), file);
  if (address.ssl_mode != "disabled") {
    mysql_ssl_set(handle.get(), or_null(address.ssl_key), or_null(address.ssl_cert), or_null(address.ssl_ca),
                  nullptr, nullptr);
  }
  set(MYSQL_OPT_SSL_VERIFY_SERVER_CERT, static_cast<my_bool>(address.ssl_mode == "verify_identity"));
  if (mysql_real_connect(handle.get(), address.socket.empty() ? address.host.c_str() : "localhost",
                         address.user.c_str(), address.password.c_str(), address.database.c_str(),
                         address.port, or_null(address.socket),
                         CLIENT_FOUND_ROWS | CLIENT_MULTI_RESULTS) == nullptr) {
    throw Error("cannot connect to {}: {}", address.identity(), kit::printable(mysql_error(handle.get())))
        .of_kind(WEIR_PROBLEM_CONNECTION)
        .hint("check the url and the password, and that the server is running");
  }
  return handle;
}

Connection::Connection(weir::Context its_context, Settings its_settings)
    : context(its_context),
      settings(std::move(its_settings)),
      handle_(connect(settings, &file_)),
      thread_id_(mysql_thread_id(handle_.get())),
      watch(context, [this] { interrupt(); }) {
  Connection::run(kit::mysql_session_settings(settings.lock_timeout) +
                  ", autocommit = 1, completion_type = 0");
  kit::keep_mysql_warnings(*this);
  // While this is on, MySQL allows no temporary table within XA. Turning it off takes a privilege.
  if (mariadb_connection(handle_.get()) == 0)
    run_unless("set xa_detach_on_prepare = off",
               {ER_SPECIFIC_ACCESS_DENIED_ERROR, ER_UNKNOWN_SYSTEM_VARIABLE});
  if (settings.is_read_only) Connection::run("set session transaction read only");
}

MYSQL* Connection::ready() {
  stream.clear();
  interrupts_ = 0;
  return handle_.get();
}

Connection::Rows Connection::run(std::string_view sql) {
  MYSQL* handle = ready();
  last_failure_ = 0;
  if (mysql_real_query(handle, sql.data(), sql.size()) != 0) throw failure();
  Rows rows;
  for (int next = 0; next == 0; next = mysql_next_result(handle)) {
    const std::unique_ptr<MYSQL_RES, decltype(&mysql_free_result)> result(mysql_store_result(handle),
                                                                          mysql_free_result);
    while (MYSQL_ROW row = result ? mysql_fetch_row(result.get()) : nullptr) {
      rows.emplace_back();
      for (unsigned i = 0; i < mysql_num_fields(result.get()); ++i)
        rows.back().emplace_back(row[i] ? row[i] : "");
    }
    if (mysql_errno(handle) != 0) break;
  }
  if (mysql_errno(handle) != 0) throw failure();
  return rows;
}

bool Connection::run_unless(std::string_view sql, std::initializer_list<unsigned> expected) {
  try {
    run(sql);
    return true;
  } catch (const Error&) {
    if (!std::ranges::contains(expected, last_failure_)) throw;
    return false;
  }
}

void Connection::load(std::string_view sql, std::string_view data) {
  MYSQL* handle = ready();
  file_ = data;
  const int result = mysql_real_query(handle, sql.data(), sql.size());
  file_.reset();
  if (result != 0) throw failure();
}

bool Connection::has_table(std::string_view quoted_name) {
  // In MySQL, the other question would lock a missing table's name until the transaction ends.
  if (const size_t dot = quoted_name.rfind('.'); in_transaction() && dot != std::string_view::npos) {
    const std::string_view name = quoted_name.substr(dot + 1);
    const Rows alike = run(weir::format("show tables from {} like '{}'", quoted_name.substr(0, dot), name));
    return std::ranges::any_of(alike, [name](const auto& row) { return row[0] == name; });
  }
  return run_unless(weir::format("show columns from {}", quoted_name), {ER_NO_SUCH_TABLE});
}

void Connection::undo_transaction() {
  try {
    run("rollback");
  } catch (const Error&) {
    if (!is_lost_) throw;
  }
}

bool Connection::in_transaction() const {
  unsigned status = 0;
  mariadb_get_infov(handle_.get(), MARIADB_CONNECTION_SERVER_STATUS, &status);
  return (status & SERVER_STATUS_IN_TRANS) != 0;
}

void Connection::require_unbroken() const {
  if (has_lost_transaction || (is_managed && !in_transaction())) throw kit::transaction_ended_early();
}

void Connection::require_undoable() {
  if (is_managed && !temporary_tables.any() && !has_run_routine) kit::require_mysql_undoable(*this);
}

void Connection::restore_settings() {
  if (!std::exchange(has_users_settings, false)) return;
  run(kit::mysql_session_settings(settings.lock_timeout) + ", names utf8mb4");
  kit::keep_mysql_warnings(*this);
}

// NOLINTNEXTLINE(bugprone-exception-escape): the log throws only if the host has none
void Connection::interrupt() noexcept {
  try {
    const std::string kill = weir::format("kill query {}", thread_id_);
    // If that has had no effect for a while, the network is at fault.
    constexpr int most_kills = 30;
    if (++interrupts_ <= most_kills && mysql_query(connect(settings, nullptr).get(), kill.c_str()) == 0)
      return;
  } catch (...) {
    context.debug("{}", Error::current().message());
  }
  mariadb_cancel(handle_.get());
}

Error Connection::failure(unsigned number, std::string_view state, std::string_view message) {
  last_failure_ = number;
  Error error("{}", kit::printable(message));
  const bool is_about_data = state.starts_with("22") || state.starts_with("23") || state.starts_with("01") ||
                             state.starts_with("45") || state.starts_with("44") ||
                             number == ER_NO_DEFAULT_FOR_FIELD || number == ER_NO_PARTITION_FOR_GIVEN_VALUE ||
                             number == ER_TRUNCATED_WRONG_VALUE_FOR_FIELD;
  const bool had_transaction = in_transaction();
  // An error does not say whether it ended the transaction, but the next reply does.
  is_lost_ = is_lost_ || ends_connection(number) ||
             (mysql_query(handle_.get(), "do 0") != 0 && ends_connection(mysql_errno(handle_.get())));
  has_lost_transaction = has_lost_transaction || (had_transaction && !in_transaction());
  if (number == ER_NET_PACKET_TOO_LARGE)
    return error.of_kind(WEIR_PROBLEM_CONNECTION).hint("raise the server's max_allowed_packet");
  if (is_lost_) {
    return error.within(settings.address.identity())
        .of_kind(WEIR_PROBLEM_CONNECTION)
        .hint("run again once the server answers");
  }
  if (message.contains("xa_detach_on_prepare"))
    return error.hint("turn that off on the server, or grant the user SESSION_VARIABLES_ADMIN");
  switch (number) {
    case ER_QUERY_INTERRUPTED: return context.cancelled() ? Error("cancelled") : error.hint("run again");
    case ER_LOCK_WAIT_TIMEOUT:
      return error.of_kind(WEIR_PROBLEM_CONNECTION)
          .hint("another session kept a lock for {} s; run again, or raise lock_timeout",
                settings.lock_timeout);
    case ER_LOCK_DEADLOCK:
    case ER_CHECKREAD:
    case ER_TABLE_DEF_CHANGED: return error.of_kind(WEIR_PROBLEM_CONNECTION).hint("run again, or add retry");
    case ER_RECORD_FILE_FULL:
    case ER_DISK_FULL: return error.of_kind(WEIR_PROBLEM_CONNECTION).hint("free some space on the server");
    case ER_NO_SUCH_TABLE:
    case ER_BAD_FIELD_ERROR:
    case ER_SP_DOES_NOT_EXIST: return error.hint("check the name").may_appear_later();
    case ER_CANT_EXECUTE_IN_READ_ONLY_TRANSACTION:
      return error.hint("check that the connection is not read_only");
    case ER_NOT_ALLOWED_COMMAND: return error.hint("load the file with a data flow");
    case ER_XAER_RMFAIL:
      return error.within("the statement would end a transaction that weir manages")
          .hint("keep DDL and COMMIT, in procedures too, outside the transaction");
    case ER_XAER_RMERR:
      return error.hint(
          "look at the server's log; in MySQL, listing prepared transactions takes XA_RECOVER_ADMIN");
    case ER_TABLEACCESS_DENIED_ERROR:
    case ER_DBACCESS_DENIED_ERROR: return error.hint("check the name, and the user's privileges");
    default: break;
  }
  if (is_about_data && number != ER_NON_UNIQ_ERROR)
    return error.of_kind(WEIR_PROBLEM_DATA).hint("correct the data, or the table");
  return error.hint("check the statement");
}

}  // namespace mysql
