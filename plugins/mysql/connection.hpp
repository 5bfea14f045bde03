// One connection to a server, and what its failures mean.
#pragma once

#include <weir/kit/mysql_sql.hpp>
#include <weir/kit/server_rows.hpp>
#include <weir/kit/sql_text.hpp>

#include "address.hpp"

#include <mysql.h>

#include <atomic>

namespace mysql {

namespace kit = weir::kit;
using weir::Error;

struct Settings {
  Address address;
  int64_t lock_timeout;
  unsigned connect_timeout;
  bool is_read_only;
};

class Connection final : public kit::PlainConnection {
 public:
  Connection(weir::Context its_context, Settings its_settings);

  // For a call that sends something. A cursor's remaining rows are put aside first.
  MYSQL* ready();
  // A second connection to the same database.
  std::unique_ptr<Connection> open_another() const { return std::make_unique<Connection>(context, settings); }

  Rows run(std::string_view sql) override;
  // Returns false, and does not throw, if it fails with one of these error numbers.
  bool run_unless(std::string_view sql, std::initializer_list<unsigned> expected);
  // Runs a LOAD DATA LOCAL, and sends `data` as its file.
  void load(std::string_view sql, std::string_view data);

  // Only for the table of markers, whose own name needs no quotes.
  bool has_table(std::string_view quoted_name) override;
  void start_transaction() override { run("start transaction"); }
  void undo_transaction() override;

  bool in_transaction() const;
  bool is_lost() const { return is_lost_; }
  bool has_warnings() const { return mysql_warning_count(handle_.get()) > 0; }
  uint64_t affected_rows() const { return mysql_affected_rows(handle_.get()); }

  // Throws if a transaction has ended early, as later writes would commit by themselves.
  void require_unbroken() const;
  // Throws if the managed transaction has changed a table whose engine ignores rollback.
  void require_undoable();
  // Takes back what a user's SET has changed of the settings that values depend on.
  void restore_settings();
  // Ends the statement that is running. Any thread.
  void interrupt() noexcept;

  Error failure(unsigned number, std::string_view state, std::string_view message);
  unsigned last_failure() const { return last_failure_; }

  const weir::Context context;
  const Settings settings;
  bool is_managed = false;
  // An error has ended a transaction, and nothing has rolled it back since.
  bool has_lost_transaction = false;
  bool has_users_settings = false;
  weir::kit::TemporaryTables temporary_tables;
  bool has_run_routine = false;

 private:
  struct Close {
    void operator()(MYSQL* handle) const { mysql_close(handle); }
  };
  using Handle = std::unique_ptr<MYSQL, Close>;

  // `file` is what the server gets when it asks for a local file, whatever the name.
  static Handle connect(const Settings& settings, std::optional<std::string_view>* file);
  Error failure() {
    return failure(mysql_errno(handle_.get()), mysql_sqlstate(handle_.get()), mysql_error(handle_.get()));
  }

  std::optional<std::string_view> file_;
  Handle handle_;
  unsigned long thread_id_;
  bool is_lost_ = false;
  unsigned last_failure_ = 0;
  std::atomic<int> interrupts_ = 0;

 public:
  kit::ResultStream stream;
  kit::CancelWatch watch;
};

}  // namespace mysql
