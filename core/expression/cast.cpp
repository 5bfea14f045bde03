#include <weir/error.hpp>
#include <weir/kit/decimal.hpp>
#include <weir/kit/moment.hpp>
#include <weir/kit/parse.hpp>
#include <weir/kit/print.hpp>
#include <weir/kit/utf8.hpp>
#include <weir/kit/visit.hpp>

#include "core/expression/kernels.hpp"
#include "core/expression/typing.hpp"

#include <charconv>
#include <cmath>
#include <limits>
#include <utility>

namespace weir::core {

namespace {

using kit::Int128;

// SSIS counts a DT_DATE in days from 1899-12-30.
constexpr double days_from_1899_to_1970 = 25'569;

bool is_temporal(Type type) { return type.has_date() || type.id == WEIR_TIME; }
bool is_numeric(Type type) { return type.is_number() || type.id == WEIR_BOOL; }

Int128 round_half_even(Int128 units, int scale) {
  const Int128 divisor = kit::power_of_ten(scale);
  const Int128 whole = units / divisor;
  const Int128 rest = units < 0 ? -(units % divisor) : units % divisor;
  const bool away = rest > divisor - rest || (rest == divisor - rest && whole % 2 != 0);
  return away ? whole + (units < 0 ? -1 : 1) : whole;
}

struct Cast {
  const Column& from;
  kit::ColumnBuilder& out;
  Faults& faults;

  template <class Body>
  void each_value(Body body) const {
    for (size_t row = 0; row < out.size(); ++row) {
      if (!out.is_null(row)) body(row);
    }
  }
  void does_not_fit(size_t row) const {
    if (!out.is_null(row))
      reject(out, row, faults, format("{} does not fit {}", kit::to_text(from.value(row)), out.type()));
  }

  // A bool, integer or decimal column as counts of its own units. As in SSIS, true is -1.
  void widen(Int128* units) const {
    const size_t rows = from.size();
    if (from.type().id == WEIR_DECIMAL) {
      std::copy_n(from.values<Int128>(), rows, units);
    } else if (from.type().id == WEIR_BOOL) {
      const bool is_unsigned = out.type().is_integer() && !out.type().is_signed_integer();
      for (size_t row = 0; row < rows; ++row) units[row] = from.boolean(row) ? (is_unsigned ? 1 : -1) : 0;
    } else {
      kit::visit_integer(from.type(), [&]<class T>(T) { std::copy_n(from.values<T>(), rows, units); });
    }
  }
  std::vector<Int128> widened() const {
    std::vector<Int128> units(from.size());
    widen(units.data());
    return units;
  }
  double float_at(size_t row) const {
    return from.type().id == WEIR_FLOAT32 ? from.values<float>()[row] : from.values<double>()[row];
  }
  std::vector<double> as_doubles() const {
    std::vector<double> numbers(from.size());
    if (from.type().is_float()) {
      each_value([&](size_t row) { numbers[row] = float_at(row); });
      return numbers;
    }
    const std::vector<Int128> units = widened();
    const int scale = from.type().scale;
    each_value([&](size_t row) {
      // Dividing two exact doubles rounds once; anything larger goes by way of its digits.
      const bool is_exact = scale == 0 || (scale <= 22 && kit::fits_precision(units[row], 15));
      numbers[row] = is_exact
                         ? static_cast<double>(units[row]) / static_cast<double>(kit::power_of_ten(scale))
                         : kit::parse_value(kit::to_text(from.value(row)), WEIR_FLOAT64).as<double>();
    });
    return numbers;
  }

