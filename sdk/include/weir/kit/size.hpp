#pragma once

#include <weir/kit/utf8.hpp>
#include <weir/spec.hpp>

#include <charconv>

namespace weir::kit {

// The bytes in a setting such as 64MiB.
inline uint64_t parse_size(const Located<std::string>& setting) {
  const std::string& text = setting.value;
  uint32_t count = 0;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), count).ptr;
  const std::string unit = ascii_lower(trim({end, text.data() + text.size()}));
  const size_t power = unit.empty() ? std::string_view::npos : std::string_view("kmg").find(unit[0]);
  if (count == 0 || power == std::string_view::npos || (unit.substr(1) != "ib" && unit.substr(1) != "b"))
    throw Error("{} is not an amount of memory or disk", in_quotes(text))
        .at(setting.node)
        .hint("write it as in 64MiB or 2GiB");
  return uint64_t{count} << (10 * (power + 1));
}

}  // namespace weir::kit
