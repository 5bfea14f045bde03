// Text with ${{ expression }} in it.
#pragma once

#include "core/expression/parser.hpp"

namespace weir::core {

// Text, and then perhaps an expression.
struct TemplatePart {
  std::string text;
  std::optional<Ast> expression;
  bool is_identifier = false;  // ${{ IDENTIFIER(expression) }}, in SQL
};

using Template = std::vector<TemplatePart>;

inline bool has_template(std::string_view text) { return text.contains("${{"); }

// Throws weir::Error.
Template parse_template(std::string_view text, bool is_sql);

}  // namespace weir::core
