#include "types.hpp"

#include <weir/kit/calendar.hpp>
#include <weir/kit/decimal.hpp>
#include <weir/kit/print.hpp>
#include <weir/kit/sqlite_sql.hpp>

namespace odbc {

namespace {

using weir::Type;

Type text_type(Product product, const ColumnFacts& column) {
  // PostgreSQL's driver gives this size to a varchar that has none.
  const bool is_guess = product == Product::postgres && column.size == 255;
  const bool is_bounded =
      kit::is_among(column.type_name, {"char", "varchar", "nchar", "nvarchar", "bpchar"}) &&
      column.size <= UINT16_MAX && product != Product::mysql;
  return Type::text(is_bounded && !is_guess ? static_cast<uint32_t>(column.size) : 0);
}

}  // namespace

Type type_of(Product product, const ColumnFacts& column) {
  if (product == Product::sqlite) return kit::sqlite_type_of(column.type_name.c_str()).value_or(Type());
  if (column.type_name == "timestamptz" || (product == Product::mysql && column.type_name == "timestamp") ||
      (column.sql_type == SQL_TYPE_TIMESTAMP && column.type_name.ends_with("with time zone")))
    return WEIR_TIMESTAMPTZ;
  if (kit::is_among(column.type_name, {"timetz", "interval"}) ||
      (product == Product::postgres && column.type_name == "money"))
    return WEIR_STRING;
  const auto integer = [&column](int if_signed) {
    return column.is_unsigned ? if_signed - WEIR_INT8 + WEIR_UINT8 : if_signed;
  };
  switch (column.sql_type) {
    case SQL_BIT: return WEIR_BOOL;
    case SQL_TINYINT: return integer(WEIR_INT8);
    case SQL_SMALLINT: return integer(WEIR_INT16);
    case SQL_INTEGER: return integer(WEIR_INT32);
    case SQL_BIGINT: return integer(WEIR_INT64);
    case SQL_REAL: return WEIR_FLOAT32;
    case SQL_FLOAT:
    case SQL_DOUBLE: return WEIR_FLOAT64;
    case SQL_DECIMAL:
    case SQL_NUMERIC:
      if (column.size == 0 || column.size > kit::max_precision || column.digits < 0 ||
          std::cmp_greater(column.digits, column.size))
        return WEIR_STRING;
      return Type::decimal(static_cast<int>(column.size), column.digits);
    case SQL_TYPE_DATE: return WEIR_DATE;
    case SQL_TYPE_TIME:
    case sql_ss_time2: return WEIR_TIME;
    case SQL_TYPE_TIMESTAMP: return column.digits > 6 ? WEIR_TIMESTAMP7 : WEIR_TIMESTAMP;
    case sql_ss_timestampoffset: return WEIR_TIMESTAMPTZ;
    case SQL_GUID: return WEIR_UUID;
    case SQL_BINARY:
    case SQL_VARBINARY:
    case SQL_LONGVARBINARY:
    case sql_ss_udt: return WEIR_BYTES;
    default: return text_type(product, column);
  }
}

weir::Schema schema_of(const std::vector<ColumnFacts>& columns) {
  weir::Schema schema;
  for (const ColumnFacts& column : columns) schema.push_back({column.name, column.type});
  return schema;
}

int decimals_of(Product product, const ColumnFacts& column) {
  const bool has_seconds = column.type.is_timestamp() || column.type.id == WEIR_TIME;
  const bool is_long_number = column.type.id == WEIR_STRING &&
                              (column.sql_type == SQL_NUMERIC || column.sql_type == SQL_DECIMAL) &&
                              column.digits >= 0 && column.size > 0;
  return (has_seconds || is_long_number) && product != Product::sqlite ? column.digits
                                                                       : kit::ServerText::any_decimals;
}

void require_on_tick(const ColumnFacts& column, int64_t microseconds) {
  const bool is_small = column.type_name == "smalldatetime";
  const int64_t period = is_small ? 60'000'000 : 10'000;
  const int64_t rest = microseconds - kit::floor_divide(microseconds, period) * period;
  // A datetime counts 300ths of a second, which it shows as .000, .003 and .007.
  if (rest == 0 || (!is_small && (rest == 3000 || rest == 7000))) return;
  throw Error("a {} would round {}", column.type_name,
              kit::to_text(weir::Value::of(WEIR_TIMESTAMP, microseconds)))
      .of_kind(WEIR_PROBLEM_DATA)
      .hint("round the value first, or make the table's column a datetime2");
}

}  // namespace odbc
