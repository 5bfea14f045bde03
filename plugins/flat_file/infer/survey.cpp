#include "survey.hpp"

#include <weir/kit/utf8.hpp>

#include "row_shape.hpp"
#include "totals_watch.hpp"
#include "utf8_check.hpp"

namespace flat_file {

namespace {

namespace kit = weir::kit;

// The rows that have data.
std::vector<uint32_t> check_rows(Block& block, const Input& input, const Encoding& encoding, Survey& found) {
  const bool is_utf8 = is_all_utf8(block.text());
  std::vector<uint32_t> rows;
  for (uint32_t row = 0; row < block.rows(); ++row) {
    if (block.is_blank(row)) continue;
    const auto fault = [&](const std::string& message) {
      return weir::Error("{}:{}: {}", input.path(), block.line_of(row), message).of_kind(WEIR_PROBLEM_DATA);
    };
    if (!is_utf8 && !kit::is_utf8(block.row_text(row))) {
      throw fault(weir::format("{} is not {}", kit::in_quotes(spell_bad_bytes(block.row_text(row), encoding)),
                               encoding.name))
          .hint("give the file's own with --encoding, such as windows-1252");
    }
    const Shape shape = shape_of(block, row, found.layout, input.path());
    if (shape == Shape::too_long || shape == Shape::stray_quote) {
      throw fault(describe(shape, block, row, found.layout))
          .hint("correct the row, or give --delimiter, --quote, --escape or --skip-rows");
    }
    if (shape == Shape::too_short && found.first_short_line == 0) found.first_short_line = block.line_of(row);
    rows.push_back(row);
  }
  return rows;
}

}  // namespace

Survey survey(Input& input, const Encoding& encoding, const LayoutRequest& request,
              const kit::TextFormat& known) {
  constexpr size_t block_size = 256 << 10;
  Survey found{find_layout(input, request), {}};
  const Layout& layout = found.layout;
  if (layout.columns.empty())
    throw weir::Error("{}: it is empty", input.path()).hint("check that it has arrived whole");
  std::vector<TypeFinder> finders;
  for (size_t i = 0; i < layout.columns.size(); ++i) finders.emplace_back(known);

  Block block;
  TotalsWatch totals;
  std::vector<uint32_t> having;
  std::vector<kit::Cell> cells;
  for (Place next = layout.data;;) {
    const size_t size = block.read(input, next.offset, next.line, block_size, layout.dialect);
    if (size == 0) break;
    next = {next.offset + size, next.line + block.line_count()};
    totals.add(block.text(), next.line, layout);
    block.tokenize();
    const std::vector<uint32_t> rows = check_rows(block, input, encoding, found);
    for (size_t i = 0; i < finders.size(); ++i) {
      having = rows;
      std::erase_if(having, [&](uint32_t row) { return layout.fields[i] >= block.field_count(row); });
      cells.resize(having.size());
      block.fields(having, layout.fields[i], cells.data());
      finders[i].add(block.memory(), cells);
    }
  }

  found.totals_line = totals.line();

  const auto has_decimal_comma = [](const TypeFinder& finder) {
    return finder.result(false).decimal_mark == ",";
  };
  const bool point_may_group = layout.dialect.delimiter == ";" || known.decimal_mark == ',' ||
                               std::ranges::any_of(finders, has_decimal_comma);
  for (const TypeFinder& finder : finders) found.findings.push_back(finder.result(point_may_group));
  return found;
}

}  // namespace flat_file
