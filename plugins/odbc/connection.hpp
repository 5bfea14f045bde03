// One connection through a driver, and what its diagnostics mean.
#pragma once

#include <weir/kit/server_rows.hpp>
#include <weir/kit/sql_text.hpp>

#include "connection_string.hpp"
#include "product.hpp"

#include <sqlext.h>

namespace odbc {

struct Settings {
  ConnectionString text;
  std::string identity;
  int64_t lock_timeout;
  int64_t connect_timeout;
  bool is_read_only;
};

class Handle {
 public:
  Handle(SQLSMALLINT kind, SQLHANDLE parent);
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() { SQLFreeHandle(kind_, handle_); }

  operator SQLHANDLE() const { return handle_; }
  SQLSMALLINT kind() const { return kind_; }

 private:
  SQLSMALLINT kind_;
  SQLHANDLE handle_ = nullptr;
};

// An attribute's number, which ODBC takes in place of a pointer.
inline SQLPOINTER as_attribute(uintptr_t number) {
  return reinterpret_cast<SQLPOINTER>(number);  // NOLINT(performance-no-int-to-ptr)
}

// Gives the text that `ask(buffer, room, &size)` writes, with sizes in `Unit`s; none if the call fails.
template <class Unit, class Ask>
std::optional<std::basic_string<Unit>> ask_for_text(Ask ask) {
  std::basic_string<Unit> text(2048, Unit{});
  SQLSMALLINT size = 0;
  if (!SQL_SUCCEEDED(ask(text.data(), static_cast<SQLSMALLINT>(text.size() - 1), &size))) return std::nullopt;
  text.resize(text.find(Unit{}));
  return text;
}

struct Diagnostic {
  std::string state;
  SQLINTEGER number = 0;
  std::string message;

  bool is_error() const {
    return !state.starts_with("00") && !state.starts_with("01") && !state.starts_with("02");
  }
};

class Connection : public kit::PlainConnection {
 public:
  Connection(weir::Context its_context, Settings its_settings);
  ~Connection() override;

  const Handle& handle() const { return handle_; }
  // For a new statement. A cursor's remaining rows are put aside first.
  SQLHDBC ready();
  std::unique_ptr<Connection> open_another() const { return std::make_unique<Connection>(context, settings); }

  Product product() const { return product_; }
  const kit::SqlDialect& dialect() const { return dialect_; }
  // Whether text crosses as UTF-16; or else as UTF-8.
  bool is_wide() const { return is_wide_; }
  template <class Number>
  Number info(SQLUSMALLINT what) const {
    Number number{};
    SQLGetInfo(handle_, what, &number, sizeof number, nullptr);
    return number;
  }

  Rows run(std::string_view sql) override { return run(sql, {}); }
  Rows run(std::string_view sql, const std::vector<weir::Value>& values);
  bool has_table(std::string_view quoted_name) override;
  void start_transaction() override;
  void undo_transaction() override;
  // Ends what `start_transaction` began.
  void end_transaction(bool commits);
  void set_attribute(SQLINTEGER attribute, uintptr_t value);

  // Throws if the call failed, or has an error among its messages; otherwise gives those.
  std::vector<Diagnostic> check(const Handle& handle, SQLRETURN result);
  const Diagnostic& last_failure() const { return last_failure_; }
  bool lacked_table() const;
  bool is_lost() const { return is_lost_; }

  // From here until `unmanage`, `require_unbroken` throws once the open transaction is gone or in an unknown
  // state.
  void manage();
  void unmanage() { is_managed_ = is_broken = false; }
  bool is_managed() const { return is_managed_; }
  // After a fault in the data, what `write` did is taken back, and the transaction goes on.
  void all_or_nothing(const std::function<void()>& write);
  void require_unbroken() const;
  // The same, after asking the database.
  void confirm_unbroken();
  // Throws if the managed transaction has changed a table whose engine ignores rollback.
  void require_undoable();

  // Makes a call that a cancel may interrupt. Some drivers close a statement that is cancelled while idle.
  template <class Call>
  SQLRETURN interruptibly(SQLHSTMT statement, Call call) {
    set_running(statement);
    const SQLRETURN result = call();
    set_running(nullptr);
    return result;
  }

  const weir::Context context;
  const Settings settings;
  // A write has failed, and has not been taken back to a savepoint.
  bool is_broken = false;
  bool has_users_transaction = false;
  // An error has ended that one, and nothing has rolled it back since.
  bool has_lost_transaction = false;
  weir::kit::TemporaryTables temporary_tables;
  bool has_run_routine = false;

 private:
  void connect();
  std::vector<Diagnostic> diagnostics(const Handle& handle) const;
  Error failure(const Diagnostic& cause);
  void set_running(SQLHSTMT statement);
  void interrupt();
  void close() noexcept;

  Handle handle_;
  bool is_wide_;
  Product product_ = Product::other;
  kit::SqlDialect dialect_;
  Diagnostic last_failure_;
  bool is_lost_ = false;
  bool is_manual_ = false;
  bool needs_rollback_ = false;
  bool is_managed_ = false;
  Rows witness_;
  std::mutex running_mutex_;
  SQLHSTMT running_ = nullptr;
  bool has_outlasted_interrupt_ = false;  // the call that is running

 public:
  kit::ResultStream stream;
  kit::CancelWatch watch;
};

}  // namespace odbc
