// What stands in for the functions that a plugin may leave out. Each that is added to a table needs one.
#pragma once

#include <span>
#include <string_view>

namespace weir::core {

struct TableDefaults {
  std::string_view kind;
  std::string_view id;
  const void* defaults;  // a whole table, with NULL for each function that is required
  size_t size;
  bool is_optional;
};

std::span<const TableDefaults> table_defaults();

}  // namespace weir::core
