#include "cells.hpp"

#include <weir/kit/calendar.hpp>

#include <charconv>
#include <cmath>

namespace excel {

namespace {

namespace kit = weir::kit;

constexpr int64_t milliseconds_per_day = 86'400'000;
constexpr double last_serial = 2'958'465.999'999'99;

void add_digits(int64_t value, size_t count, std::string& out) {
  out.append(count, '0');
  for (auto digit = out.rbegin(); value > 0; value /= 10) *digit++ = static_cast<char>('0' + value % 10);
}

void add_time(int64_t milliseconds, std::string& out) {
  const int64_t hours = milliseconds / 3'600'000;
  if (hours >= 100) out += std::to_string(hours / 100);
  add_digits(hours % 100, 2, out);
  add_digits(milliseconds / 60'000 % 60, 2, out += ':');
  add_digits(milliseconds / 1000 % 60, 2, out += ':');
  if (milliseconds % 1000 != 0) add_digits(milliseconds % 1000, 3, out += '.');
}

CellText duration_of(double days, std::string& out) {
  if (!(std::abs(days) <= last_serial)) return {CellText::fault, "is a duration longer than Excel's years"};
  const int64_t milliseconds = std::llround(days * milliseconds_per_day);
  if (milliseconds < 0) out += '-';
  add_time(std::abs(milliseconds), out);
  return {CellText::text, out};
}

CellText moment_of(double serial, NumberFormat format, bool counts_from_1904, std::string& out) {
  constexpr int64_t days_to_1904 = 1462;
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
  add_time(time, out);
  return {CellText::text, out};
}

// Spells out a number such as -1.5e-05.
void add_without_exponent(std::string_view number, std::string& out) {
  const size_t mark = number.find('e');
  const bool is_negative = number[0] == '-';
  const long exponent = std::strtol(&number[mark + 1], nullptr, 10);
  if (is_negative) out += '-';
  if (exponent < 0) out.append("0.").append(static_cast<size_t>(-exponent - 1), '0');
  const size_t start = out.size();
  std::copy_if(number.begin(), number.begin() + mark, std::back_inserter(out),
               [](char c) { return c >= '0'; });
  if (exponent > 0) out.resize(start + static_cast<size_t>(exponent) + 1, '0');
}

CellText number_of(std::string_view written, NumberFormat format, const Workbook& book, weir::Type wanted,
                   std::string& out) {
  constexpr int shown_digits = 15;
  constexpr size_t date_digits = 8;
  const bool is_moment = format.shows_date || format.shows_time;
  // 46103 may count days, and 260322 may not. Only one such as 20260322 is sure.
  if (!is_moment && wanted.has_date() && std::min(written.find('.'), written.size()) < date_digits)
    return {CellText::fault, out.append("has the plain number ")
                                 .append(written)
                                 .append("; if that counts days, format it as a date")};
  const bool is_whole = std::ranges::all_of(written, [](char c) { return c >= '0' && c <= '9'; });
  if (is_whole && written.size() < format.least_digits)
    return {CellText::number, out.append(format.least_digits - written.size(), '0').append(written)};
  if (!is_moment &&
      (is_whole || wanted.id == WEIR_FLOAT64 ||
       (written.size() <= shown_digits && written.find_first_of("Ee") == std::string_view::npos)))
    return {CellText::number, written};
  double value = 0;
  if (std::from_chars(written.begin(), written.end(), value).ptr != written.end())
    return {CellText::fault, "has a number that cannot be read"};
  if (format.is_duration) return duration_of(value, out);
  if (is_moment) return moment_of(value, format, book.counts_from_1904(), out);
  // It is binary, so 19.9 is saved as 19.899999999999999.
  std::array<char, 32> digits{};
  const std::string_view shown(
      digits.data(),
      std::to_chars(digits.begin(), digits.end(), value, std::chars_format::general, shown_digits).ptr);
  // For an integer the exponent stays, as the sign that its last digits are gone.
  if (wanted.id == WEIR_STRING && shown.contains('e')) {
    add_without_exponent(shown, out);
  } else {
    out = shown;
  }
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

CellText text_of(const Cell& cell, const Workbook& book, weir::Type wanted, std::string& scratch) {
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
  return number_of(written, book.format(cell.style), book, wanted, scratch);
}

}  // namespace excel
