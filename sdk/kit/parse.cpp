#include <weir/error.hpp>
#include <weir/kit/calendar.hpp>
#include <weir/kit/cpu.hpp>
#include <weir/kit/spelling.hpp>
#include <weir/kit/utf8.hpp>
#include <weir/kit/visit.hpp>

#include "scan.hpp"

#include <fast_float/fast_float.h>

#include <charconv>
#include <limits>

namespace weir::kit {

namespace {

// ---- Any spelling, one value at a time

Verdict scan_bool(std::string_view text, bool& result) {
  constexpr std::array<std::pair<std::string_view, bool>, 11> words{{{"true", true},
                                                                     {"false", false},
                                                                     {"1", true},
                                                                     {"0", false},
                                                                     {"t", true},
                                                                     {"f", false},
                                                                     {"yes", true},
                                                                     {"no", false},
                                                                     {"y", true},
                                                                     {"n", false},
                                                                     {"-1", true}}};
  const auto same = [](char known, char given) { return known == (known >= 'a' ? given | ' ' : given); };
  for (const auto& [word, value] : words) {
    result = value;
    if (std::ranges::equal(word, text, same)) return {};
  }
  return Verdict::invalid();
}

// Writes a byte for each two digits.
Verdict scan_hex(std::string_view text, char* bytes) {
  static constexpr std::array<uint8_t, 256> values = [] {
    std::array<uint8_t, 256> table{};
    table.fill(0xFF);
    for (uint8_t i = 0; i < 16; ++i)
      table[static_cast<uint8_t>("0123456789abcdef"[i])] =
          table[static_cast<uint8_t>("0123456789ABCDEF"[i])] = i;
    return table;
  }();
  if (text.size() % 2 != 0) return Verdict::invalid("it needs two hexadecimal digits for each byte");
  unsigned all = 0;
  for (size_t i = 0; i < text.size(); i += 2) {
    const unsigned high = values[static_cast<uint8_t>(text[i])];
    const unsigned low = values[static_cast<uint8_t>(text[i + 1])];
    all |= high | low;
    *bytes++ = static_cast<char>(high << 4 | low);
  }
  return all < 16 ? Verdict{} : Verdict::invalid();
}

Verdict scan_uuid(std::string_view text, char* bytes) {
  if (text.starts_with('{') && text.ends_with('}')) text = text.substr(1, text.size() - 2);
  for (const size_t digits : {8U, 4U, 4U, 4U, 12U}) {
    if (digits != 8 && text.starts_with('-')) text.remove_prefix(1);
    if (text.size() < digits || scan_hex(text.substr(0, digits), bytes).kind != Verdict::whole)
      return Verdict::invalid();
    text.remove_prefix(digits);
    bytes += digits / 2;
  }
  return text.empty() ? Verdict{} : Verdict::invalid();
}

Verdict scan_into(std::string_view text, const TextFormat& format, ColumnBuilder& out, size_t row) {
  const Type type = out.type();
  Verdict verdict;
  if (type.is_float()) {
    return visit_float(type, [&]<class T>(T) { return scan_float(text, format, out.values<T>()[row]); });
  }
  if (type.is_number()) {
    Int128 units = 0;
    verdict = scan_exact(text, type, format, units);
    if (verdict.kind == Verdict::wrong) return verdict;
    const bool fits = type.id == WEIR_DECIMAL ? fits_precision(units, type.precision)
                                              : visit_integer(type, [&]<class T>(T) {
                                                  return units >= std::numeric_limits<T>::min() &&
                                                         units <= std::numeric_limits<T>::max();
                                                });
    if (!fits) return Verdict::invalid("it is out of range");
    out.set_bytes(row, {reinterpret_cast<const char*>(&units), type.width()});
  } else if (type.has_date() || type.id == WEIR_TIME) {
    int64_t ticks = 0;
    verdict = scan_temporal(text, type, format, ticks);
    out.set_bytes(row, {reinterpret_cast<const char*>(&ticks), type.width()});
  } else if (type.id == WEIR_BOOL) {
    bool value = false;
    verdict = scan_bool(text, value);
    out.set_bool(row, value);
  } else if (type.id == WEIR_UUID) {
    verdict = scan_uuid(text, out.values<char>() + row * type.width());
  } else {
    if (text.starts_with("0x")) text.remove_prefix(2);
    verdict = scan_hex(text, out.begin_text(text.size() / 2));
    out.end_text(row, text.size() / 2);
  }
  return verdict;
}

// The part of a string that its type has room for.
[[gnu::noinline]] std::string_view fit_string(std::string_view text, Type type, size_t row, Faults& faults) {
  if (type.length == 0 || text.size() <= type.length) return text;
  const size_t length = count_characters(text);
  if (length <= type.length) return text;
  faults.push_back(
      {row, WEIR_FAULT_TRUNCATION,
       format("{} has {} characters, and {} holds {}", in_quotes(text), length, type, type.length)});
  return first_characters(text, type.length);
}

// ---- The commonest spelling, eight bytes at a time. Whatever these decline is scanned as above.

constexpr uint64_t each_byte(uint8_t byte) { return 0x0101010101010101ULL * byte; }

uint64_t load(const char* text) {
  uint64_t word = 0;
  std::memcpy(&word, text, sizeof word);
  return word;
}

// `digits` holds a value from 0 to 9 in each byte.
bool are_digits(uint64_t digits) { return ((digits | (digits + each_byte(0x76))) & each_byte(0x80)) == 0; }

// Each even byte becomes the two-digit number that starts there.
uint64_t pair_up(uint64_t digits) { return digits * 10 + (digits >> 8); }

// `digits` holds eight, the most significant first in memory.
uint64_t number_of(uint64_t digits) {
  const uint64_t pairs = (digits * (10 << 8 | 1) >> 8) & 0x00FF00FF00FF00FFULL;
  const uint64_t fours = (pairs * (100 << 16 | 1) >> 16) & 0x0000FFFF0000FFFFULL;
  return fours * (uint64_t{10'000} << 32 | 1) >> 32;
}

// For 1 to 8 characters.
bool read_short(const char* text, uint32_t size, uint64_t& value) {
  const uint64_t digits = (load(text) ^ each_byte('0')) << (64 - 8 * size);
  value = number_of(digits);
  return are_digits(digits);
}

// For 1 to 19 characters, which always fit.
inline bool read_digits(const char* text, uint32_t size, uint64_t& value) {
  if (size - 1 < 8) return read_short(text, size, value);
  if (size - 1 >= 19) return false;
  const uint32_t lead = (size - 1) % 8 + 1;
  bool sound = read_short(text, lead, value);
  for (uint32_t done = lead; done < size; done += 8) {
    uint64_t more = 0;
    sound &= read_short(text + done, 8, more);
    value = value * 100'000'000 + more;
  }
  return sound;
}

template <class T>
bool quick_integer(const char* text, uint32_t size, T& result) {
  const uint32_t sign = text[0] == '-' ? 1 : 0;
  uint64_t magnitude = 0;
  if (!read_digits(text + sign, size - sign, magnitude) || magnitude > INT64_MAX) return false;
  const int64_t value = sign != 0 ? -static_cast<int64_t>(magnitude) : static_cast<int64_t>(magnitude);
  result = static_cast<T>(value);
  return std::in_range<T>(value);
}

class QuickDecimal {
 public:
  QuickDecimal(Type type, const TextFormat& format)
      : scale_(type.scale),
        whole_limit_(power_of_ten(type.precision - type.scale)),
        mark_(format.decimal_mark != 0 ? format.decimal_mark : '.'),
        doubtful_size_(format.point_may_group && format.decimal_mark == 0 ? 3 : UINT32_MAX),
        usual_size_(type.scale > 0 && type.scale <= 8 ? type.scale : UINT32_MAX - 1) {
    if (scale_ < 1 || scale_ > 6 || scale_ == doubtful_size_) return;
    fraction_bytes_ = ~uint64_t{0} << (64 - 8 * scale_);
    mark_byte_ = fraction_bytes_ >> 8 & ~fraction_bytes_;
    wanted_mark_ = each_byte(static_cast<uint8_t>(mark_ ^ '0')) & mark_byte_;
    usual_limit_ = static_cast<uint64_t>(power_of_ten(std::min<int>(type.precision, 8)));
  }

  bool operator()(const char* text, uint32_t size, Int128& result) const {
    const uint32_t sign = text[0] == '-' ? 1 : 0;
    if (uint64_t units = 0; read_usual(text + sign, size - sign, units)) {
      result = sign != 0 ? -static_cast<int64_t>(units) : static_cast<int64_t>(units);
      return true;
    }
    uint32_t point = size - usual_size_ - 1;
    if (size <= usual_size_ || text[point] != mark_) {
      point = static_cast<uint32_t>(std::find(text, text + size, mark_) - text);
    }
    const uint32_t decimals = point == size ? 0 : size - point - 1;
    if (decimals == doubtful_size_) return false;
    uint64_t whole = 0;
    uint64_t fraction = 0;
    if (decimals > scale_ || !read_digits(text + sign, point - sign, whole) ||
        std::cmp_greater_equal(whole, whole_limit_))
      return false;
    if (decimals > 0 && !read_digits(text + point + 1, decimals, fraction)) return false;
    result = whole * powers_of_ten[scale_] + fraction * powers_of_ten[scale_ - decimals];
    if (sign != 0) result = -result;
    return true;
  }

 private:
  // Up to eight characters, with a digit before the mark and the full scale after it.
  bool read_usual(const char* text, uint32_t size, uint64_t& units) const {
    if (size > 8 || size < scale_ + 2) return false;
    const uint64_t word = (load(text) ^ each_byte('0')) << (64 - 8 * size);
    const uint64_t digits = (word & fraction_bytes_) | (word << 8 & ~fraction_bytes_);
    units = number_of(digits);
    return (word & mark_byte_) == wanted_mark_ && are_digits(digits) && units < usual_limit_;
  }

  uint32_t scale_;
  Int128 whole_limit_;
  char mark_;
  uint32_t doubtful_size_;  // of a fraction that could be a group of thousands
  uint32_t usual_size_;     // of the fraction
  uint64_t fraction_bytes_ = 0;
  uint64_t mark_byte_ = 0;
  uint64_t wanted_mark_ = 0;
  uint64_t usual_limit_ = 0;
};

// Digits, a point and digits, 19 at most.
template <class Float>
bool quick_float(const char* text, uint32_t size, Float& result) {
  const bool is_negative = text[0] == '-';
  text += is_negative ? 1 : 0;
  size -= is_negative ? 1 : 0;
  const uint64_t start = load(text) ^ each_byte('0');
  const auto point =
      static_cast<uint32_t>(std::countr_zero((start | (start + each_byte(0x76))) & each_byte(0x80))) / 8;
  const uint32_t decimals = size - point - 1;
  uint64_t whole = 0;
  uint64_t fraction = 0;
  if (point == 0 || size > 20 || text[point] != '.' || !read_digits(text + point + 1, decimals, fraction))
    return false;
  read_short(text, point, whole);
  const fast_float::adjusted_mantissa nearest = fast_float::compute_float<fast_float::binary_format<Float>>(
      -int64_t{decimals}, whole * static_cast<uint64_t>(powers_of_ten[decimals]) + fraction);
  fast_float::to_float(is_negative, nearest, result);
  return nearest.power2 >= 0;
}

// Twice the number of each year's first day, and one more in a leap year.
constexpr auto year_starts = [] {
  std::array<int32_t, 10'000> table{};
  for (int32_t year = 1, day = first_day; year < 10'000; ++year) {
    const int32_t leap_days = std::chrono::year(year).is_leap() ? 1 : 0;
    table[static_cast<size_t>(year)] = 2 * day + leap_days;
    day += 365 + leap_days;
  }
  return table;
}();

// The day of the year on which each month starts, and then its end; by whether it is a leap year.
constexpr auto month_starts = [] {
  std::array<std::array<uint32_t, 13>, 2> table{};
  for (unsigned leap = 0; leap < 2; ++leap) {
    for (unsigned month = 1; month <= 12; ++month) {
      const auto last =
          std::chrono::year(leap == 0 ? 2001 : 2000) / std::chrono::month(month) / std::chrono::last;
      table[leap][month] = table[leap][month - 1] + unsigned{last.day()};
    }
  }
  return table;
}();

// yyyy-mm-dd
inline bool read_iso_date(const char* text, int32_t& result) {
  const uint64_t head = load(text) ^ load("0000-00-");
  const uint64_t tail = (load(text + 2) ^ each_byte('0')) >> 48;
  const uint64_t pairs = pair_up(head);
  if (!are_digits(head) || !are_digits(tail) || (head & 0xFF0000FF00000000ULL) != 0) return false;
  const uint64_t year = (pairs & 255) * 100 + (pairs >> 16 & 255);
  const uint64_t month = (pairs >> 40 & 255) - 1;
  const uint64_t day = (pair_up(tail) & 255) - 1;
  if (year == 0 || month >= 12) return false;
  const auto& starts = month_starts[year_starts[year] & 1];
  result = (year_starts[year] >> 1) + static_cast<int32_t>(starts[month] + day);
  return day < starts[month + 1] - starts[month];
}

// yyyy-mm-dd hh:mm:ss[.ffffff], with a space or a T
inline bool quick_timestamp(const char* text, uint32_t size, int64_t ticks, int64_t& result) {
  constexpr uint32_t plain_size = 19;
  int32_t day = 0;
  if (size < plain_size || (text[10] != 'T' && text[10] != ' ') || !read_iso_date(text, day)) return false;
  const uint64_t clock = load(text + 11) ^ load("00:00:00");
  if (!are_digits(clock) || (clock & 0x0000FF0000FF0000ULL) != 0) return false;
  const uint64_t pairs = pair_up(clock);
  const uint64_t hour = pairs & 255;
  const uint64_t minute = pairs >> 24 & 255;
  const uint64_t second = pairs >> 48 & 255;
  if (hour > 23 || minute > 59 || second > 59) return false;
  result = (day * seconds_per_day + static_cast<int64_t>(hour * 3600 + minute * 60 + second)) * ticks;
  if (size == plain_size) return true;

  const uint32_t decimals = size - plain_size - 1;
  uint64_t fraction = 0;
  if (text[plain_size] != '.' || decimals - 1 >= 6 || !read_short(text + plain_size + 1, decimals, fraction))
    return false;
  result += static_cast<int64_t>(fraction * powers_of_ten[6 - decimals]) * (ticks / 1'000'000);
  return true;
}

struct CellReader {
  std::string_view block;
  std::span<const Cell> cells;
  const TextFormat& format;
  ColumnBuilder& out;
  Faults& faults;

  template <class T, class Quick>
  void read(Quick quick) const {
    T* values = out.values<T>();
    const char* text = block.data();
    const Cell* all = cells.data();
    for (size_t row = 0, rows = cells.size(); row < rows; ++row) {
      const Cell cell = all[row];
      if (cell.size == Cell::null) {
        out.set_null(row);
      } else if (!quick(text + cell.offset, cell.size, values[row])) [[unlikely]] {
        parse_into({text + cell.offset, cell.size}, format, out, row, faults);
      }
    }
  }

  void read_booleans() const {
    for (size_t row = 0; row < cells.size(); ++row) {
      const Cell cell = cells[row];
      if (cell.size == Cell::null) {
        out.set_null(row);
        continue;
      }
      const uint64_t word =
          cell.size - 1 < 7 ? load(block.data() + cell.offset) << (64 - 8 * cell.size) | cell.size : 0;
      const bool is_true = word == (load("true....") << 32 | 4);
      const bool is_false = word == (load("false...") << 24 | 5);
      out.set_bool(row, is_true);
      if (is_true == is_false) parse_into({block.data() + cell.offset, cell.size}, format, out, row, faults);
    }
  }

  void read_strings() const {
    const uint32_t buffer = out.share(block);
    auto* views = out.values<TextView>();
    const char* text = block.data();
    const Cell* all = cells.data();
    const uint32_t always_fits = out.type().length == 0 ? Cell::null - 1 : out.type().length;
    for (size_t row = 0, rows = cells.size(); row < rows; ++row) {
      Cell cell = all[row];
      if (cell.size == Cell::null) {
        out.set_null(row);
        cell.size = 0;
      } else if (cell.size > always_fits) [[unlikely]] {
        cell.size = static_cast<uint32_t>(
            fit_string({text + cell.offset, cell.size}, out.type(), row, faults).size());
      }
      views[row] = make_view(text + cell.offset, cell.size, buffer, cell.offset);
    }
  }
};

}  // namespace

[[gnu::noinline]] void parse_into(std::string_view text, const TextFormat& format, ColumnBuilder& out,
                                  size_t row, Faults& faults) {
  if (out.type().id == WEIR_STRING) return out.set_bytes(row, fit_string(text, out.type(), row, faults));
  const std::string_view trimmed = trim(text);
  if (trimmed.empty() && format.blank_is_null && out.type().id != WEIR_BYTES) return out.set_null(row);

  const Verdict verdict = scan_into(trimmed, format, out, row);
  if (verdict.kind == Verdict::whole) return;
  if (verdict.kind == Verdict::wrong) out.set_null(row);
  faults.push_back({row, verdict.kind == Verdict::cut ? WEIR_FAULT_TRUNCATION : WEIR_FAULT_ERROR,
                    weir::format("{} is not a valid {}{}{}", in_quotes(text), out.type(),
                                 verdict.reason.empty() ? "" : ": ", verdict.reason)});
}

WEIR_FOR_EACH_CPU void parse_cells(std::string_view block, std::span<const Cell> cells, Type type,
                                   const TextFormat& format, ColumnBuilder& out, Faults& faults) {
  out.reset(type, cells.size());
  const CellReader reader{block, cells, format, out, faults};
  if (type.id == WEIR_STRING) {
    reader.read_strings();
  } else if (type.is_integer()) {
    visit_integer(type, [&]<class T>(T) {
      reader.read<T>(
          [](const char* text, uint32_t size, T& value) { return quick_integer(text, size, value); });
    });
  } else if (type.is_float()) {
    visit_float(type, [&]<class T>(T) {
      reader.read<T>([&format](const char* text, uint32_t size, T& value) {
        return (format.decimal_mark != ',' && !format.point_may_group && quick_float(text, size, value)) ||
               scan_float({text, size}, format, value).kind == Verdict::whole;
      });
    });
  } else if (type.id == WEIR_DECIMAL) {
    reader.read<Int128>(QuickDecimal(type, format));
  } else if (type.id == WEIR_DATE) {
    reader.read<int32_t>(
        [](const char* text, uint32_t size, int32_t& day) { return size == 10 && read_iso_date(text, day); });
  } else if (type.is_timestamp()) {
    reader.read<int64_t>([ticks = ticks_per_second(type)](const char* text, uint32_t size, int64_t& value) {
      return quick_timestamp(text, size, ticks, value);
    });
  } else if (type.id == WEIR_BOOL) {
    reader.read_booleans();
  } else {
    reader.read<char>([](const char* /*text*/, uint32_t /*size*/, char& /*value*/) { return false; });
  }
}

Value parse_value(std::string_view text, Type type) {
  ColumnBuilder builder;
  builder.reset(type, 1);
  Faults faults;
  parse_into(text, {}, builder, 0, faults);
  if (!faults.empty()) throw Error("{}", faults[0].message).of_kind(WEIR_PROBLEM_DATA);
  return builder.finish().value(0);
}

Type parse_type(std::string_view text) {
  std::string spelling = ascii_lower(text);
  std::erase(spelling, ' ');
  std::vector<std::string> known;
  for (int id = WEIR_BOOL; id <= WEIR_BYTES; ++id) {
    known.push_back(id == WEIR_DECIMAL ? "decimal(p,s)" : Type(id).string());
    if (id != WEIR_DECIMAL && spelling == known.back()) return id;
  }

  const size_t open = spelling.find('(');
  const std::string name = spelling.substr(0, open);
  std::vector<int64_t> numbers;
  if (open != std::string::npos && spelling.ends_with(')')) {
    for (const std::string& part : split(spelling.substr(open + 1, spelling.size() - open - 2), ',')) {
      int64_t& number = numbers.emplace_back(-1);
      if (std::from_chars(part.data(), part.data() + part.size(), number).ptr != part.data() + part.size())
        number = -1;
    }
  }
  if (name == "string") {
    if (numbers.size() == 1 && numbers[0] > 0 && numbers[0] <= INT32_MAX)
      return Type::text(static_cast<uint32_t>(numbers[0]));
    throw Error("'{}' is not a type", text).hint("write string, or string(n) with a length of 1 or more");
  }
  if (name == "decimal") {
    if (numbers.size() == 2 && numbers[0] >= 1 && numbers[0] <= max_precision && numbers[1] >= 0 &&
        numbers[1] <= numbers[0]) {
      return Type::decimal(static_cast<int>(numbers[0]), static_cast<int>(numbers[1]));
    }
    throw Error("'{}' is not a type", text).hint("write decimal(p,s), with p from 1 to 38 and s from 0 to p");
  }
  known.emplace_back("string(n)");
  throw Error("'{}' is not a type", text).hint("{}", suggest(name, known, "types"));
}

}  // namespace weir::kit
