#include <weir/kit/date_format.hpp>
#include <weir/kit/decimal.hpp>
#include <weir/kit/format_text.hpp>

namespace weir::kit {

namespace {

constexpr std::array<std::string_view, 2> halves_of_day{"am", "pm"};
constexpr size_t widest_field = 9;
constexpr size_t short_name = 3;

// A year of two digits is the one from here on, as in SQL Server.
constexpr unsigned first_short_year = 1950;

unsigned fraction_unit(size_t digits) {
  return static_cast<unsigned>(power_of_ten(9 - static_cast<int>(digits)));
}

char* write_number(char* out, unsigned value, size_t width) {
  for (unsigned rest = value / static_cast<unsigned>(power_of_ten(static_cast<int>(width))); rest > 0;
       rest /= 10)
    ++width;
  for (size_t i = width; i-- > 0; value /= 10) out[i] = static_cast<char>('0' + value % 10);
  return out + width;
}

std::string_view shortened(std::string_view name, size_t width) {
  return width == short_name ? name.substr(0, short_name) : name;
}

char* write_name(char* out, std::string_view name, size_t width) {
  char* end = out + shortened(name, width).copy(out, widest_field);
  *out = static_cast<char>(*out - ('a' - 'A'));
  return end;
}

}  // namespace

DateFormat::DateFormat(std::string_view format) {
  for (std::string_view rest = format; !rest.empty();) {
    if (is_letter(rest[0]) && rest[0] != 'T' && rest[0] != 'Z') {
      const std::string_view letters = rest.substr(0, rest.find_first_not_of(rest[0]));
      add_field(letters, format);
      rest.remove_prefix(letters.size());
    } else {
      if (rest[0] == '%')
        throw bad_format(format, "% is no field").hint("write a format such as yyyy-MM-dd HH:mm:ss");
      if (fields_.empty() || fields_.back().letter != literal) fields_.push_back({literal, 0, ""});
      fields_.back().text += take_literal(rest, format);
    }
  }
  most_bytes_ = format.size() + widest_field * letters_.size();
  // Each of these is a common slip that would give a wrong value without an error.
  if (letters_.empty()) throw bad_format(format, "there is no field").hint("write one such as yyyy-MM-dd");
  if (has('m') && !has('H') && !has('h') && !has('s'))
    throw bad_format(format, "mm is minutes").hint("write MM for the month");
  if (has('h') && !has('t'))
    throw bad_format(format, "hh counts only to 12").hint("write HH, or add tt for AM and PM");
  for (const std::string_view slip : {"HM", "hM", "Ms", "ym", "md"}) {
    if (letters_.contains(slip) && (slip.contains('M') ? !has('m') : !has('M')))
      throw bad_format(format, "MM is the month and mm is minutes").hint("swap them");
  }
}

void DateFormat::add_field(std::string_view letters, std::string_view format) {
  constexpr std::string_view known = " yy yyyy M MM MMM MMMM d dd ddd dddd H HH h hh m mm s ss tt zzz K ";
  const bool is_fraction = (letters[0] == 'f' || letters[0] == 'F') && letters.size() <= widest_field;
  if (!is_fraction && !known.contains(weir::format(" {} ", letters))) {
    throw bad_format(format, weir::format("{} is no field", in_quotes(letters)))
        .hint("the fields are{}and f or F for each decimal; put other letters in 'quotes'", known);
  }
  const char letter = letters.starts_with("ddd") ? weekday : letters[0] == 'K' ? 'z' : letters[0];
  repeats_field_ |= has(letter);
  letters_ += letter;
  Field field{letter, letters.size(), ""};
  if (letter == 'F' && !fields_.empty() && fields_.back().letter == literal &&
      fields_.back().text.ends_with('.')) {
    // The point comes and goes with the decimals.
    fields_.back().text.pop_back();
    field.text = ".";
  }
  fields_.push_back(std::move(field));
}

std::string_view DateFormat::cannot_give(Type type) const {
  if (repeats_field_) return "a field comes twice";
  if (type.id == WEIR_TIME) return has('H') || has('h') ? "" : "there is no hour";
  if (!has('y') || !has('M')) return "there is no year or no month";
  if (type.id == WEIR_TIMESTAMPTZ) return shows_offset() ? "" : "there is no offset; add zzz, or use UTCTIME";
  return shows_offset() ? "there is an offset, which needs PARSE_TIMESTAMPTZ" : "";
}

char* DateFormat::write(Moment moment, char* out) const {
  const std::chrono::year_month_day date = moment.date();
  const auto year = static_cast<unsigned>(int{date.year()});
  const unsigned month{date.month()};
  const auto second = static_cast<unsigned>(moment.nanosecond / nanoseconds_per_second);
  const auto fraction = static_cast<unsigned>(moment.nanosecond % nanoseconds_per_second);
  const auto write_text = [&out](std::string_view text) {
    for (const char c : text) *out++ = c;
  };
  for (const auto& [letter, width, text] : fields_) {
    switch (letter) {
      case 'y': out = write_number(out, width == 2 ? year % 100 : year, width); break;
      case 'M':
        out = width < short_name ? write_number(out, month, width)
                                 : write_name(out, month_names[month - 1], width);
        break;
      case 'd': out = write_number(out, unsigned{date.day()}, width); break;
      case weekday: out = write_name(out, weekday_names[static_cast<size_t>(moment.weekday())], width); break;
      case 'H': out = write_number(out, second / 3600, width); break;
      case 'h': out = write_number(out, (second / 3600 + 11) % 12 + 1, width); break;
      case 'm': out = write_number(out, second / 60 % 60, width); break;
      case 's': out = write_number(out, second % 60, width); break;
      case 'F':
        if (fraction < fraction_unit(width)) break;
        write_text(text);
        out = write_number(out, fraction / fraction_unit(width), width);
        while (out[-1] == '0') --out;
        break;
      case 'f': out = write_number(out, fraction / fraction_unit(width), width); break;
      case 't': write_text(second < 12 * 3600 ? "AM" : "PM"); break;
      case 'z': write_text("+00:00"); break;
      default: write_text(text);
    }
  }
  return out;
}

// Each call takes something from the text, and says whether it was there.
struct DateFormat::Reading {
  std::string_view rest;
  unsigned year = 1970, month = 1, day = 1, hour = 0, minute = 0, second = 0, fraction = 0;
  unsigned day_of_week = 0, half_of_day = 0;
  int64_t offset_minutes = 0;

