// Functions of numbers.
#include <weir/kit/decimal.hpp>
#include <weir/kit/print.hpp>
#include <weir/kit/visit.hpp>

#include "functions.hpp"

#include <charconv>
#include <cmath>

namespace functions {

namespace {

using kit::Int128;

template <class Visitor>
void visit_number(weir::Type type, Visitor visitor) {
  if (type.id == WEIR_DECIMAL) return visitor(Int128{});
  type.is_float() ? kit::visit_float(type, visitor) : kit::visit_integer(type, visitor);
}

void overflow(Call& call, size_t row) { call.fail(row, "the result does not fit {}", call.out.type()); }

void absolute(Call& call) {
  if (call[0].type().is_integer() && !call[0].type().is_signed_integer()) return call.give(call[0]);
  visit_number(call[0].type(), [&]<class T>(T) {
    call.each_row([&, values = call[0].values<T>(), results = call.out.values<T>()](size_t row) {
      if constexpr (std::is_floating_point_v<T>) {
        results[row] = std::abs(values[row]);
      } else if (__builtin_mul_overflow(values[row], values[row] > 0 ? 1 : -1, &results[row])) {
        overflow(call, row);
      }
    });
  });
}

void sign(Call& call) {
  visit_number(call[0].type(), [&]<class T>(T) {
    call.each_row([&, values = call[0].values<T>()](size_t row) {
      call.set<int32_t>(row, values[row] > 0 ? 1 : values[row] == 0 ? 0 : -1);
    });
  });
}

enum class Rounding : uint8_t { down, up, nearest };

template <Rounding How>
Int128 to_multiple(Int128 value, Int128 unit) {
  // Dividing 128 bits is slow, and few values need it.
  const bool is_narrow = value == static_cast<int64_t>(value) && unit <= INT64_MAX;
  const Int128 rest = is_narrow ? static_cast<int64_t>(value) % static_cast<int64_t>(unit) : value % unit;
  const Int128 distance = rest < 0 ? -rest : rest;
  const bool away = How == Rounding::nearest ? distance >= unit - distance
                    : How == Rounding::up    ? rest > 0
                                             : rest < 0;
  return value - rest + (!away ? 0 : rest < 0 ? -unit : unit);
}

template <Rounding How>
double to_decimals(double value, int64_t decimals) {
  if (How != Rounding::nearest) return How == Rounding::up ? std::ceil(value) : std::floor(value);
  const double factor = decimals <= kit::max_precision
                            ? static_cast<double>(kit::power_of_ten(static_cast<int>(decimals)))
                            : std::pow(10.0, static_cast<double>(decimals));
  // From here up, a double has no fraction to round.
  return std::abs(value * factor) < 0x1p52 ? std::round(value * factor) / factor : value;
}

template <Rounding How>
void round_number(Call& call) {
  const weir::Type type = call.out.type();
  visit_number(type, [&]<class T>(T) {
    call.each_row([&, values = call[0].values<T>(), results = call.out.values<T>()](size_t row) {
      if (How == Rounding::nearest && !is_at_least(call, 1, row, 0, "number of decimals")) return;
      const int64_t decimals = How == Rounding::nearest ? call.integer(1, row) : 0;
      results[row] = values[row];
      if constexpr (std::is_floating_point_v<T>) {
        // Adding zero turns -0 into 0.
        results[row] = static_cast<T>(to_decimals<How>(values[row], decimals) + 0.0);
      } else if constexpr (std::is_same_v<T, Int128>) {
        if (std::cmp_greater_equal(decimals, type.scale)) return;
        results[row] =
            to_multiple<How>(values[row], kit::power_of_ten(type.scale - static_cast<int>(decimals)));
        if (!kit::fits_precision(results[row], type.precision)) overflow(call, row);
      }
    });
  });
}

// 9.9 may become 10.0.
void allow_for_carry(weir::CallSite& site) {
  if (site.result.scale > 0 && site.result.precision < kit::max_precision) ++site.result.precision;
}

template <double (*Compute)(double, double)>
void on_floats(Call& call) {
  call.each_row(
      [&, first = call[0].values<double>(), last = call[call.width() - 1].values<double>()](size_t row) {
        const double result = Compute(first[row], last[row]);
        if (std::isfinite(result)) return call.set(row, result);
        const auto spelt = [&](size_t argument) { return kit::to_text(call[argument].value(row)); };
        call.fail(row, "there is no finite result for {}",
                  call.width() == 1 ? spelt(0) : spelt(0) + " and " + spelt(1));
      });
}

double square(double x, double /*same*/) { return x * x; }
double square_root(double x, double /*same*/) { return std::sqrt(x); }
double exponential(double x, double /*same*/) { return std::exp(x); }
double natural_logarithm(double x, double /*same*/) { return std::log(x); }
double common_logarithm(double x, double /*same*/) { return std::log10(x); }
double power(double x, double exponent) { return std::pow(x, exponent); }

void hexadecimal(Call& call) {
  call.each_row([&](size_t row) {
    uint64_t bits = 0;
    call[0].bytes(row).copy(reinterpret_cast<char*>(&bits), sizeof bits);
    char* start = call.out.begin_text(2 * sizeof bits);
    char* end = std::to_chars(start, start + 2 * sizeof bits, bits, 16).ptr;
    std::transform(start, end, start, [](char digit) { return digit > '9' ? digit - ('a' - 'A') : digit; });
    call.out.end_text(row, static_cast<size_t>(end - start));
  });
}

// The integer keeps its type, whose width decides how a negative one is written.
void require_integer(weir::CallSite& site) {
  if (!site.arguments[0].is_integer())
    throw weir::Error("argument 1 must be an integer, not {}", site.arguments[0]);
}

constexpr kit::FunctionEntry entries[] = {
    {"ABS(number): without its sign.", "n", kit::like_first_argument, absolute},
    {"SIGN(number): -1, 0 or 1.", "n", WEIR_INT32, sign},
    {"FLOOR(number): the whole number at or below it, with the same scale.", "n", kit::like_first_argument,
     round_number<Rounding::down>, allow_for_carry},
    {"CEILING(number): the whole number at or above it, with the same scale.", "n", kit::like_first_argument,
     round_number<Rounding::up>, allow_for_carry},
    {"ROUND(number, decimals): rounded, with ties away from zero and the same scale.", "ni",
     kit::like_first_argument, round_number<Rounding::nearest>, allow_for_carry},
    {"SQUARE(number): times itself, as a float64.", "f", WEIR_FLOAT64, on_floats<square>},
    {"SQRT(number): its square root.", "f", WEIR_FLOAT64, on_floats<square_root>},
    {"EXP(number): e to that power.", "f", WEIR_FLOAT64, on_floats<exponential>},
    {"LN(number): its logarithm to the base e.", "f", WEIR_FLOAT64, on_floats<natural_logarithm>},
    {"LOG(number): its logarithm to the base 10.", "f", WEIR_FLOAT64, on_floats<common_logarithm>},
    {"POWER(number, exponent): raised to that power, as a float64.", "ff", WEIR_FLOAT64, on_floats<power>},
    {"HEX(integer): in hexadecimal capitals; a negative one in two's complement.", "*", WEIR_STRING,
     hexadecimal, require_integer},
};

}  // namespace

weir::Declarations declare_number_functions() { return kit::declare_functions(entries); }

}  // namespace functions
