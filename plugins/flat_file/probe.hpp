// The top of a file's table, as one dialect cuts it. `nth` counts the rows that are not blank.
#pragma once

#include "layout.hpp"

namespace flat_file {

class Probe {
 public:
  static constexpr size_t most_rows = 50;

  Probe(Input& input, Place start, Dialect dialect);

  const Dialect& dialect() const { return dialect_; }
  size_t rows() const { return rows_.size(); }
  size_t field_count(size_t nth) const { return block_.field_count(rows_[nth]); }
  // Without the spaces around them.
  Names fields(size_t nth);
  // The fields that are not empty.
  size_t filled(size_t nth);
  uint64_t line_of(size_t nth) { return block_.line_of(rows_[nth]); }
  Place place_below(size_t nth);
  bool follows_blank_line(size_t nth) const { return rows_[nth] > (nth == 0 ? 0 : rows_[nth - 1] + 1); }

  // How many rows, from the nth on, have this many fields, with none past `named` filled.
  size_t rows_with(size_t nth, size_t count, size_t named);
  // Whether most rows from the nth on have as many fields as it has.
  bool sets_the_pattern(size_t nth);
  // Whether a space follows each of the row's delimiters, as when a person has typed it.
  bool is_padded(size_t nth);
  // Whether the row has only words, and one of them stands above numbers or dates.
  bool reads_as_header(size_t nth);

 private:
  Dialect dialect_;
  Place start_;
  Block block_;
  size_t size_ = 0;
  std::vector<size_t> rows_;
};

// Whether it has a digit and hardly a letter, as numbers and dates have.
bool reads_as_value(std::string_view field);

}  // namespace flat_file
