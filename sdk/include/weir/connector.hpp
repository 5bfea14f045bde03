// A connector to a SQL database. <weir/abi/transaction.h> and <weir/abi/sql.h> are the contract.
#pragma once

#include <weir/abi/transaction.h>
#include <weir/batch.hpp>
#include <weir/plugin.hpp>
#include <weir/sql.hpp>

namespace weir {

class Cursor : public Object {
 public:
  // Null at the end.
  virtual const ArrowArray* fetch(size_t max_rows) = 0;
};

class BulkChunk : public Object {
 public:
  // Encodes rows without touching the session.
  virtual void add(const ArrowArray* batch) = 0;
};

class Bulk : public Object {
 public:
  virtual std::unique_ptr<BulkChunk> chunk() const = 0;
  virtual void send(BulkChunk& chunk) = 0;
  virtual void try_send(BulkChunk& chunk) = 0;
  virtual void finish() = 0;
};

class Session : public Object {
 public:
  virtual bool in_transaction() noexcept = 0;
  virtual bool has_state() noexcept { return in_transaction(); }
  virtual void begin(std::string_view id, uint32_t isolation) = 0;
  virtual void settle() {}
  // Returns the proof, or none to decline.
  virtual std::optional<std::string> mark(std::string_view marker, bool is_needed) = 0;
  virtual void commit() = 0;
  virtual void rollback() = 0;
  virtual bool has_marker(std::string_view marker, std::string_view proof) = 0;
  virtual void forget_markers(std::string_view prefix) = 0;

  // A two-phase connector overrides these four.
  virtual std::optional<std::string> why_not_prepare() { return "its connector commits only locally"; }
  virtual void prepare() { throw Error("it cannot prepare"); }
  virtual void finish_prepared(std::string_view /*id*/, bool /*commits*/) {}
  virtual std::vector<std::string> list_prepared() { return {}; }

  virtual void execute(const Sql& script, Results& results) = 0;
  virtual void try_execute(const Sql& script) {
    Results ignored;
    const auto run = [&](std::string_view statement) { execute(Sql().code(statement), ignored); };
    run("savepoint weir_row");
    try {
      execute(script, ignored);
    } catch (const Error& error) {
      if (error.kind() == WEIR_PROBLEM_DATA)
        run("rollback to savepoint weir_row; release savepoint weir_row");
      throw;
    }
    run("release savepoint weir_row");
  }
  virtual Schema describe(const Sql& query, const Schema& declared) = 0;
  virtual std::optional<Schema> describe_table(std::string_view table) = 0;
  virtual std::unique_ptr<Cursor> read(const Sql& query, const Schema& columns) = 0;
  virtual std::vector<std::string> primary_key(std::string_view table) = 0;
  virtual void create_table(const Table& table) = 0;
  virtual std::unique_ptr<Bulk> write(const Table& table) = 0;
};

class Connector : public Object {
 public:
  using Interface = Connector;
  static constexpr std::string_view kind = "connector";

  virtual std::string identity() const = 0;
  virtual uint32_t isolation_levels() const noexcept = 0;
  virtual std::unique_ptr<Session> open(Context context, uint32_t flags) const = 0;
  virtual bool is_file(std::string_view /*path*/) const noexcept { return false; }
  // Called on an instance that has no settings.
  virtual std::unique_ptr<Session> open_identity(Context /*context*/, std::string_view /*identity*/) const {
    return nullptr;
  }

  static const void* table(std::string_view id) {
    if (id == WEIR_CONNECTOR_TABLE) return connector_table();
    return id == WEIR_SQL_TABLE ? sql_table() : nullptr;
  }

 private:
  static Session& session(void* self) { return *static_cast<Session*>(self); }

  static void give(const std::optional<std::string>& text, const weir_text_sink* sink) {
    if (text) sink->put(sink->self, to_abi(*text));
  }
  static void give(const std::vector<std::string>& texts, const weir_text_sink* sink) {
    for (const std::string& text : texts) sink->put(sink->self, to_abi(text));
  }
  template <void (Session::*Member)()>
  static weir_status step(void* self, const weir_report* report) {
    return guard(report, [&] { (session(self).*Member)(); });
  }

