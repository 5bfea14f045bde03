#include "postgres_text.hpp"

#include <weir/kit/server_rounding.hpp>

namespace odbc {

using weir::Value;

void PostgresTextColumn::require_kept(Connection& connection, const std::string& elements) const {
  if (elements.empty()) return;
  const Connection::Rows rounded =
      connection.run(rounding_query, {Value::of_text("{" + elements.substr(1) + "}")});
  if (!rounded.empty()) throw kit::PostgresRounding::refusal(name, rounded[0][0]);
}

std::vector<PostgresTextColumn> postgres_text_columns(Connection& connection, std::string_view table,
                                                      const std::vector<ColumnFacts>& targets) {
  const kit::PostgresRounding rounding(
      [&connection](const std::string& query) { return connection.run(query); });
  const Connection::Rows types = connection.run(
      "select attname, atttypid, atttypmod from pg_attribute where attrelid = to_regclass(?) and "
      "atttypid <> 'text'::regtype",
      {Value::of_text(kit::quote_table(table, connection.dialect()))});
  std::vector<PostgresTextColumn> columns;
  for (size_t i = 0; i < targets.size(); ++i) {
    const ColumnFacts& target = targets[i];
    // weir checks a length itself, but the driver gives one to "char" too, which holds a byte.
    if (target.type.id != WEIR_STRING || target.type.length > 1) continue;
    const auto type = std::ranges::find_if(types, [&](const auto& row) { return row[0] == target.name; });
    const std::string condition =
        type == types.end() ? "" : rounding.condition((*type)[1], (*type)[2], "given.v");
    if (condition.empty()) continue;
    columns.push_back(
        {i, target.name,
         weir::format("select v from unnest(cast(? as text)::text[]) as given (v) where {} limit 1",
                      condition)});
  }
  return columns;
}

void add_array_elements(const weir::Column& text, std::string& elements) {
  for (size_t row = 0; row < text.size(); ++row) {
    if (text.is_null(row)) continue;
    elements += ",\"";
    for (const char c : text.text(row)) {
      if (c == '"' || c == '\\') elements += '\\';
      elements += c;
    }
    elements += '"';
  }
}

}  // namespace odbc
