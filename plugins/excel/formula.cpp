#include "formula.hpp"

namespace excel {

namespace {

constexpr size_t none = std::string_view::npos;

bool is_in_word(char c) {
  return (c >= '0' && c <= ':') || ((c | ' ') >= 'a' && (c | ' ') <= 'z') || (c & 0x80) != 0 || c == '$' ||
         c == '_' || c == '.' || c == '!';
}

// Calls `use(first, last)` for each cell or range of this sheet that the formula names.
template <class Use>
void each_reference(std::string_view formula, Use use) {
  for (size_t at = 0; at < formula.size();) {
    const char c = formula[at];
    if (!is_in_word(c)) {
      const bool is_quote = c == '"' || c == '\'' || c == '[';
      at = (is_quote ? std::min(formula.find(c == '[' ? ']' : c, at + 1), formula.size()) : at) + 1;
      continue;
    }
    const std::string_view word(&formula[at], std::find_if_not(&formula[at], formula.end(), is_in_word));
    at += word.size();
    // LOG10( is a function, and T1[ a table.
    if (at < formula.size() && (formula[at] == '(' || formula[at] == '[')) continue;
    const size_t colon = word.find(':');
    const Address first = Address::parse(word.substr(0, colon)).value_or(Address());
    const Address last = colon == none ? first : Address::parse(word.substr(colon + 1)).value_or(Address());
    if (first.column != 0 && first.row != 0 && last.row != 0) use(first, last);
  }
}

}  // namespace

Summing sums_other_rows(std::string_view formula, Address cell) {
  bool uses_own_row = false;
  size_t cells_in_column = 0;
  each_reference(formula, [&](Address first, Address last) {
    uses_own_row = uses_own_row || (first.row <= cell.row && cell.row <= last.row);
    if (first.column <= cell.column && cell.column <= last.column && first.row <= last.row)
      cells_in_column += last.row - first.row + 1;
  });
  const auto has = [formula](std::string_view text) { return formula.find(text) != none; };
  // MAX(A$2:A9)+1 numbers the rows.
  if (uses_own_row || formula.ends_with("+1")) return Summing::no;
  if (cells_in_column > 1) return Summing::yes;
  const bool is_subtotal = has("SUBTOTAL(");
  if ((!is_subtotal && !has("SUM(")) || has("[#This Row]") || has("[@")) return Summing::no;
  if (cells_in_column == 1 || (is_subtotal && has("["))) return Summing::yes;
  // The table may be another than this.
  return has("[") ? Summing::perhaps : Summing::no;
}

}  // namespace excel
