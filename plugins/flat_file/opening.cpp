#include "opening.hpp"

#include <weir/kit/format_text.hpp>

namespace flat_file {

namespace {

namespace kit = weir::kit;

std::string text_at(Input& input, uint64_t offset) {
  std::string text(probe_size, '\0');
  text.resize(input.read_at(offset, text.data(), text.size()));
  return text;
}

// Before the delimiter is known, so a quote opens after anything but a letter or digit.
size_t first_line_end(std::string_view text, std::string_view quote) {
  bool in_quotes = false;
  for (size_t i = 0; i < text.size(); ++i) {
    if (!quote.empty() && text[i] == quote[0] && text.substr(i).starts_with(quote))
      in_quotes = !in_quotes && (i == 0 || !(kit::is_letter(text[i - 1]) || kit::is_digit(text[i - 1])));
    if (!in_quotes && (text[i] == '\n' || text[i] == '\r')) return i;
  }
  return text.find_first_of("\r\n");
}

// Excel for the Mac ends lines with CR alone.
char newline_of(std::string_view text, std::string_view quote) {
  const size_t end = first_line_end(text, quote);
  if (end == std::string_view::npos || text[end] == '\n') return '\n';
  const size_t next = text.find_first_not_of('\r', end);
  return next != std::string_view::npos && text[next] != '\n' ? '\r' : '\n';
}

}  // namespace

Opening read_opening(Input& input, const LayoutRequest& request) {
  std::string text = text_at(input, 0);
  if (text.find('\0') < text.find('\n')) {
    throw weir::Error("{}: it is not UTF-8 text, or not in the encoding that is declared", input.path())
        .of_kind(WEIR_PROBLEM_DATA)
        .hint("set 'encoding', such as UTF-16, or 'compression'; save a workbook as CSV");
  }
  Opening opening;
  if (text.starts_with(kit::byte_order_mark))
    text.erase(0, opening.table.offset = kit::byte_order_mark.size());
  const size_t skipped = request.lines_to_skip.value_or(0);
  opening.newline = request.knows_newline ? request.dialect.newline
                                          : newline_of(text, skipped > 0 ? "" : request.dialect.quote);
  // Excel's own way to name the delimiter.
  const bool names_delimiter = text.starts_with("sep=") && text.find_first_of("\r\n") == 5;
  if (names_delimiter) opening.delimiter = text[4];
  opening.table =
      skip_lines(input, opening.table, std::max<size_t>(skipped, names_delimiter ? 1 : 0), opening.newline);
  return opening;
}

Place skip_lines(Input& input, Place from, size_t count, char newline) {
  for (const uint64_t last = from.line + count; from.line < last;) {
    const std::string text = text_at(input, from.offset);
    if (text.empty()) break;
    size_t taken = 0;
    while (from.line < last && taken < text.size()) {
      const size_t end = text.find(newline, taken);
      taken = end == std::string::npos ? text.size() : end + 1;
      from.line += end == std::string::npos ? 0 : 1;
    }
    from.offset += taken;
  }
  return from;
}

}  // namespace flat_file
