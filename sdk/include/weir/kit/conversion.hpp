// From one type to another, with no value changed on the way.
#pragma once

#include <weir/kit/parse.hpp>
#include <weir/program.hpp>

namespace weir::kit {

// One column. A value that would be rounded or cut is a fault. One for each worker.
class Conversion {
 public:
  Conversion(const Schema& input, size_t position, Type to, const TextFormat& format = {});

  // Lasts until the next call.
  Column apply(const Batch& batch, Faults& faults);

 private:
  void find_rounded(const Column& given, Faults& faults);

  size_t position_;
  Type to_;
  TextFormat format_;
  std::optional<Program> cast_;
  ColumnBuilder printed_;
  ColumnBuilder converted_;
  ColumnBuilder before_;
  ColumnBuilder after_;
};

// Chosen columns, as the types of a schema that should hold all of their values. One for each worker.
class Widening {
 public:
  Widening(const Schema& input, const std::vector<size_t>& positions, Schema output);
  // The columns that have the output's names.
  Widening(const Schema& input, const Schema& output);

  // Throws for a value that does not fit. Lasts until the next call.
  Batch apply(const Batch& batch);

 private:
  Schema output_;
  std::vector<Program> casts_;
  ColumnList columns_;
};

// One that holds the values of both, if there is one.
std::optional<Type> type_for_both(Type left, Type right);

// The columns of several inputs, which must all have the same names.
Schema unite(const std::vector<const Schema*>& schemas, const std::vector<Located<std::string>>& inputs);

}  // namespace weir::kit
