#include "core/package/selection.hpp"

#include <weir/kit/spelling.hpp>

#include <set>

namespace weir::core {

namespace {

bool is_transacted(const Task* task) {
  while (task != nullptr && task->transaction == TransactionOption::supported) task = task->parent;
  return task != nullptr && task->transaction == TransactionOption::required;
}

// Marks every task that waits for a marked one, however indirectly.
void mark_successors(const std::vector<Task*>& tasks, std::vector<bool>& marked) {
  std::vector<std::vector<size_t>> successors(tasks.size());
  std::vector<size_t> pending;
  for (size_t i = 0; i < tasks.size(); ++i) {
    for (const Constraint& constraint : tasks[i]->after) successors[constraint.predecessor].push_back(i);
    if (marked[i]) pending.push_back(i);
  }
  while (!pending.empty()) {
    const size_t task = pending.back();
    pending.pop_back();
    for (const size_t successor : successors[task]) {
      if (!marked[successor]) pending.push_back(successor);
      marked[successor] = true;
    }
  }
}

struct Selection {
  std::set<const Task*> chosen;
  std::set<const Task*> on_the_way;  // those, and the containers around them
  bool goes_on = false;

  std::vector<const Task*> dropped;

  void apply(const Task& container) {
    if (chosen.contains(&container)) return;
    const std::vector<Task*>& tasks = container.children;
    std::vector<bool> kept;
    for (const Task* task : tasks) kept.push_back(on_the_way.contains(task));
    if (goes_on) mark_successors(tasks, kept);

    std::vector<std::string> left_out;
    for (size_t i = 0; i < tasks.size(); ++i) {
      Task& task = *tasks[i];
      const bool is_on_the_way = on_the_way.contains(&task);
      // One that is left out counts as a success, which must not be the one that an `any` waits for.
      const auto is_left_out = [&kept](const Constraint& constraint) {
        return !kept[constraint.predecessor];
      };
      if (kept[i] && task.join_any && !std::ranges::all_of(task.after, is_left_out))
        std::erase_if(task.after, is_left_out);
      // The order stands, but nothing that is left out may keep a chosen task from running.
      for (Constraint& constraint : task.after) {
        if (!kept[i] || (is_on_the_way && !kept[constraint.predecessor]))
          constraint = {constraint.predecessor};
      }
      if (!kept[i] && !std::exchange(task.disabled, true)) {
        left_out.push_back(task.name);
        dropped.push_back(&task);
      }
      if (is_on_the_way) apply(task);
    }
    if (left_out.empty() || !is_transacted(&container)) return;
    for (const Task* around = &container; around != nullptr; around = around->parent) {
      if (around->extension == nullptr || (around->extension->flags & WEIR_EXTENSION_NEEDS_TRANSACTION) == 0)
        continue;
      return container.package->faults.error(
          Error("{} records that all of its tasks have run, so it cannot run without {}", around->title(),
                join(left_out))
              .hint("name it, and not a task within it"),
          around->node->place);
    }
    container.package->faults.warning(
        Error("the transaction of {} will commit without {}", container.title(), join(left_out))
            .hint("if its tasks belong together, name the container instead"),
        container.node->place);
  }
};

// The variables that some tasks set and read.
struct Uses {
  std::map<std::string, const Task*> set_by;
  std::map<std::string, const YamlNode*> read_at;

  void add(const Task& task) {
    add(task, *task.node);
    for (const Constraint& constraint : task.after) {
      if (constraint.condition != nullptr) add(task, *constraint.condition);
    }
    for (const std::vector<Task*>* tasks : {&task.children, &task.handlers}) {
      for (const Task* inner : *tasks) {
        if (!inner->disabled) add(*inner);
      }
    }
  }

  void add(const Task& task, const YamlNode& node) {
    const weir_property* property = node.property;
    if (property != nullptr && property->holds == WEIR_HOLDS_TASKS) return;
    for (const YamlNode& child : node.children) add(task, child);
    if (property == nullptr || node.kind != YamlNode::Kind::scalar) return;
    if (property->holds == WEIR_HOLDS_VARIABLE) set_by.emplace(node.text, &task);
    if (has_flag(*property, WEIR_PROPERTY_KEYS_ASSIGNED)) set_by.emplace(node.key, &task);
    if (property->holds == WEIR_HOLDS_CONNECTION && task.package->find_connection(node.text) != nullptr)
      add(task, *task.package->find_connection(node.text)->node);
    if (!node.parts) return;
    for (const TemplatePart& part : *node.parts) {
      if (part.expression) add(*part.expression, node);
    }
  }

  void add(const Ast& ast, const YamlNode& node) {
    if (ast.kind == Ast::Kind::variable ||
        (ast.kind == Ast::Kind::name && node.property->holds != WEIR_HOLDS_ROW_EXPRESSION &&
         node.property->holds != WEIR_HOLDS_ROW_SQL))
      read_at.emplace(ast.text, &node);
    for (const Ast& operand : ast.operands) add(operand, node);
  }
};

// A load would go by a watermark's starting value, say.
void refuse_unset_variables(Package& package, const std::vector<const Task*>& dropped) {
  Uses kept;
  kept.add(package.root());
  for (const Task* task : dropped) {
    Uses lost;
    lost.add(*task);
    for (const auto& [name, setter] : lost.set_by) {
      const Task* scope = setter;
      while (scope != task->parent && !scope->variables.find(name)) scope = scope->parent;
      if (scope != task->parent || !kept.read_at.contains(name) || kept.set_by.contains(name)) continue;
      package.faults.error(Error("'{}' is set by {}, which is left out", name, setter->title())
                               .at(kept.read_at[name])
                               .hint("run that task too, or use --resume, which restores variables"));
    }
  }
}

}  // namespace

const Task& task_at(const Package& package, std::string_view path) {
  std::vector<std::string> paths;
  for (const auto& task : package.tasks) {
    if (task->path == path) return *task;
    if (task->parent != nullptr) paths.push_back(task->path);
  }
  const auto ends_so = std::ranges::find_if(
      paths, [path](const std::string& known) { return known.ends_with(format("/{}", path)); });
  throw Error("there is no task '{}'", path)
      .hint("{}", ends_so != paths.end() ? format("did you mean '{}'?", *ends_so)
                                         : kit::suggest(path, paths, "tasks"));
}

void select_tasks(Package& package, const LoadRequest& request) {
  Selection selection;
  selection.goes_on = !request.from.empty();
  for (const std::string& path : selection.goes_on ? std::vector{request.from} : request.only) {
    package.faults.attempt({}, [&] {
      const Task* task = &task_at(package, path);
      selection.chosen.insert(task);
      for (; task != nullptr; task = task->parent) {
        if (task->is_handler)
          throw Error("'{}' belongs to a handler, which runs only on its event", path)
              .hint("name another task");
        if (task->disabled)
          throw Error("{} is disabled", task->title())
              .at(task->node->find("disabled"))
              .hint("enable it to run '{}'", path);
        selection.on_the_way.insert(task);
      }
    });
  }
  if (selection.chosen.empty()) return;
  selection.apply(package.root());
  refuse_unset_variables(package, selection.dropped);
}

}  // namespace weir::core
