// Owns the memory of a column, and reuses it from batch to batch.
#pragma once

#include <weir/batch.hpp>

#include <bit>
#include <memory>
#include <span>

namespace weir::kit {

// Bytes that grow without being cleared, followed by slack so that fixed-width copies may overrun.
class Buffer {
 public:
  static constexpr size_t slack = 64;

  // Keeps the contents.
  void reserve(size_t size) {
    if (size > capacity_ || !data_) grow(size);
  }
  char* data() const { return data_.get(); }
  size_t capacity() const { return capacity_; }

 private:
  void grow(size_t size);

  struct Free {
    void operator()(char* data) const;
  };
  std::unique_ptr<char, Free> data_;
  size_t capacity_ = 0;
};

// The view of `size` bytes at `data`, of which 16 must be readable whatever the size.
inline TextView make_view(const char* data, uint32_t size, uint32_t buffer, uint32_t offset) {
  // Short and long values come in no order, so a table of masks selects, and no branch.
  struct alignas(32) Masks {
    uint64_t prefix;
    uint64_t rest;
    uint64_t place;
  };
  static constexpr auto by_size = [] {
    std::array<Masks, TextView::inline_size + 2> table{};
    for (unsigned i = 1; i <= TextView::inline_size; ++i)
      table[i] = {~uint64_t{0} >> (64 - 8 * std::min(i, 4U)), i <= 4 ? 0 : ~uint64_t{0} >> (96 - 8 * i), 0};
    table.back() = {UINT32_MAX, 0, UINT64_MAX};
    return table;
  }();
  const Masks& masks = by_size[std::min(size, TextView::inline_size + 1)];
  uint32_t prefix = 0;
  uint64_t rest = 0;
  std::memcpy(&prefix, data, sizeof prefix);
  std::memcpy(&rest, data + sizeof prefix, sizeof rest);
  return std::bit_cast<TextView>(
      std::array<uint64_t, 2>{size | (prefix & masks.prefix) << 32,
                              (rest & masks.rest) | ((uint64_t{offset} << 32 | buffer) & masks.place)});
}

class ColumnBuilder {
 public:
  ColumnBuilder() = default;
  explicit ColumnBuilder(Type type) { reset(type, 0); }

  // Starts a column. No row is NULL, and each must be set.
  void reset(Type type, size_t rows);
  // Keeps the rows that are set.
  void resize(size_t rows);

  Type type() const { return type_; }
  size_t size() const { return rows_; }

  template <class T>
  T* values() const {
    return reinterpret_cast<T*>(values_.data());
  }
  bool is_null(size_t row) const { return ((validity()[row >> 3] >> (row & 7)) & 1) == 0; }
  void set_null(size_t row) {
    validity()[row >> 3] &= static_cast<uint8_t>(~(1U << (row & 7)));
    has_nulls_ = true;
  }
  // Every row that is NULL in `column` becomes NULL here.
  void inherit_nulls(const Column& column);
  void set_bool(size_t row, bool value) {
    uint8_t& bits = values<uint8_t>()[row >> 3];
    bits = static_cast<uint8_t>((bits & ~(1U << (row & 7))) | (value ? 1U : 0U) << (row & 7));
  }
  // Copies a value of any type, in the form that Column::bytes gives.
  void set_bytes(size_t row, std::string_view bytes);
  void set(size_t row, const Value& value);
  void copy(size_t row, const Column& from, size_t from_row);

  // To build a string in place: write up to `max_size` bytes, then say how many.
  char* begin_text(size_t max_size) {
    if (text_size_ + max_size >= text_.capacity()) grow_text(max_size);
    return text_.data() + text_size_;
  }
  void end_text(size_t row, size_t size) {
    values<TextView>()[row] =
        make_view(text_.data() + text_size_, static_cast<uint32_t>(size),
                  static_cast<uint32_t>(shared_.size()), static_cast<uint32_t>(text_size_));
    text_size_ += size > TextView::inline_size ? size : 0;
  }
  // Lets views point into memory that outlasts the column, and returns its buffer number. Call it
  // before any text is set.
  uint32_t share(std::string_view buffer);

  // The chosen rows of a column, with long strings still pointing into it. `no_row` gives a NULL.
  static constexpr uint32_t no_row = UINT32_MAX;
  void take(const Column& from, std::span<const uint32_t> rows);
  // Each row from one of two columns of one type, by its bit. Long strings still point into them.
  void choose(const uint8_t* bits, const Column& if_set, const Column& if_clear);
  // Copies all of a column's rows to the end of this one.
  void append(const Column& from);

  // Lasts until the builder changes or moves.
  Column finish();

 private:
  uint8_t* validity() const { return reinterpret_cast<uint8_t*>(validity_.data()); }
  void grow_text(size_t extra);
  void share_text_of(const Column& column);

  Type type_;
  size_t rows_ = 0;
  bool has_nulls_ = false;
  Buffer validity_;
  Buffer values_;
  Buffer text_;
  size_t text_size_ = 0;
  std::vector<std::string_view> shared_;
  std::vector<const void*> buffers_;
  std::vector<int64_t> buffer_sizes_;
  ArrowArray array_{};
};

// Some of a batch's rows.
class RowPicker {
 public:
  // Further columns may be added to the result. It lasts until the next call.
  ColumnList& pick(const Batch& batch, std::span<const uint32_t> rows);

 private:
  std::vector<ColumnBuilder> builders_;
  ColumnList columns_;
};

}  // namespace weir::kit