  bool text(std::string_view wanted) {
    const auto same = [](char known, char given) {
      return known == given || (is_letter(known) && (known ^ ' ') == given);
    };
    if (rest.size() < wanted.size() || !std::equal(wanted.begin(), wanted.end(), rest.begin(), same))
      return false;
    rest.remove_prefix(wanted.size());
    return true;
  }
  bool number(size_t least, size_t most, unsigned& value) {
    size_t count = 0;
    for (value = 0; count < std::min(most, rest.size()) && is_digit(rest[count]); ++count)
      value = value * 10 + static_cast<unsigned>(rest[count] - '0');
    rest.remove_prefix(count);
    return count >= least;
  }
  bool name(std::span<const std::string_view> names, size_t width, unsigned& index) {
    for (index = 0; index < names.size(); ++index) {
      if (text(shortened(names[index], width))) return true;
    }
    return false;
  }
  bool decimals(size_t least, size_t most) {
    const size_t before = rest.size();
    const bool found = number(least, most, fraction);
    fraction *= fraction_unit(before - rest.size());
    return found;
  }
  bool offset() {
    if (text("Z")) return true;
    const bool is_behind = text("-");
    unsigned hours = 0;
    unsigned minutes = 0;
    if (!(is_behind || text("+")) || !number(2, 2, hours)) return false;
    if ((text(":") || (!rest.empty() && is_digit(rest[0]))) && !number(2, 2, minutes)) return false;
    offset_minutes = (is_behind ? -1 : 1) * int64_t{hours * 60 + minutes};
    return hours <= 15 && minutes < 60;
  }

  bool field(const Field& next) {
    const size_t width = next.width;
    switch (next.letter) {
      case 'y':
        if (!number(width, width, year)) return false;
        if (width == 2) year = first_short_year + (year + 100 - first_short_year % 100) % 100;
        return true;
      case 'M':
        return width < short_name ? number(width, 2, month) : name(month_names, width, month) && ++month > 0;
      case 'd': return number(width, 2, day);
      case weekday: return name(weekday_names, width, day_of_week);
      case 'H': return number(width, 2, hour) && hour < 24;
      case 'h': return number(width, 2, hour) && hour >= 1 && hour <= 12;
      case 'm': return number(width, 2, minute) && minute < 60;
      case 's': return number(width, 2, second) && second < 60;
      case 'f': return decimals(width, width);
      case 'F': return !text(next.text) || decimals(next.text.size(), width);
      case 't': return name(halves_of_day, width, half_of_day);
      case 'z': return offset();
      default: return text(next.text);
    }
  }
};

std::optional<Moment> DateFormat::read(std::string_view text) const {
  Reading in{trim(text)};
  for (const Field& field : fields_) {
    if (!in.field(field)) return std::nullopt;
  }
  if (has('h')) in.hour = in.hour % 12 + 12 * in.half_of_day;
  const std::optional<int32_t> day = day_number(in.year, in.month, in.day);
  if (!in.rest.empty() || !day || (has('t') && in.half_of_day != in.hour / 12)) return std::nullopt;
  const Moment midnight{*day};
  if (has(weekday) && in.day_of_week != midnight.weekday()) return std::nullopt;
  const int64_t seconds = (in.hour * 60 + in.minute - in.offset_minutes) * 60 + in.second;
  const Moment moment = midnight.after(seconds * nanoseconds_per_second + in.fraction);
  return moment.is_in_range() ? std::optional(moment) : std::nullopt;
}

}  // namespace weir::kit
