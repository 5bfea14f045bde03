#include "core/expression/kernels.hpp"
#include "core/runtime/execution.hpp"
#include "core/runtime/pass.hpp"
#include "core/runtime/system_variables.hpp"
#include "core/validation/validation.hpp"

namespace weir::core {

namespace {

// Runs `check`, and places what it throws at `node`.
template <class Check>
void check_at(TaskContext& context, const YamlNode& node, Check check) {
  try {
    check();
  } catch (...) {
    context.complain(Error::current().at(&node));
  }
}

// A row expression's names are checked here, and its types when its columns are known.
void check_names(const TaskContext& context, const Ast& ast) {
  if (ast.kind == Ast::Kind::variable) read_variable(context, ast.text, false);
  if (ast.kind == Ast::Kind::call) registry().require("function", ast.text);
  for (const Ast& operand : ast.operands) check_names(context, operand);
}

void require_rows(const TaskContext& context, const Ast& ast) {
  const bool is_name = ast.kind == Ast::Kind::name || ast.kind == Ast::Kind::variable;
  if (!is_name || read_variable(context, ast.text, false).type().id != WEIR_ROWS)
    throw Error("it must name a variable of type rows")
        .hint("declare one as NAME: {type: rows}, and fill it with rows_into");
}

// The type of what a setting gives. Each expression in it is checked on the way.
Type check_expressions(const TaskContext& context, const YamlNode& node) {
  Type type;
  for (const TemplatePart& part : *node.parts) {
    if (!part.expression) continue;
    if (node.property->holds == WEIR_HOLDS_ROW_EXPRESSION ||
        (node.property->holds == WEIR_HOLDS_ROW_SQL && !part.is_identifier)) {
      check_names(context, *part.expression);
    } else if (node.property->holds == WEIR_HOLDS_ROWS) {
      require_rows(context, *part.expression);
    } else {
      type = compile(context, *part.expression)->type();
    }
  }
  const Type given = node.parts->size() == 1 && node.parts->front().text.empty() ? type : Type();
  if (has_flag(*node.property, WEIR_PROPERTY_CONDITION) && given.id != WEIR_BOOL)
    throw Error("the condition is {}, not bool", given).hint("compare it with something, as in count > 0");
  return given;
}

// The type for a variable that starts with such a value, and must hold later ones too.
Type roomy(Type type) {
  if (type.id == WEIR_DECIMAL) return Type::decimal(std::max<int>(type.precision, 18), type.scale);
  return type.is_signed_integer() ? Type(WEIR_INT64) : Type(type.id);
}

void check_target(const TaskContext& context, const std::string& name, std::optional<Type> given) {
  if (is_system_variable(name)) throw Error("'{}' cannot be set", name).hint("set a variable of your own");
  const Type type = Frame::require_to_change(context.variables, name).slot.value.type();
  if (given && (type.id == WEIR_ROWS || given->id == WEIR_ROWS ? type != *given : !can_cast(*given, type)))
    throw Error("'{}' is {}, and cannot hold {}", name, type, *given)
        .hint("declare it with type: {}", *given);
}

void check_setting(TaskContext& context, const YamlNode& node) {
  if (node.property == nullptr) return;
  const bool is_scalar = node.kind == YamlNode::Kind::scalar;
  check_at(context, node, [&] {
    const std::optional<Type> type =
        node.parts ? std::optional(check_expressions(context, node)) : std::nullopt;
    if (is_scalar && node.property->holds == WEIR_HOLDS_VARIABLE)
      check_target(
          context, node.text,
          has_flag(*node.property, WEIR_PROPERTY_GIVEN_ROWS) ? std::optional<Type>(WEIR_ROWS) : std::nullopt);
    if (is_scalar && has_flag(*node.property, WEIR_PROPERTY_KEYS_ASSIGNED) &&
        node.key != from_abi(node.property->name))
      check_target(context, node.key, node.property->holds == WEIR_HOLDS_EXPRESSION ? type : std::nullopt);
  });
  const Connection* connection = is_scalar && node.property->holds == WEIR_HOLDS_CONNECTION
                                     ? context.task.package->find_connection(node.text)
                                     : nullptr;
  if (connection == nullptr) return;
  // A connection sees the variables of the task that uses it.
  for_each_setting(*connection->node, [&](const YamlNode& setting) {
    if (setting.parts) check_at(context, setting, [&] { check_expressions(context, setting); });
  });
}

void ask_plugin(TaskContext& context, const YamlNode& node) {
  if (node.extension == nullptr || node.extension->check == nullptr) return;
  check_at(context, node, [&] {
    const Instance instance(*node.extension, &context, &node);
    call(node.extension->check, instance.get(), &context);
  });
}

void check_counts(TaskContext& context) {
  const YamlNode* retry = context.task.retry;
  for (const YamlNode* count :
       {context.task.max_parallel, retry == nullptr ? nullptr : retry->find("attempts"),
        retry == nullptr ? nullptr : retry->find("backoff")}) {
    if (count != nullptr && count->is_constant) context.attempt([&] { count_at(context, *count); });
  }
}

// Types the variables that start with an expression's value, and adds those that a setting declares.
void settle_variables(TaskContext& context, Task& task, const Frame::Pointer& outer) {
  context.variables = Frame::within(outer, task.variables);
  for (size_t i = 0; i < task.variables.all().size(); ++i) {
    Variable& variable = task.variables.at(i);
    if (variable.start == nullptr) continue;
    bool is_typed = false;
    check_at(context, *variable.start, [&] {
      const Type type = check_expressions(context, *variable.start);
      if (!variable.has_type)
        variable.value = Frame::require(context.variables, variable.name).slot.value = Value(roomy(type));
      is_typed = true;
    });
    variable.is_sound = is_typed;
  }
  for (const YamlNode& setting : task.node->children) {
    if (setting.property == nullptr || !has_flag(*setting.property, WEIR_PROPERTY_KEYS_DECLARED)) continue;
    for (const YamlNode& entry : setting.children) {
      if (Frame::find(context.variables, entry.key)) continue;
      Variable variable{.name = entry.key, .has_value = false, .is_sound = false};
      check_at(context, entry, [&] {
        if (entry.parts) variable = {entry.key, Value(roomy(check_expressions(context, entry))), false};
      });
      task.variables.add(std::move(variable));
      context.variables = Frame::within(outer, task.variables);
    }
  }
}

class StructureCheck {
 public:
  explicit StructureCheck(Package& package) : package_(package), execution_(package.context->execution) {}

