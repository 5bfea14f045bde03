// Queries through SQLite's driver, which by itself gives 15 digits of a real, spells a blob as X'..', ends
// text at a NUL, and holds every row in memory.
#pragma once

#include "results.hpp"

namespace odbc {

// The driver streams only a statement without parameters, so this spells each value as a constant.
weir::Sql with_sqlite_constants(Connection& connection, const weir::Sql& query);

// Each value crosses as text, behind a letter that tells how it is stored.
class SqliteRows : public kit::ServerRows {
 public:
  // `columns` are the query's, with the types that are wanted.
  SqliteRows(Connection& connection, const kit::SqlStatement& query, weir::Schema columns);

  // Gives each column that has no declaration the type of its first value. It comes before `next`.
  void type_by_first_row(const std::vector<ColumnFacts>& facts);

  const weir::Schema& columns() const override { return columns_; }
  const Cells* next() override;

 private:
  std::string_view decode(size_t index, std::string_view tagged);

  Statement statement_;
  weir::Schema columns_;
  std::unique_ptr<Results> tagged_;
  std::optional<const Cells*> first_row_;  // fetched, and yet to be given
  Cells cells_;
  std::vector<kit::Digits> digits_;
  std::vector<std::string> blobs_;
};

}  // namespace odbc
