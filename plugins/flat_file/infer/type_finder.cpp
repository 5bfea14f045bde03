#include "type_finder.hpp"

#include <weir/kit/decimal.hpp>
#include <weir/kit/format_text.hpp>

#include "cell_text.hpp"

#include <charconv>

namespace flat_file {

namespace {

namespace kit = weir::kit;
using kit::Cell;
using kit::DateOrder;
using weir::Type;

constexpr size_t nowhere = std::string_view::npos;
constexpr size_t most_digits = kit::max_precision;

std::string significant_digits(std::string_view number) {
  std::string digits(number.substr(0, number.find_first_of("eE")));
  std::erase_if(digits, [](char c) { return !kit::is_digit(c); });
  digits.erase(digits.find_last_not_of('0') + 1);
  return digits.erase(0, digits.find_first_not_of('0'));
}

bool survives_float64(std::string_view plain) {
  double value = 0;
  if (std::from_chars(plain.data(), plain.data() + plain.size(), value).ec != std::errc()) return false;
  std::array<char, 32> back{};
  const char* end = std::to_chars(back.begin(), back.end(), value, std::chars_format::scientific).ptr;
  return significant_digits({back.data(), end}) == significant_digits(plain);
}

}  // namespace

TypeFinder::TypeFinder(const kit::TextFormat& known)
    : numbers_{{{'.', known.decimal_mark != ','}, {',', known.decimal_mark != '.'}}},
      dates_{{{DateOrder::day_first, known.date_order != DateOrder::month_first},
              {DateOrder::month_first, known.date_order != DateOrder::day_first}}} {}

bool TypeFinder::is_null_marker(std::string_view text) {
  constexpr std::array<std::string_view, 9> markers{"NULL", "null", "\\N", "NA", "N/A",
                                                    "n/a",  "#N/A", "NaN", "-"};
  if (kit::is_digit(text[0])) return false;
  if (null_marker_.empty() && std::count(markers.begin(), markers.end(), text) > 0) null_marker_ = text;
  return text == null_marker_;
}

void TypeFinder::add(std::string_view memory, std::span<const Cell> cells) {
  const auto is_possible = [](const auto& reading) { return reading.is_possible; };
  const bool may_be_number = std::ranges::any_of(numbers_, is_possible);
  const bool may_be_temporal = may_be_time_ || std::ranges::any_of(dates_, is_possible);
  if (!may_be_number && !may_be_temporal && !may_be_bool_ && !may_be_uuid_) return;

  values_.clear();
  for (const Cell cell : cells) {
    const std::string_view text = weir::trim(text_of(memory, cell));
    if (text.empty() || is_null_marker(text)) continue;
    values_.push_back(
        {static_cast<uint32_t>(text.data() - memory.data()), static_cast<uint32_t>(text.size())});
    // Y, N, 0 and 1 may be codes.
    may_be_bool_ = may_be_bool_ && (weir::ascii_lower(text) == "true" || weir::ascii_lower(text) == "false");
    // Without its hyphens it may be a hash.
    may_be_uuid_ = may_be_uuid_ && text.size() >= 36;
    if (may_be_temporal) note_clock(text);
  }
  has_value_ |= !values_.empty();
  may_be_uuid_ = may_be_uuid_ && !misfit(memory, WEIR_UUID, {});
  may_be_time_ = may_be_time_ && !has_zone_ && !misfit(memory, WEIR_TIME, {});
  if (may_be_number) add_numbers(memory);
  add_dates(memory);
}

std::optional<std::string_view> TypeFinder::misfit(std::string_view memory, Type type,
                                                   const kit::TextFormat& format) {
  weir::Faults faults;
  kit::parse_cells(memory, values_, type, format, parsed_, faults);
  if (faults.empty()) return std::nullopt;
  return text_of(memory, values_[faults[0].row]);
}

void TypeFinder::add_numbers(std::string_view memory) {
  std::string plain;
  for (const Cell cell : values_) {
    const std::string_view text = text_of(memory, cell);
    if (first_with_point_.empty() && text.find('.') != nowhere) first_with_point_ = text;
    if (first_with_comma_.empty() && text.find(',') != nowhere) first_with_comma_ = text;
    for (Numbers& numbers : numbers_) {
      if (numbers.is_possible) numbers.add(text, plain);
    }
  }
  for (Numbers& numbers : numbers_) {
    const bool is_exact = !numbers.has_exponent && numbers.whole_digits + numbers.scale <= most_digits;
    const Type widest = is_exact ? Type::decimal(most_digits, static_cast<int>(numbers.scale)) : WEIR_FLOAT64;
    numbers.is_possible = numbers.is_possible && !misfit(memory, widest, {.decimal_mark = numbers.mark});
  }
}

// Only measures it. Whether it is a number at all is for the source's own parser to say.
void TypeFinder::Numbers::add(std::string_view text, std::string& plain) {
  plain = text.starts_with('-') ? "-" : "";
  text.remove_prefix(plain.size());
  // The zeros of 00420, the plus of +4420 and the point of 1. are part of the value.
  if (text.empty() || text[0] == '+' || text.back() == mark ||
      (text.size() > 1 && text[0] == '0' && kit::is_digit(text[1])))
    is_possible = false;
  size_t whole = 0;
  size_t decimals = 0;
  bool has_mark = false;
  for (; !text.empty() && (text[0] | ' ') != 'e'; text.remove_prefix(1)) {
    if (kit::is_digit(text[0])) {
      ++(has_mark ? decimals : whole);
      plain += text[0];
    } else if (text[0] == mark) {
      has_mark = true;
      plain += '.';
    } else {
      has_doubtful_groups |= text[0] == ' ' || text[0] == '.';
    }
  }
  // 12E3 is more likely a code.
  if (!text.empty() && !has_mark && text.find_first_of("+-") == nowhere) is_possible = false;
  has_exponent |= !text.empty();
  whole_digits = std::max(whole_digits, whole);
  scale = std::max(scale, decimals);
  constexpr size_t float_digits = 15;
  if (text.empty() && whole + decimals <= float_digits) return;
  fit_float64 = fit_float64 && survives_float64(plain += text);
  int64_t integer = 0;
  fit_int64 =
      fit_int64 && std::from_chars(plain.data(), plain.data() + plain.size(), integer).ec == std::errc();
}

std::optional<Type> TypeFinder::Numbers::type(bool point_may_group) const {
  if (!is_possible || (has_doubtful_groups && scale == 0 && !point_may_group)) return std::nullopt;
  if (has_exponent) return fit_float64 ? std::optional(Type(WEIR_FLOAT64)) : std::nullopt;
  if (scale == 0 && fit_int64) return WEIR_INT64;
  if (whole_digits + scale > most_digits) return std::nullopt;
  // With room for the larger values of another day's file.
  constexpr size_t usual_digits = 18;
  return Type::decimal(whole_digits + scale <= usual_digits ? usual_digits : most_digits,
                       static_cast<int>(scale));
}

void TypeFinder::note_clock(std::string_view text) {
  const size_t colon = text.find(':');
  const std::string_view clock = colon == nowhere ? "" : text.substr(colon);
  has_clock_ |= !clock.empty();
  // The letters are those that start Z, UTC and GMT.
  const auto starts_zone = [](char c) {
    return c == '+' || c == '-' || (c | ' ') == 'z' || (c | ' ') == 'u' || (c | ' ') == 'g';
  };
  (std::ranges::any_of(clock, starts_zone) ? has_zone_ : lacks_zone_) = true;
  const auto* point = std::ranges::find_if(clock, [](char c) { return c == '.' || c == ','; });
  has_seven_decimals_ |= clock.end() - point > 7 && std::all_of(point + 1, point + 8, kit::is_digit);
}

Type TypeFinder::date_type() const {
  if (has_zone_) return WEIR_TIMESTAMPTZ;
  return has_seven_decimals_ ? WEIR_TIMESTAMP7 : has_clock_ ? WEIR_TIMESTAMP : WEIR_DATE;
}

// The type only ever widens, so the values before these still fit it.
void TypeFinder::add_dates(std::string_view memory) {
  for (Dates& dates : dates_) {
    dates.is_possible = dates.is_possible && !(has_zone_ && lacks_zone_) &&
                        !misfit(memory, date_type(), {.date_order = dates.order});
  }
  if (dates_[0].is_possible && dates_[1].is_possible && first_needing_order_.empty())
    first_needing_order_ = misfit(memory, date_type(), {}).value_or("");
}

std::optional<Finding> TypeFinder::as_number(bool point_may_group) const {
  const std::optional<Type> with_point = numbers_[0].type(point_may_group);
  const std::optional<Type> with_comma = numbers_[1].type(point_may_group);
  const std::string& doubtful =
      first_with_comma_.empty() && point_may_group ? first_with_point_ : first_with_comma_;
  if (with_point && with_comma && !doubtful.empty()) {
    return Finding{.type = WEIR_STRING,
                   .remark = weir::format(
                       "ambiguous: the mark in {} could separate decimals or thousands; give --decimal-mark",
                       kit::in_quotes(doubtful))};
  }
  if (with_point) return Finding{*with_point, doubtful.empty() ? "" : "."};
  if (with_comma)
    return Finding{*with_comma, first_with_comma_.empty() && first_with_point_.empty() ? "" : ","};
  return std::nullopt;
}

std::optional<Finding> TypeFinder::as_date() const {
  const bool day_first = dates_[0].is_possible;
  const bool month_first = dates_[1].is_possible;
  if (!day_first && !month_first) return std::nullopt;
  if (day_first != month_first) return Finding{.type = date_type(), .date_order = day_first ? "dmy" : "mdy"};
  if (first_needing_order_.empty()) return Finding{date_type()};
  return Finding{
      .type = WEIR_STRING,
      .remark = weir::format("ambiguous: in {} the day or the month could come first; give --date-order",
                             kit::in_quotes(first_needing_order_))};
}

Finding TypeFinder::result(bool point_may_group) const {
  if (!has_value_) return {.type = WEIR_STRING, .remark = "it has no values"};
  std::optional<Finding> found = as_number(point_may_group);
  if (!found) found = as_date();
  Finding finding = found.value_or(Finding{may_be_bool_   ? WEIR_BOOL
                                           : may_be_uuid_ ? WEIR_UUID
                                           : may_be_time_ ? WEIR_TIME
                                                          : WEIR_STRING});
  if (finding.type.id != WEIR_STRING) finding.null_value = null_marker_;
  return finding;
}

}  // namespace flat_file
