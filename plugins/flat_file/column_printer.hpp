// A column of values to text, in the column's format.
#pragma once

#include "column_parser.hpp"

namespace flat_file {

class ColumnPrinter {
 public:
  // Whether the format changes anything.
  static bool is_needed_for(const ColumnFormat& format);

  // A value that would not read back the same is a truncation. The result lasts until the next call.
  weir::Column print(const weir::Column& column, const ColumnFormat& format, weir::Faults& faults);

 private:
  void print_dates(const weir::Column& column, const weir::kit::DateFormat& date);
  void print_numbers(const weir::Column& column, const ColumnFormat& format);
  void find_losses(const weir::Column& column, const ColumnFormat& format, weir::Faults& faults);

  CellText printed_;
  std::string field_;
  ColumnParser parser_;
  weir::kit::ColumnBuilder scratch_;
  weir::kit::ColumnBuilder result_;
};

}  // namespace flat_file
