// A sheet's cells, and what each of them says.
#pragma once

#include "address.hpp"
#include "workbook.hpp"

namespace excel {

// Day 0 of the usual date system, as it holds from March 1900 on, counted from 1970.
inline constexpr int64_t first_day = -25'569;
inline constexpr int64_t first_true_serial = 61;

struct Cell {
  uint32_t column = 0;
  std::string_view type;
  unsigned style = 0;
  pugi::xml_node value;
  pugi::xml_node formula;
  pugi::xml_node inline_string;

  // One with no address is to the right of the one before.
  Cell(pugi::xml_node node, uint32_t previous_column);

  bool is_blank() const { return !value && !formula && !inline_string; }
  std::optional<size_t> string_index() const;
};

struct CellText {
  enum Kind : uint8_t { blank, text, number, fault };
  Kind kind;
  std::string_view words;  // for a fault, why
};

// A date is in ISO form, and a number has the 15 digits that Excel shows unless it is `wanted` as a float64.
// The words may lie in `scratch`.
CellText text_of(const Cell& cell, const Workbook& book, weir::Type wanted, std::string& scratch);

// Calls `use(cell)` for each that is not blank, from column A to the range's last.
template <class Use>
void each_cell(pugi::xml_node row, const Range& range, Use use) {
  uint32_t column = 0;
  for (const pugi::xml_node node : row) {
    if (local_name(node.name()) != "c") continue;
    const Cell cell(node, column);
    column = cell.column;
    if (!cell.is_blank() && column <= range.last.column) use(cell);
  }
}

// As excel_destination writes one. Other programs give an empty cell an address or a style.
inline bool is_row_of_nulls(pugi::xml_node row) {
  return !row.first_attribute() && row.first_child() &&
         !row.find_child([](pugi::xml_node cell) { return cell.first_attribute() || cell.first_child(); });
}

// Calls `use(row, number)` for each row, until it returns false. `number` is that of the row before the run.
template <class Use>
void each_row(std::string& run, uint32_t number, Use use) {
  for (const pugi::xml_document rows = parse_run(run); const pugi::xml_node row : rows) {
    if (row.type() == pugi::node_element && !use(row, number = row.attribute("r").as_uint(number + 1)))
      return;
  }
}

}  // namespace excel
