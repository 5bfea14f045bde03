#include <weir/kit/built_sql.hpp>

namespace weir::kit {

std::vector<bool> find_code(std::string_view sql) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 5> enclosures{
      {{"'", "'"}, {"\"", "\""}, {"[", "]"}, {"--", "\n"}, {"/*", "*/"}}};
  std::vector<bool> is_code(sql.size());
  for (size_t at = 0; at < sql.size();) {
    const auto* open = std::ranges::find_if(
        enclosures, [&](const auto& pair) { return sql.substr(at).starts_with(pair.first); });
    if (open == enclosures.end()) {
      is_code[at++] = true;
    } else {
      at = std::min(sql.find(open->second, at + open->first.size()), sql.size()) + open->second.size();
    }
  }
  return is_code;
}

std::vector<std::string_view> split_at_marks(std::string_view sql) {
  const std::vector<bool> is_code = find_code(sql);
  std::vector<std::string_view> parts;
  size_t start = 0;
  for (size_t at = 0; at <= sql.size(); ++at) {
    if (at < sql.size() && !(sql[at] == '?' && is_code[at])) continue;
    parts.push_back(sql.substr(start, at - start));
    start = at + 1;
  }
  return parts;
}

void BuiltSql::check_built_sql() const {
  if (arguments.empty() || sql_expression) return;
  throw Error("'arguments' are only for 'sql_expression'")
      .at(arguments[0])
      .hint("elsewhere, write ${{ x }} in the SQL");
}

Sql BuiltSql::built_sql(const Context& context) const {
  const Value text = context.value(sql_expression);
  if (text.type().id != WEIR_STRING || text.is_null())
    throw Error("'sql_expression' did not give text").hint("build a string that is not NULL");
  if (arguments.empty()) return Sql().code(text.text());
  const std::vector<std::string_view> parts = split_at_marks(text.text());
  if (parts.size() != arguments.size() + 1) {
    throw Error("the SQL has {} ? marks, and there are {} 'arguments'", parts.size() - 1, arguments.size())
        .at(sql_expression)
        .hint("give one for each");
  }
  Sql sql;
  for (size_t i = 0; i < arguments.size(); ++i) sql.code(parts[i]).value(context.value(arguments[i]));
  return sql.code(parts.back());
}

}  // namespace weir::kit
