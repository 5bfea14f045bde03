#include "scan.hpp"

#include <weir/kit/moment.hpp>

namespace weir::kit {

namespace {

class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  struct Number {
    unsigned value = 0;
    size_t digits = 0;
  };

  bool at_end() const { return rest_.empty(); }
  bool accept(char c) {
    if (!rest_.starts_with(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }
  // Ignores letter case; `word` is in lower case.
  bool accept_word(std::string_view word) {
    const auto same = [](char known, char given) { return known == (given | ' '); };
    if (rest_.size() < word.size() || !std::equal(word.begin(), word.end(), rest_.begin(), same))
      return false;
    rest_.remove_prefix(word.size());
    return true;
  }
  void skip(std::string_view characters) {
    while (!rest_.empty() && std::count(characters.begin(), characters.end(), rest_[0]) > 0)
      rest_.remove_prefix(1);
  }
  Number number(size_t max_digits = 9) {
    Number result;
    for (; result.digits < max_digits && !rest_.empty() && is_digit(rest_[0]); ++result.digits) {
      result.value = result.value * 10 + static_cast<unsigned>(rest_[0] - '0');
      rest_.remove_prefix(1);
    }
    return result;
  }
  // 1 to 12, or 0.
  unsigned month_name() {
    if (rest_.empty() || is_digit(rest_[0])) return 0;
    for (unsigned i = 0; i < month_names.size(); ++i) {
      if (accept_word(month_names[i]) || (i == 8 && accept_word("sept")) ||
          accept_word(month_names[i].substr(0, 3)))
        return i + 1;
    }
    return 0;
  }
  // Sunday is 0.
  std::optional<int64_t> weekday_name() {
    if (rest_.empty() || is_digit(rest_[0])) return std::nullopt;
    for (size_t i = 0; i < weekday_names.size(); ++i) {
      if (accept_word(weekday_names[i]) || accept_word(weekday_names[i].substr(0, 3))) return i;
    }
    return std::nullopt;
  }
  // What may follow a number in a date: the th of 4th, or the sign for year, month or day in 2026年3月2日.
  void skip_ending(size_t part) {
    if (rest_.empty() || !(is_letter(rest_[0]) || (rest_[0] & 0x80) != 0)) return;
    const std::string_view sign = std::array{"年", "月", "日"}[part];
    if (rest_.starts_with(sign)) return rest_.remove_prefix(sign.size());
    for (const std::string_view ordinal : {"st", "nd", "rd", "th"}) {
      if (accept_word(ordinal)) return;
    }
  }

 private:
  std::string_view rest_;
};

struct DatePart {
  Scanner::Number number;
  bool is_name = false;
};

Verdict make_day(unsigned year, unsigned month, unsigned day, int32_t& result) {
  const std::optional<int32_t> number = day_number(year, month, day);
  if (!number) return Verdict::invalid("there is no such day");
  result = *number;
  return {};
}

Verdict scan_date(Scanner& in, const TextFormat& format, int32_t& day) {
  std::array<DatePart, 3> parts;
  for (size_t i = 0; i < parts.size(); ++i) {
    if (i > 0) in.skip("-/., ");
    const unsigned month = in.month_name();
    parts[i] = month != 0 ? DatePart{{month, 1}, true} : DatePart{in.number(), false};
    const Scanner::Number read = parts[i].number;
    if (read.digits == 0) return Verdict::invalid();
    if (i == 0 && read.digits == 8 && format.compact_dates) {
      return make_day(read.value / 10'000, read.value / 100 % 100, read.value % 100, day);
    }
    if (i == 0 && read.digits == 5)
      return Verdict::invalid("it may be a spreadsheet's count of days; save the cells as dates");
    in.skip_ending(i);
  }
  const auto [first, second, third] = std::array{parts[0].number, parts[1].number, parts[2].number};
  if (parts[2].is_name || (parts[0].is_name && parts[1].is_name) || second.digits > 2)
    return Verdict::invalid();
  if (first.digits == 4 && third.digits <= 2) return make_day(first.value, second.value, third.value, day);
  if (first.digits > 2) return Verdict::invalid();
  if (third.digits != 4)
    return Verdict::invalid("the year needs four digits; in a source, date_format can read two");

  bool month_first = parts[0].is_name;
  if (!parts[0].is_name && !parts[1].is_name) {
    if (format.date_order == DateOrder::unknown && first.value <= 12 && second.value <= 12 &&
        first.value != second.value) {
      return Verdict::invalid(
          "the day or the month could come first; in a source, set date_order to dmy or mdy");
    }
    month_first = format.date_order == DateOrder::unknown ? second.value > 12
                                                          : format.date_order == DateOrder::month_first;
  }
  return month_first ? make_day(third.value, first.value, second.value, day)
                     : make_day(third.value, second.value, first.value, day);
}

Verdict scan_clock(Scanner& in, int64_t& nanoseconds) {
  const bool may_be_compact = in.accept('T');
  in.skip(", ");
  Scanner::Number hour = in.number(2);
  const bool is_compact = !in.accept(':');
  if (hour.digits == 0 || (is_compact && !may_be_compact)) return Verdict::invalid();
  const Scanner::Number minute = in.number(2);
  const Scanner::Number second = is_compact || in.accept(':') ? in.number(2) : Scanner::Number{0, 2};
  const Scanner::Number fraction = in.accept('.') || in.accept(',') ? in.number() : Scanner::Number{0, 9};
  if (minute.digits != 2 || second.digits != 2 || fraction.digits == 0) return Verdict::invalid();
  in.skip(" ");
  const bool afternoon = in.accept_word("pm");
  if (afternoon || in.accept_word("am")) {
    if (hour.value < 1 || hour.value > 12) return Verdict::invalid("there is no such time");
    hour.value = hour.value % 12 + (afternoon ? 12 : 0);
  }
  if (hour.value > 23 || minute.value > 59 || second.value > 59)
    return Verdict::invalid("there is no such time");
  nanoseconds = int64_t{hour.value * 3600 + minute.value * 60 + second.value} * nanoseconds_per_second +
                fraction.value * static_cast<int64_t>(power_of_ten(9 - static_cast<int>(fraction.digits)));
  return {};
}

// Seconds ahead of UTC; 0 if none is given.
std::optional<int64_t> scan_offset(Scanner& in) {
  in.skip(" ");
  if (in.at_end() || in.accept_word("z") || in.accept_word("utc") || in.accept_word("gmt")) return 0;
  const bool behind = in.accept('-');
  if (!behind && !in.accept('+')) return std::nullopt;
  const Scanner::Number hours = in.number(2);
  in.accept(':');
  const Scanner::Number minutes = in.number(2);
  if (hours.digits != 2 || minutes.digits == 1 || hours.value > 15 || minutes.value > 59) return std::nullopt;
  return (behind ? -1 : 1) * int64_t{hours.value * 3600 + minutes.value * 60};
}

}  // namespace

Verdict scan_temporal(std::string_view text, Type type, const TextFormat& format, int64_t& result) {
  Scanner in(text);
  int32_t day = 0;
  int64_t nanoseconds = 0;
  if (type.id != WEIR_TIME) {
    const std::optional<int64_t> weekday = in.weekday_name();
    if (weekday) in.skip("., ");
    if (const Verdict verdict = scan_date(in, format, day); verdict.kind != Verdict::whole) return verdict;
    if (weekday && *weekday != Moment{day}.weekday())
      return Verdict::invalid("it is another day of the week");
  }
  if (type.id == WEIR_TIME || !in.at_end()) {
    in.skip(", ");
    if (const Verdict verdict = scan_clock(in, nanoseconds); verdict.kind != Verdict::whole) return verdict;
  }
  const std::optional<int64_t> offset = scan_offset(in);
  if (!offset || !in.at_end()) return Verdict::invalid();
  if (*offset != 0 && type.id != WEIR_TIMESTAMPTZ)
    return Verdict::invalid("it has an offset, which needs timestamptz");

  if (type.id == WEIR_DATE) {
    result = day;
    return nanoseconds == 0 ? Verdict{} : Verdict{Verdict::cut, "it has a time of day"};
  }
  const int64_t ticks = ticks_per_second(type);
  const int64_t tick_length = nanoseconds_per_second / ticks;
  result = (day * seconds_per_day - *offset) * ticks + nanoseconds / tick_length;
  const int64_t utc_day = floor_divide(result, seconds_per_day * ticks);
  if (utc_day < first_day || utc_day > last_day) return Verdict::invalid("it is out of range");
  return nanoseconds % tick_length == 0 ? Verdict{}
                                        : Verdict{Verdict::cut, "its seconds have too many decimals"};
}

}  // namespace weir::kit
