#include "measures.hpp"

#include <weir/kit/decimal.hpp>
#include <weir/kit/spelling.hpp>
#include <weir/kit/visit.hpp>

#include <cmath>

namespace aggregate {

namespace {

using Function = Measure::Function;
using kit::Int128;
using weir::Error;
using weir::Type;

constexpr int least_average_scale = 6;

bool is_exact_number(Type type) { return type.is_integer() || type.id == WEIR_DECIMAL; }

// For the types that count units of something.
template <class Visitor>
void visit_units(Type type, Visitor visitor) {
  if (type.id == WEIR_DECIMAL) return visitor(Int128{});
  kit::visit_integer(type.id == WEIR_DATE ? Type(WEIR_INT32) : type, visitor);
}

template <class State>
class WithState : public Accumulator {
 public:
  size_t memory() const override { return states_.capacity() * sizeof(State); }

 protected:
  // Calls `update(state, row)` for each row that is not NULL.
  template <class Update>
  void for_each_value(const weir::Column& values, std::span<const uint32_t> groups, size_t group_count,
                      Update update) {
    constexpr size_t ahead = 16;
    states_.resize(group_count);
    State* states = states_.data();
    for (size_t row = 0; row < groups.size(); ++row) {
      __builtin_prefetch(states + groups[std::min(row + ahead, groups.size() - 1)]);
      if (!values.is_null(row)) update(states[groups[row]], row);
    }
  }

  std::vector<State> states_;
};

class Count : public WithState<int64_t> {
 public:
  void add(const weir::Column& values, std::span<const uint32_t> groups, size_t group_count) override {
    for_each_value(values, groups, group_count, [](int64_t& count, size_t /*row*/) { ++count; });
  }
  void give(size_t first, kit::ColumnBuilder& out, weir::Faults& /*faults*/) const override {
    std::copy_n(states_.data() + first, out.size(), out.values<int64_t>());
  }
};

template <class T>
struct Running {
  T value = 0;
  int64_t count = 0;
  bool has_overflowed = false;
};

// Sums, averages and extremes of what counts units.
class Exact : public WithState<Running<Int128>> {
 public:
  explicit Exact(const Measure& measure) : function_(measure.function), scale_(measure.given.scale) {}

  void add(const weir::Column& values, std::span<const uint32_t> groups, size_t group_count) override {
    visit_units(values.type(), [&]<class T>(T) {
      const auto each = [&, units = values.values<T>()](auto update) {
        this->for_each_value(values, groups, group_count, [&](Running<Int128>& state, size_t row) {
          update(state, Int128{units[row]});
          ++state.count;
        });
      };
      if (function_ == Function::min)
        return each([](auto& state, Int128 value) {
          state.value = state.count == 0 ? value : std::min(state.value, value);
        });
      if (function_ == Function::max)
        return each([](auto& state, Int128 value) {
          state.value = state.count == 0 ? value : std::max(state.value, value);
        });
      each([](auto& state, Int128 value) {
        state.has_overflowed |= __builtin_add_overflow(state.value, value, &state.value);
      });
    });
  }

  void give(size_t first, kit::ColumnBuilder& out, weir::Faults& faults) const override {
    visit_units(out.type(), [&]<class T>(T) {
      for (size_t row = 0; row < out.size(); ++row) {
        Running<Int128> state = states_[first + row];
        if (state.count == 0) out.set_null(row);
        if (state.count > 0 && function_ == Function::avg) divide(state, out.type().scale);
        out.values<T>()[row] = static_cast<T>(state.value);
        if (state.has_overflowed || out.values<T>()[row] != state.value ||
            !kit::fits_precision(state.value, kit::max_precision))
          faults.push_back({row, WEIR_FAULT_ERROR, weir::format("it is too large for {}", out.type())});
      }
    });
  }

 private:
  // A half is rounded away from zero.
  void divide(Running<Int128>& state, int scale) const {
    const Int128 factor = kit::power_of_ten(scale - scale_);
    const Int128 rest = state.value % state.count * factor * 2;
    const Int128 fraction = (rest + (rest < 0 ? -state.count : state.count)) / (Int128{2} * state.count);
    state.has_overflowed |= __builtin_mul_overflow(state.value / state.count, factor, &state.value) ||
                            __builtin_add_overflow(state.value, fraction, &state.value);
  }

  Function function_;
  int scale_;
};

class FloatSum : public WithState<Running<double>> {
 public:
  explicit FloatSum(const Measure& measure) : divides_(measure.function == Function::avg) {}

  void add(const weir::Column& values, std::span<const uint32_t> groups, size_t group_count) override {
    kit::visit_float(values.type(), [&]<class T>(T) {
      this->for_each_value(values, groups, group_count,
                           [floats = values.values<T>()](Running<double>& state, size_t row) {
                             state.value += floats[row];
                             ++state.count;
                           });
    });
  }

  void give(size_t first, kit::ColumnBuilder& out, weir::Faults& faults) const override {
    for (size_t row = 0; row < out.size(); ++row) {
      const Running<double>& state = states_[first + row];
      if (state.count == 0) out.set_null(row);
      out.values<double>()[row] =
          divides_ && state.count > 0 ? state.value / static_cast<double>(state.count) : state.value;
      if (!std::isfinite(state.value))
        faults.push_back({row, WEIR_FAULT_ERROR, "it is too large for float64"});
    }
  }

