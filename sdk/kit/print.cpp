#include "print.hpp"

#include <weir/kit/print.hpp>

#include <dragonbox/dragonbox.h>

#include <charconv>
#include <cmath>

namespace weir::kit {

constinit const std::array<uint32_t, 10'000> four_digits = [] {
  std::array<uint32_t, 10'000> table{};
  for (uint32_t i = 0; i < table.size(); ++i)
    table[i] = i / 1000 | i / 100 % 10 << 8 | i / 10 % 10 << 16 | i % 10 << 24;
  return table;
}();

char* print_large(char* out, Uint128 value) {
  // Dividing 128 bits is slow, and few values need it.
  if (value <= UINT64_MAX) {
    const auto narrow = static_cast<uint64_t>(value);
    if (narrow < hundred_million) return print_unsigned(out, narrow);
    return print_padded(print_unsigned(out, narrow / hundred_million),
                        static_cast<uint32_t>(narrow % hundred_million), 8);
  }
  return print_padded(print_large(out, value / hundred_million),
                      static_cast<uint32_t>(value % hundred_million), 8);
}

namespace {

// The digits have a leading 1, which keeps their zeros. The point then takes its place.
char* print_fraction(char* point, Uint128 digits) {
  char* end = print_large(point, digits);
  *point = '.';
  return end;
}

}  // namespace

char* print_large_decimal(char* out, Uint128 magnitude, unsigned scale) {
  if (scale == 0) return print_large(out, magnitude);
  // Both parts in 64 bits where they fit.
  const auto unit = static_cast<Uint128>(powers_of_ten[scale]);
  const bool is_narrow = (magnitude | unit) <= UINT64_MAX;
  const Uint128 whole =
      is_narrow ? static_cast<uint64_t>(magnitude) / static_cast<uint64_t>(unit) : magnitude / unit;
  return print_fraction(print_large(out, whole), magnitude - whole * unit + unit);
}

template <class Float>
char* print_float(char* out, Float value) {
  const Float size = std::abs(value);
  // Every whole number below this is exact, so the digits before the point are the value's own.
  constexpr auto exact_limit =
      static_cast<Float>(std::min(1e15, 1.0 * (uint64_t{1} << std::numeric_limits<Float>::digits)));
  if (size >= 0.01 && size < exact_limit) {
    *out = '-';
    out += value < 0 ? 1 : 0;
    const auto shortest = jkj::dragonbox::to_decimal(size, jkj::dragonbox::policy::sign::ignore);
    const auto whole = static_cast<uint64_t>(static_cast<int64_t>(size));
    char* point = print_unsigned(out, whole);
    if (shortest.exponent >= 0) return point;
    const auto unit = static_cast<uint64_t>(power_of_ten(-shortest.exponent));
    return print_fraction(point, shortest.significand - whole * unit + unit);
  }
  const bool is_plain = value == 0 || (size >= 1e-5 && size < 1e15);
  return std::to_chars(out, out + widest_fixed_text, value,
                       is_plain ? std::chars_format::fixed : std::chars_format::scientific)
      .ptr;
}

template char* print_float(char*, float);
template char* print_float(char*, double);

char* print_hex(char* out, std::string_view bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  for (const char byte : bytes) {
    *out++ = digits[static_cast<uint8_t>(byte) >> 4];
    *out++ = digits[static_cast<uint8_t>(byte) & 15];
  }
  return out;
}

char* print_uuid(char* out, std::string_view bytes) {
  for (const size_t size : {4U, 2U, 2U, 2U}) {
    out = print_hex(out, bytes.substr(0, size));
    *out++ = '-';
    bytes.remove_prefix(size);
  }
  return print_hex(out, bytes);
}

void print_column(const Column& column, ColumnBuilder& out) {
  out.reset(WEIR_STRING, column.size());
  out.inherit_nulls(column);
  const bool has_views = column.type().has_views();
  with_printer(column, [&](auto print) {
    for (size_t row = 0; row < column.size(); ++row) {
      if (column.is_null(row)) continue;
      char* start = out.begin_text(has_views ? 2 * column.text(row).size() : widest_fixed_text);
      out.end_text(row, static_cast<size_t>(print(start, row) - start));
    }
  });
}

std::string to_text(const Value& value) {
  if (value.is_null()) return "NULL";
  if (value.type().id == WEIR_STRING) return value.text();
  ColumnBuilder single;
  single.reset(value.type(), 1);
  single.set(0, value);
  ColumnBuilder text;
  print_column(single.finish(), text);
  return std::string(text.finish().text(0));
}

}  // namespace weir::kit
