// Rows to CSV. NULL is an empty field, and the empty string is "".
#pragma once

#include <weir/kit/builder.hpp>

namespace weir::kit {

struct CsvStyle {
  // With `never`, the caller has taken out each value that needs them.
  enum class Quotes : uint8_t { where_needed, always, never };

  char delimiter = ',';  // not a character that numbers and dates are written with
  bool ends_in_crlf = false;
  Quotes quotes = Quotes::where_needed;
  bool empty_is_null = false;
};

class CsvEncoder {
 public:
  explicit CsvEncoder(CsvStyle style = {}) : style_(style) {}

  void add_header(const Schema& schema);
  void add(std::span<const Column> columns, size_t first_row, size_t end_row);

  std::string_view text() const { return {text_.data(), size_}; }
  void clear() { size_ = 0; }

 private:
  // Returns how many of the rows it took.
  size_t add_group(std::span<const Column> columns, size_t first_row, size_t rows);

  CsvStyle style_;
  std::vector<size_t> longest_;  // text of each column, in the group
  Buffer lines_;
  Buffer text_;
  size_t size_ = 0;
};

}  // namespace weir::kit