  void exact_to_decimal() const {
    auto* units = out.values<Int128>();
    widen(units);
    const Type source = as_decimal(from.type());
    const Type target = out.type();
    const int shift = target.scale - source.scale;
    if (shift < 0) each_value([&](size_t row) { units[row] /= kit::power_of_ten(-shift); });
    if (source.precision + shift > target.precision) {
      each_value([&](size_t row) {
        if (!kit::fits_precision(units[row], target.precision - std::max(shift, 0))) does_not_fit(row);
      });
    }
    if (shift <= 0) return;
    const auto factor = static_cast<kit::Uint128>(kit::power_of_ten(shift));
    for (size_t row = 0, rows = out.size(); row < rows; ++row)
      units[row] = static_cast<Int128>(static_cast<kit::Uint128>(units[row]) * factor);
  }

  // By way of the digits that a float can be trusted for, so that 1.15 * 100 gives 115.00 and not 114.99.
  void float_to_decimal() const {
    Faults found;
    each_value([&](size_t row) {
      std::array<char, 32> digits{};
      const double number = float_at(row);
      const auto printed =
          from.type().id == WEIR_FLOAT32
              ? std::to_chars(digits.begin(), digits.end(), static_cast<float>(number))
              : std::to_chars(digits.begin(), digits.end(), number, std::chars_format::scientific,
                              std::abs(number) < 1e15 ? 14 : 16);
      kit::parse_into({digits.data(), printed.ptr}, {}, out, row, found);
    });
    std::ranges::copy_if(found, std::back_inserter(faults),
                         [](const Fault& fault) { return fault.kind == WEIR_FAULT_ERROR; });
  }

  void to_integer() const {
    std::vector<Int128> units = from.type().is_float() ? std::vector<Int128>(from.size()) : widened();
    if (from.type().is_float()) {
      each_value([&](size_t row) {
        units[row] = static_cast<Int128>(std::nearbyint(std::fmin(std::fmax(float_at(row), -1e30), 1e30)));
      });
    } else if (from.type().scale > 0) {
      each_value([&](size_t row) { units[row] = round_half_even(units[row], from.type().scale); });
    }
    kit::visit_integer(out.type(), [&]<class T>(T) {
      T* values = out.values<T>();
      for (size_t row = 0; row < units.size(); ++row) {
        values[row] = static_cast<T>(units[row]);
        if (values[row] != units[row]) does_not_fit(row);
      }
    });
  }

  void from_number() const {
    const Type target = out.type();
    if (target.id == WEIR_DECIMAL) return from.type().is_float() ? float_to_decimal() : exact_to_decimal();
    if (target.is_integer()) return to_integer();
    const std::vector<double> numbers = as_doubles();
    each_value([&](size_t row) {
      const double number = numbers[row];
      if (target.id == WEIR_BOOL) {
        out.set_bool(row, number != 0);
      } else if (target.id == WEIR_FLOAT64) {
        out.values<double>()[row] = number;
      } else if (target.id == WEIR_FLOAT32 && std::abs(number) <= std::numeric_limits<float>::max()) {
        out.values<float>()[row] = static_cast<float>(number);
      } else if (const double day = std::trunc(number) - days_from_1899_to_1970;
                 target.id == WEIR_TIMESTAMP && day >= kit::first_day && day < kit::last_day) {
        const int64_t milliseconds =
            std::llround(std::abs(number - std::trunc(number)) * kit::seconds_per_day * 1000);
        out.values<int64_t>()[row] =
            (static_cast<int64_t>(day) * kit::seconds_per_day * 1000 + milliseconds) * 1000;
      } else {
        does_not_fit(row);
      }
    });
  }

  void between_temporals() const {
    each_value([&](size_t row) {
      if (!kit::set_moment(out, row, kit::moment_at(from, row)) && out.type().id != WEIR_DATE)
        lost_digits(row);
    });
  }

  void lost_digits(size_t row) const {
    faults.push_back(
        {row, WEIR_FAULT_TRUNCATION,
         format("the seconds of {} have too many decimals for the cast", kit::to_text(from.value(row)))});
  }

  void keep_second_digits(int digits) const {
    const int64_t unit = kit::ticks_per_second(out.type()) / static_cast<int64_t>(kit::power_of_ten(digits));
    if (unit <= 1) return;
    each_value([&](size_t row) {
      int64_t& ticks = out.values<int64_t>()[row];
      const int64_t kept = kit::floor_divide(ticks, unit) * unit;
      if (std::exchange(ticks, kept) != kept) lost_digits(row);
    });
  }