 private:
  bool divides_;
};

struct Kept {
  std::string bytes;
  std::string key;
  bool has_value = false;
};

// The first, the last, or an extreme by its key, of any type.
class Choice : public WithState<Kept> {
 public:
  Choice(const weir::Context& context, const Measure& measure, const kit::TextRule& rule)
      : function_(measure.function),
        schema_{measure.result},
        encoder_(context, schema_, {{0, measure.given}}, rule, kit::KeyEncoder::Use::order) {}

  void add(const weir::Column& values, std::span<const uint32_t> groups, size_t group_count) override {
    weir::ColumnList columns;
    columns.add(values);
    const bool compares = function_ == Function::min || function_ == Function::max;
    const kit::Keys* keys = compares ? &encoder_.encode({schema_, columns.batch(values.size())}) : nullptr;
    for_each_value(values, groups, group_count, [&](Kept& kept, size_t row) {
      const std::string_view key = compares ? (*keys)[row] : "";
      const bool wins =
          function_ == Function::last || (function_ == Function::min ? key < kept.key : key > kept.key);
      if (kept.has_value && !wins) return;
      const size_t before = kept.bytes.capacity() + kept.key.capacity();
      kept.bytes = values.bytes(row);
      kept.key = key;
      kept.has_value = true;
      text_size_ += kept.bytes.capacity() + kept.key.capacity() - before;
    });
  }

  void give(size_t first, kit::ColumnBuilder& out, weir::Faults& /*faults*/) const override {
    for (size_t row = 0; row < out.size(); ++row) {
      const Kept& kept = states_[first + row];
      kept.has_value ? out.set_bytes(row, kept.bytes) : out.set_null(row);
    }
  }

  size_t memory() const override { return WithState::memory() + text_size_; }

 private:
  Function function_;
  weir::Schema schema_;
  kit::KeyEncoder encoder_;
  size_t text_size_ = 0;
};

Type result_of(Function function, Type given) {
  if (function <= Function::count_distinct) return WEIR_INT64;
  if (function >= Function::min) return given;
  if (given.is_float()) return WEIR_FLOAT64;
  if (!is_exact_number(given))
    throw Error("{} cannot be added up", given).hint("give the column a number type");
  if (function == Function::avg)
    return Type::decimal(kit::max_precision, std::max<int>(given.scale, least_average_scale));
  if (given.id == WEIR_DECIMAL) return Type::decimal(kit::max_precision, given.scale);
  return given.id == WEIR_UINT64 ? given : Type(WEIR_INT64);
}

}  // namespace

Measure::Measure(const weir::Named<std::string>& setting, const weir::Schema& input) {
  const std::vector<std::string> names{"count", "count_distinct", "sum", "avg", "min",
                                       "max",   "first",          "last"};
  try {
    const std::string_view text = weir::trim(setting.value);
    const size_t opening = text.find('(');
    if (opening == std::string_view::npos || !text.ends_with(')'))
      throw Error("it is not FUNCTION(COLUMN)").hint("write it as in count() or sum(amount)");
    const std::string name = weir::ascii_lower(weir::trim(text.substr(0, opening)));
    const auto found = std::ranges::find(names, name);
    if (found == names.end())
      throw Error("there is no function '{}'", name).hint("{}", kit::suggest(name, names, "functions"));
    function = static_cast<Function>(found - names.begin() + 1);

    std::string_view column = weir::trim(text.substr(opening + 1, text.size() - opening - 2));
    constexpr std::string_view distinct = "distinct ";
    if (function == Function::count && weir::ascii_lower(column).starts_with(distinct)) {
      function = Function::count_distinct;
      column = weir::trim(column.substr(distinct.size()));
    }
    if (column.starts_with('[') && column.ends_with(']')) column = column.substr(1, column.size() - 2);
    if (function == Function::count && (column.empty() || column == "*")) {
      function = Function::count_rows;
    } else if (!weir::find_column(input, column) && column.find_first_of("(+-*/") != std::string_view::npos) {
      throw Error("'{}' is not a column", column).hint("work it out in a derived_column first");
    } else {
      position = kit::require_column(input, column, setting.node);
      given = input[position].type;
    }
    result = {setting.name, result_of(function, given)};
  } catch (Error& error) {
    throw error.at(setting.node).within(weir::format("column '{}'", setting.name));
  }
}

std::unique_ptr<Accumulator> Accumulator::make(const weir::Context& context, const Measure& measure,
                                               const kit::TextRule& rule) {
  const Type given = measure.given;
  if (measure.function <= Function::count_distinct) return std::make_unique<Count>();
  if (measure.function <= Function::avg && given.is_float()) return std::make_unique<FloatSum>(measure);
  if (measure.function <= Function::max &&
      (is_exact_number(given) || given.has_date() || given.id == WEIR_TIME))
    return std::make_unique<Exact>(measure);
  return std::make_unique<Choice>(context, measure, rule);
}

}  // namespace aggregate
