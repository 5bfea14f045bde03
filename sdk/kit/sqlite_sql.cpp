#include <weir/kit/sqlite_sql.hpp>

#include <weir/kit/parse.hpp>

namespace weir::kit {

std::optional<Type> sqlite_type_of(const char* declaration) {
  const std::string name = ascii_lower(declaration == nullptr ? "" : declaration);
  const auto has = [&name](std::string_view part) { return name.contains(part); };
  if ((name.starts_with("decimal") || name.starts_with("numeric")) && has(",")) {
    try {
      return parse_type("decimal" + name.substr(name.find('(')));
    } catch (const Error&) {
      return WEIR_FLOAT64;  // SQLite allows any precision, and ignores it
    }
  }
  if (name == "datetime" || name == "timestamp") return WEIR_TIMESTAMP;
  if (name == "bool" || name == "boolean") return WEIR_BOOL;
  for (const Type type : {Type(WEIR_DATE), Type(WEIR_TIME), Type(WEIR_TIMESTAMP7), Type(WEIR_TIMESTAMPTZ)}) {
    if (name == type.string()) return type;
  }
  // SQLite's own rules for a column's affinity, in its order.
  if (has("int")) return WEIR_INT64;
  if (has("char") || has("clob") || has("text")) return WEIR_STRING;
  if (has("blob")) return WEIR_BYTES;
  if (has("real") || has("floa") || has("doub") || name.starts_with("num") || name.starts_with("dec"))
    return WEIR_FLOAT64;
  return std::nullopt;
}

std::string sqlite_declaration(Type type) {
  if (type.id == WEIR_DECIMAL) return type.precision <= double_digits ? type.string() : "text";
  if (type.id == WEIR_STRING || type.id == WEIR_UUID || type.id == WEIR_UINT64) return "text";
  // An `integer primary key` would make a number of NULL.
  if (type.is_integer()) return "bigint";
  return type.is_float() ? "real" : type.id == WEIR_BYTES ? "blob" : type.string();
}

Error sqlite_lacks_nan() {
  return Error("SQLite would store NaN as NULL").of_kind(WEIR_PROBLEM_DATA).hint("correct the data");
}

}  // namespace weir::kit