  void keep_bytes(size_t most) const {
    each_value([&](size_t row) {
      const TextView view = out.values<TextView>()[row];
      if (view.size <= most) return;
      faults.push_back({row, WEIR_FAULT_TRUNCATION, format("{} bytes do not fit in {}", view.size, most)});
      out.set_bytes(row, std::string(out.finish().text(row).substr(0, most)));
    });
  }
};

}  // namespace

bool can_cast(Type from, Type to) {
  if (from.id == to.id || from.id == WEIR_STRING || to.id == WEIR_STRING) return true;
  if (is_numeric(from)) return is_numeric(to) || (from.is_number() && to.id == WEIR_TIMESTAMP);
  return from.has_date() && is_temporal(to);
}

void cast(const Column& from, const CastTarget& source, const CastTarget& target, kit::ColumnBuilder& out,
          Faults& faults) {
  const Cast cast{from, out, faults};
  if (out.type().id == WEIR_STRING) {
    cast_to_string(from, source, out, faults);
  } else if (from.type().id == WEIR_STRING) {
    cast_from_string(from, out, faults);
  } else if (is_numeric(from.type())) {
    cast.from_number();
  } else if (is_temporal(from.type())) {
    cast.between_temporals();
  } else {
    cast.each_value([&](size_t row) { out.copy(row, from, row); });
  }
  if (target.second_digits) cast.keep_second_digits(*target.second_digits);
  if (target.most_bytes) cast.keep_bytes(*target.most_bytes);
}

void join_date_and_time(const Column& date, const Column& time, kit::ColumnBuilder& out, Faults& faults) {
  const Cast cast{time, out, faults};
  cast.each_value([&](size_t row) {
    if (!kit::set_moment(out, row, {date.values<int32_t>()[row], time.values<int64_t>()[row]}))
      cast.lost_digits(row);
  });
}

void count_days(const Column& from, kit::ColumnBuilder& out) {
  for (size_t row = 0; row < out.size(); ++row) {
    if (out.is_null(row)) continue;
    const kit::Moment moment = kit::moment_at(from, row);
    const double days = static_cast<double>(moment.day) + days_from_1899_to_1970;
    out.values<double>()[row] =
        days + std::copysign(static_cast<double>(moment.nanosecond) / kit::nanoseconds_per_day, days);
  }
}

Value convert_exactly(const Value& value, Type type) {
  if (value.type() == type) return value;
  if (value.is_null()) return Value(type);
  if (type.id == WEIR_STRING || value.type().id == WEIR_STRING)
    return kit::parse_value(kit::to_text(value), type);

  const auto cast_to = [](const Value& given, Type target) -> std::optional<Value> {
    if (!can_cast(given.type(), target)) return std::nullopt;
    kit::ColumnBuilder source;
    source.reset(given.type(), 1);
    source.set(0, given);
    kit::ColumnBuilder result;
    result.reset(target, 1);
    Faults faults;
    cast(source.finish(), {}, {target}, result, faults);
    return faults.empty() ? std::optional(result.finish().value(0)) : std::nullopt;
  };
  if (type.id == WEIR_BOOL && value.type().is_integer()) return kit::parse_value(kit::to_text(value), type);
  const std::optional<Value> converted = cast_to(value, type);
  const std::optional<Value> back = converted ? cast_to(*converted, value.type()) : std::nullopt;
  if (!converted || !back || back->bytes() != value.bytes()) {
    throw Error("the {} {} cannot be kept as {}", value.type(), kit::in_quotes(kit::to_text(value)), type)
        .of_kind(WEIR_PROBLEM_DATA)
        .hint("round or cast it first, or declare a type that holds it");
  }
  return *converted;
}

}  // namespace weir::core
