// Writes one value and returns its end. Each may overrun that end by up to 16 bytes.
#pragma once

#include <weir/batch.hpp>
#include <weir/kit/calendar.hpp>
#include <weir/kit/decimal.hpp>
#include <weir/kit/visit.hpp>

#include <bit>

namespace weir::kit {

inline constexpr uint64_t ascii_zeros = 0x3030303030303030ULL;
inline constexpr uint32_t hundred_million = 100'000'000;

inline void store(char* out, uint64_t word) { std::memcpy(out, &word, sizeof word); }

// For each number below 10,000, a digit in each byte, the most significant first in memory.
[[gnu::visibility("hidden")]] extern const std::array<uint32_t, 10'000> four_digits;

inline uint64_t eight_digits(uint32_t value) {
  return four_digits[value / 10'000] | uint64_t{four_digits[value % 10'000]} << 32;
}

// The last `count` digits, from 1 to 8, with leading zeros.
inline char* print_padded(char* out, uint32_t value, unsigned count) {
  store(out, (eight_digits(value) | ascii_zeros) >> (64 - 8 * count));
  return out + count;
}

char* print_large(char* out, Uint128 value);

inline char* print_unsigned(char* out, uint64_t value) {
  if (value >= hundred_million) return print_large(out, value);
  const uint64_t digits = eight_digits(static_cast<uint32_t>(value));
  const int skipped = std::countr_zero(digits | uint64_t{1} << 56) / 8;
  store(out, (digits | ascii_zeros) >> (8 * skipped));
  return out + 8 - skipped;
}

template <class T>
char* print_integer(char* out, T value) {
  if constexpr (std::is_signed_v<T>) {
    *out = '-';
    const auto bits = static_cast<uint64_t>(int64_t{value});
    return print_unsigned(out + (value < 0 ? 1 : 0), value < 0 ? 0 - bits : bits);
  } else {
    return print_unsigned(out, value);
  }
}

char* print_large_decimal(char* out, Uint128 magnitude, unsigned scale);

inline char* print_decimal(char* out, Int128 value, unsigned scale) {
  *out = '-';
  out += value < 0 ? 1 : 0;
  const auto magnitude = static_cast<Uint128>(value < 0 ? -value : value);
  if (magnitude >= hundred_million || scale - 1 >= 7) return print_large_decimal(out, magnitude, scale);
  const uint64_t digits = eight_digits(static_cast<uint32_t>(magnitude));
  const unsigned whole = 8 - scale;
  const unsigned skipped =
      static_cast<unsigned>(std::countr_zero(digits | uint64_t{1} << (8 * whole - 8))) / 8;
  store(out, (digits | ascii_zeros) >> (8 * skipped));
  out += whole - skipped;
  store(out, (digits | ascii_zeros) >> (8 * whole) << 8 | '.');
  return out + 1 + scale;
}

inline char* print_date(char* out, int32_t day) {
  // -MM-DD by the days since 1 March, with which a leap day comes last.
  static constexpr auto endings = [] {
    std::array<uint64_t, 366> table{};
    for (int32_t i = 0; i < 366; ++i) {
      const std::chrono::year_month_day date = civil_date(day_number(1999, 3, 1).value() + i);
      const auto two = [](uint64_t number) { return number / 10 << 8 | number % 10 << 16 | 0x30302D; };
      table[static_cast<size_t>(i)] = two(unsigned{date.month()}) | two(unsigned{date.day()}) << 24;
    }
    return table;
  }();
  constexpr uint32_t march_of_year_zero = 719'468;
  constexpr uint32_t days_before_january = 306;
  constexpr uint32_t century_in_quarters = 146'097;
  constexpr uint32_t year_in_quarters = 1461;
  const uint32_t quarter_days = 4 * (static_cast<uint32_t>(day) + march_of_year_zero) + 3;
  const uint32_t in_century = quarter_days % century_in_quarters | 3;
  const uint32_t in_year = in_century % year_in_quarters / 4;
  const uint32_t year = 100 * (quarter_days / century_in_quarters) + in_century / year_in_quarters +
                        (in_year >= days_before_january ? 1 : 0);
  store(out, four_digits[std::min(year, 9999U)] | ascii_zeros);
  store(out + 4, endings[in_year]);
  return out + 10;
}

