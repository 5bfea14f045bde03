#include "column_parser.hpp"

#include <weir/kit/format_text.hpp>

namespace flat_file {

namespace {

namespace kit = weir::kit;
using kit::Cell;

std::string misfit(std::string_view text, const ColumnFormat& format) {
  return weir::format("{} is not a valid {} in the format {}", kit::in_quotes(text), format.type,
                      kit::in_quotes(format.pattern));
}

// As $5, 5% and 5 kg have.
bool has_unit(std::string_view text) {
  const auto has = [text](std::string_view sign) { return text.contains(sign); };
  if (std::ranges::none_of(text, kit::is_digit)) return false;
  return has("$") || has("%") || has("€") || has("£") || has("¥") ||
         (has(" ") && kit::is_letter(text.back()));
}

void parse_dates(std::string_view memory, std::span<const Cell> cells, const ColumnFormat& format,
                 const kit::DateFormat& date, kit::ColumnBuilder& out, weir::Faults& faults) {
  out.reset(format.type, cells.size());
  for (size_t row = 0; row < cells.size(); ++row) {
    const std::string_view text = weir::trim(text_of(memory, cells[row]));
    const std::optional<kit::Moment> moment = text.empty() ? std::nullopt : date.read(text);
    if (!moment) {
      out.set_null(row);
      if (!text.empty()) faults.push_back({row, WEIR_FAULT_ERROR, misfit(text, format)});
    } else if (!kit::set_moment(out, row, *moment)) {
      faults.push_back(
          {row, WEIR_FAULT_TRUNCATION,
           weir::format("{} has more of a time of day than a {} holds", kit::in_quotes(text), format.type)});
    }
  }
}

}  // namespace

void ColumnParser::parse(std::string_view memory, std::span<const Cell> cells, const ColumnFormat& format,
                         kit::ColumnBuilder& out, weir::Faults& faults) {
  if (format.date) return parse_dates(memory, cells, format, *format.date, out, faults);
  if (format.number) return parse_amounts(memory, cells, format, out, faults);
  kit::parse_cells(memory, cells, format.type, format.text, out, faults);
  if (!format.type.is_number()) return;
  const auto text_at = [&](const weir::Fault& fault) {
    return weir::trim(text_of(memory, cells[fault.row]));
  };
  // Amounts such as (5.00) are looked for only once a value has failed, so that other files pay nothing.
  if (std::ranges::any_of(faults,
                          [&](const weir::Fault& fault) { return has_other_spelling(text_at(fault)); })) {
    faults.clear();
    parse_amounts(memory, cells, format, out, faults);
  }
  for (weir::Fault& fault : faults) {
    if (has_unit(text_at(fault)))
      fault.message += ": a currency or a unit must be declared in 'number_format'";
  }
}

bool ColumnParser::has_other_spelling(std::string_view text) {
  kit::make_plain(text, {}, plain_);
  return plain_ != weir::trim(text);
}

void ColumnParser::parse_amounts(std::string_view memory, std::span<const Cell> cells,
                                 const ColumnFormat& format, kit::ColumnBuilder& out, weir::Faults& faults) {
  respelt_.clear();
  for (const Cell cell : cells) {
    const std::string_view text = weir::trim(text_of(memory, cell));
    if (text.empty()) {
      respelt_.add_null();
    } else if (format.number) {
      respelt_.add(format.number->read(text, plain_) ? std::string_view(plain_) : "no number");
    } else {
      respelt_.add(has_other_spelling(text) ? plain_ : text);
    }
  }
  kit::parse_cells(respelt_.memory(), respelt_.cells(), format.type, format.text, out, faults);
  // A message starts with the value, which must be the file's own.
  for (weir::Fault& fault : faults) {
    const std::string_view original = text_of(memory, cells[fault.row]);
    const std::string parsed = kit::in_quotes(text_of(respelt_.memory(), respelt_.cells()[fault.row]));
    fault.message.replace(0, parsed.size(), kit::in_quotes(original));
    if (format.number) fault.message += weir::format("; the format is {}", kit::in_quotes(format.pattern));
  }
}

}  // namespace flat_file
