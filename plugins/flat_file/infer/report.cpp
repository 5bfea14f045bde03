#include "report.hpp"

#include <weir/kit/format_text.hpp>

#include <set>

namespace flat_file {

namespace {

namespace kit = weir::kit;

// One value if every column that it would `affect` has the same; otherwise a map.
template <class Affects>
std::string per_column(const Survey& found, std::string_view setting, std::string Finding::* member,
                       Affects affects) {
  std::set<std::string> values;
  Names entries;
  for (size_t i = 0; i < found.findings.size(); ++i) {
    const std::string& value = found.findings[i].*member;
    if (!value.empty() || affects(found.findings[i].type)) values.insert(value);
    if (!value.empty())
      entries.push_back(weir::format("{}: {}", as_yaml(found.layout.columns[i]), as_yaml(value)));
  }
  if (entries.empty()) return "";
  return weir::format("{}: {}\n", setting,
                      values.size() == 1 ? as_yaml(*values.begin()) : "{" + weir::join(entries) + "}");
}

}  // namespace

std::string as_yaml(std::string_view text) {
  const auto is_plain = [](char c) { return kit::is_letter(c) || kit::is_digit(c) || c == '_' || c == '-'; };
  if (!text.empty() && kit::is_letter(text[0]) && std::ranges::all_of(text, is_plain) &&
      weir::ascii_lower(text) != "null")
    return std::string(text);
  std::string quoted = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') quoted += '\\';
    quoted += (c & 0x80) != 0 ? std::string(1, c) : kit::printable({&c, 1});
  }
  return quoted + '"';
}

std::string value_settings(const Survey& found) {
  std::string text;
  if (found.first_short_line != 0)
    text += weir::format("on_short_row: pad # line {} has too few fields\n", found.first_short_line);
  text += per_column(found, "decimal_mark", &Finding::decimal_mark,
                     [](weir::Type type) { return type.is_number() && !type.is_integer(); });
  text += per_column(found, "date_order", &Finding::date_order, [](weir::Type) { return false; });
  text += per_column(found, "null_values", &Finding::null_value, [](weir::Type) { return true; });
  text += "columns:\n";
  for (size_t i = 0; i < found.findings.size(); ++i) {
    const Finding& finding = found.findings[i];
    text += weir::format("  {}: {}{}{}\n", as_yaml(found.layout.columns[i]), finding.type,
                         finding.remark.empty() ? "" : " # ", finding.remark);
  }
  return text;
}

}  // namespace flat_file
