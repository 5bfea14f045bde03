#include "cells.hpp"

#include <weir/kit/calendar.hpp>

#include <charconv>
#include <cmath>

namespace excel {

namespace {

namespace kit = weir::kit;

void add_digits(int64_t value, size_t count, std::string& out) {
  out.append(count, '0');
  for (auto digit = out.rbegin(); value > 0; value /= 10) *digit++ = static_cast<char>('0' + value % 10);
}

CellText moment_of(double serial, NumberFormat format, bool counts_from_1904, std::string& out) {
  constexpr int64_t milliseconds_per_day = 86'400'000;
  constexpr int64_t days_to_1904 = 1462;
  constexpr double last_serial = 2'958'465.999'999'99;
  const int64_t offset = counts_from_1904 ? days_to_1904 : 0;
  if (!(serial >= 0 && serial + static_cast<double>(offset) <= last_serial))
    return {CellText::fault, "is a date outside Excel's years"};
  const int64_t ticks = std::llround(serial * milliseconds_per_day);
  const int64_t time = ticks % milliseconds_per_day;
  const bool has_date = ticks >= milliseconds_per_day || (format.shows_date && counts_from_1904);
  if (has_date) {
    // Excel takes 1900 for a leap year.
    const int64_t day = ticks / milliseconds_per_day + offset;
    if (day == first_true_serial - 1) return {CellText::fault, "is 29 February 1900, which never was"};
    const auto date =
        kit::civil_date(static_cast<int32_t>(first_day + day + (day < first_true_serial ? 1 : 0)));
    add_digits(static_cast<int>(date.year()), 4, out);
    add_digits(static_cast<unsigned>(date.month()), 2, out += '-');
    add_digits(static_cast<unsigned>(date.day()), 2, out += '-');
    if (time == 0) return {CellText::text, out};
    out += ' ';
  }
  add_digits(time / 3'600'000, 2, out);
  add_digits(time / 60'000 % 60, 2, out += ':');
  add_digits(time / 1000 % 60, 2, out += ':');
  if (time % 1000 != 0) add_digits(time % 1000, 3, out += '.');
  return {CellText::text, out};
}

CellText number_of(std::string_view written, NumberFormat format, const Workbook& book, bool for_float64,
                   std::string& out) {
  constexpr int shown_digits = 15;
  const bool is_moment = format.shows_date || format.shows_time;
  const bool is_whole =
      std::all_of(written.begin(), written.end(), [](char c) { return c >= '0' && c <= '9'; });
  if (is_whole && written.size() < format.least_digits)
    return {CellText::number, out.append(format.least_digits - written.size(), '0').append(written)};
  if (!is_moment &&
      (is_whole || for_float64 ||
       (written.size() <= shown_digits && written.find_first_of("Ee") == std::string_view::npos)))
    return {CellText::number, written};
  double value = 0;
  if (std::from_chars(written.begin(), written.end(), value).ptr != written.end())
    return {CellText::fault, "has a number that cannot be read"};
  if (is_moment) return moment_of(value, format, book.counts_from_1904(), out);
  // It is binary, so 19.9 is saved as 19.899999999999999.
  std::array<char, 32> digits{};
  out.assign(
      digits.data(),
      std::to_chars(digits.begin(), digits.end(), value, std::chars_format::general, shown_digits).ptr);
  return {CellText::number, out};
}

}  // namespace

Cell::Cell(pugi::xml_node node, uint32_t previous_column) : column(previous_column + 1) {
  for (const pugi::xml_attribute attribute : node.attributes()) {
    const char* name = attribute.name();
    if (name[1] != '\0') continue;
    if (name[0] == 't') type = attribute.value();
    if (name[0] == 's') style = attribute.as_uint();
    if (name[0] == 'r') column = Address::parse(attribute.value()).value_or(Address()).column;
  }
  if (column <= previous_column) throw damaged("a row's cells are not in order");
  for (const pugi::xml_node child : node) {
    const std::string_view name = local_name(child.name());
    if (name == "v") value = child;
    if (name == "f") formula = child;
    if (name == "is") inline_string = child;
  }
}

std::optional<size_t> Cell::string_index() const {
  if (type != "s" || value.text().empty()) return std::nullopt;
  return value.text().as_uint(UINT32_MAX);
}

CellText text_of(const Cell& cell, const Workbook& book, bool for_float64, std::string& scratch) {
  scratch.clear();
  if (const std::optional<size_t> index = cell.string_index()) return {CellText::text, book.string(*index)};
  if (cell.inline_string) {
    add_rich_text(cell.inline_string, scratch);
    return {CellText::text, scratch};
  }
  const std::string_view written = cell.value.child_value();
  // A formula that gives "" leaves its cell looking empty.
  if (written.empty() && (!cell.formula || (cell.value && cell.type == "str"))) return {CellText::blank, ""};
  if (written.empty())
    return {CellText::fault, "has a formula that was never calculated; open and save the workbook"};
  if (cell.type == "e") return {CellText::fault, scratch.append("has the error ").append(written)};
  if (cell.type == "b") return {CellText::text, written == "0" || written == "false" ? "false" : "true"};
  if (cell.type == "str" || cell.type == "d") return {CellText::text, written};
  return number_of(written, book.format(cell.style), book, for_float64, scratch);
}

}  // namespace excel
