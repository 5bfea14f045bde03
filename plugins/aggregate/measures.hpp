// What an aggregate works out for each group.
#pragma once

#include <weir/kit/keys.hpp>
#include <weir/plugin.hpp>

namespace aggregate {

namespace kit = weir::kit;

struct Measure {
  enum class Function : uint8_t { count_rows, count, count_distinct, sum, avg, min, max, first, last };

  // From NAME: FUNCTION(COLUMN).
  Measure(const weir::Named<std::string>& setting, const weir::Schema& input);

  Function function = Function::count_rows;
  size_t position = 0;  // of its column, in the input
  weir::Type given;
  weir::Field result;
};

// One measure of many groups. It takes rows in their order, so that a sum of floats is always the same.
class Accumulator : public weir::Object {
 public:
  static std::unique_ptr<Accumulator> make(const weir::Context& context, const Measure& measure,
                                           const kit::TextRule& rule);

  // `groups` has each row's group, all below `group_count`.
  virtual void add(const weir::Column& values, std::span<const uint32_t> groups, size_t group_count) = 0;
  // `out` has a row for each group from `first` on. Those that it cannot hold are faults.
  virtual void give(size_t first, kit::ColumnBuilder& out, weir::Faults& faults) const = 0;
  virtual size_t memory() const = 0;
};

}  // namespace aggregate
