// Casts to and from strings.
#include <weir/error.hpp>
#include <weir/kit/parse.hpp>
#include <weir/kit/print.hpp>

#include "core/expression/kernels.hpp"

#include <utility>

namespace weir::core {

namespace {

// Gives the seconds as many decimals as SSIS shows for their type, or as many as fit.
void pad_seconds(std::string& text, Type type, std::optional<int> digits, size_t max_length) {
  const std::string_view offset = type.id == WEIR_TIMESTAMPTZ ? " +00:00" : "";
  if (!offset.empty()) text.resize(text.find('+'));
  const size_t point = text.rfind(':') + 3;
  const int usual = type.id == WEIR_TIMESTAMP7 ? 7 : text.size() > point ? 9 : 0;
  const size_t room = max_length == 0 ? SIZE_MAX : max_length - std::min(max_length, offset.size());
  const size_t size = std::min(point + 1 + static_cast<size_t>(digits.value_or(usual)), room);
  if (size > std::max(text.size(), point + 1)) {
    if (text.size() == point) text += '.';
    text.resize(size, '0');
  }
  text += offset;
}

void respell(std::string& text, Type type, const CastTarget& source, size_t max_length) {
  if (type.id == WEIR_BOOL) {
    text[0] = text[0] == 't' ? 'T' : 'F';
  } else if (type.id == WEIR_DECIMAL) {
    const size_t first = text[0] == '-' ? 1 : 0;
    const bool keeps_zero = source.name == "DT_DECIMAL" || source.name == "DT_CY";
    if (!keeps_zero && type.scale > 0 && text[first] == '0') text.erase(first, 1);
  } else if (type.is_float()) {
    std::ranges::replace(text, 'e', 'E');
  } else if (type.id == WEIR_UUID) {
    text = "{" + ascii_upper(text) + "}";
  } else {
    pad_seconds(text, type, source.second_digits, max_length);
  }
}

}  // namespace

void cast_to_string(const Column& from, const CastTarget& source, kit::ColumnBuilder& out, Faults& faults) {
  const Type type = from.type();
  kit::ColumnBuilder printed;
  if (type.id != WEIR_STRING) kit::print_column(from, printed);
  const Column text = type.id == WEIR_STRING ? from : printed.finish();
  const bool is_spelt_alike = type.is_integer() || type.has_views() || type.id == WEIR_DATE;
  const size_t always_fits =
      out.type().length == 0 ? TextView::inline_size : std::min(out.type().length, TextView::inline_size);
  std::string spelt;
  for (size_t row = 0; row < out.size(); ++row) {
    if (out.is_null(row)) continue;
    if (!is_spelt_alike) {
      spelt = text.text(row);
      respell(spelt, type, source, out.type().length);
      kit::parse_into(spelt, {}, out, row, faults);
    } else if (const TextView view = text.values<TextView>()[row]; view.size <= always_fits) {
      out.values<TextView>()[row] = view;
    } else {
      kit::parse_into(text.text(row), {}, out, row, faults);
    }
  }
}

void cast_from_string(const Column& from, kit::ColumnBuilder& out, Faults& faults) {
  // Laid end to end, the strings can take the quick way that the fields of a file do.
  std::vector<kit::Cell> cells(out.size(), {0, kit::Cell::null});
  std::string block;
  for (size_t row = 0; row < out.size(); ++row) {
    if (out.is_null(row)) continue;
    cells[row] = {static_cast<uint32_t>(block.size()), static_cast<uint32_t>(from.text(row).size())};
    block += from.text(row);
    if (block.size() > INT32_MAX) throw Error("a batch has more than 2 GiB of text to cast");
  }
  block.append(kit::Buffer::slack, ' ');
  Faults found;
  kit::parse_cells(block, cells, out.type(), {}, out, found);
  if (out.type().id == WEIR_BOOL && !found.empty()) {
    // Any number is a bool too, and true unless it is zero.
    kit::ColumnBuilder numbers;
    Faults not_numbers;
    kit::parse_cells(block, cells, WEIR_FLOAT64, {}, numbers, not_numbers);
    kit::ColumnBuilder words = std::exchange(out, {});
    const Column as_word = words.finish();
    out.reset(WEIR_BOOL, cells.size());
    for (size_t row = 0; row < out.size(); ++row)
      numbers.is_null(row) ? out.copy(row, as_word, row)
                           : out.set_bool(row, numbers.values<double>()[row] != 0);
    std::erase_if(found, [&](const Fault& fault) { return !numbers.is_null(fault.row); });
  }
  faults.insert(faults.end(), std::make_move_iterator(found.begin()), std::make_move_iterator(found.end()));
}

}  // namespace weir::core
