#include "binary.hpp"

#include <weir/kit/calendar.hpp>
#include <weir/kit/decimal.hpp>
#include <weir/kit/print.hpp>

#include "types.hpp"

#include <bit>

namespace postgres {

namespace {

namespace kit = weir::kit;
using weir::Column;
using weir::Error;

// The server counts from 2000.
constexpr int32_t epoch_day = 10'957;
constexpr int64_t microseconds_per_day = kit::seconds_per_day * 1'000'000;
constexpr int64_t epoch_microsecond = epoch_day * microseconds_per_day;

// A numeric is a count of groups, the first one's weight, a sign, a scale, and groups of four digits.
constexpr uint16_t negative_sign = 0x4000;
constexpr size_t most_groups = 12;
constexpr size_t widest_fixed_field = 8 + 2 * most_groups;

template <class T>
char* put(char* out, T number) {
  number = std::byteswap(number);
  std::memcpy(out, &number, sizeof number);
  return out + sizeof number;
}

template <class T>
char* put_field(char* out, T number) {
  return put(put<int32_t>(out, sizeof number), number);
}

[[noreturn]] void fail_as_malformed() {
  throw Error("the server sent a value of another type than it announced")
      .hint("run again, if the table was altered meanwhile");
}

template <class T>
T take(std::string_view& bytes) {
  T number;
  if (bytes.size() < sizeof number) fail_as_malformed();
  std::memcpy(&number, bytes.data(), sizeof number);
  bytes.remove_prefix(sizeof number);
  return std::byteswap(number);
}

template <class T>
T whole(std::string_view field) {
  if (field.size() != sizeof(T)) fail_as_malformed();
  return take<T>(field);
}

template <class Unsigned>
char* put_numeric(char* out, Unsigned magnitude, bool is_negative, int scale) {
  std::array<uint16_t, most_groups> groups;  // the last first
  int count = 0;
  if (const int odd_digits = scale % 4; odd_digits != 0) {
    const auto unit = static_cast<Unsigned>(kit::power_of_ten(odd_digits));
    groups[count++] =
        static_cast<uint16_t>(magnitude % unit * static_cast<Unsigned>(kit::power_of_ten(4 - odd_digits)));
    magnitude /= unit;
  }
  for (; magnitude != 0; magnitude /= 10'000) groups[count++] = static_cast<uint16_t>(magnitude % 10'000);
  out = put<int32_t>(out, 8 + 2 * count);
  for (const int word : {count, count - (scale + 3) / 4 - 1, is_negative ? int{negative_sign} : 0, scale})
    out = put(out, static_cast<int16_t>(word));
  while (count > 0) out = put(out, groups[--count]);
  return out;
}

char* put_decimal(char* out, kit::Int128 units, int scale) {
  const auto magnitude = static_cast<kit::Uint128>(units < 0 ? -units : units);
  return magnitude <= UINT64_MAX ? put_numeric(out, static_cast<uint64_t>(magnitude), units < 0, scale)
                                 : put_numeric(out, magnitude, units < 0, scale);
}

kit::Int128 take_decimal(std::string_view field, int scale) {
  const auto count = take<uint16_t>(field);
  int exponent = 4 * take<int16_t>(field) + scale;
  const auto sign = take<uint16_t>(field);
  take<uint16_t>(field);
  if (sign != 0 && sign != negative_sign) throw Error("a decimal cannot be NaN or infinite");
  kit::Int128 units = 0;
  for (int i = 0; std::cmp_less(i, count); ++i, exponent -= 4) {
    if (exponent >= kit::max_precision || exponent <= -4) fail_as_malformed();
    const int group = take<uint16_t>(field);
    units += exponent >= 0 ? group * kit::power_of_ten(exponent)
                           : group / static_cast<int>(kit::power_of_ten(-exponent));
  }
  return sign == 0 ? units : -units;
}

char* put_value(char* out, const Column& column, size_t row) {
  switch (column.type().id) {
    case WEIR_INT16: return put_field(out, column.values<int16_t>()[row]);
    case WEIR_INT32:
    case WEIR_FLOAT32: return put_field(out, column.values<int32_t>()[row]);
    case WEIR_INT64:
    case WEIR_FLOAT64: return put_field(out, column.values<int64_t>()[row]);
    case WEIR_DECIMAL: return put_decimal(out, column.values<kit::Int128>()[row], column.type().scale);
    case WEIR_DATE: return put_field(out, column.values<int32_t>()[row] - epoch_day);
    case WEIR_TIME: return put_field(out, column.values<int64_t>()[row] / 1000);
    case WEIR_TIMESTAMP:
    case WEIR_TIMESTAMPTZ: return put_field(out, column.values<int64_t>()[row] - epoch_microsecond);
    default: {
      const std::string_view bytes = column.bytes(row);
      out = put(out, static_cast<int32_t>(bytes.size()));
      return out + bytes.copy(out, bytes.size());
    }
  }
}

void require_unrounded(const Column& column, const std::string& name, int second_digits) {
  if (column.type().id != WEIR_TIME && !column.type().is_timestamp()) return;
  const int64_t step =
      kit::ticks_per_second(column.type()) / static_cast<int64_t>(kit::power_of_ten(second_digits));
  for (size_t row = 0; step > 1 && row < column.size(); ++row) {
    if (column.is_null(row) || column.values<int64_t>()[row] % step == 0) continue;
    throw Error("column '{}' keeps {} decimals of a second, and would round {}", name, second_digits,
                kit::to_text(column.value(row)))
        .of_kind(WEIR_PROBLEM_DATA)
        .hint("round the value first, or give the table's column more decimals");
  }
}

size_t most_bytes(const Column& column) {
  size_t size = column.size() * (sizeof(int32_t) + (column.type().has_views() ? 0 : widest_fixed_field));
  for (size_t row = 0; column.type().has_views() && row < column.size(); ++row)
    size += column.is_null(row) ? 0 : column.text(row).size();
  return size;
}

Bytes take_field(std::string_view& rest) {
  const auto size = take<int32_t>(rest);
  if (size < 0) return {};
  if (static_cast<size_t>(size) > rest.size()) fail_as_malformed();
  const Bytes field(rest.data(), static_cast<size_t>(size));
  rest.remove_prefix(field.size());
  return field;
}

template <class T>
void append(std::string& bytes, T number) {
  std::array<char, sizeof number> encoded{};
  bytes.append(encoded.data(), put(encoded.data(), number));
}

// `ticks` count from the server's epoch.
void require_in_calendar(int64_t ticks, int64_t ticks_per_day) {
  if (ticks < (kit::first_day - epoch_day) * ticks_per_day ||
      ticks >= (kit::last_day + 1 - epoch_day) * ticks_per_day)
    throw Error("it is infinite, or outside the years 1 to 9999");
}

}  // namespace

void EncodedRows::add(const ArrowArray* array) {
  const weir::Batch batch(columns_, array);
  std::vector<Column> columns;
  size_t most = size_ + batch.rows() * sizeof(int16_t);
  for (size_t i = 0; i < batch.width(); ++i) {
    require_unrounded(columns.emplace_back(batch[i]), columns_[i].name, second_digits_[i]);
    most += most_bytes(columns.back());
  }
  buffer_.reserve(most);
  char* out = buffer_.data() + size_;
  for (size_t row = 0, rows = batch.rows(); row < rows; ++row) {
    out = put(out, static_cast<int16_t>(columns.size()));
    for (const Column& column : columns)
      out = column.is_null(row) ? put<int32_t>(out, -1) : put_value(out, column, row);
  }
  size_ = static_cast<size_t>(out - buffer_.data());
  count_ += batch.rows();
}

Parameters EncodedRows::as_arrays() const {
  std::vector<std::string> arrays(columns_.size());
  for (size_t i = 0; i < arrays.size(); ++i) {
    // One dimension, which may hold NULLs; the elements' type; their count; the first one's index.
    for (const uint32_t word :
         {1U, 1U, counterpart_of(columns_[i].type).oid, static_cast<uint32_t>(count_), 1U})
      append(arrays[i], word);
  }
  for (std::string_view rest = bytes(); !rest.empty();) {
    take<int16_t>(rest);
    for (std::string& array : arrays) {
      const char* start = rest.data();
      take_field(rest);
      array.append(start, rest.data());
    }
  }
  return {.values = {std::move_iterator(arrays.begin()), std::move_iterator(arrays.end())},
          .are_binary = true};
}

void split_row(std::string_view row, std::vector<Bytes>& fields) {
  if (take<uint16_t>(row) != fields.size()) fail_as_malformed();
  for (Bytes& field : fields) field = take_field(row);
}

void decode(Bytes field, kit::ColumnBuilder& out, size_t row) {
  switch (out.type().id) {
    case WEIR_INT16: out.values<int16_t>()[row] = whole<int16_t>(field); break;
    case WEIR_INT32:
    case WEIR_FLOAT32: out.values<int32_t>()[row] = whole<int32_t>(field); break;
    case WEIR_INT64:
    case WEIR_FLOAT64: out.values<int64_t>()[row] = whole<int64_t>(field); break;
    case WEIR_DECIMAL: out.values<kit::Int128>()[row] = take_decimal(field, out.type().scale); break;
    case WEIR_DATE:
      require_in_calendar(whole<int32_t>(field), 1);
      out.values<int32_t>()[row] = whole<int32_t>(field) + epoch_day;
      break;
    case WEIR_TIME:
      if (whole<int64_t>(field) >= microseconds_per_day) throw Error("a time cannot be 24:00:00");
      out.values<int64_t>()[row] = whole<int64_t>(field) * 1000;
      break;
    case WEIR_TIMESTAMP:
    case WEIR_TIMESTAMPTZ:
      require_in_calendar(whole<int64_t>(field), microseconds_per_day);
      out.values<int64_t>()[row] = whole<int64_t>(field) + epoch_microsecond;
      break;
    default: out.set_bytes(row, field);
  }
}

}  // namespace postgres
