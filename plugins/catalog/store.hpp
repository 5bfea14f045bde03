// A database that keeps the catalog. Each kind is a library of its own, so a run loads only the client that
// it needs.
#pragma once

#include <weir/plugin.hpp>

#include <chrono>

namespace catalog {

using Cell = std::optional<std::string>;
using Row = std::vector<Cell>;
using Rows = std::vector<Row>;

// In a row of cells, one with no data is NULL.
struct RowSink {
  void* self;
  void (*put)(void* self, const weir_str* cells, uint64_t count);
};

struct StoreTable {
  static constexpr std::string_view id = "weir.catalog_store/1";
  uint64_t size;
  weir_status (*open)(void* instance, weir_str address, uint64_t patience_ms, const weir_report* report);
  weir_status (*run)(void* instance, weir_str sql, const weir_str* values, uint64_t count,
                     const RowSink* rows, const weir_report* report);
};

inline std::vector<weir_str> lend(const Row& row) {
  std::vector<weir_str> lent;
  for (const Cell& cell : row) lent.push_back(cell ? weir::to_abi(*cell) : weir_str{});
  return lent;
}

inline Row copy_of(const weir_str* cells, uint64_t count) {
  Row row(count);
  for (uint64_t i = 0; i < count; ++i) {
    if (cells[i].data != nullptr) row[i] = weir::from_abi(cells[i]);
  }
  return row;
}

// One thread at a time.
class Store : public weir::Object {
 public:
  using Interface = Store;
  static constexpr std::string_view kind = "catalog_store";

  // No step waits much longer than `patience`.
  virtual void open(const std::string& address, std::chrono::milliseconds patience) = 0;
  // One statement, with $1 and so on in it.
  virtual Rows run(const std::string& sql, const Row& values) = 0;

  static const void* table(std::string_view id) {
    static constexpr StoreTable table{
        sizeof table,
        [](void* self, weir_str address, uint64_t patience, const weir_report* report) {
          return weir::guard(report, [&] {
            static_cast<Store*>(self)->open(std::string(weir::from_abi(address)),
                                            std::chrono::milliseconds(patience));
          });
        },
        [](void* self, weir_str sql, const weir_str* values, uint64_t count, const RowSink* sink,
           const weir_report* report) {
          return weir::guard(report, [&] {
            for (const Row& row :
                 static_cast<Store*>(self)->run(std::string(weir::from_abi(sql)), copy_of(values, count)))
              sink->put(sink->self, lend(row).data(), row.size());
          });
        }};
    return id == StoreTable::id ? &table : nullptr;
  }
};

weir::Declarations declare_sqlite_store();

}  // namespace catalog
