#include <weir/error.hpp>
#include <weir/kit/builder.hpp>
#include <weir/kit/cpu.hpp>
#include <weir/kit/visit.hpp>

#include <bit>
#include <cstdlib>

namespace weir::kit {

static_assert(std::endian::native == std::endian::little, "views and digit tricks assume it");

namespace {

size_t bitmap_size(size_t rows) { return (rows + 7) / 8; }

template <class T>
void gather(const T* from, std::span<const uint32_t> rows, bool has_gaps, T* to) {
  if (has_gaps) {
    for (const uint32_t row : rows) *to++ = row == ColumnBuilder::no_row ? T{} : from[row];
    return;
  }
#pragma GCC unroll 4
  for (const uint32_t row : rows) *to++ = from[row];
}

WEIR_FOR_EACH_CPU bool has_gaps(std::span<const uint32_t> rows) {
  uint32_t highest = 0;
  for (const uint32_t row : rows) highest = std::max(highest, row);
  return highest == ColumnBuilder::no_row;
}

// Sets a bit for each row of which `test` holds. The bits have room for a whole last word.
template <class Test>
void gather_bits(std::span<const uint32_t> rows, uint8_t* bits, Test test) {
  for (size_t first = 0; first < rows.size(); first += 64) {
    uint64_t word = 0;
#pragma GCC unroll 4
    for (size_t i = std::min(first + 64, rows.size()); i > first; --i)
      word = 2 * word + (test(rows[i - 1]) ? 1 : 0);
    std::memcpy(bits + first / 8, &word, sizeof word);
  }
}

}  // namespace

void Buffer::Free::operator()(char* data) const { std::free(data); }

void Buffer::grow(size_t size) {
  const size_t capacity = std::max(size, capacity_ * 2);
  char* grown = static_cast<char*>(std::realloc(data_.get(), capacity + slack));
  if (grown == nullptr) throw std::bad_alloc();
  std::ignore = data_.release();
  data_.reset(grown);
  capacity_ = capacity;
}

void ColumnBuilder::reset(Type type, size_t rows) {
  type_ = type;
  rows_ = 0;
  has_nulls_ = false;
  text_size_ = 0;
  shared_.clear();
  resize(rows);
}

void ColumnBuilder::resize(size_t rows) {
  validity_.reserve(bitmap_size(rows));
  values_.reserve(rows * type_.width());
  if (rows > rows_) {
    if (rows_ % 8 != 0) validity()[rows_ / 8] |= static_cast<uint8_t>(0xFFU << (rows_ % 8));
    std::memset(validity() + bitmap_size(rows_), 0xFF, bitmap_size(rows) - bitmap_size(rows_));
  }
  rows_ = rows;
}

void ColumnBuilder::inherit_nulls(const Column& column) {
  const uint8_t* theirs = column.validity();
  if (theirs == nullptr) return;
  uint8_t* ours = validity();
  for (size_t i = 0, size = bitmap_size(rows_); i < size; ++i) ours[i] &= theirs[i];
  has_nulls_ = true;
}

void ColumnBuilder::set_bytes(size_t row, std::string_view bytes) {
  if (type_.has_views()) {
    end_text(row, bytes.copy(begin_text(bytes.size()), bytes.size()));
  } else if (type_.id == WEIR_BOOL) {
    set_bool(row, bytes[0] != 0);
  } else {
    bytes.copy(values<char>() + row * type_.width(), type_.width());
  }
}

void ColumnBuilder::set(size_t row, const Value& value) {
  if (value.is_null()) return set_null(row);
  set_bytes(row, value.bytes());
}

void ColumnBuilder::copy(size_t row, const Column& from, size_t from_row) {
  if (from.is_null(from_row)) return set_null(row);
  set_bytes(row, from.bytes(from_row));
}

void ColumnBuilder::grow_text(size_t extra) {
  if (text_size_ + extra > INT32_MAX) {
    throw Error("one column holds more than 2 GiB of text in memory")
        .hint("keep fewer rows, or shorter ones");
  }
  text_.reserve(text_size_ + extra + 1);
}

uint32_t ColumnBuilder::share(std::string_view buffer) {
  shared_.push_back(buffer);
  return static_cast<uint32_t>(shared_.size() - 1);
}

void ColumnBuilder::take(const Column& from, std::span<const uint32_t> rows) {
  reset(from.type(), rows.size());
  const bool is_gapped = has_gaps(rows);
  if (type_.id == WEIR_BOOL) {
    gather_bits(rows, values<uint8_t>(), [from](uint32_t row) { return row != no_row && from.boolean(row); });
  } else {
    visit_width(type_, [&]<class T>(T) { gather(from.values<T>(), rows, is_gapped, values<T>()); });
  }
  if (type_.has_views()) share_text_of(from);

  has_nulls_ = is_gapped || from.validity() != nullptr;
  if (is_gapped) {
    gather_bits(rows, validity(), [from](uint32_t row) { return row != no_row && !from.is_null(row); });
  } else if (has_nulls_) {
    gather_bits(rows, validity(),
                [bits = from.validity()](uint32_t row) { return (bits[row / 8] >> (row % 8) & 1) != 0; });
  }
}

void ColumnBuilder::choose(const uint8_t* bits, const Column& if_set, const Column& if_clear) {
  reset(if_set.type(), if_set.size());
  const auto blend = [&](const uint8_t* ones, const uint8_t* zeros, uint8_t* out) {
    for (size_t i = 0; i < bitmap_size(rows_); ++i) {
      out[i] = static_cast<uint8_t>((bits[i] & (ones == nullptr ? 0xFF : ones[i])) |
                                    (~bits[i] & (zeros == nullptr ? 0xFF : zeros[i])));
    }
  };
  blend(if_set.validity(), if_clear.validity(), validity());
  has_nulls_ = if_clear.validity() != nullptr || (if_set.validity() != nullptr && if_set.validity() != bits);
  if (type_.id == WEIR_BOOL)
    return blend(if_set.values<uint8_t>(), if_clear.values<uint8_t>(), values<uint8_t>());

  visit_width(type_, [&]<class T>(T) {
    const std::array<const T*, 2> sources{if_clear.values<T>(), if_set.values<T>()};
    T* out = values<T>();
    for (size_t row = 0, rows = rows_; row < rows; ++row)
      out[row] = sources[bits[row >> 3] >> (row & 7) & 1][row];
  });
  if (!type_.has_views()) return;
  share_text_of(if_set);
  const auto first_other = static_cast<uint32_t>(shared_.size());
  share_text_of(if_clear);
  for (size_t row = 0; first_other > 0 && shared_.size() > first_other && row < rows_; ++row) {
    TextView& view = values<TextView>()[row];
    if ((bits[row >> 3] >> (row & 7) & 1) == 0 && !is_null(row) && view.size > TextView::inline_size)
      view.buffer += first_other;
  }
}

void ColumnBuilder::share_text_of(const Column& column) {
  for (size_t i = 0; i < column.text_buffer_count(); ++i) share(column.text_buffer(i));
}

void ColumnBuilder::append(const Column& from) {
  const size_t first = rows_;
  resize(first + from.size());
  if (type_.id == WEIR_BOOL) {
    for (size_t row = 0; row < from.size(); ++row) copy(first + row, from, row);
    return;
  }
  std::copy_n(from.values<char>(), from.size() * type_.width(), values<char>() + first * type_.width());
  for (size_t row = 0, rows = from.size(); from.validity() != nullptr && row < rows; ++row) {
    if (from.is_null(row)) set_null(first + row);
  }
  // A short string has come within its view.
  for (size_t row = 0, rows = from.size(); type_.has_views() && row < rows; ++row) {
    if (from.values<TextView>()[row].size > TextView::inline_size && !from.is_null(row))
      set_bytes(first + row, from.text(row));
  }
}

Column ColumnBuilder::finish() {
  buffers_.assign({has_nulls_ ? validity_.data() : nullptr, values_.data()});
  if (type_.has_views()) {
    buffer_sizes_.clear();
    for (const std::string_view buffer : shared_) {
      buffers_.push_back(buffer.data());
      buffer_sizes_.push_back(static_cast<int64_t>(buffer.size()));
    }
    if (text_size_ > 0) {
      buffers_.push_back(text_.data());
      buffer_sizes_.push_back(static_cast<int64_t>(text_size_ + Buffer::slack));
    }
    buffers_.push_back(buffer_sizes_.data());
  }
  array_.length = static_cast<int64_t>(rows_);
  array_.null_count = has_nulls_ ? -1 : 0;
  array_.n_buffers = static_cast<int64_t>(buffers_.size());
  array_.buffers = buffers_.data();
  array_.release = release_nothing;
  return {type_, &array_};
}

ColumnList& RowPicker::pick(const Batch& batch, std::span<const uint32_t> rows) {
  builders_.resize(batch.width());
  columns_.clear();
  for (size_t i = 0; i < batch.width(); ++i) {
    builders_[i].take(batch[i], rows);
    columns_.add(builders_[i].finish());
  }
  return columns_;
}

}  // namespace weir::kit
