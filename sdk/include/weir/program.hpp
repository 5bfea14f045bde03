// The host's expression engine, for components.
#pragma once

#include <weir/batch.hpp>
#include <weir/spec.hpp>

namespace weir {

// A typed expression with its own working memory: make one for each worker.
class Program {
 public:
  Program(const Context& context, Node expression, const Schema& columns) {
    weir_program* program = nullptr;
    call(table().compile, context.abi(), expression, LentSchema(columns).get(), &program);
    program_.reset(program);
  }
  // One of the parameters in a RowSql.
  Program(const Context& context, Node sql, size_t parameter, const Schema& columns) {
    weir_program* program = nullptr;
    call(table().compile_parameter, context.abi(), sql, parameter, LentSchema(columns).get(), &program);
    program_.reset(program);
  }
  // Casts one column.
  Program(const Schema& columns, size_t column, Type to) {
    weir_program* program = nullptr;
    call(table().compile_cast, LentSchema(columns).get(), column, to, &program);
    program_.reset(program);
  }

  Type type() const { return table().result_type(program_.get()); }

  // Adds to `faults`. The result may point into the batch, and lasts until the next call.
  Column evaluate(const Batch& batch, Faults& faults) {
    const ArrowArray* result = nullptr;
    const weir_fault_sink sink = sink_into(faults);
    call(table().evaluate, program_.get(), batch.array(), &result, &sink);
    return {type(), result};
  }

  // The type as which two can be compared or mixed, if there is one.
  static std::optional<Type> common_type(Type left, Type right) {
    weir_type common{};
    if (table().common_type(left, right, &common) == 0) return std::nullopt;
    return common;
  }

 private:
  static const weir_expressions_table& table() {
    return detail::host_table<weir_expressions_table>(WEIR_EXPRESSIONS_TABLE);
  }
  struct Destroy {
    void operator()(weir_program* program) const { table().destroy(program); }
  };

  std::unique_ptr<weir_program, Destroy> program_;
};

}  // namespace weir
