#include "core/expression/steps.hpp"

#include <numeric>

namespace weir::core {

namespace {

// Has one value for all the rows of a batch, and so computes it once. Repeating it lets every kernel
// take plain columns.
class Uniform : public Step {
 public:
  explicit Uniform(Value value) : Step(value.type()), value_(std::move(value)), repeated_(type()) {}
  explicit Uniform(StepPointer source)
      : Step(source->type()), source_(std::move(source)), repeated_(type()) {}

  Column evaluate(const Batch& batch, Faults& faults) override {
    if (source_) {
      if (batch.rows() == 1) return source_->evaluate(batch, faults);
      compute_once(batch.rows(), faults);
    }
    if (batch.rows() > filled_) fill(batch.rows());
    array_ = *repeated_.finish().array();
    array_.length = static_cast<int64_t>(batch.rows());
    return {type(), &array_};
  }

 private:
  void compute_once(size_t rows, Faults& faults) {
    const Schema no_columns;
    ColumnList one_row;
    Faults found;
    Value value = source_->evaluate(Batch(no_columns, one_row.batch(1)), found).value(0);
    for (const Fault& fault : found) {
      for (size_t row = 0; row < rows; ++row) faults.push_back({row, fault.kind, fault.message});
    }
    if (value.is_null() != value_.is_null() || value.bytes() != value_.bytes()) filled_ = 0;
    value_ = std::move(value);
  }

  void fill(size_t rows) {
    filled_ = rows;
    repeated_.reset(type(), rows);
    for (size_t row = 0; row < rows; ++row) {
      if (row > 0 && type().has_views() && !value_.is_null()) {
        repeated_.values<TextView>()[row] = repeated_.values<TextView>()[0];
      } else {
        repeated_.set(row, value_);
      }
    }
  }

  StepPointer source_;
  Value value_;
  kit::ColumnBuilder repeated_;
  size_t filled_ = 0;
  ArrowArray array_{};
};

// An operand that is not there counts as one.
bool is_uniform(const StepPointer& step) {
  return !step || dynamic_cast<const Uniform*>(step.get()) != nullptr;
}

StepPointer uniform_if(bool is_same_for_all_rows, StepPointer step) {
  if (!is_same_for_all_rows) return step;
  return std::make_unique<Uniform>(std::move(step));
}

// A column of the batch, or of `source` under a type with the same layout.
class Reference : public Step {
 public:
  Reference(Type type, size_t column) : Step(type), column_(column) {}
  Reference(Type type, StepPointer source) : Step(type), source_(std::move(source)) {}
  Column evaluate(const Batch& batch, Faults& faults) override {
    return {type(), (source_ ? source_->evaluate(batch, faults) : batch[column_]).array()};
  }

 private:
  size_t column_ = 0;
  StepPointer source_;
};

class Strict : public Step {
 public:
  Strict(Type type, StepPointer left, StepPointer right, Kernel kernel)
      : Step(type), left_(std::move(left)), right_(std::move(right)), kernel_(std::move(kernel)) {}

  Column evaluate(const Batch& batch, Faults& faults) override {
    const Column left = left_->evaluate(batch, faults);
    const Column right = right_ ? right_->evaluate(batch, faults) : left;
    out_.reset(type(), batch.rows());
    out_.inherit_nulls(left);
    out_.inherit_nulls(right);
    kernel_(left, right, out_, faults);
    return out_.finish();
  }

 private:
  StepPointer left_;
  StepPointer right_;
  Kernel kernel_;
  kit::ColumnBuilder out_;
};

bool is(const Column& condition, size_t row, bool wanted) {
  return !condition.is_null(row) && condition.boolean(row) == wanted;
}

// Of the faults from `first` on, keeps those of the rows that need the step which found them.
template <class Needs>
void keep_faults(Faults& faults, size_t first, Needs needs) {
  const auto is_unneeded = [&](const Fault& fault) { return !needs(fault.row); };
  faults.erase(std::remove_if(faults.begin() + static_cast<ptrdiff_t>(first), faults.end(), is_unneeded),
               faults.end());
}

// Evaluates a step for the rows that need it: the others' faults do not count, and if there are no
// such rows it is not evaluated at all.
template <class Needs>
Column evaluate_where(Step& step, const Batch& batch, Faults& faults, Needs needs) {
  size_t first = 0;
  while (first < batch.rows() && !needs(first)) ++first;
  if (first == batch.rows()) return {};
  const size_t earlier = faults.size();
  const Column result = step.evaluate(batch, faults);
  keep_faults(faults, earlier, needs);
  return result;
}

class Conditional : public Step {
 public:
  Conditional(StepPointer condition, StepPointer if_true, StepPointer if_false)
      : Step(if_true->type()),
        condition_(std::move(condition)),
        if_true_(std::move(if_true)),
        if_false_(std::move(if_false)) {}

  Column evaluate(const Batch& batch, Faults& faults) override {
    const Column condition = condition_->evaluate(batch, faults);
    const Column if_true =
        evaluate_where(*if_true_, batch, faults, [&](size_t row) { return is(condition, row, true); });
    const Column if_false =
        evaluate_where(*if_false_, batch, faults, [&](size_t row) { return is(condition, row, false); });
    // A branch that no row takes was not evaluated, and the other stands in for it.
    const Column& taken = if_true.array() != nullptr ? if_true : if_false;
    if (taken.array() == nullptr) {
      out_.reset(type(), batch.rows());
    } else {
      out_.choose(condition.values<uint8_t>(), taken, if_false.array() != nullptr ? if_false : taken);
    }
    out_.inherit_nulls(condition);
    return out_.finish();
  }

