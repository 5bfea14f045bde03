// ADBC's handles, with their failures as weir's errors.
#pragma once

#include <weir/kit/cancel_watch.hpp>
#include <weir/kit/marker_table.hpp>
#include <weir/kit/sql_text.hpp>

#include "streams.hpp"

#include <arrow-adbc/adbc.h>

namespace adbc {

inline constexpr kit::SqlDialect duckdb_dialect{
    .dollar_quotes = true, .escape_strings = true, .nested_comments = true};

using Options = std::vector<std::pair<std::string, std::string>>;

// Without it, DuckDB gives some types that Arrow lacks as other values.
inline constexpr std::pair<const char*, const char*> duckdb_true_types{"arrow_lossless_conversion", "true"};

// Makes a call, adding the place for its error, and throws if it fails.
void check(const std::function<AdbcStatusCode(AdbcError*)>& call);
// For a message that comes with no code.
Error failure_saying(std::string_view message);

// Those whose ways weir knows.
enum class Make : uint8_t { other, duckdb, postgres };

class Database : public weir::Object {
 public:
  using Load = std::function<AdbcStatusCode(AdbcDriver*, AdbcError*)>;

  Database(Make make, const Load& load, const Options& options);
  ~Database() override;

  // An embedded database must be open only once in a process. `open` is called unless it is.
  static std::shared_ptr<Database> shared(const std::string& identity,
                                          const std::function<std::unique_ptr<Database>()>& open);

  const Make make;
  std::unique_ptr<weir::Object> file_lock;
  AdbcDriver driver{};
  AdbcDatabase handle{};

 private:
  void release();
};

class Connection;

class Statement : public weir::Object {
 public:
  explicit Statement(Connection& connection);
  Statement(Connection& connection, const std::string& text, const std::vector<weir::Value>& values = {});
  ~Statement() override;

  void set(const std::string& option, const std::string& value);
  void bind(Feed& feed);
  // The number of rows changed, or -1.
  int64_t update();
  // None if the driver cannot tell without running it.
  Owned<ArrowSchema> foresee();

  void query();
  // These two follow `query`. The slice has no rows at the end.
  const std::shared_ptr<Owned<ArrowSchema>>& schema() const { return schema_; }
  Slice next(size_t max_rows);
  // Those that describe the database.
  void list_tables(const char* schema, const char* pattern);

 private:
  void start_reading();
  void check_stream(int code);

  Connection& connection_;
  const AdbcDriver& driver_;
  AdbcStatement handle_{};
  Layout parameters_;
  std::deque<Owned<ArrowArray>> values_;
  std::optional<Feed> feed_;
  Owned<ArrowArrayStream> stream_;
  std::shared_ptr<Owned<ArrowSchema>> schema_;
  Slice last_;
};

// A result that is still coming, or rows that have yet to go.
class Occupant {
 public:
  // Finishes with the connection, as something else needs it.
  virtual void make_way() = 0;

 protected:
  ~Occupant() = default;
};

class Connection : public kit::PlainConnection {
 public:
  Connection(weir::Context context, std::shared_ptr<Database> database, const kit::SqlDialect& dialect);
  ~Connection() override;

  Rows run(std::string_view sql) override { return rows_of(std::string(sql), {}); }
  Rows rows_of(const std::string& text, const std::vector<weir::Value>& values);
  // TABLE or SCHEMA.TABLE, in any letter case. Asking never spoils a transaction.
  bool has_table(std::string_view name) override;
  void start_transaction() override;
  void commit_transaction();
  void undo_transaction() override;

  // `mode` is create or append. Empties `batches`.
  void ingest(std::string_view name, std::string_view mode, const Layout& layout,
              std::deque<Owned<ArrowArray>>& batches, bool is_temporary = false);
  // With the types that the driver chooses.
  void create_table(std::string_view table, const weir::Schema& columns);
  // Comes before each use.
  void clear();

  const weir::Context context;
  const std::shared_ptr<Database> database;
  const kit::SqlDialect dialect;
  AdbcConnection handle{};
  kit::CancelWatch watch;
  Occupant* occupant = nullptr;

 private:
  std::vector<std::string> searched_schemas();
  bool lists_table(const std::string& schema, const std::string& table);
  void set_autocommit(bool is_on);
  void leave_transaction();

  bool is_stuck_ = false;  // with a transaction that could not be ended
};

}  // namespace adbc
