#include "postgres_checks.hpp"

namespace adbc {

void require_no_oids(Connection& connection, const kit::SqlStatement& query) {
  const Owned<ArrowSchema> schema = Statement(connection, query.text, query.values).foresee();
  if (!schema) return;
  const weir::Schema columns = schema_of(*schema);
  std::vector<std::string> aliases;
  std::vector<std::string> questions;
  std::vector<std::string> asked;
  for (const weir::Field& column : columns) {
    aliases.push_back(weir::format("c{}", aliases.size()));
    if (column.type.id != WEIR_INT32) continue;
    questions.push_back(weir::format("pg_typeof(coalesce({}, null))::text", aliases.back()));
    asked.push_back(column.name);
  }
  if (asked.empty()) return;
  const Connection::Rows types = connection.run(
      weir::format("select {} from (select) one left join (select * from ({}\n) q({}) limit 0) q on true",
                   weir::join(questions), query.text, weir::join(aliases)));
  for (size_t i = 0; i < asked.size(); ++i) {
    if (types.at(0)[i] != "integer")
      throw Error("the column '{}' has a type that weir lacks", asked[i]).hint("cast it to bigint or text");
  }
}

void require_times_fit(Connection& connection, std::string_view staged, std::string_view table,
                       const Layout& layout) {
  const auto is_time = [](std::string_view format) {
    return format.starts_with("ts") || format.starts_with("tt");
  };
  if (std::ranges::none_of(layout.formats, is_time)) return;
  const Connection::Rows declarations = connection.run(
      weir::format("select attname::text, format_type(atttypid, atttypmod) from pg_attribute where attrelid "
                   "= {}::regclass",
                   kit::quote_name(kit::quote_table(table, connection.dialect), {.name_quotes = "''"})));
  for (const std::vector<std::string>& declared : declarations) {
    const std::optional<size_t> position = weir::find_column(layout.columns, declared[0]);
    if (!position || !is_time(layout.formats[*position])) continue;
    const std::string name = kit::quote_name(layout.columns[*position].name, connection.dialect);
    const Connection::Rows rounded = connection.run(weir::format(
        "select {}::text from {} where {}::{} <> {} limit 1", name, staged, name, declared[1], name));
    if (rounded.empty()) continue;
    throw Error("column '{}': {} has more decimals than {} keeps", declared[0], rounded[0][0], declared[1])
        .of_kind(WEIR_PROBLEM_DATA)
        .hint("round it first, or widen the column");
  }
}

}  // namespace adbc