  void run() {
    check_task(*package_.tasks[0], nullptr);
    // One that nothing reads is checked where it stands.
    for (const auto& [task, variables] : with_formulas_) {
      TaskContext context(execution_, *task, variables, WEIR_STAGE_LOAD);
      for (const Variable& variable : task->variables.all()) {
        if (variable.formula != nullptr && !variable.was_read)
          context.attempt([&] { read_variable(context, variable.name, false); });
      }
    }
  }

 private:
  void check_package(TaskContext& context) {
    package_.context->variables = context.variables;
    const YamlNode& top = *context.task.node;
    if (!package_.collation.empty())
      check_at(context, *top.find("collation"), [&] { registry().require("collation", package_.collation); });
    if (package_.timezone != "UTC")
      check_at(context, *top.find("timezone"), [&] { system_variable(context, "System::StartTime"); });
    for (auto& [name, connection] : package_.connections) {
      TaskContext asking(context, context.task, context.variables);
      if (connection.is_sound) ask_plugin(asking, *connection.node);
      connection.is_sound = connection.is_sound && !asking.failed;
    }
  }

  void check_task(Task& task, const Frame::Pointer& outer) {
    TaskContext context(execution_, task, nullptr, WEIR_STAGE_LOAD);
    settle_variables(context, task, outer);
    const auto& declared = task.variables.all();
    if (std::ranges::any_of(declared, [](const Variable& variable) { return variable.formula != nullptr; }))
      with_formulas_.emplace_back(&task, context.variables);
    if (task.parent == nullptr) check_package(context);

    for_each_setting(*task.node, [&](const YamlNode& node) { check_setting(context, node); });
    if (task.is_sound && (task.parent != nullptr || package_.faults.error_count() == 0))
      check_counts(context);
    if (task.is_sound) for_each_setting(*task.node, [&](const YamlNode& node) { ask_plugin(context, node); });
    task.is_sound = task.is_sound && (!context.failed || task.parent == nullptr);

    TaskContext inside(context, task,
                       task.is_sound ? Frame::within(context.variables, task.child_variables)
                                     : Frame::uncertain(context.variables));
    for (Task* child : task.children) {
      for (const Constraint& constraint : child->after) {
        if (constraint.condition != nullptr) check_setting(inside, *constraint.condition);
      }
      check_task(*child, inside.variables);
    }
    for (Task* handler : task.handlers) check_task(*handler, context.variables);
  }

  Package& package_;
  Execution& execution_;
  std::vector<std::pair<const Task*, Frame::Pointer>> with_formulas_;
};

}  // namespace

void for_each_setting(const YamlNode& node, const std::function<void(const YamlNode&)>& visit) {
  if (node.property != nullptr && (node.property->holds == WEIR_HOLDS_TASKS || node.property->shapes == 0))
    return;
  for (const YamlNode& child : node.children) {
    // An unknown key's value was never loaded.
    if (child.property != nullptr || node.property != nullptr) for_each_setting(child, visit);
  }
  visit(node);
}

void check_structure(Package& package) { StructureCheck(package).run(); }

}  // namespace weir::core
