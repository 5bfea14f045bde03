// How the Arrow C Data Interface spells types.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace weir::kit {

// By the type's id.
inline constexpr std::array<std::string_view, 21> arrow_formats{
    "",  "b", "c",   "s",   "i",    "l", "C",       "S",    "I",  "L", "f",
    "g", "d", "tdD", "ttn", "tsu:", "l", "tsu:UTC", "w:16", "vu", "vz"};

inline bool is_moment(std::string_view format) {
  return format.starts_with("ts") || format.starts_with("tt");
}

// These two are for a moment.
inline bool has_32_bits(std::string_view format) { return format == "tts" || format == "ttm"; }
inline int64_t ticks_per_second_of(std::string_view format) {
  return std::array<int64_t, 4>{1, 1'000, 1'000'000, 1'000'000'000}.at(
      std::string_view("smun").find(format[2]));
}

// Whether the result is exact.
inline bool change_unit(int64_t value, int64_t given, int64_t wanted, int64_t& result) {
  if (given <= wanted) return !__builtin_mul_overflow(value, wanted / given, &result);
  result = value / (given / wanted);
  return value % (given / wanted) == 0;
}

}  // namespace weir::kit
