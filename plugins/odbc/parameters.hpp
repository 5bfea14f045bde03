// The values of one placeholder, for one row or many.
#pragma once

#include "transcoder.hpp"
#include "types.hpp"

namespace odbc {

class Parameter {
 public:
  // `target` is the column that the values go to, and has their type.
  Parameter(Product product, bool is_wide, ColumnFacts target);
  Parameter(Product product, bool is_wide, const weir::Value& only_value);

  // Touches no connection.
  void add(const weir::Column& column);
  void clear();

  size_t rows() const { return sizes_.size(); }
  size_t size_of(size_t row) const { return static_cast<size_t>(std::max<SQLLEN>(sizes_[row], 0)); }
  // Lays these rows out as an array, which lasts until the next call.
  SQLRETURN bind(SQLHSTMT statement, size_t position, size_t first_row, size_t end_row);
  // An expression of digits alone, with the value that binding the only row would give.
  std::string as_sqlite_constant() const;

 private:
  struct Declared {
    SQLSMALLINT sql_type;
    SQLULEN size;
    SQLSMALLINT digits;
  };
  Declared declare(size_t longest) const;
  void add_cell(const weir::Column& given, const weir::Column& text, size_t row);

  Product product_;
  ColumnFacts target_;
  SQLSMALLINT c_type_;
  kit::ServerText printer_;
  std::unique_ptr<Transcoder> to_wide_;
  std::unique_ptr<Transcoder> to_code_page_;
  std::string bytes_;
  std::vector<size_t> starts_;
  std::vector<SQLLEN> sizes_;
  std::string array_;
};

}  // namespace odbc
