#include "types.hpp"

#include <cstdio>

namespace ssis {

namespace {

struct Known {
  std::string_view name;
  int code;
  int id;
};

// The first of each of weir's types is the one that a cast names.
constexpr std::array<Known, 29> known_types{{{"bool", 11, WEIR_BOOL},
                                             {"i1", 16, WEIR_INT8},
                                             {"i2", 2, WEIR_INT16},
                                             {"i4", 3, WEIR_INT32},
                                             {"i8", 20, WEIR_INT64},
                                             {"ui1", 17, WEIR_UINT8},
                                             {"ui2", 18, WEIR_UINT16},
                                             {"ui4", 19, WEIR_UINT32},
                                             {"ui8", 21, WEIR_UINT64},
                                             {"r4", 4, WEIR_FLOAT32},
                                             {"r8", 5, WEIR_FLOAT64},
                                             {"numeric", 131, WEIR_DECIMAL},
                                             {"decimal", 14, WEIR_DECIMAL},
                                             {"cy", 6, WEIR_DECIMAL},
                                             {"dbDate", 133, WEIR_DATE},
                                             {"dbTime", 134, WEIR_TIME},
                                             {"dbTime2", 145, WEIR_TIME},
                                             {"dbTimeStamp", 135, WEIR_TIMESTAMP},
                                             {"date", 7, WEIR_TIMESTAMP},
                                             {"filetime", 64, WEIR_TIMESTAMP},
                                             {"dbTimeStamp2", 304, WEIR_TIMESTAMP7},
                                             {"dbTimeStampOffset", 146, WEIR_TIMESTAMPTZ},
                                             {"guid", 72, WEIR_UUID},
                                             {"nText", 303, WEIR_STRING},
                                             {"text", 302, WEIR_STRING},
                                             {"wstr", 130, WEIR_STRING},
                                             {"str", 129, WEIR_STRING},
                                             {"image", 301, WEIR_BYTES},
                                             {"bytes", 128, WEIR_BYTES}}};

const Known* find_type(const std::string& name_or_code) {
  const auto* found = std::ranges::find_if(known_types, [&](const Known& known) {
    return same_name(known.name, name_or_code) || std::to_string(known.code) == name_or_code;
  });
  return found == known_types.end() ? nullptr : found;
}

constexpr weir::Type any_decimal = weir::Type::decimal(38, 10);

}  // namespace

weir::Type type_of_column(const Element& column) {
  const Known* known =
      find_type(column.get("dataType", column.get("DataType", column.get("cachedDataType"))));
  if (known == nullptr) throw Error("the column '{}' has a type that is not known", column.name());
  const auto size = [&column](const std::string& in_flow, const std::string& in_manager) {
    return static_cast<int>(column.number(weir::ascii_lower(in_flow),
                                          column.number("cached" + in_flow, column.number(in_manager))));
  };
  const int scale = size("Scale", "DataScale");
  const int precision = size("Precision", "DataPrecision");
  if (known->name == "cy") return weir::Type::decimal(19, 4);
  if (known->name == "decimal") return weir::Type::decimal(29, scale);
  if (known->name == "numeric") return weir::Type::decimal(precision == 0 ? 18 : precision, scale);
  if (known->name.ends_with("str"))
    return weir::Type::text(static_cast<uint32_t>(size("Length", "MaximumWidth")));
  return known->id == WEIR_TIMESTAMP7 && scale < 7 ? WEIR_TIMESTAMP : known->id;
}

weir::Type type_of_variable(int64_t code) {
  constexpr int object = 13;
  constexpr int character = 18;
  if (code == object) return WEIR_ROWS;
  const Known* known = code == character ? nullptr : find_type(std::to_string(code));
  return known == nullptr ? weir::Type() : known->id == WEIR_DECIMAL ? any_decimal : known->id;
}

weir::Type type_of_project_parameter(int64_t code) {
  constexpr std::array<weir::Type, 14> from_three{
      WEIR_BOOL,   WEIR_STRING, WEIR_INT8,   WEIR_UINT8,   WEIR_INT16,   WEIR_UINT16, WEIR_INT32,
      WEIR_UINT32, WEIR_INT64,  WEIR_UINT64, WEIR_FLOAT32, WEIR_FLOAT64, any_decimal, WEIR_TIMESTAMP};
  return code < 3 || code > 16 ? weir::Type() : from_three.at(static_cast<size_t>(code - 3));
}

std::string cast_name(weir::Type type) {
  if (type.id == WEIR_DECIMAL) return format("DT_NUMERIC,{},{}", type.precision, type.scale);
  if (type.id == WEIR_STRING && type.length > 0) return format("DT_WSTR,{}", type.length);
  if (type.id == WEIR_TIME) return "DT_DBTIME2,7";
  const auto* known = std::ranges::find_if(
      known_types, [type](const Known& each) { return std::cmp_equal(each.id, type.id); });
  if (known == known_types.end()) throw Error("a value cannot be cast to {}", type);
  return "DT_" + weir::ascii_upper(known->name) +
         (type.id == WEIR_TIMESTAMP7 || type.id == WEIR_TIMESTAMPTZ ? ",7" : "");
}

std::string sql_server_name(weir::Type type) {
  if (type.id == WEIR_DECIMAL) return type.string();
  if (type.is_integer()) return type.width() < 8 && type.id != WEIR_UINT32 ? "int" : "bigint";
  if (type.is_float()) return "float";
  return type.id == WEIR_BOOL ? "bit" : type.has_date() ? "datetime2(6)" : "nvarchar(max)";
}

std::string respell(const std::string& value, weir::Type type) {
  if (type.id == WEIR_BOOL)
    return value.empty() || value == "0" || same_name(value, "false") ? "false" : "true";
  if (type.is_number() && value.empty()) return "0";
  if (!type.has_date()) return value;
  // SSIS writes these month first, whatever the locale. Its day zero is left out.
  std::array<int, 6> parts{12, 30, 1899, 0, 0, 0};
  auto& [month, day, year, hour, minute, second] = parts;
  if (has(value, "/")) {
    std::sscanf(value.c_str(), "%d/%d/%d %d:%d:%d", &month, &day, &year, &hour, &minute, &second);
  } else if (has(value, "-")) {
    return value;
  } else {
    std::sscanf(value.c_str(), "%d:%d:%d", &hour, &minute, &second);
  }
  if (value.ends_with('M')) hour = hour % 12 + (value.ends_with("PM") ? 12 : 0);
  std::array<char, 80> text{};
  std::snprintf(text.data(), text.size(), "%04d-%02d-%02d %02d:%02d:%02d", year, month, day, hour, minute,
                second);
  return text.data();
}

bool has_decimal_comma(int64_t locale) {
  // Languages that write a point, and then Swiss German and Mexican Spanish.
  const std::set<int64_t> languages{0x00, 0x01, 0x04, 0x09, 0x0D, 0x11, 0x12, 0x1E, 0x39, 0x3E, 0x7F};
  return !languages.contains(locale & 0x3FF) && locale != 2055 && locale != 2058;
}

// The United States, the invariant culture, and the Philippines.
bool has_month_first(int64_t locale) { return locale == 1033 || locale == 127 || locale == 13321; }

std::string encoding_of(int64_t code_page) {
  if (code_page == 65001 || code_page == 20127) return "UTF-8";
  if (code_page == 65000) return "UTF-7";
  if (code_page == 1200) return "UTF-16";
  if (code_page > 28590 && code_page < 28607) return format("ISO-8859-{}", code_page - 28590);
  return code_page >= 1250 && code_page <= 1258 ? format("windows-{}", code_page) : format("CP{}", code_page);
}

}  // namespace ssis
