#include "name_tests.hpp"

#include <weir/text.hpp>

#include <cctype>

namespace xml {

namespace {

bool starts_name(char c) { return (c & 0x80) != 0 || std::isalpha(c) != 0 || c == '_'; }
bool continues_name(char c) { return starts_name(c) || std::isdigit(c) != 0 || c == '-' || c == '.'; }

std::string_view first_token(std::string_view text) {
  if (text[0] == '"' || text[0] == '\'')
    return text.substr(0, std::min(text.find(text[0], 1), text.size()) + 1);
  if (text.starts_with("::")) return text.substr(0, 2);
  if (!starts_name(text[0])) return text.substr(0, 1);
  return {text.begin(), std::ranges::find_if_not(text, continues_name)};
}

}  // namespace

std::vector<std::string_view> plain_element_names(std::string_view path) {
  std::vector<std::string_view> names;
  std::string_view previous;
  std::string_view axis;
  // After an operand, * and names such as div are operators.
  bool follows_operand = false;
  while (!(path = weir::trim(path)).empty()) {
    const std::string_view token = first_token(path);
    path = weir::trim(path.substr(token.size()));
    const bool is_name = starts_name(token[0]);
    const bool is_other_node = previous == "@" || previous == "$" ||
                               (previous == "::" && (axis == "attribute" || axis == "namespace"));
    if (is_name && !follows_operand && !is_other_node && previous != ":" && !path.starts_with(':') &&
        !path.starts_with('('))
      names.push_back(token);
    if (token == "::") axis = previous;
    follows_operand =
        is_name || token == "*" ? !follows_operand : std::string_view(")].\"'0123456789").contains(token[0]);
    previous = token;
  }
  return names;
}

}  // namespace xml
