// Cells' addresses. Rows and columns count from 1, and 0 is none.
#pragma once

#include <weir/spec.hpp>

namespace excel {

inline constexpr uint32_t most_rows = 1'048'576;
inline constexpr uint32_t most_columns = 16'384;

struct Address {
  uint32_t column = 0;
  uint32_t row = 0;

  // Such as B3, $B$3, B or 3.
  static std::optional<Address> parse(std::string_view text);
  std::string string() const;
};

struct Range {
  Address first{1, 1};
  Address last{most_columns, UINT32_MAX};

  explicit Range(const weir::Located<std::string>& setting);

  bool has_row(uint32_t row) const { return row >= first.row && row <= last.row; }
  bool has_column(uint32_t column) const { return column >= first.column && column <= last.column; }
};

}  // namespace excel
