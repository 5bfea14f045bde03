#include "scan.hpp"

#include <fast_float/fast_float.h>

#include <charconv>
#include <cmath>

namespace weir::kit {

namespace {

constexpr std::string_view ambiguous =
    "its mark could separate decimals or thousands; in a source, set decimal_mark to '.' or ','";

// A number without its grouping marks.
struct Digits {
  bool negative = false;
  std::string whole;
  std::string_view fraction;
  std::string_view exponent;
};

bool all_digits(std::string_view text) { return std::ranges::all_of(text, is_digit); }

// 1,234 could be either; 0,234 and 1234,567 cannot be thousands.
bool could_group(std::string_view text, size_t mark) {
  return mark >= 1 && mark <= 3 && text[0] != '0' && text.size() - mark == 4 &&
         all_digits(text.substr(0, mark)) && all_digits(text.substr(mark + 1));
}

// The decimal mark that the value itself shows, or 0 if it is ambiguous.
char find_mark(std::string_view text, bool point_may_group) {
  const size_t last = std::max(text.rfind('.') + 1, text.rfind(',') + 1) - 1;
  if (last == std::string_view::npos) return '.';
  const char mark = text[last];
  if (text.find(mark) != last) return mark == '.' ? ',' : '.';
  return could_group(text, last) && (mark == ',' || point_may_group) ? '\0' : mark;
}

// The length of the grouping mark that the text starts with, or 0.
size_t grouping_length(std::string_view text, char decimal_mark) {
  for (const std::string_view mark : {",", ".", " ", "'", "\u00A0", "\u202F"}) {
    if (text.starts_with(mark) && mark[0] != decimal_mark) return mark.size();
  }
  return 0;
}

bool ungroup(std::string_view text, char decimal_mark, std::string& digits) {
  const auto lead = static_cast<size_t>(std::ranges::find_if_not(text, is_digit) - text.begin());
  digits = text.substr(0, lead);
  if (lead == text.size()) return true;
  if (lead == 0 || lead > 3 || text[0] == '0') return false;
  text.remove_prefix(lead);
  const std::string_view mark = text.substr(0, grouping_length(text, decimal_mark));
  while (!text.empty()) {
    if (mark.empty() || !text.starts_with(mark)) return false;
    const std::string_view group = text.substr(mark.size(), 3);
    if (group.size() != 3 || !all_digits(group)) return false;
    digits += group;
    text.remove_prefix(mark.size() + 3);
  }
  return true;
}

Verdict split_number(std::string_view text, const TextFormat& format, bool point_may_group, Digits& digits) {
  digits.negative = text.starts_with('-');
  if (digits.negative || text.starts_with('+')) text.remove_prefix(1);
  if (const size_t e = std::min(text.find('e'), text.find('E')); e != std::string_view::npos) {
    digits.exponent = text.substr(e + 1);
    if (digits.exponent.starts_with('+') && !digits.exponent.starts_with("+-"))
      digits.exponent.remove_prefix(1);
    if (digits.exponent.empty()) return Verdict::invalid();
    text = text.substr(0, e);
  }
  const char mark = format.decimal_mark != 0 ? format.decimal_mark : find_mark(text, point_may_group);
  if (mark == 0) return Verdict::invalid(ambiguous);
  const size_t point = text.find(mark);
  if (point != std::string_view::npos) digits.fraction = text.substr(point + 1);
  const bool sound = ungroup(text.substr(0, point), mark, digits.whole) && all_digits(digits.fraction);
  return sound && !(digits.whole.empty() && digits.fraction.empty()) ? Verdict{} : Verdict::invalid();
}

}  // namespace

Verdict scan_exact(std::string_view text, Type type, const TextFormat& format, Int128& result) {
  Digits digits;
  const Verdict verdict = split_number(text, format, format.point_may_group || type.is_integer(), digits);
  if (verdict.kind != Verdict::whole) return verdict;

  int16_t exponent = 0;
  if (!digits.exponent.empty()) {
    const char* end = digits.exponent.data() + digits.exponent.size();
    const auto parsed = std::from_chars(digits.exponent.data(), end, exponent);
    if (parsed.ec != std::errc() || parsed.ptr != end) return Verdict::invalid();
    // This is how a spreadsheet saves a long identifier, with its last digits gone.
    if (type.is_integer() && std::cmp_greater(exponent, digits.fraction.size()))
      return Verdict::invalid("an exponent may hide digits that were lost");
  }

  const auto whole_size = static_cast<int64_t>(digits.whole.size());
  const int64_t given = whole_size + static_cast<int64_t>(digits.fraction.size());
  const int64_t kept = whole_size + exponent + type.scale;
  bool dropped = false;
  result = 0;
  for (int64_t i = 0; i < std::max(given, kept); ++i) {
    const auto at = static_cast<size_t>(i);
    const char digit = i < whole_size ? digits.whole[at]
                       : i < given    ? digits.fraction[at - digits.whole.size()]
                                      : '0';
    if (i >= kept) {
      dropped |= digit != '0';
    } else if (result >= power_of_ten(max_precision - 1)) {
      return Verdict::invalid("it is out of range");
    } else {
      result = result * 10 + (digit - '0');
    }
  }
  if (digits.negative) result = -result;
  if (!dropped) return {};
  return type.is_integer() ? Verdict::invalid("it has a fraction")
                           : Verdict{Verdict::cut, "it has too many decimals"};
}

template <class Float>
Verdict scan_float(std::string_view text, const TextFormat& format, Float& result) {
  const auto read = [&result](std::string_view plain) {
    const auto parsed = fast_float::from_chars(plain.data(), plain.data() + plain.size(), result);
    return parsed.ec == std::errc() && parsed.ptr == plain.data() + plain.size();
  };
  const bool may_be_grouped = format.point_may_group && text.size() > 4 && text[text.size() - 4] == '.';
  if (format.decimal_mark == ',' || may_be_grouped || !read(text)) {
    Digits digits;
    const Verdict verdict = split_number(text, format, format.point_may_group, digits);
    if (verdict.kind != Verdict::whole) return verdict;
    if (!read(weir::format("{}0{}.{}e{}", digits.negative ? "-" : "", digits.whole, digits.fraction,
                           digits.exponent.empty() ? "0" : digits.exponent))) {
      return Verdict::invalid();
    }
  }
  return std::isfinite(result) ? Verdict{} : Verdict::invalid("it is not a finite number of that size");
}

template Verdict scan_float(std::string_view, const TextFormat&, float&);
template Verdict scan_float(std::string_view, const TextFormat&, double&);

}  // namespace weir::kit
