// What the formats of dates and of numbers have in common.
#pragma once

#include <weir/error.hpp>
#include <weir/kit/utf8.hpp>

namespace weir::kit {

inline constexpr std::array<std::string_view, 7> weekday_names{"sunday",   "monday", "tuesday", "wednesday",
                                                               "thursday", "friday", "saturday"};

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return (c | ' ') >= 'a' && (c | ' ') <= 'z'; }

inline Error bad_format(std::string_view format, std::string_view reason) {
  return Error("in the format {}, {}", in_quotes(format), reason);
}

// Takes what stands for itself from the rest of a format: 'quoted text', a byte after a backslash, or one
// byte.
inline std::string_view take_literal(std::string_view& rest, std::string_view format) {
  const size_t start = rest[0] == '\'' || rest[0] == '\\' ? 1 : 0;
  const size_t end = rest[0] == '\'' ? rest.find('\'', 1) : start + 1;
  if (end > rest.size()) throw bad_format(format, "a quote or a backslash is left open");
  const std::string_view literal = rest.substr(start, end - start);
  rest.remove_prefix(rest[0] == '\'' ? end + 1 : end);
  return literal;
}

}  // namespace weir::kit
