#include "block.hpp"

#include <weir/kit/cpu.hpp>

#include "cutter.hpp"

#include <climits>

namespace flat_file {

using weir::Error;
using weir::kit::Cell;

namespace {

// Whether each follows the one before it.
WEIR_FOR_EACH_CPU bool is_unbroken(std::span<const uint32_t> rows) {
  if (rows.empty() || rows[0] == Block::no_row) return false;
  uint32_t differences = 0;
  for (size_t i = 1; i < rows.size(); ++i) differences |= (rows[i] - rows[i - 1]) ^ 1;
  return differences == 0;
}

}  // namespace

size_t Block::read(Input& input, uint64_t offset, uint64_t line, size_t wanted, const Dialect& dialect) {
  dialect_ = dialect;
  marks_ = {dialect.delimiter[0], dialect.newline, dialect.is_padded, !dialect.quote.empty(),
            dialect.quote[0]};
  is_plain_ = dialect.is_plain();
  first_line_ = line;
  for (;; wanted = std::min(wanted * 4, max_row_size)) {
    text_.reserve(2 * (wanted + 1));
    const size_t size = input.read_at(offset, text_.data(), wanted);
    const bool is_last = size < wanted;
    const bool lacks_line_end =
        is_last && size > 0 && dialect.newline != 0 && text_.data()[size - 1] != dialect.newline;
    text_.data()[size] = dialect.newline;
    const std::string_view text(text_.data(), size + (lacks_line_end ? 1 : 0));
    is_plain_ ? words_.reserve((text.size() / 64 + 1) * sizeof(Word))
              : make_room(2 * text.size(), text.size());
    whole_ = is_plain_ ? tokenizer().find_whole_rows(text, marks_, words())
                       : cut_rows(text, is_last, dialect, tokens_);
    if (whole_.size > 0 || size == 0) return std::min(whole_.size, size);
    if (!is_last && wanted < max_row_size) continue;
    Error error(!is_last                ? "the row is longer than {} MiB"
                : dialect.quote.empty() ? "the file ends with an escape"
                                        : "a quote opens in this row and is never closed",
                max_row_size >> 20);
    error.within(weir::format("{}:{}", input.path(), line)).of_kind(WEIR_PROBLEM_DATA);
    if (dialect.quote.empty()) throw error.hint("check the file's line ends, and 'line_ending'");
    throw error.hint("close the quote; {}. For another way of quoting, set 'quote' or 'escape'",
                     dialect.quote_advice());
  }
}

void Block::make_room(size_t separators, size_t rows) {
  separators_.reserve((separators + 128) * sizeof(uint32_t));
  row_ends_.reserve((rows + 2) * sizeof(uint32_t));
  tokens_.separators = reinterpret_cast<uint32_t*>(separators_.data());
  tokens_.row_ends = reinterpret_cast<uint32_t*>(row_ends_.data());
}

void Block::tokenize() {
  counted_to_ = counted_lines_ = even_width_ = 0;
  // In other dialects, finding the rows has found the fields too.
  if (!is_plain_) return;
  make_room(whole_.size, whole_.lines);
  tokenizer().tokenize(text(), words(), tokens_);
  if (rows() == 0) return;
  const auto width = static_cast<uint32_t>(field_count(0));
  uint32_t differences = 0;
  for (size_t row = 0; row < rows(); ++row)
    differences |= (tokens_.row_ends[row + 1] - tokens_.row_ends[row]) ^ width;
  even_width_ = differences == 0 && !marks_.is_padded ? width : 0;
}

std::string_view Block::row_text(size_t row) const {
  const std::string_view line = text().substr(start_of(row), start_of(row + 1) - start_of(row));
  if (dialect_.newline == 0) return line;
  return line.substr(0, line.substr(0, line.size() - 1).find_last_not_of('\r') + 1);
}

uint64_t Block::line_of(size_t row) {
  if (whole_.lines == rows()) return first_line_ + row;
  if (start_of(row) < counted_to_) counted_to_ = counted_lines_ = 0;
  counted_lines_ += count_of(text().substr(counted_to_, start_of(row) - counted_to_), dialect_.newline);
  counted_to_ = start_of(row);
  return first_line_ + counted_lines_;
}

bool Block::has_only_spaces(size_t row) const {
  for (size_t i = 0; i < field_count(row); ++i) {
    if (!weir::trim(raw_field(row, i)).empty()) return false;
  }
  return true;
}

bool Block::has_stray_quote(size_t row) const {
  const auto next = std::ranges::lower_bound(tokens_.stray, start_of(row));
  return next != tokens_.stray.end() && *next < start_of(row + 1);
}

Cell Block::unquote(Cell cell) {
  const char quote = marks_.quote;
  const char* start = text_.data() + cell.offset;
  if (cell.size < 2 || start[cell.size - 1] != quote) return cell;  // a stray quote, which is reported
  std::string_view inner(start + 1, cell.size - 2);
  if (!inner.contains(quote)) return {cell.offset + 1, cell.size - 2};

  // The original stays as it is, for the error output. Its copy has a place of its own, as far on.
  const auto copy = static_cast<uint32_t>(whole_.size + cell.offset);
  char* out = text_.data() + copy;
  while (!inner.empty()) {
    const size_t through_quote = std::min(inner.find(quote), inner.size() - 1) + 1;
    out += inner.copy(out, through_quote);
    inner.remove_prefix(through_quote);
    if (inner.starts_with(quote)) inner.remove_prefix(1);
  }
  return {copy, static_cast<uint32_t>(out - text_.data()) - copy};
}

// Copies as `unquote` does.
Cell Block::unescape(Cell cell) {
  const std::string_view text(text_.data() + cell.offset, cell.size);
  const bool is_doubled = dialect_.escape == Escape::doubling;
  const std::string_view escape =
      is_doubled ? dialect_.quote : std::string_view(&dialect_.escape_character, 1);
  if (!text.contains(escape[0])) return cell;
  const auto copy = static_cast<uint32_t>(whole_.size + cell.offset);
  char* out = text_.data() + copy;
  for (size_t at = 0; at < text.size(); ++at) {
    const size_t next = at + escape.size();
    if (text[at] == escape[0] && next < text.size() && text.substr(at).starts_with(escape) &&
        (is_doubled || dialect_.can_be_escaped(text[next])))
      at = next;
    *out++ = text[at];
  }
  return {copy, static_cast<uint32_t>(out - text_.data()) - copy};
}

std::string_view Block::raw_field(size_t row, size_t index) const {
  const uint32_t* around = tokens_.separators + tokens_.row_ends[row] + index;
  const bool is_last = index + 1 == field_count(row);
  const size_t separator_size = !is_last ? dialect_.delimiter.size() : dialect_.newline != 0 ? 1 : 0;
  const uint32_t start = around[0] + 1;
  std::string_view raw(text_.data() + start, around[1] + 1 - start - separator_size);
  while (is_last && raw.ends_with('\r')) {
    size_t escapes = 0;
    while (escapes + 1 < raw.size() && dialect_.is_escape(raw[raw.size() - 2 - escapes])) ++escapes;
    if (escapes % 2 == 1) break;
    raw.remove_suffix(1);
  }
  if (dialect_.is_padded && index > 0 && raw.starts_with(' ')) raw.remove_prefix(1);
  if (dialect_.is_fixed()) {
    constexpr std::string_view many = "        ";
    while (raw.ends_with(many)) raw.remove_suffix(many.size());
    while (raw.ends_with(' ')) raw.remove_suffix(1);
  }
  return raw;
}

Cell Block::value_of(std::string_view raw) {
  if (raw.empty()) return {0, Cell::null};
  const std::string_view quote = dialect_.quote;
  const bool is_quoted = raw[0] == marks_.quote && !quote.empty() && raw.size() >= 2 * quote.size() &&
                         raw.starts_with(quote) && raw.ends_with(quote);
  if (is_quoted) raw = raw.substr(quote.size(), raw.size() - 2 * quote.size());
  const Cell cell{static_cast<uint32_t>(raw.data() - text_.data()), static_cast<uint32_t>(raw.size())};
  const bool may_have_escapes =
      dialect_.escape == Escape::character || (is_quoted && dialect_.escape == Escape::doubling);
  return may_have_escapes ? unescape(cell) : cell;
}

// Where all rows have as many fields, a field's separators lie evenly apart.
template <bool IsLast>
void Block::even_fields(std::span<const uint32_t> rows, size_t index, Cell* cells) {
  const char* text = text_.data();
  const size_t width = even_width_;
  const uint32_t* around = tokens_.separators + rows.front() * width + index;
  const int quote = marks_.has_quote ? marks_.quote : INT_MAX;
  for (Cell& out : std::span(cells, rows.size())) {
    Cell cell{around[0] + 1, around[1] - around[0] - 1};
    around += width;
    // Testing the size first would be a branch that NULLs make unpredictable.
    while (IsLast && text[cell.offset + cell.size - (cell.size > 0 ? 1 : 0)] == '\r' && cell.size > 0)
      --cell.size;
    out = text[cell.offset] == quote
              ? unquote(cell)
              : Cell{cell.offset, cell.size | (0 - static_cast<uint32_t>(cell.size == 0))};
  }
}

void Block::fields(std::span<const uint32_t> rows, size_t index, Cell* cells) {
  if (!is_plain_) {
    for (const uint32_t row : rows)
      *cells++ = row == no_row ? Cell{0, Cell::null} : value_of(raw_field(row, index));
    return;
  }
  if (index < even_width_ && is_unbroken(rows))
    return index + 1 == even_width_ ? even_fields<true>(rows, index, cells)
                                    : even_fields<false>(rows, index, cells);
  const char* text = text_.data();
  const uint32_t* row_ends = tokens_.row_ends;
  const uint32_t* separators = tokens_.separators + index;
  const bool is_padded = marks_.is_padded && index > 0;
  const char quote = marks_.quote;
  for (const uint32_t row : rows) {
    if (row == no_row) [[unlikely]] {
      *cells++ = {0, Cell::null};
      continue;
    }
    const uint32_t* around = separators + row_ends[row];
    Cell cell{around[0] + 1, around[1] - around[0] - 1};
    const char* end = text + around[1];
    // More than one CR is what Python's csv module writes on Windows.
    if (*end == '\n') {
      while (cell.size > 0 && text[cell.offset + cell.size - 1] == '\r') --cell.size;
    }
    if (is_padded && text[cell.offset] == ' ') cell = {cell.offset + 1, cell.size - 1};
    if (text[cell.offset] == quote && marks_.has_quote) {
      cell = unquote(cell);
    } else {
      cell.size |= 0 - static_cast<uint32_t>(cell.size == 0);
    }
    *cells++ = cell;
  }
}

std::optional<std::string_view> Block::field(size_t row, size_t index) {
  if (index >= field_count(row)) return std::nullopt;
  const auto only = static_cast<uint32_t>(row);
  Cell cell{};
  fields({&only, 1}, index, &cell);
  if (cell.size == Cell::null) return std::nullopt;
  return memory().substr(cell.offset, cell.size);
}

}  // namespace flat_file