 private:
  StepPointer condition_;
  StepPointer if_true_;
  StepPointer if_false_;
  kit::ColumnBuilder out_;
};

class Connective : public Step {
 public:
  Connective(bool decisive, StepPointer left, StepPointer right)
      : Step(WEIR_BOOL), decisive_(decisive), left_(std::move(left)), right_(std::move(right)) {}

  Column evaluate(const Batch& batch, Faults& faults) override {
    const Column left = left_->evaluate(batch, faults);
    const Column right =
        evaluate_where(*right_, batch, faults, [&](size_t row) { return !is(left, row, decisive_); });
    out_.reset(WEIR_BOOL, batch.rows());
    for (size_t row = 0; row < batch.rows(); ++row) {
      const bool decided = is(left, row, decisive_) || is(right, row, decisive_);
      out_.set_bool(row, decided == decisive_);
      if (!decided && (left.is_null(row) || right.is_null(row))) out_.set_null(row);
    }
    return out_.finish();
  }

 private:
  bool decisive_;
  StepPointer left_;
  StepPointer right_;
  kit::ColumnBuilder out_;
};

class Call : public Step {
 public:
  Call(Instance function, const weir_call_site& site, Steps arguments)
      : Step(site.result),
        function_(std::move(function)),
        table_(function_.table<weir_function_table>(WEIR_FUNCTION_TABLE)),
        arguments_(std::move(arguments)),
        forgiven_((site.flags & WEIR_CALL_FORGIVES) != 0 ? arguments_.size() : 0) {}

  Column evaluate(const Batch& batch, Faults& faults) override {
    columns_.clear();
    values_.clear();
    for (const StepPointer& argument : arguments_) {
      const size_t earlier = faults.size();
      Column value = argument->evaluate(batch, faults);
      if (!forgiven_.empty()) {
        value =
            without_faulty_rows(value, std::span(faults).subspan(earlier), true, forgiven_[values_.size()]);
        faults.resize(earlier);
      }
      if ((function_.extension().flags & WEIR_EXTENSION_FALLS_BACK) != 0) {
        keep_faults(faults, earlier, [&](size_t row) {
          return std::ranges::all_of(values_, [row](const Column& before) { return before.is_null(row); });
        });
      }
      columns_.add(values_.emplace_back(value));
    }
    const ArrowArray* result = nullptr;
    const weir_fault_sink sink = sink_into(faults);
    call(table_.call, function_.get(), columns_.batch(batch.rows()), &result, &sink);
    return {type(), result};
  }

 private:
  Instance function_;
  const weir_function_table& table_;
  Steps arguments_;
  std::vector<kit::ColumnBuilder> forgiven_;
  std::vector<Column> values_;
  ColumnList columns_;
};

}  // namespace

StepPointer constant(Value value) { return std::make_unique<Uniform>(std::move(value)); }

StepPointer column_reference(Type type, size_t column) { return std::make_unique<Reference>(type, column); }

StepPointer relabelled(Type type, StepPointer source) {
  const bool uniform = is_uniform(source);
  return uniform_if(uniform, std::make_unique<Reference>(type, std::move(source)));
}

StepPointer strict(Type type, StepPointer left, StepPointer right, Kernel kernel) {
  const bool uniform = is_uniform(left) && is_uniform(right);
  return uniform_if(uniform,
                    std::make_unique<Strict>(type, std::move(left), std::move(right), std::move(kernel)));
}

StepPointer choice(StepPointer condition, StepPointer if_true, StepPointer if_false) {
  const bool uniform = is_uniform(condition) && is_uniform(if_true) && is_uniform(if_false);
  return uniform_if(
      uniform, std::make_unique<Conditional>(std::move(condition), std::move(if_true), std::move(if_false)));
}

StepPointer connective(bool decisive, StepPointer left, StepPointer right) {
  const bool uniform = is_uniform(left) && is_uniform(right);
  return uniform_if(uniform, std::make_unique<Connective>(decisive, std::move(left), std::move(right)));
}

StepPointer function_call(Instance function, const weir_call_site& site, Steps arguments) {
  const bool uniform = (site.flags & WEIR_CALL_REPEATABLE) != 0 && std::ranges::all_of(arguments, is_uniform);
  StepPointer step = std::make_unique<Call>(std::move(function), site, std::move(arguments));
  return uniform_if(uniform, std::move(step));
}

Column without_faulty_rows(const Column& column, std::span<const Fault> faults, bool truncations_too,
                           kit::ColumnBuilder& memory) {
  if (faults.empty()) return column;
  std::vector<uint32_t> rows(column.size());
  std::ranges::iota(rows, 0);
  for (const Fault& fault : faults) {
    if (truncations_too || fault.kind == WEIR_FAULT_ERROR) rows[fault.row] = kit::ColumnBuilder::no_row;
  }
  memory.take(column, rows);
  return memory.finish();
}

}  // namespace weir::core
