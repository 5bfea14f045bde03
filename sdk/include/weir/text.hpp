// Text at the boundary, and text for people.
#pragma once

#include <weir/abi/base.h>

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace weir {

inline weir_str to_abi(std::string_view text) { return {text.data(), text.size()}; }
inline std::string_view from_abi(weir_str text) { return {text.data, static_cast<size_t>(text.size)}; }

// A sink that stores what it is given in `target`.
inline weir_text_sink sink_into(std::string& target) {
  return {&target, [](void* self, weir_str text) { *static_cast<std::string*>(self) = from_abi(text); }};
}

inline weir_text_sink sink_into(std::vector<std::string>& target) {
  return {&target, [](void* self, weir_str text) {
            static_cast<std::vector<std::string>*>(self)->emplace_back(from_abi(text));
          }};
}

namespace detail {

template <class T>
std::string spell(const T& value) {
  if constexpr (std::is_same_v<T, char>) {
    return std::string(1, value);
  } else if constexpr (std::is_integral_v<T>) {
    return std::to_string(value);
  } else if constexpr (requires { value.string(); }) {
    return value.string();
  } else {
    return std::string(value);
  }
}

inline std::string fill(std::string_view pattern, const std::string* values, size_t count) {
  std::string result;
  for (size_t i = 0; i < count; ++i) {
    const size_t gap = pattern.find("{}");
    if (gap == std::string_view::npos) break;
    result.append(pattern.substr(0, gap)).append(values[i]);
    pattern.remove_prefix(gap + 2);
  }
  return result.append(pattern);
}

}  // namespace detail

// Puts each value in place of the next {}. Takes text, integers, and anything with a string().
// It compiles much faster than std::format. It is an object, so that a std::string does not lead a call
// there.
inline constexpr auto format = [](std::string_view pattern, const auto&... values) static {
  const std::array<std::string, sizeof...(values)> spelled{detail::spell(values)...};
  return detail::fill(pattern, spelled.data(), spelled.size());
};

inline std::string join(const std::vector<std::string>& parts, std::string_view separator = ", ") {
  std::string result;
  for (size_t i = 0; i < parts.size(); ++i) result.append(i == 0 ? "" : separator).append(parts[i]);
  return result;
}

inline std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  while (!text.empty()) {
    const size_t end = std::min(text.find(separator), text.size());
    parts.emplace_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return parts;
}

inline std::string_view trim(std::string_view text) {
  const auto is_space = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

inline std::string ascii_lower(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c + ('a' - 'A')) : c;
  return result;
}

inline std::string ascii_upper(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - ('a' - 'A')) : c;
  return result;
}

}  // namespace weir
