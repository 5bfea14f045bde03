#include "column_printer.hpp"

#include <weir/kit/format_text.hpp>
#include <weir/kit/print.hpp>
#include <weir/kit/visit.hpp>

namespace flat_file {

namespace {

namespace kit = weir::kit;
using weir::Column;

bool are_same(const Column& a, const Column& b, size_t row) {
  if (b.is_null(row)) return false;
  if (!a.type().is_float()) return a.bytes(row) == b.bytes(row);
  return kit::visit_float(a.type(), [&]<class T>(T) { return a.values<T>()[row] == b.values<T>()[row]; });
}

}  // namespace

bool ColumnPrinter::is_needed_for(const ColumnFormat& format) {
  const bool has_decimals = format.type.is_number() && !format.type.is_integer();
  return format.date || format.number || (has_decimals && format.text.decimal_mark == ',');
}

Column ColumnPrinter::print(const Column& column, const ColumnFormat& format, weir::Faults& faults) {
  printed_.clear();
  format.date ? print_dates(column, *format.date) : print_numbers(column, format);
  kit::parse_cells(printed_.memory(), printed_.cells(), WEIR_STRING, {}, result_, faults);
  if (!format.pattern.empty()) find_losses(column, format, faults);
  return result_.finish();
}

void ColumnPrinter::print_dates(const Column& column, const kit::DateFormat& date) {
  field_.resize(date.most_bytes());
  for (size_t row = 0; row < column.size(); ++row) {
    column.is_null(row)
        ? printed_.add_null()
        : printed_.add({field_.data(), date.write(kit::moment_at(column, row), field_.data())});
  }
}

void ColumnPrinter::print_numbers(const Column& column, const ColumnFormat& format) {
  kit::print_column(column, scratch_);
  const Column plain = scratch_.finish();
  kit::FloatDigits floats;
  for (size_t row = 0; row < column.size(); ++row) {
    if (column.is_null(row)) {
      printed_.add_null();
      continue;
    }
    const std::string_view digits = plain.text(row);
    if (format.number && kit::is_digit(digits.back())) {
      format.number->write(column.type().is_float() ? floats.of(column, row) : digits,
                           format.text.decimal_mark, field_);
    } else {
      field_ = digits;
      std::ranges::replace(field_, '.', format.text.decimal_mark);
    }
    printed_.add(field_);
  }
}

void ColumnPrinter::find_losses(const Column& column, const ColumnFormat& format, weir::Faults& faults) {
  weir::Faults unread;
  parser_.parse(printed_.memory(), printed_.cells(), format, scratch_, unread);
  const Column read_back = scratch_.finish();
  for (size_t row = 0; row < column.size(); ++row) {
    if (column.is_null(row) || are_same(column, read_back, row)) continue;
    faults.push_back({row, WEIR_FAULT_TRUNCATION,
                      weir::format("the format {} writes {} as {}, which would not read back the same",
                                   kit::in_quotes(format.pattern), kit::to_text(column.value(row)),
                                   kit::in_quotes(text_of(printed_.memory(), printed_.cells()[row])))});
  }
}

}  // namespace flat_file
