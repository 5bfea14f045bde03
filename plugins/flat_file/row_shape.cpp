#include "row_shape.hpp"

#include <weir/kit/utf8.hpp>

#include <numeric>

namespace flat_file {

Shape shape_of(Block& block, size_t row, const Layout& layout, const std::string& path) {
  const Dialect& dialect = layout.dialect;
  const auto fatal = [&](std::string_view message) {
    return weir::Error("{}:{}: {}", path, block.line_of(row), message).of_kind(WEIR_PROBLEM_DATA);
  };
  if (block.has_stray_quote(row)) {
    if (!block.row_text(row).contains(dialect.newline)) return Shape::stray_quote;
    throw fatal("a quote opens in this row and is not properly closed")
        .hint("close the quote; {}. For another way of quoting, set 'quote' or 'escape'",
              dialect.quote_advice());
  }
  if (dialect.newline == 0 && block.row_text(row).contains('\n'))
    throw fatal("a line ends within this row").hint("check 'widths', and whether 'line_ending' is none");

  const size_t count = block.field_count(row);
  if (count < layout.field_count) return Shape::too_short;
  if (count > layout.field_count) return Shape::too_long;
  for (size_t i = layout.named_fields; i < count; ++i) {
    if (!block.field(row, i).value_or("").empty()) return Shape::too_long;
  }
  return Shape::sound;
}

std::string describe(Shape shape, const Block& block, size_t row, const Layout& layout) {
  const Dialect& dialect = layout.dialect;
  if (shape == Shape::stray_quote) return "text follows a closing quote; " + dialect.quote_advice();
  if (dialect.is_fixed()) {
    return weir::format("the row has {} characters where {}{} were expected",
                        weir::kit::count_characters(block.row_text(row)),
                        dialect.is_ragged ? "at least " : "",
                        std::accumulate(dialect.widths.begin(), dialect.widths.end(), size_t{0}));
  }
  const size_t count = block.field_count(row);
  return weir::format("the row has {} field{} where {} were expected", count, count == 1 ? "" : "s",
                      count == layout.field_count ? layout.named_fields : layout.field_count);
}

}  // namespace flat_file
