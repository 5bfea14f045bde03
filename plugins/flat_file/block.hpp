// Some whole rows of a file, cut into fields.
#pragma once

#include <weir/kit/parse.hpp>

#include "dialect.hpp"
#include "input.hpp"
#include "tokenizer.hpp"

namespace flat_file {

class Block {
 public:
  // Reads about `wanted` bytes, and more if one row needs it. `line` is the number of the first.
  // Returns how many bytes of the text the rows take: 0 at its end.
  size_t read(Input& input, uint64_t offset, uint64_t line, size_t wanted, const Dialect& dialect);
  size_t line_count() const { return whole_.lines; }
  void tokenize();

  std::string_view text() const { return {text_.data(), whole_.size}; }
  // What cells refer to: the text, then room for fields with their escapes undone, then slack.
  std::string_view memory() const { return {text_.data(), 2 * whole_.size + weir::kit::Buffer::slack}; }

  size_t rows() const { return tokens_.rows; }
  size_t field_count(size_t row) const { return tokens_.row_ends[row + 1] - tokens_.row_ends[row]; }
  size_t start_of(size_t row) const { return tokens_.separators[tokens_.row_ends[row]] + 1; }
  // Without its line end.
  std::string_view row_text(size_t row) const;
  // Counts from the last row that was asked for, so ask in order.
  uint64_t line_of(size_t row);
  // Whether it has only delimiters and spaces.
  bool is_blank(size_t row) const {
    const char first = text_.data()[start_of(row)];
    return (first <= ' ' || first == marks_.delimiter || !is_plain_) && has_only_spaces(row);
  }
  bool has_stray_quotes() const { return !tokens_.stray.empty(); }
  bool has_stray_quote(size_t row) const;

  // An empty field is NULL, and "" is the empty string.
  std::optional<std::string_view> field(size_t row, size_t index);
  // The same field of many rows, each of which has it or is `no_row`, which gives NULL.
  static constexpr uint32_t no_row = UINT32_MAX;
  void fields(std::span<const uint32_t> rows, size_t index, weir::kit::Cell* cells);
  // With its quotes and escapes, and without padding. The row must have it.
  std::string_view raw_field(size_t row, size_t index) const;
  bool is_quoted(size_t row, size_t index) const {
    return marks_.has_quote && raw_field(row, index).starts_with(dialect_.quote);
  }

 private:
  Word* words() const { return reinterpret_cast<Word*>(words_.data()); }
  void make_room(size_t separators, size_t rows);
  template <bool IsLast>
  void even_fields(std::span<const uint32_t> rows, size_t index, weir::kit::Cell* cells);
  bool has_only_spaces(size_t row) const;
  weir::kit::Cell unquote(weir::kit::Cell cell);
  weir::kit::Cell unescape(weir::kit::Cell cell);
  weir::kit::Cell value_of(std::string_view raw);

  Dialect dialect_;
  Marks marks_;
  bool is_plain_ = true;
  weir::kit::Buffer text_;
  weir::kit::Buffer words_;
  weir::kit::Buffer separators_;
  weir::kit::Buffer row_ends_;
  WholeRows whole_;
  Tokens tokens_{};
  size_t even_width_ = 0;  // the fields in each row, if that is the same for all
  uint64_t first_line_ = 1;
  size_t counted_to_ = 0;
  uint64_t counted_lines_ = 0;
};

}  // namespace flat_file
