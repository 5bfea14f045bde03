#include "summary_watch.hpp"

#include <weir/kit/utf8.hpp>

#include <strings.h>

namespace excel {

namespace {

bool is_letter(char c) { return ((c | ' ') >= 'a' && (c | ' ') <= 'z') || (c & 0x80) != 0; }

bool same_word(std::string_view a, std::string_view b) {
  return a.size() == b.size() && strncasecmp(a.data(), b.data(), a.size()) == 0;
}

bool is_word_for_totals(std::string_view word) {
  static constexpr std::string_view words[] = {"total",      "totals", "subtotal", "subtotals",
                                               "grandtotal", "totale", "totaal",   "summe",
                                               "gesamt",     "Итого",  "合計",     "合计"};
  return std::ranges::any_of(words, [word](std::string_view known) { return same_word(word, known); });
}

// Such as $1,234.50 or a dash, but not a date.
bool reads_as_figure(std::string_view text) {
  return text.find_first_not_of("0123456789.,+-()% $€£¥") == std::string_view::npos &&
         std::count(text.begin(), text.end(), '-') < 2;
}

}  // namespace

void SummaryWatch::start_row(uint32_t number) {
  // An empty row need not be saved.
  is_below_break_ = is_below_break_ || number > std::max(row_ + 1, sheet_.range.first.row);
  row_ = number;
  signs_ = {};
}

void SummaryWatch::add(const Cell& cell) {
  if (cell.type == "s" || cell.type == "str" || cell.inline_string) return add_text(cell);
  if (!sheet_.range.has_column(cell.column) || (!cell.formula && cell.value.text().empty())) return;
  ++signs_.filled;
  if (cell.type == "b" || cell.type == "d" || sheet_.book->format(cell.style).shows_date) {
    ++signs_.dates_and_flags;
  } else {
    add_number(cell);
  }
}

void SummaryWatch::add_number(const Cell& cell) {
  ++signs_.figures;
  if (!cell.formula) {
    ++signs_.typed_numbers;
    return;
  }
  const Summing summing = sums_other_rows(cell.formula.child_value(), {cell.column, row_});
  Summing& strongest = sheet_.column_at[cell.column] == Sheet::unread ? signs_.unread_sum : signs_.read_sum;
  if (summing <= strongest) return;
  strongest = summing;
  signs_.sum_column = cell.column;
}

void SummaryWatch::add_text(const Cell& cell) {
  // A label comes first, or after the name of its group.
  constexpr uint32_t most_examined = 2;
  const uint32_t count = sheet_.range.has_column(cell.column) ? 1 : 0;
  if (signs_.texts_examined < most_examined || signs_.filled == 0) {
    const std::string_view text = weir::trim(text_of(cell, *sheet_.book, WEIR_STRING, scratch_).words);
    if (text.empty()) return;
    const Label label = label_in(text);
    if (label == Label::none && reads_as_figure(text)) {
      for (uint32_t* tally : {&signs_.filled, &signs_.figures, &signs_.typed_numbers}) *tally += count;
      return;
    }
    if (label > signs_.label) {
      signs_.label = label;
      signs_.label_leads = signs_.filled == 0;
      signs_.label_column = cell.column;
      label_ = text;
    }
    ++signs_.texts_examined;
  }
  signs_.filled += count;
  signs_.texts += count;
}

SummaryWatch::Label SummaryWatch::label_in(std::string_view text) const {
  for (const std::string& listed : sheet_.totals_labels) {
    if (same_word(text, listed)) return Label::listed;
  }
  constexpr size_t longest = 60;
  if (!sheet_.totals_labels.empty() || text.size() > longest) return Label::none;
  bool mentions_totals = same_word(text.substr(0, 7), "sum of ");
  bool has_sum = false;
  bool has_more = false;
  for (const char* at = text.begin(); (at = std::find_if(at, text.end(), is_letter)) != text.end();) {
    const std::string_view word(at, std::find_if_not(at, text.end(), is_letter));
    at = word.end();
    if (is_word_for_totals(word)) {
      mentions_totals = true;
    } else if (same_word(word, "sum")) {
      has_sum = signs_.filled == 0;
    } else if (!same_word(word, "grand") && !same_word(word, "sub")) {
      has_more = true;
    }
  }
  if (!mentions_totals && (!has_sum || has_more)) return Label::none;
  return has_more || text.find_first_of("0123456789") != std::string_view::npos ? Label::mentions_totals
                                                                                : Label::says_totals;
}

RowKind SummaryWatch::kind_by_formula() const {
  const bool has_own_values = signs_.typed_numbers > 0 || signs_.dates_and_flags > 0;
  // A sum beside a row of data may belong to another table.
  const Summing summing = has_own_values ? signs_.read_sum : std::max(signs_.read_sum, signs_.unread_sum);
  if (summing == Summing::no) return RowKind::data;
  if (signs_.label != Label::none && sheet_.range.has_column(signs_.label_column)) return RowKind::totals;
  if (summing == Summing::perhaps) return has_own_values ? RowKind::data : RowKind::perhaps_totals;
  return has_own_values || signs_.texts > 1 ? RowKind::perhaps_totals : RowKind::totals;
}

// A company or a product may have Total in its name.
RowKind SummaryWatch::kind_by_label() const {
  if (signs_.label == Label::listed) return RowKind::totals;
  if (signs_.label == Label::none || signs_.figures == 0) return RowKind::data;
  if (!sheet_.range.has_column(signs_.label_column))
    return signs_.figures == signs_.filled ? RowKind::perhaps_totals : RowKind::data;
  const bool has_only_figures = signs_.label_leads && signs_.figures + 1 == signs_.filled;
  if (signs_.label == Label::says_totals) return has_only_figures ? RowKind::totals : RowKind::perhaps_totals;
  const bool is_sparse = signs_.label_leads && signs_.dates_and_flags == 0 && signs_.filled < sheet_.width;
  return has_only_figures || is_sparse ? RowKind::perhaps_totals : RowKind::data;
}

RowKind SummaryWatch::end_row() {
  RowKind kind = RowKind::empty;
  if (signs_.filled > 0) {
    kind = kind_by_formula();
    if (const RowKind labelled = kind_by_label(); kind != RowKind::totals && labelled != RowKind::data)
      kind = labelled;
  }
  if (kind == RowKind::data && has_only_a_text() && (is_below_break_ || signs_.label == Label::says_totals))
    kind = RowKind::note;
  is_below_break_ = kind != RowKind::data;
  return sheet_.summary_rows == SummaryRows::read && kind != RowKind::empty ? RowKind::data : kind;
}

std::string SummaryWatch::evidence() const {
  if (has_only_a_text()) return "it has only a text, and stands apart from the data";
  if (signs_.label != Label::none) return weir::format("it is labelled {}", weir::kit::in_quotes(label_));
  return weir::format("cell {} sums up other rows", Address{signs_.sum_column, row_});
}

}  // namespace excel