  static const void* connector_table() {
    static constexpr weir_connector_table table{
        sizeof table,
        [](void* self, const weir_text_sink* sink, const weir_report* report) {
          return guard(report,
                       [&] { sink->put(sink->self, to_abi(static_cast<Connector*>(self)->identity())); });
        },
        [](void* self, weir_context* context, uint32_t flags, void** opened, const weir_report* report) {
          return guard(report, [&] {
            *opened = static_cast<Connector*>(self)->open(Context(context), flags).release();
          });
        },
        detail::destroy<Session>,
        [](void* self) -> int32_t { return session(self).in_transaction() ? 1 : 0; },
        [](void* self) -> int32_t { return session(self).has_state() ? 1 : 0; },
        [](void* self) { return static_cast<Connector*>(self)->isolation_levels(); },
        [](void* self, weir_str id, uint32_t isolation, const weir_report* report) {
          return guard(report, [&] { session(self).begin(from_abi(id), isolation); });
        },
        step<&Session::settle>,
        [](void* self, weir_str marker, uint32_t reason, const weir_text_sink* proof,
           const weir_report* report) {
          return guard(
              report, [&] { give(session(self).mark(from_abi(marker), reason == WEIR_MARK_NEEDED), proof); });
        },
        step<&Session::commit>,
        step<&Session::rollback>,
        [](void* self, weir_str marker, weir_str proof, int32_t* found, const weir_report* report) {
          return guard(report,
                       [&] { *found = session(self).has_marker(from_abi(marker), from_abi(proof)) ? 1 : 0; });
        },
        [](void* self, weir_str prefix, const weir_report* report) {
          return guard(report, [&] { session(self).forget_markers(from_abi(prefix)); });
        },
        [](void* self, const weir_text_sink* reason, const weir_report* report) {
          return guard(report, [&] { give(session(self).why_not_prepare(), reason); });
        },
        step<&Session::prepare>,
        [](void* self, weir_str id, int32_t commits, const weir_report* report) {
          return guard(report, [&] { session(self).finish_prepared(from_abi(id), commits != 0); });
        },
        [](void* self, const weir_text_sink* ids, const weir_report* report) {
          return guard(report, [&] { give(session(self).list_prepared(), ids); });
        },
        [](void* self, weir_str path) -> int32_t {
          return static_cast<Connector*>(self)->is_file(from_abi(path)) ? 1 : 0;
        },
        [](void* self, weir_context* context, weir_str identity, void** opened, const weir_report* report) {
          return guard(report, [&] {
            *opened =
                static_cast<Connector*>(self)->open_identity(Context(context), from_abi(identity)).release();
          });
        }};
    return &table;
  }

  class Relay : public Results {
   public:
    explicit Relay(const weir_result_sink* sink) : sink_(sink) {}
    void columns(const std::vector<std::string>& names) override {
      std::vector<weir_str> lent;
      for (const std::string& name : names) lent.push_back(to_abi(name));
      sink_->columns(sink_->self, lent.data(), lent.size());
    }
    bool row(const Row& values) override {
      std::vector<weir_value> lent;
      for (const Value& value : values) lent.push_back(value.abi());
      return sink_->row(sink_->self, lent.data(), lent.size()) != 0;
    }
    void affected(uint64_t rows) override { sink_->affected(sink_->self, rows); }

   private:
    const weir_result_sink* sink_;
  };

  static const void* sql_table() {
    static constexpr weir_sql_table table{
        sizeof table,
        [](void* self, const weir_sql* script, const weir_result_sink* sink, const weir_report* report) {
          Relay results(sink);
          return guard(report, [&] { session(self).execute(Sql(*script), results); });
        },
        [](void* self, const weir_sql* query, const weir_schema* declared, const weir_schema_sink* sink,
           const weir_report* report) {
          return guard(report, [&] {
            sink->put(sink->self, LentSchema(session(self).describe(Sql(*query), from_abi(*declared))).get());
          });
        },
        [](void* self, weir_str name, const weir_schema_sink* sink, const weir_report* report) {
          return guard(report, [&] {
            const std::optional<Schema> columns = session(self).describe_table(from_abi(name));
            if (columns) sink->put(sink->self, LentSchema(*columns).get());
          });
        },
        [](void* self, weir_str name, const weir_text_sink* names, const weir_report* report) {
          return guard(report, [&] { give(session(self).primary_key(from_abi(name)), names); });
        },
        [](void* self, const weir_table* target, const weir_report* report) {
          return guard(report, [&] { session(self).create_table(Table::from(*target)); });
        },
        [](void* self, const weir_sql* query, const weir_schema* columns, void** cursor,
           const weir_report* report) {
          return guard(report,
                       [&] { *cursor = session(self).read(Sql(*query), from_abi(*columns)).release(); });
        },
        [](void* cursor, uint64_t max_rows, const ArrowArray** batch, const weir_report* report) {
          return guard(report, [&] { *batch = static_cast<Cursor*>(cursor)->fetch(max_rows); });
        },
        detail::destroy<Cursor>,
        [](void* self, const weir_table* target, void** bulk, const weir_report* report) {
          return guard(report, [&] { *bulk = session(self).write(Table::from(*target)).release(); });
        },
        [](void* bulk, void** chunk, const weir_report* report) {
          return guard(report, [&] { *chunk = static_cast<Bulk*>(bulk)->chunk().release(); });
        },
        [](void* chunk, const ArrowArray* batch, const weir_report* report) {
          return guard(report, [&] { static_cast<BulkChunk*>(chunk)->add(batch); });
        },
        detail::destroy<BulkChunk>,
        [](void* bulk, void* chunk, const weir_report* report) {
          return guard(report, [&] { static_cast<Bulk*>(bulk)->send(*static_cast<BulkChunk*>(chunk)); });
        },
        [](void* bulk, void* chunk, const weir_report* report) {
          return guard(report, [&] { static_cast<Bulk*>(bulk)->try_send(*static_cast<BulkChunk*>(chunk)); });
        },
        [](void* bulk, const weir_report* report) {
          return guard(report, [&] { static_cast<Bulk*>(bulk)->finish(); });
        },
        detail::destroy<Bulk>,
        [](void* self, const weir_sql* script, const weir_report* report) {
          return guard(report, [&] { session(self).try_execute(Sql(*script)); });
        }};
    return &table;
  }
};

}  // namespace weir
