#include "core/runtime/values.hpp"

#include <weir/kit/print.hpp>

#include "core/checkpoint/step.hpp"
#include "core/expression/kernels.hpp"
#include "core/output/secrets.hpp"
#include "core/runtime/execution.hpp"
#include "core/runtime/system_variables.hpp"
#include "core/transaction/transaction.hpp"

namespace weir::core {

namespace {

bool names_variable(const Ast& ast) { return ast.kind == Ast::Kind::name || ast.kind == Ast::Kind::variable; }
const Ast& expression_in(const YamlNode& node) { return node.parts->front().expression.value(); }

Value read_single(const TaskContext& context, std::string_view name, bool is_needed) {
  Value value = read_variable(context, name, is_needed);
  if (value.type().id == WEIR_ROWS)
    throw Error("'{}' holds rows, and not one value", name).hint("go through them with a loop");
  return value;
}

class ContextNames : public Names {
 public:
  explicit ContextNames(const TaskContext& context) : context_(context) {}

  Value variable(std::string_view name) const override { return read_single(context_, name, false); }
  weir_context* context() const override { return context_.task.package->context.get(); }
  Instance function(std::string_view name) const override {
    return {registry().require("function", name), context(), nullptr};
  }
  std::optional<Instance> collation() const override {
    const std::string& name = context_.task.package->collation;
    if (name.empty()) return std::nullopt;
    return Instance(registry().require("collation", name), context(), nullptr);
  }

 private:
  const TaskContext& context_;
};

class ScalarProgram : public ProgramCache::Entry {
 public:
  explicit ScalarProgram(Ast ast) : ast_(std::move(ast)) {
    make_columns_of_variables(ast_);
    cells_.resize(schema_.size());
  }

  Value evaluate(const TaskContext& context) {
    row_.clear();
    for (size_t i = 0; i < schema_.size(); ++i) {
      const Value value = read_single(context, schema_[i].name, true);
      // A connection's settings may meet another variable of the same name in each task.
      if (std::exchange(schema_[i].type, value.type()) != value.type()) program_.reset();
      cells_[i].reset(value.type(), 1);
      cells_[i].set(0, value);
      row_.add(cells_[i].finish());
    }
    if (!program_) program_ = compile(context, ast_, schema_);
    Faults faults;
    const Column result = program_->evaluate(row_.batch(1), faults);
    if (!faults.empty()) throw Error("{}", faults[0].message).of_kind(WEIR_PROBLEM_DATA);
    return result.value(0);
  }

 private:
  void make_columns_of_variables(Ast& ast) {
    for (Ast& operand : ast.operands) make_columns_of_variables(operand);
    if (!names_variable(ast)) return;
    ast.kind = Ast::Kind::name;
    if (!find_column(schema_, ast.text)) schema_.push_back({ast.text, {}});
  }

  Ast ast_;
  Schema schema_;
  std::vector<kit::ColumnBuilder> cells_;
  ColumnList row_;
  std::unique_ptr<weir_program> program_;
};

// Variables that are defined by expressions may name each other, but not for ever.
class FormulaGuard {
 public:
  explicit FormulaGuard(const Variable& variable) {
    constexpr size_t deepest = 50;
    constexpr size_t most_reads = 10'000;
    if (chain.empty()) reads = 0;
    if (std::ranges::contains(chain, &variable))
      throw Error("'{}' is defined by way of itself", variable.name)
          .hint("to change a variable, use an expression task");
    if (chain.size() == deepest || ++reads > most_reads) {
      throw Error("'{}' depends on expressions more than {} deep, or {} in all", chain[0]->name, deepest,
                  most_reads)
          .hint("give some of them a 'value' instead");
    }
    chain.push_back(&variable);
  }
  FormulaGuard(const FormulaGuard&) = delete;
  FormulaGuard& operator=(const FormulaGuard&) = delete;
  ~FormulaGuard() { chain.pop_back(); }

