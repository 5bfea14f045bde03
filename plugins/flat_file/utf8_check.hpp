// simdjson's check of UTF-8, kept to one file since its header is heavy.
#pragma once

#include <string_view>

namespace flat_file {

bool is_all_utf8(std::string_view block);

inline bool is_ascii(std::string_view text) {
  char all = 0;
  for (const char c : text) all = static_cast<char>(all | c);
  return (all & 0x80) == 0;
}

}  // namespace flat_file
