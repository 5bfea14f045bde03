// Rows as runs of bytes, each with its key, so that they can be kept, reordered and written to disk.
#pragma once

#include <weir/kit/keys.hpp>

namespace weir::kit {

// Points at the size of its key, its own size, the key, and then the values.
class PackedRow {
 public:
  static constexpr size_t header_size = 2 * sizeof(uint32_t);

  // None.
  PackedRow() = default;
  explicit PackedRow(const char* start) : start_(start) {}
  explicit operator bool() const { return start_ != none.data(); }

  std::string_view key() const { return {start_ + header_size, word(0)}; }
  std::string_view bytes() const { return {start_, word(1)}; }

 private:
  uint32_t word(size_t index) const {
    uint32_t value = 0;
    std::memcpy(&value, start_ + index * sizeof value, sizeof value);
    return value;
  }

  static constexpr std::array<char, header_size> none{};
  const char* start_ = none.data();
};

class PackedRows {
 public:
  size_t count() const { return count_; }
  std::string_view bytes() const { return {bytes_.data(), size_}; }
  // Whether it makes a batch. Long rows make small ones.
  bool is_full(size_t batch_rows) const { return count_ >= batch_rows || size_ >= size_t{1} << 20; }

  // These two give none after the last.
  PackedRow first() const { return size_ == 0 ? PackedRow() : PackedRow(bytes_.data()); }
  PackedRow after(PackedRow row) const {
    const char* next = row.bytes().data() + row.bytes().size();
    return next == bytes_.data() + size_ ? PackedRow() : PackedRow(next);
  }

  void add(const Keys& keys, const Batch& batch);
  void add(PackedRow row) { row.bytes().copy(extend(row.bytes().size(), 1), row.bytes().size()); }
  void add(const PackedRows& rows) { rows.bytes().copy(extend(rows.size_, rows.count_), rows.size_); }
  // One with no key, whose every value is NULL.
  void add_nulls(const Schema& schema);
  // Returns room for that many rows of that size in all, which the caller fills.
  char* extend(size_t size, size_t count) {
    bytes_.reserve(size_ + size);
    count_ += count;
    return bytes_.data() + std::exchange(size_, size_ + size);
  }
  void clear() { size_ = count_ = 0; }

 private:
  Buffer bytes_;
  size_t size_ = 0;
  size_t count_ = 0;
};

// One for each worker.
class RowUnpacker {
 public:
  // Further columns may be added to the result. It points into `rows`, and lasts until the next call.
  ColumnList& unpack(const Schema& schema, const PackedRows& rows);
  Batch batch(const Schema& schema, const PackedRows& rows) {
    return {schema, unpack(schema, rows).batch(rows.count())};
  }

 private:
  std::vector<const char*> values_;
  std::vector<const char*> texts_;
  std::vector<ColumnBuilder> builders_;
  ColumnList columns_;
};

}  // namespace weir::kit
