#include "tables.hpp"

#include "statements.hpp"

namespace postgres {

namespace {

namespace kit = weir::kit;

Result ask_about(Link& link, std::string_view table, const std::string& query) {
  Result answer;
  link.attempt([&] { answer = link.run(query, {{kit::quote_table(table, dialect)}}); });
  return answer;
}

}  // namespace

TableShape shape_of_table(Link& link, std::string_view table) {
  const Result rows = ask_about(link, table, R"(
    with recursive typed (position, name, type, modifier) as (
        select attnum, attname, atttypid, atttypmod from pg_attribute
        where attrelid = to_regclass($1) and attnum > 0 and not attisdropped
      union all
        select position, name, typbasetype, typtypmod from typed join pg_type t on t.oid = type
        where typtype = 'd')
    select name, type, modifier, format_type(type, -1),
           relkind <> 'v' and not relhasrules and not relrowsecurity
    from typed join pg_type t on t.oid = type join pg_class c on c.oid = to_regclass($1)
    where typtype <> 'd' order by position)");
  TableShape shape;
  for (int row = 0; row < PQntuples(rows.get()); ++row) {
    const auto text = [&](int column) { return std::string(cell(rows, row, column)); };
    shape.columns.push_back({text(0), {static_cast<Oid>(std::stoul(text(1))), std::stoi(text(2))}, text(3)});
    shape.takes_copy = text(4) == "t";
  }
  return shape;
}

std::vector<std::string> primary_key_of(Link& link, std::string_view table) {
  return first_column(ask_about(link, table, R"(
    select attname from pg_constraint join pg_attribute on attrelid = conrelid and attnum = any (conkey)
    where conrelid = to_regclass($1) and contype = 'p' order by array_position(conkey, attnum))"));
}

void create_table(Link& link, const weir::Table& table) {
  // IF NOT EXISTS needs the right to create, even where the table is there.
  if (!shape_of_table(link, table.name).columns.empty()) return;
  std::vector<std::string> parts;
  for (const weir::Field& column : table.columns)
    parts.push_back(kit::quote_name(column.name, dialect) + " " + declaration_for(column.type));
  if (!table.keys.empty())
    parts.push_back(weir::format("primary key ({})", kit::quote_names(table.keys, dialect)));
  // Without the lock, the second of two that make it at once would fail.
  link.run(weir::format(
      "select pg_advisory_xact_lock(hashtextextended({}, 0)); create table if not exists {} ({})",
      literal("weir creates " + table.name), kit::quote_table(table.name, dialect), weir::join(parts)));
}

}  // namespace postgres
