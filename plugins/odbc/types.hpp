// A column as its driver describes it, and as weir types it.
#pragma once

#include <weir/kit/server_text.hpp>

#include "product.hpp"

#include <sqlext.h>

namespace odbc {

// SQL Server's own, from its driver's documentation.
inline constexpr SQLSMALLINT sql_ss_udt = -151;
inline constexpr SQLSMALLINT sql_ss_time2 = -154;
inline constexpr SQLSMALLINT sql_ss_timestampoffset = -155;

struct ColumnFacts {
  std::string name;
  std::string type_name;  // the database's, in lower case
  SQLSMALLINT sql_type = SQL_VARCHAR;
  SQLULEN size = 0;
  SQLSMALLINT digits = 0;
  bool is_unsigned = false;
  weir::Type type{};
  // Of a SQL Server char or varchar column, as iconv names it; empty if it holds any text.
  std::string code_page{};
  kit::MysqlColumn mysql{};
};

weir::Type type_of(Product product, const ColumnFacts& column);

// What SQLite's driver says of a computed column before the query runs.
inline bool may_lack_declaration(const ColumnFacts& column) { return column.type_name == "varchar"; }

weir::Schema schema_of(const std::vector<ColumnFacts>& columns);

// The digits after the point that a column keeps, if it drops others without a word.
int decimals_of(Product product, const ColumnFacts& column);

// Throws if SQL Server's datetime or smalldatetime would round this timestamp.
void require_on_tick(const ColumnFacts& column, int64_t microseconds);

}  // namespace odbc
