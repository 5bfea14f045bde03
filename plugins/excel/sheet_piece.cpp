#include "sheet_piece.hpp"

namespace excel {

namespace {

namespace kit = weir::kit;

// Shows the watch a row, and `use` each of its cells.
template <class Use>
RowKind watch_row(SummaryWatch& watch, pugi::xml_node row, uint32_t number, const Range& range, Use use) {
  watch.start_row(number);
  each_cell(row, range, [&](const Cell& cell) {
    watch.add(cell);
    use(cell);
  });
  if (is_row_of_nulls(row)) return watch.end_row_of_nulls();
  return watch.end_row();
}

std::string refusal_of(RowKind kind, const SummaryWatch& watch) {
  if (kind == RowKind::perhaps_totals)
    return weir::format(
        "it may be the totals of other rows, as {}; if so, put its label in 'totals_labels', "
        "and if not, set summary_rows: read",
        watch.evidence());
  return weir::format(
      "it looks like {}, as {}; set summary_rows: skip to leave it out, or read if it is data",
      kind == RowKind::note ? "a note" : "the totals of other rows", watch.evidence());
}

}  // namespace

void SheetPiece::read(kit::TextRows& rows) {
  std::vector<kit::Cell> cells(sheet->schema.size());
  std::string scratch;
  SummaryWatch watch(*sheet, row_before, is_below_break);
  each_row(run, row_before, [&](pugi::xml_node row, uint32_t number) {
    if (!sheet->range.has_row(number)) return true;
    std::ranges::fill(cells, kit::TextRows::null);
    const size_t problems_before = rows.problems.size();
    bool has_values = false;
    const RowKind kind = watch_row(watch, row, number, sheet->range, [&](const Cell& cell) {
      const size_t column = sheet->column_at[cell.column];
      if (column == Sheet::unread) return;
      const auto [found, words] = text_of(cell, *sheet->book, sheet->schema[column].type, scratch);
      if (found == CellText::blank) return;
      has_values = true;
      if (found == CellText::fault)
        return rows.refuse(column, weir::format("cell {} {}", Address{cell.column, number}, words));
      cells[column] =
          found == CellText::number ? rows.keep_number(words, sheet->decimal_mark) : rows.keep(words);
    });
    if (kind == RowKind::empty && !has_values) return true;
    if (kind != RowKind::data && kind != RowKind::empty) {
      rows.problems.resize(problems_before);
      if (kind != RowKind::perhaps_totals && sheet->summary_rows == SummaryRows::skip) {
        context.info("{}, row {}: left out, as {}", sheet->path, number, watch.evidence());
        return true;
      }
      rows.refuse(kit::TextRows::whole_row, refusal_of(kind, watch));
    }
    rows.add(cells, number);
    return true;
  });
}

bool SheetPiece::ends_below_break() const {
  if (!sheet->range.has_row(last_row) || sheet->summary_rows == SummaryRows::read) return false;
  const auto watch_from = [&](size_t offset, uint32_t number_before) {
    SummaryWatch watch(*sheet, number_before, is_below_break);
    std::string copy = run.substr(offset);
    each_row(copy, number_before, [&](pugi::xml_node row, uint32_t number) {
      if (sheet->range.has_row(number)) watch_row(watch, row, number, sheet->range, [](const Cell&) {});
      return true;
    });
    return watch;
  };
  const SummaryWatch last = watch_from(last_row_offset, last_row - 1);
  return last.has_only_a_text() ? watch_from(0, row_before).is_below_break() : last.is_below_break();
}

}  // namespace excel