// The fraction is left out when it is zero, and has no trailing zeros.
template <int64_t TicksPerSecond>
char* print_clock(char* out, uint64_t ticks) {
  const auto seconds = static_cast<uint32_t>(ticks / TicksPerSecond);
  const uint32_t minutes = seconds / 60;
  const auto two_digits = [](uint32_t value) { return uint64_t{four_digits[value] >> 16}; };
  store(out, two_digits(std::min(minutes / 60, 99U)) | two_digits(minutes % 60) << 24 |
                 two_digits(seconds % 60) << 48 | 0x30303A30303A3030ULL);
  out += 8;
  const auto nanoseconds =
      static_cast<uint32_t>(ticks % TicksPerSecond * (nanoseconds_per_second / TicksPerSecond));
  if (nanoseconds == 0) return out;
  *out++ = '.';
  *out++ = static_cast<char>('0' + nanoseconds / hundred_million);
  out = print_padded(out, nanoseconds % hundred_million, 8);
  while (out[-1] == '0') --out;
  return out;
}

template <int64_t TicksPerSecond>
char* print_timestamp(char* out, int64_t ticks) {
  constexpr int64_t ticks_per_day = TicksPerSecond * seconds_per_day;
  const auto since_year_one = static_cast<uint64_t>(ticks) - static_cast<uint64_t>(first_day * ticks_per_day);
  out = print_date(out, static_cast<int32_t>(since_year_one / ticks_per_day) + first_day);
  *out++ = ' ';
  return print_clock<TicksPerSecond>(out, since_year_one % ticks_per_day);
}

template <class Float>
char* print_float(char* out, Float value);
char* print_hex(char* out, std::string_view bytes);
char* print_uuid(char* out, std::string_view bytes);

inline char* print_text(char* out, std::string_view text) { return out + text.copy(out, text.size()); }

// No value of a type without views is longer.
inline constexpr size_t widest_fixed_text = 42;

// Calls `use(print)`, where `print(out, row)` writes a row that is not NULL. A string or bytes value
// needs up to twice its size.
template <class Use>
void with_printer(const Column& column, Use&& use) {
  const auto each = [&]<class T>(T, auto print) {
    use([values = column.values<T>(), print](char* out, size_t row) { return print(out, values[row]); });
  };
  const Type type = column.type();
  switch (type.id) {
    case WEIR_BOOL:
      return use([&column](char* out, size_t row) {
        return print_text(out, column.boolean(row) ? "true" : "false");
      });
    case WEIR_FLOAT32:
    case WEIR_FLOAT64:
      return visit_float(type, [&]<class T>(T tag) {
        each(tag, [](char* out, T value) { return print_float(out, value); });
      });
    case WEIR_DECIMAL:
      return each(Int128{},
                  [scale = type.scale](char* out, Int128 value) { return print_decimal(out, value, scale); });
    case WEIR_DATE: return each(int32_t{}, [](char* out, int32_t day) { return print_date(out, day); });
    case WEIR_TIME:
      return each(uint64_t{},
                  [](char* out, uint64_t ticks) { return print_clock<nanoseconds_per_second>(out, ticks); });
    case WEIR_TIMESTAMP:
      return each(int64_t{}, [](char* out, int64_t ticks) { return print_timestamp<1'000'000>(out, ticks); });
    case WEIR_TIMESTAMP7:
      return each(int64_t{},
                  [](char* out, int64_t ticks) { return print_timestamp<10'000'000>(out, ticks); });
    case WEIR_TIMESTAMPTZ:
      return each(int64_t{}, [](char* out, int64_t ticks) {
        return print_text(print_timestamp<1'000'000>(out, ticks), "+00:00");
      });
    case WEIR_UUID:
      return use([&column](char* out, size_t row) { return print_uuid(out, column.bytes(row)); });
    case WEIR_BYTES:
      return use([&column](char* out, size_t row) { return print_hex(out, column.text(row)); });
    case WEIR_STRING:
      return use([&column](char* out, size_t row) { return print_text(out, column.text(row)); });
    default:
      return visit_integer(type, [&]<class T>(T tag) {
        each(tag, [](char* out, T value) { return print_integer(out, value); });
      });
  }
}

}  // namespace weir::kit