 private:
  static inline thread_local std::vector<const Variable*> chain;
  static inline thread_local size_t reads = 0;
};

// It sees the variables of the task that reads it, so that it follows a loop's.
Value read_formula(const TaskContext& context, const Variable& variable, bool is_needed) {
  const FormulaGuard guard(variable);
  const Ast& ast = expression_in(*variable.formula);
  try {
    try {
      if (context.stage != WEIR_STAGE_LOAD) {
        const Value value = evaluate(context, ast);
        return variable.has_type ? convert_exactly(value, variable.value.type()) : value;
      }
    } catch (const Error&) {
      if (is_needed || !context.is_before_run) throw;
    }
    const Type type = compile(context, ast)->type();
    return Value(variable.has_type ? variable.value.type() : type);
  } catch (Error& error) {
    throw error.at(variable.formula);
  }
}

Value fill_in(const TaskContext& context, const YamlNode& node) {
  std::string text;
  bool is_name_missing = false;
  const auto require_name = [&] {
    if (!is_name_missing) return;
    throw Error("a ${{ }} in '{}' is empty, so the path would lead to another folder",
                from_abi(node.property->name))
        .hint("give it a value; for the same folder, that is \".\"")
        .may_appear_later();
  };
  for (const TemplatePart& part : *node.parts) {
    if (part.text.starts_with('/')) require_name();
    is_name_missing = is_name_missing && part.text.empty();
    text += part.text;
    if (!part.expression) continue;
    Value value = evaluate(context, *part.expression);
    if (node.parts->size() == 1 && text.empty() &&
        (!value.is_null() || node.property->holds == WEIR_HOLDS_VALUE))
      return value;
    if (value.is_null() && !has_flag(*node.property, WEIR_PROPERTY_SHOWS_NULLS)) {
      throw Error("an expression in '{}' is NULL", from_abi(node.property->name))
          .hint("give its variable or parameter a value")
          .may_appear_later();
    }
    text += kit::to_text(value);
    is_name_missing = node.property->holds == WEIR_HOLDS_PATH && kit::to_text(value).empty() &&
                      (text.empty() || text.ends_with('/'));
  }
  require_name();
  return Value::of_text(text);
}

}  // namespace

std::unique_ptr<ProgramCache::Entry> ProgramCache::take(const Ast& ast) {
  const std::scoped_lock lock(mutex_);
  std::vector<std::unique_ptr<Entry>>& idle = idle_[&ast];
  if (idle.empty()) return nullptr;
  std::unique_ptr<Entry> entry = std::move(idle.back());
  idle.pop_back();
  return entry;
}

void ProgramCache::put_back(const Ast& ast, std::unique_ptr<Entry> entry) {
  const std::scoped_lock lock(mutex_);
  idle_[&ast].push_back(std::move(entry));
}

Value read_variable(const TaskContext& context, std::string_view name, bool is_needed) {
  if (is_system_variable(name)) return system_variable(context, name);
  std::unique_lock lock(context.execution.mutex);
  const Frame::Found found = Frame::require(context.variables, name);
  if (found.declared.formula != nullptr) {
    found.declared.was_read = true;
    lock.unlock();
    return read_formula(context, found.declared, is_needed);
  }
  if (found.slot.set_apart_by != 0 && found.slot.set_apart_by != found.beyond_loop) {
    throw Error("'{}' was set by parallel passes, each in a copy of its own", name)
        .hint("keep their results in a table, or take 'parallel' off the loop");
  }
  if (is_needed && !found.slot.has_value) {
    if (context.execution.is_resumed && found.declared.has_value) {
      throw Error(
          "'{}' has no value: the task that sets it is not run again, and was in doubt or gave it a secret",
          name)
          .hint("go on with --from or --only, without --resume");
    }
    throw Error("'{}' has no value until its {} runs", name,
                found.declared.start != nullptr || found.declared.is_parameter ? "task" : "loop")
        .hint("set delay_validation: true on this task, or on a container around it");
  }
  return found.slot.value;
}

void set_variable(const TaskContext& context, std::string_view name, const Value& value) {
  const std::scoped_lock lock(context.execution.mutex);
  const Frame::Found found = Frame::require_to_change(context.variables, name);
  const Type type = found.slot.value.type();
  try {
    if ((type.id == WEIR_ROWS) != (value.type().id == WEIR_ROWS) && !value.is_null())
      throw Error("it is {}, and cannot hold {}", type, value.type())
          .hint("declare it with type: {}", value.type());
    Value converted = convert_exactly(value, type);
    if (context.transaction != nullptr) context.transaction->remember(found.owner, found.slot);
    found.slot = {std::move(converted)};
    if (found.declared.keeps_given && value.type().id != WEIR_STRING) found.slot.as_given = value;
    RunStep::note_change(context, found.owner, name);
  } catch (Error& error) {
    throw error.within(format("variable '{}'", name));
  }
}

void start_variables(const TaskContext& context) {
  for (const Variable& variable : context.task.variables.all()) {
    if (variable.start == nullptr) continue;
    try {
      std::unique_lock lock(context.execution.mutex);
      const Frame::Found found = Frame::require(context.variables, variable.name);
      Slot& slot = found.slot;
      RunStep::note_change(context, found.owner, variable.name);
      if (slot.has_value) continue;
      lock.unlock();
      Value value = convert_exactly(value_of(context, *variable.start), variable.value.type());
      lock.lock();
      slot = {std::move(value)};
    } catch (Error& error) {
      if (!context.is_before_run)
        throw error.at(variable.start).within(format("variable '{}'", variable.name));
    }
  }
}

void assign(const TaskContext& context, const YamlNode& map) {
  const std::scoped_lock lock(context.execution.assigning);
  for (const YamlNode& entry : map.children) {
    try {
      set_variable(context, entry.key, value_of(context, entry));
    } catch (Error& error) {
      throw error.at(&entry);
    }
  }
}

std::unique_ptr<weir_program> compile(const TaskContext& context, const Ast& ast,
                                      std::optional<Schema> columns) {
  return std::make_unique<weir_program>(ast, ContextNames(context), std::move(columns));
}

Value evaluate(const TaskContext& context, const Ast& ast, bool is_kept) {
  if (ast.kind == Ast::Kind::literal) return ast.value;
  if (names_variable(ast)) return read_single(context, ast.text, true);
  ProgramCache& cache = context.execution.programs;
  std::unique_ptr<ProgramCache::Entry> program = is_kept ? cache.take(ast) : nullptr;
  if (!program) program = std::make_unique<ScalarProgram>(ast);
  Value value = static_cast<ScalarProgram&>(*program).evaluate(context);
  if (is_kept) cache.put_back(ast, std::move(program));
  return value;
}

Value evaluate_for_database(const TaskContext& context, const Ast& ast, bool is_kept) {
  Value value = evaluate(context, ast, is_kept);
  if (!names_variable(ast)) return value;
  const std::scoped_lock lock(context.execution.mutex);
  const std::optional<Frame::Found> found = Frame::find(context.variables, ast.text);
  return found ? found->slot.as_given.value_or(value) : value;
}

Value value_of(const TaskContext& context, const YamlNode& setting) {
  try {
    const bool is_secret = setting.property != nullptr && has_flag(*setting.property, WEIR_PROPERTY_SECRET);
    const bool is_kept_elsewhere = is_secret && setting.kind == YamlNode::Kind::map;
    if (setting.property == nullptr || (setting.kind != YamlNode::Kind::scalar && !is_kept_elsewhere))
      throw Error("'{}' is not a single value", setting.key);
    if (setting.property->holds == WEIR_HOLDS_EXPRESSION) {
      Value value = evaluate(context, expression_in(setting));
      if (value.is_null() && has_flag(*setting.property, WEIR_PROPERTY_CONDITION))
        throw Error("the condition is NULL")
            .of_kind(WEIR_PROBLEM_DATA)
            .hint("test for that with ISNULL or REPLACENULL");
      return value;
    }
    if (setting.property->holds == WEIR_HOLDS_ROWS)
      return read_variable(context, expression_in(setting).text, true);
    const Value given = is_kept_elsewhere     ? Value::of_text(read_secret(setting))
                        : setting.is_constant ? Value::of_text(setting.text)
                                              : fill_in(context, setting);
    if (is_secret) add_secret(kit::to_text(given));
    return setting_value(setting, given);
  } catch (Error& error) {
    throw error.at(&setting);
  }
}

}  // namespace weir::core
