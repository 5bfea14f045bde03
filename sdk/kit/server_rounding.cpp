#include <weir/kit/server_rounding.hpp>
#include <weir/kit/sql_text.hpp>
#include <weir/kit/utf8.hpp>

namespace weir::kit {

namespace {

std::string is_plain_number(const std::string& text) { return text + " ~ '^-?[0-9]+([.][0-9]+)?$'"; }

std::string any_of(std::vector<std::string> conditions) {
  std::erase(conditions, "");
  return conditions.empty() ? "" : format("({})", join(conditions, " or "));
}

std::string for_money(const std::string& text, int depth) {
  // The locale has its own mark, and its own number of digits after that.
  const std::string surplus =
      "'[' || coalesce(substring(1.5::money::text from '1([.,])5'), '.') || '][0-9]{' || "
      "scale(0::money::numeric) || '}0*[1-9]'";
  return format("case when {} then {}::numeric <> ({})::numeric else {} ~ ({}) end", is_plain_number(text),
                text, depth == 0 ? PostgresRounding::as_money(text) : text + "::money", text, surplus);
}

// What a type drops even with no modifier, so that the server has nothing finer to compare it with.
std::string for_builtin(const std::string& name, const std::string& text, int depth) {
  const auto differs_from = [&](std::string_view wider) {
    return format("{}::\"{}\"::{} <> {}::{}", text, name, wider, text, wider);
  };
  std::string below_microseconds = text + " ~ '[.][0-9]{6}0*[1-9]'";
  if (name == "money") return for_money(text, depth);
  if (name == "name" || name == "char") return differs_from("text");
  if (name == "date") return any_of({below_microseconds, differs_from("timestamp")});
  if (name == "time") return any_of({below_microseconds, differs_from("timetz")});
  if (name == "timestamp") return any_of({below_microseconds, differs_from("timestamptz")});
  if (name == "timetz" || name == "timestamptz") return below_microseconds;
  if (name != "interval") return "";
  // Years and longer units are rounded to months.
  return any_of({below_microseconds, text + " ~* '[.]0*[1-9][0-9]* *(us|micro)|[0-9]e-[0-9]'",
                 text + " ~* '[.][0-9]{3}0*[1-9][0-9]* *(ms|millis)'",
                 text + " ~* '[.](?!(25|5|75)?0*[^0-9])[0-9]+ *(y|dec|c|mil(?!lis))'"});
}

// The fields of a row or the bounds of a range, as an array. One that is left empty is NULL.
std::string fields_of(const std::string& text) {
  return format(R"sql(array(select case when field[1] <> '' then )sql"
                R"sql(regexp_replace(field[1], E'\\\\(.)|"(")(?!$)|"', E'\\1\\2', 'g') end from )sql"
                R"sql(regexp_matches(substring({} from '[[(](.*)[])]') || ',', )sql"
                R"sql(E'((?:"(?:[^"\\\\]|\\\\.)*"|\\\\.|[^,"\\\\])*),', 'g') as field))sql",
                text);
}

}  // namespace

std::string PostgresRounding::as_money(const std::string& text) {
  return format("case when {} then {}::numeric::money else {}::money end", is_plain_number(text), text, text);
}

Error PostgresRounding::refusal(std::string_view column, std::string_view value) {
  return Error("column '{}' would round or cut {}", column, in_quotes(value))
      .of_kind(WEIR_PROBLEM_DATA)
      .hint("correct the data, or widen the table's column");
}

PostgresRounding::Rows PostgresRounding::parts_of(const std::string& kind, const std::string& oid,
                                                  const std::string& modifier) const {
  if (kind == "d") return ask_("select typbasetype, typtypmod from pg_type where oid = " + oid);
  if (kind == "a") return ask_(format("select typelem, {} from pg_type where oid = {}", modifier, oid));
  if (kind == "m") return ask_("select rngtypid, -1 from pg_range where rngmultitypid = " + oid);
  if (kind == "r")
    return ask_("select rngsubtype, -1 from pg_range, (values (1), (2)) as bounds where rngtypid = " + oid);
  return ask_(
      format("select atttypid, atttypmod from pg_attribute join pg_type t on typrelid = attrelid "
             "where t.oid = {} and attnum > 0 and not attisdropped order by attnum",
             oid));
}

std::string PostgresRounding::for_type(const std::string& oid, const std::string& modifier,
                                       const std::string& text, int depth) const {
  const std::vector<std::string> type =
      ask_(format(
               "select case when typtype = 'b' and typcategory = 'A' then 'a' else typtype::text end, "
               "case when typnamespace = 'pg_catalog'::regnamespace then typname end, format_type(oid, -1), "
               "format_type(oid, {}) from pg_type where oid = {}",
               modifier, oid))
          .at(0);
  const std::string& kind = type[0];
  if (!is_among(kind, {"a", "c", "d", "m", "r"})) {
    return any_of({for_builtin(type[1], text, depth),
                   modifier == "-1" ? "" : format("{}::{} <> {}::{}", text, type[2], text, type[3])});
  }
  const Rows parts = parts_of(kind, oid, modifier);
  if (kind == "d") return for_type(parts[0][0], parts[0][1], text, depth);

  const std::string alias = format("part{}", depth);
  std::vector<std::string> conditions;
  for (const std::vector<std::string>& part : parts) {
    const std::string part_text =
        kind == "a" ? alias + ".v" : format("{}.v[{}]", alias, conditions.size() + 1);
    conditions.push_back(for_type(part[0], part[1], part_text, depth + 1));
  }
  const std::string any = any_of(conditions);
  if (any.empty()) return "";
  const std::string from = kind == "a"   ? format("unnest({}::text[])", text)
                           : kind == "m" ? format("regexp_matches({}, '[[(][^])]*[])]', 'g')", text)
                                         : format("(select {} offset 0)", fields_of(text));
  return format("exists (select from {} as {} (v) where {})", from, alias, any);
}

}  // namespace weir::kit
