#include "totals_watch.hpp"

#include <weir/kit/format_text.hpp>
#include <weir/kit/header.hpp>

#include "cutter.hpp"

namespace flat_file {

namespace {

namespace kit = weir::kit;

// A word for a sum, and then only numbers.
bool reads_as_totals(std::string_view line) {
  const auto* first_digit = std::ranges::find_if(line, kit::is_digit);
  if (first_digit == line.end() || std::any_of(first_digit, line.end(), kit::is_letter)) return false;
  std::string label(line.begin(), first_digit);
  std::erase_if(label, [](char c) { return !kit::is_letter(c); });
  return kit::is_word_for_totals(label);
}

}  // namespace

void TotalsWatch::add(std::string_view text, uint64_t next_line, const Layout& layout) {
  const Dialect& dialect = layout.dialect;
  const size_t last = text.find_last_not_of(" \t\r\n" + dialect.delimiter);
  if (last == std::string_view::npos || dialect.newline == 0) return;
  const size_t start = text.rfind(dialect.newline, last) + 1;
  line_ = reads_as_totals(text.substr(start, last + 1 - start))
              ? next_line - count_of(text.substr(start), dialect.newline)
              : 0;
  // With no row above it, there is nothing that it could be the sum of.
  if (line_ == layout.data.line) line_ = 0;
}

}  // namespace flat_file
