#include <weir/kit/os.hpp>

#include "store.hpp"

#include <sqlite3.h>

#include <map>
#include <thread>

namespace catalog {
namespace {

class SqliteStore : public Store {
 public:
  static void describe(weir::Spec<SqliteStore>& spec) {
    spec.type("sqlite").summary("Keeps the catalog in a file.").no_side_effects();
  }

  // A load into SQLite is slower with allocations counted, and that is settled when the library is first
  // used.
  SqliteStore() { sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0); }
  ~SqliteStore() override {
    for (const auto& [sql, statement] : statements_) sqlite3_finalize(statement);
    sqlite3_close(database_);
  }

  void open(const std::string& address, std::chrono::milliseconds patience) override {
    if (weir::kit::File::create_new(address)) weir::kit::set_permissions(address, 0600);
    require(
        sqlite3_open_v2(address.c_str(), &database_, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr));
    sqlite3_busy_timeout(database_, patience_ms_ = static_cast<int>(patience.count()));
    // So a run flushes nothing, except when the log has grown long. A power cut may lose the last runs'
    // records, and cannot damage the file.
    sqlite3_db_config(database_, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
    const auto deadline = std::chrono::steady_clock::now() + patience;
    const char* settings = "pragma synchronous = normal; pragma journal_mode = wal";
    int status = SQLITE_OK;
    // The change to WAL does not wait for a lock by itself.
    while ((status = sqlite3_exec(database_, settings, nullptr, nullptr, nullptr)) == SQLITE_BUSY &&
           std::chrono::steady_clock::now() < deadline)
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    require(status);
    sqlite3_wal_hook(database_, empty_long_log, this);
  }

  Rows run(const std::string& sql, const Row& values) override {
    sqlite3_stmt*& statement = statements_[sql];
    if (statement == nullptr) require(sqlite3_prepare_v2(database_, sql.c_str(), -1, &statement, nullptr));
    const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> resets(statement, sqlite3_reset);
    for (int i = 1; i <= sqlite3_bind_parameter_count(statement); ++i) {
      const Cell& value = values.at(std::stoul(sqlite3_bind_parameter_name(statement, i) + 1) - 1);
      require(
          value ? sqlite3_bind_text64(statement, i, value->data(), value->size(), SQLITE_STATIC, SQLITE_UTF8)
                : sqlite3_bind_null(statement, i));
    }
    Rows rows;
    int status = SQLITE_OK;
    while ((status = sqlite3_step(statement)) == SQLITE_ROW) {
      Row& row = rows.emplace_back();
      for (int i = 0; i < sqlite3_column_count(statement); ++i) {
        const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(statement, i));
        row.push_back(text == nullptr
                          ? Cell()
                          : std::string(text, static_cast<size_t>(sqlite3_column_bytes(statement, i))));
      }
    }
    require(status);
    return rows;
  }

 private:
  // Each process that opens the file alone reads the whole log, and forgets how much of it had been copied
  // back.
  static int empty_long_log(void* self, sqlite3* database, const char* name, int pages) {
    constexpr int most_pages = 200;
    if (pages <= most_pages) return SQLITE_OK;
    // A reader may keep its transaction open for hours, so this does not wait.
    sqlite3_busy_timeout(database, 0);
    sqlite3_wal_checkpoint_v2(database, name, SQLITE_CHECKPOINT_TRUNCATE, nullptr, nullptr);
    sqlite3_busy_timeout(database, static_cast<SqliteStore*>(self)->patience_ms_);
    return SQLITE_OK;
  }

  void require(int status) const {
    if (status != SQLITE_OK && status != SQLITE_DONE) throw weir::Error("{}", sqlite3_errmsg(database_));
  }

  sqlite3* database_ = nullptr;
  int patience_ms_ = 0;
  std::map<std::string, sqlite3_stmt*> statements_;
};

}  // namespace

weir::Declarations declare_sqlite_store() { return weir::declare_all<SqliteStore>(); }

}  // namespace catalog
