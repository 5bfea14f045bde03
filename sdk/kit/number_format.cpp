#include <weir/kit/format_text.hpp>
#include <weir/kit/number_format.hpp>
#include <weir/kit/visit.hpp>

#include <charconv>

namespace weir::kit {

namespace {

constexpr std::string_view example =
    "write a format such as 0.00, #,##0.## or 000000, with any letters in 'quotes'";

// Takes a sign from either end, with any spaces beside it.
bool strip(std::string_view& text, std::string_view sign) {
  const bool leads = text.starts_with(sign);
  if (sign.empty() || (!leads && !text.ends_with(sign))) return false;
  text = trim(leads ? text.substr(sign.size()) : text.substr(0, text.size() - sign.size()));
  return true;
}

bool strip_minus(std::string_view& text) { return strip(text, "-") || strip(text, "\u2212"); }

// East Asian keyboards type full-width forms: U+FF01 to U+FF3F stand for ! to _.
void append_narrow(std::string_view text, std::string& out) {
  constexpr std::string_view lead = "\xEF\xBC";
  for (size_t at = text.find(lead); at != std::string_view::npos && at + 2 < text.size();
       at = text.find(lead)) {
    out.append(text.substr(0, at)) += static_cast<char>(' ' + (text[at + 2] & 63));
    text.remove_prefix(at + 3);
  }
  out += text;
}

}  // namespace

void make_plain(std::string_view text, std::initializer_list<std::string_view> units, std::string& plain) {
  std::string_view digits = trim(text);
  const bool is_bracketed = digits.starts_with('(') && digits.ends_with(')');
  if (is_bracketed) digits = trim(digits.substr(1, digits.size() - 2));
  bool is_negative = is_bracketed || strip_minus(digits);
  for (const std::string_view unit : units) {
    if (!strip(digits, unit)) continue;
    strip(digits, "\u00A0");
    is_negative = is_negative || strip_minus(digits);
  }
  plain.assign(is_negative ? "-" : "");
  // A unit alone must not pass for a blank.
  append_narrow(digits.empty() ? text : digits, plain);
}

std::string_view FloatDigits::of(const Column& floats, size_t row) {
  return visit_float(floats.type(), [&]<class T>(T) {
    const T value = floats.values<T>()[row];
    return std::string_view(
        digits_.data(), std::to_chars(digits_.begin(), digits_.end(), value, std::chars_format::fixed).ptr);
  });
}

NumberFormat::NumberFormat(std::string_view format) {
  constexpr std::string_view digit_signs = "#0,.";
  bool has_digits = false;
  for (std::string_view rest = format; !rest.empty();) {
    const bool is_digit_sign = digit_signs.contains(rest[0]);
    if (is_letter(rest[0]) || rest[0] == ';' || (is_digit_sign && has_digits))
      throw bad_format(format, weir::format("'{}' is out of place", rest[0])).hint("{}", example);
    if (is_digit_sign) {
      const std::string_view layout = rest.substr(0, rest.find_first_not_of(digit_signs));
      read_digits(layout, format);
      rest.remove_prefix(layout.size());
      has_digits = true;
    } else {
      is_percent_ |= rest[0] == '%';
      (has_digits ? suffix_ : prefix_) += take_literal(rest, format);
    }
  }
  if (!has_digits) throw bad_format(format, "there is no digit").hint("{}", example);
}

void NumberFormat::read_digits(std::string_view layout, std::string_view format) {
  const std::string_view whole = layout.substr(0, layout.find('.'));
  const std::string_view fraction = layout.substr(std::min(whole.size() + 1, layout.size()));
  is_grouped_ = whole.contains(',');
  if (fraction.find_first_of(",.") != std::string_view::npos ||
      (is_grouped_ && whole.rfind(',') + 4 != whole.size())) {
    throw bad_format(format, "a comma must mark thousands and a point decimals")
        .hint(R"(to swap them, give "," as the decimal mark)");
  }
  const std::string_view padded = whole.substr(std::min(whole.find('0'), whole.size()));
  least_whole_ = padded.size() - static_cast<size_t>(std::count(padded.begin(), padded.end(), ','));
  least_decimals_ = fraction.rfind('0') + 1;
  most_decimals_ = fraction.size();
}

bool NumberFormat::read(std::string_view text, std::string& plain) const {
  make_plain(text, {trim(prefix_), trim(suffix_)}, plain);
  if (is_percent_) plain += "e-2";
  return !is_percent_ || text.contains('%');
}

void NumberFormat::write(std::string_view number, char decimal_mark, std::string& out) const {
  const bool is_negative = number.starts_with('-');
  number.remove_prefix(is_negative ? 1 : 0);
  const size_t point = std::min(number.find('.'), number.size());

  // The zeros in front take any carry, and the padding.
  std::string digits(least_whole_ + 1, '0');
  const size_t whole_end = digits.size() + point + (is_percent_ ? 2 : 0);
  digits.append(number.substr(0, point)).append(number.substr(std::min(point + 1, number.size())));
  size_t end = whole_end + most_decimals_;
  digits.resize(end + 1, '0');
  if (digits[end] >= '5') {
    size_t carried = end - 1;
    for (; digits[carried] == '9'; --carried) digits[carried] = '0';
    ++digits[carried];
  }
  while (end > whole_end + least_decimals_ && digits[end - 1] == '0') --end;
  const size_t first_not_zero = digits.find_first_not_of('0');
  // A number never vanishes, whatever the format.
  const size_t start =
      std::min(first_not_zero, whole_end - std::max<size_t>(least_whole_, end == whole_end ? 1 : 0));

  out.clear();
  if (is_negative && first_not_zero < end) out += '-';
  out += prefix_;
  for (size_t i = start; i < end; ++i) {
    if (i == whole_end) out += decimal_mark;
    if (is_grouped_ && i > start && i < whole_end && (whole_end - i) % 3 == 0)
      out += decimal_mark == '.' ? ',' : '.';
    out += digits[i];
  }
  out += suffix_;
}

}  // namespace weir::kit
