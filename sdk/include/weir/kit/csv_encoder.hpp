// Rows to CSV: quotes only where they are needed. NULL is an empty field, and the
// empty string is "".
#pragma once

#include <weir/kit/builder.hpp>

namespace weir::kit {

class CsvEncoder {
 public:
  // The delimiter must not be a character that numbers and dates are written with.
  explicit CsvEncoder(char delimiter = ',', bool ends_in_crlf = false)
      : delimiter_(delimiter), ends_in_crlf_(ends_in_crlf) {}

  void add_header(const Schema& schema);
  void add(std::span<const Column> columns, size_t first_row, size_t end_row);

  std::string_view text() const { return {text_.data(), size_}; }
  void clear() { size_ = 0; }

 private:
  void add_group(std::span<const Column> columns, size_t first_row, size_t rows);

  char delimiter_;
  bool ends_in_crlf_;
  Buffer lines_;
  Buffer text_;
  size_t size_ = 0;
};

}  // namespace weir::kit
