// What the pieces of one sheet share.
#pragma once

#include "cells.hpp"

namespace excel {

// What to do with totals, and with notes below the data.
enum class SummaryRows : uint8_t { refuse, skip, read };

struct SheetSettings {
  std::string path;
  Range range;  // of the rows below the header, once that is found
  weir::Schema schema;
  char decimal_mark;
  bool has_header;
  SummaryRows summary_rows;
  std::vector<std::string> totals_labels;
};

struct Sheet : SheetSettings {
  static constexpr size_t unread = SIZE_MAX;

  Sheet(std::shared_ptr<Workbook> owner, const SheetSettings& settings)
      : SheetSettings(settings), book(std::move(owner)) {}

  std::shared_ptr<Workbook> book;
  std::vector<size_t> column_at = std::vector<size_t>(most_columns + 2, unread);
  size_t width = schema.size();  // with the columns that are not read
};

}  // namespace excel
