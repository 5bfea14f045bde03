#include "product.hpp"

#include <weir/kit/sqlite_sql.hpp>

namespace odbc {

namespace {

using weir::format;
using weir::Type;

// Where every integer is signed.
std::string signed_integer(Type type) {
  if (type.id == WEIR_UINT64) return "decimal(20,0)";
  const size_t bytes = type.width() * (type.is_signed_integer() ? 1 : 2);
  return bytes <= 2 ? "smallint" : bytes == 4 ? "integer" : "bigint";
}

std::string sql_server_declaration(Type type, bool is_key) {
  // A clustered key has up to 900 bytes.
  const std::string_view longest = is_key ? "450" : "max";
  switch (type.id) {
    case WEIR_BOOL: return "bit";
    case WEIR_FLOAT32: return "real";
    case WEIR_FLOAT64: return "float(53)";
    case WEIR_TIME: return "time(7)";
    case WEIR_TIMESTAMP: return "datetime2(6)";
    case WEIR_TIMESTAMP7: return "datetime2(7)";
    case WEIR_TIMESTAMPTZ: return "datetimeoffset(6)";
    case WEIR_UUID: return "uniqueidentifier";
    case WEIR_BYTES: return format("varbinary({})", longest);
    case WEIR_STRING:
      // A character takes up to two of the units that nvarchar counts.
      if (type.length > 0 && type.length <= 2000) return format("nvarchar({})", 2 * type.length);
      return format("nvarchar({})", longest);
    default: return type.string();
  }
}

std::string standard_declaration(Product product, Type type) {
  const bool is_postgres = product == Product::postgres;
  switch (type.id) {
    case WEIR_BOOL: return "boolean";
    case WEIR_FLOAT32: return "real";
    case WEIR_FLOAT64: return "double precision";
    case WEIR_TIME: return "time(6)";
    case WEIR_TIMESTAMP: return "timestamp(6)";
    case WEIR_TIMESTAMP7: return "varchar(27)";
    case WEIR_TIMESTAMPTZ: return "timestamp(6) with time zone";
    case WEIR_UUID: return is_postgres ? "uuid" : "char(36)";
    case WEIR_BYTES: return is_postgres ? "bytea" : "blob";
    case WEIR_STRING:
      return type.length > 0 ? format("varchar({})", type.length) : is_postgres ? "text" : "clob";
    default: return type.string();
  }
}

std::string assignments(const std::vector<std::string>& columns, std::string_view source) {
  std::vector<std::string> parts;
  for (const std::string& name : columns) parts.push_back(format("{} = {}.{}", name, source, name));
  return weir::join(parts);
}

std::string merge_statement(Product product, const weir::Table& table, std::string_view placeholders) {
  const kit::SqlDialect dialect = dialect_of(product);
  const bool is_sql_server = product == Product::sql_server;
  std::vector<std::string> same;
  std::vector<std::string> values;
  for (const weir::Field& column : table.columns) {
    const std::string name = kit::quote_name(column.name, dialect);
    values.push_back("given." + name);
    if (std::count(table.keys.begin(), table.keys.end(), column.name) == 0) continue;
    same.push_back(format("kept.{} = given.{}", name, name));
    // The first comparison can use the index, and the second keeps 'a' from overwriting 'A'.
    if (is_sql_server && column.type.id == WEIR_STRING)
      same.push_back(format("kept.{} = given.{} collate Latin1_General_BIN2", name, name));
  }
  const std::string names = kit::quote_names(weir::names_of(table.columns), dialect);
  const std::string changes = assignments(kit::changed_columns(table, dialect), "given");
  return format(
      "merge into {}{} as kept using (values ({})) as given ({}) on {}{}{} when not matched then insert ({}) "
      "values ({}){}",
      kit::quote_table(table.name, dialect), is_sql_server ? " with (holdlock)" : "", placeholders, names,
      weir::join(same, " and "), changes.empty() ? "" : " when matched then update set ", changes, names,
      weir::join(values), is_sql_server ? ";" : "");
}

}  // namespace

Product product_named(std::string_view name) {
  if (name == "Microsoft SQL Server") return Product::sql_server;
  if (name == "PostgreSQL") return Product::postgres;
  if (name == "MariaDB" || name == "MySQL") return Product::mysql;
  return name == "SQLite" ? Product::sqlite : Product::other;
}

kit::SqlDialect dialect_of(Product product) {
  kit::SqlDialect dialect;
  if (product == Product::sql_server) dialect = kit::tsql_dialect;
  if (product == Product::postgres) dialect = kit::postgres_dialect;
  if (product == Product::mysql) dialect = kit::mysql_dialect;
  if (product == Product::sqlite) dialect = {.backticks = true, .brackets = true, .compound_bodies = true};
  dialect.placeholder = "?";
  dialect.numbers_placeholders = false;
  return dialect;
}

std::vector<kit::SqlStatement> split_statements(Product product, const weir::Sql& sql) {
  kit::SqlDialect dialect = dialect_of(product);
  // SQLite takes a misspelt "name" for a string, but not a `name`, in which its driver trips over some signs.
  const auto trips_driver = [](const weir::Piece& piece) {
    return piece.kind == WEIR_PIECE_IDENTIFIER &&
           piece.value.text().find_first_of("'\"?;{%") != std::string::npos;
  };
  if (product == Product::sqlite && std::none_of(sql.pieces().begin(), sql.pieces().end(), trips_driver))
    dialect.name_quotes = "``";
  return kit::split_statements(sql, dialect);
}

std::vector<std::string> session_settings(Product product, int64_t lock_timeout, bool is_read_only) {
  const int64_t milliseconds = lock_timeout * 1000;
  switch (product) {
    // With XACT_ABORT, one refused row would end the whole transaction.
    case Product::sql_server: return {format("set lock_timeout {}; set xact_abort off", milliseconds)};
    case Product::postgres:
      return {format("set lock_timeout = {}", milliseconds), "set time zone 'UTC'",
              "set extra_float_digits = 3",
              format("set default_transaction_read_only = {}", is_read_only ? "on" : "default")};
    case Product::mysql:
      return {kit::mysql_session_settings(lock_timeout),
              format("set session transaction read {}", is_read_only ? "only" : "write")};
    case Product::sqlite:
      return {"pragma synchronous = extra", "pragma foreign_keys = on",
              format("pragma query_only = {}", is_read_only ? 1 : 0)};
    default: return {};
  }
}

std::string_view transaction_witness(Product product) {
  if (product == Product::sql_server) return "select @@trancount, xact_state(), current_transaction_id()";
  return product == Product::postgres ? "select txid_current()" : "";
}

Savepoint::Savepoint(Product product, std::string_view name) {
  const bool is_sql_server = product == Product::sql_server;
  make = format(is_sql_server ? "save transaction {}" : "savepoint {}", name);
  undo = format(is_sql_server ? "rollback transaction {}" : "rollback to savepoint {}", name);
  if (!is_sql_server && product != Product::other) release = format("release savepoint {}", name);
}

std::string declaration_for(Product product, Type type, bool is_key) {
  if (product == Product::mysql) return kit::mysql_declaration(type, is_key);
  if (product == Product::sqlite) return kit::sqlite_declaration(type);
  if (type.is_integer()) return signed_integer(type);
  return product == Product::sql_server ? sql_server_declaration(type, is_key)
                                        : standard_declaration(product, type);
}

std::string marker_definition(Product product) {
  return std::string(product == Product::mysql ? kit::mysql_marker_definition
                                               : "(id varchar(128) not null primary key)");
}

std::string insert_statement(Product product, kit::PlainConnection& connection, const weir::Table& table,
                             std::string_view placeholders) {
  const kit::SqlDialect dialect = dialect_of(product);
  std::string insert = format("insert into {} ({}) values ({})", kit::quote_table(table.name, dialect),
                              kit::quote_names(weir::names_of(table.columns), dialect), placeholders);
  if (table.keys.empty()) return insert;
  if (product == Product::mysql) return insert + kit::mysql_upsert_clause(connection, table);
  if (product == Product::sql_server || product == Product::other)
    return merge_statement(product, table, placeholders);
  return insert + kit::on_conflict_clause(table, dialect);
}

}  // namespace odbc
