// Uses one of the package's connections, in the task's transaction if it has one.
#pragma once

#include <weir/batch.hpp>
#include <weir/resource.hpp>
#include <weir/sql.hpp>

namespace weir {

// Copies share one lease. Any thread may use it; each call holds the session for its own length.
class Database {
 public:
  Database(const Context& context, Node connection, uint32_t use) {
    weir_lease* lease = nullptr;
    const weir_extension* connector = nullptr;
    call(detail::transactions().lease, context.abi(), connection, use, &lease, &connector);
    lease_.reset(lease, detail::transactions().release);
    sql_ = &table_of<weir_sql_table>(*connector, WEIR_SQL_TABLE);
    has_loose_types_ = (connector->flags & WEIR_EXTENSION_LOOSE_TYPES) != 0;
  }

  bool has_loose_types() const { return has_loose_types_; }

  std::string identity() const {
    std::string text;
    const weir_text_sink sink = sink_into(text);
    detail::transactions().identity(lease_.get(), &sink);
    return text;
  }

  // Before SQL that writes. A Writer says so by itself.
  void note_change(uint32_t change, std::string_view table = {}) const {
    call(detail::transactions().note_change, lease_.get(), change, to_abi(table));
  }

  // After a fault in the data, the statement has changed nothing, and the transaction goes on.
  void try_execute(const Sql& statement) const {
    statement.lend([&](const weir_sql* lent) { call(sql_->try_execute, Lock(*this).session, lent); });
  }

  void execute(const Sql& script, Results& results) const {
    const weir_result_sink sink{
        sizeof sink, &results,
        [](void* self, const weir_str* given, uint64_t count) {
          std::vector<std::string> names;
          for (uint64_t i = 0; i < count; ++i) names.emplace_back(from_abi(given[i]));
          static_cast<Results*>(self)->columns(names);
        },
        [](void* self, const weir_value* values, uint64_t count) {
          return static_cast<Results*>(self)->row(Row(values, values + count)) ? 1 : 0;
        },
        [](void* self, uint64_t rows) { static_cast<Results*>(self)->affected(rows); }};
    script.lend([&](const weir_sql* lent) { call(sql_->execute, Lock(*this).session, lent, &sink); });
  }

  // A query's columns, with the types in `declared` in place of the database's.
  Schema describe(const Sql& query, const Schema& declared) const {
    std::optional<Schema> columns;
    const weir_schema_sink sink = sink_into(columns);
    query.lend([&](const weir_sql* lent) {
      call(sql_->describe, Lock(*this).session, lent, LentSchema(declared).get(), &sink);
    });
    return columns.value();
  }

  std::optional<Schema> describe_table(std::string_view table) const {
    std::optional<Schema> columns;
    const weir_schema_sink sink = sink_into(columns);
    call(sql_->describe_table, Lock(*this).session, to_abi(table), &sink);
    return columns;
  }

  std::vector<std::string> primary_key(std::string_view table) const {
    std::vector<std::string> names;
    const weir_text_sink sink = sink_into(names);
    call(sql_->primary_key, Lock(*this).session, to_abi(table), &sink);
    return names;
  }

  void create_table(const Table& table) const {
    table.lend([&](const weir_table* lent) { call(sql_->create_table, Lock(*this).session, lent); });
  }

  class Reader;
  class Writer;

 private:
  struct Lock {
    explicit Lock(const Database& database)
        : host(database.host_), lease(database.lease_.get()), session(host->lock(lease)) {}
    Lock(const Lock&) = delete;
    Lock& operator=(const Lock&) = delete;
    ~Lock() { host->unlock(lease); }
    const weir_transactions_table* host;
    weir_lease* lease;
    void* session;
  };

  const weir_transactions_table* host_ = &detail::transactions();
  std::shared_ptr<weir_lease> lease_;
  const weir_sql_table* sql_ = nullptr;
  bool has_loose_types_ = false;
};

// The rows of a query, a batch at a time.
class Database::Reader : public Object {
 public:
  Reader(Database database, const Sql& query, Schema columns)
      : database_(std::move(database)), columns_(std::move(columns)) {
    query.lend([&](const weir_sql* lent) {
      call(database_.sql_->cursor_open, Lock(database_).session, lent, LentSchema(columns_).get(), &cursor_);
    });
  }
  ~Reader() override {
    const Lock lock(database_);
    database_.sql_->cursor_close(cursor_);
  }

  // Lasts until the next call.
  std::optional<Batch> next(size_t max_rows) {
    const Lock lock(database_);
    const ArrowArray* batch = nullptr;
    call(database_.sql_->cursor_fetch, cursor_, max_rows, &batch);
    if (batch == nullptr) return std::nullopt;
    return Batch(columns_, batch);
  }

 private:
  Database database_;
  Schema columns_;
  void* cursor_ = nullptr;
};

// Writes rows to a table. Each thread encodes into a chunk of its own, and sends it in its turn.
class Database::Writer : public Object {
 public:
  class Chunk : public Object {
   public:
    explicit Chunk(const Writer& writer) : writer_(writer) {
      call(sql().chunk_create, writer.bulk_, &chunk_);
    }
    ~Chunk() override { sql().chunk_destroy(chunk_); }

    void add(const ArrowArray* batch) { call(sql().chunk_add, chunk_, batch); }
    void send() {
      const Lock lock(writer_.database_);
      call(sql().bulk_send, writer_.bulk_, chunk_);
    }

    // All of its rows or none. After a fault in the data, the transaction goes on.
    void try_send() {
      const Lock lock(writer_.database_);
      call(sql().bulk_try, writer_.bulk_, chunk_);
    }

   private:
    const weir_sql_table& sql() const { return *writer_.database_.sql_; }

    const Writer& writer_;
    void* chunk_ = nullptr;
  };

  Writer(Database database, const Table& table) : database_(std::move(database)) {
    database_.note_change(WEIR_CHANGE_ROWS, table.name);
    table.lend([&](const weir_table* lent) {
      call(database_.sql_->bulk_open, Lock(database_).session, lent, &bulk_);
    });
  }
  ~Writer() override {
    const Lock lock(database_);
    database_.sql_->bulk_close(bulk_);
  }

  void finish() {
    const Lock lock(database_);
    call(database_.sql_->bulk_finish, bulk_);
  }

 private:
  Database database_;
  void* bulk_ = nullptr;
};

}  // namespace weir
