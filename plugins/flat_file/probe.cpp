#include "probe.hpp"

#include <weir/kit/format_text.hpp>

#include "opening.hpp"

namespace flat_file {

Probe::Probe(Input& input, Place start, Dialect dialect) : dialect_(std::move(dialect)), start_(start) {
  size_ = block_.read(input, start.offset, start.line, probe_size, dialect_);
  block_.tokenize();
  for (size_t row = 0; row < block_.rows() && rows_.size() < most_rows; ++row) {
    if (!block_.is_blank(row)) rows_.push_back(row);
  }
}

Names Probe::fields(size_t nth) {
  const std::string_view quote = dialect_.quote;
  Names all;
  for (size_t i = 0; i < field_count(nth); ++i) {
    const std::string_view given = block_.field(rows_[nth], i).value_or("");
    const std::string_view name = weir::trim(given);
    const bool is_quoted = given.starts_with(' ') && name.size() >= 2 * quote.size() &&
                           name.starts_with(quote) && name.ends_with(quote);
    all.emplace_back(is_quoted ? name.substr(quote.size(), name.size() - 2 * quote.size()) : name);
  }
  return all;
}

size_t Probe::filled(size_t nth) {
  const Names all = fields(nth);
  return all.size() - static_cast<size_t>(std::count(all.begin(), all.end(), ""));
}

Place Probe::place_below(size_t nth) {
  const size_t next = rows_[nth] + 1;
  return {start_.offset + std::min(block_.start_of(next), size_), block_.line_of(next)};
}

size_t Probe::rows_with(size_t nth, size_t count, size_t named) {
  return static_cast<size_t>(
      std::count_if(rows_.begin() + static_cast<ptrdiff_t>(nth), rows_.end(), [&](size_t row) {
        return block_.field_count(row) == count && block_.field(row, named).value_or("").empty();
      }));
}

bool Probe::sets_the_pattern(size_t nth) {
  return 2 * rows_with(nth, field_count(nth), field_count(nth)) > rows() - nth;
}

bool Probe::is_padded(size_t nth) {
  for (size_t i = 1; i < field_count(nth); ++i) {
    const std::string_view raw = block_.raw_field(rows_[nth], i);
    if (!raw.starts_with(' ') && (i == 1 || !raw.empty())) return false;
  }
  return field_count(nth) > 1;
}

bool Probe::reads_as_header(size_t nth) {
  const Names names = fields(nth);
  if (nth + 1 == rows() || std::ranges::any_of(names, reads_as_value)) return false;
  const Names below = fields(nth + 1);
  for (size_t i = 0; i < std::min(names.size(), below.size()); ++i) {
    if (!names[i].empty() && reads_as_value(below[i])) return true;
  }
  return false;
}

bool reads_as_value(std::string_view field) {
  return std::ranges::any_of(field, weir::kit::is_digit) &&
         field.find_first_not_of("0123456789+-.,:/ TZ") == std::string_view::npos;
}

}  // namespace flat_file
