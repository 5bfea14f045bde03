// Fields to a column of values, in the column's format.
#pragma once

#include "cell_text.hpp"
#include "column_format.hpp"

namespace flat_file {

class ColumnParser {
 public:
  // As kit::parse_cells. `faults` starts empty.
  void parse(std::string_view memory, std::span<const weir::kit::Cell> cells, const ColumnFormat& format,
             weir::kit::ColumnBuilder& out, weir::Faults& faults);

 private:
  bool has_other_spelling(std::string_view text);
  void parse_amounts(std::string_view memory, std::span<const weir::kit::Cell> cells,
                     const ColumnFormat& format, weir::kit::ColumnBuilder& out, weir::Faults& faults);

  CellText respelt_;
  std::string plain_;
};

}  // namespace flat_file
