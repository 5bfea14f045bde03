#include "core/package/tasks.hpp"

#include <weir/kit/spelling.hpp>

#include "core/package/variables.hpp"

#include <filesystem>

namespace weir::core {

namespace {

using Kind = YamlNode::Kind;
using Positions = std::map<std::string_view, size_t>;

// A depth-first search with a stack of its own, since a chain may be many thousands long.
void refuse_cycles(const std::vector<Task*>& tasks, Diagnostics& faults) {
  enum class State : uint8_t { unseen, on_path, done };
  std::vector<State> states(tasks.size());
  std::vector<size_t> followed(tasks.size());
  for (size_t start = 0; start < tasks.size(); ++start) {
    std::vector<size_t> path{start};
    while (!path.empty()) {
      const size_t current = path.back();
      if (followed[current] == tasks[current]->after.size()) {
        states[current] = State::done;
        path.pop_back();
        continue;
      }
      states[current] = State::on_path;
      const size_t next = tasks[current]->after[followed[current]++].predecessor;
      if (states[next] == State::unseen) path.push_back(next);
      if (states[next] != State::on_path) continue;
      std::string chain;
      for (auto step = std::ranges::find(path, next); step != path.end(); ++step)
        chain += format("'{}' waits for ", tasks[*step]->name);
      return faults.error(
          Error("these tasks wait for each other: {}'{}'", chain, tasks[next]->name)
              .hint("a task without 'after' waits for the one above it; 'after: []' waits for none"),
          tasks[next]->node->place);
    }
  }
}

// The name suggests that the next task runs, and the run would succeed without it.
void warn_of_quiet_skips(const std::vector<Task*>& tasks, Diagnostics& faults) {
  std::vector<bool> failure_is_handled(tasks.size());
  for (const Task* task : tasks) {
    for (const Constraint& constraint : task->after) {
      if (constraint.wants != Constraint::Wants::success) failure_is_handled[constraint.predecessor] = true;
    }
  }
  for (size_t i = 0; i + 1 < tasks.size(); ++i) {
    if (!tasks[i]->continue_on_error || failure_is_handled[i] || tasks[i + 1]->node->find("after") != nullptr)
      continue;
    faults.warning(
        Error("{} waits for the success of '{}', so it is skipped if that fails", tasks[i + 1]->title(),
              tasks[i]->name)
            .hint(
                "write after: {task: {}, result: completion} to run it anyway, or after: {} if that is meant",
                tasks[i]->name, tasks[i]->name),
        tasks[i + 1]->node->place);
  }
}

void settle_purity(Task& task) {
  const auto is_pure = [](const Task* inner) { return inner->is_pure; };
  task.is_pure = (task.extension == nullptr || task.extension->transactions == WEIR_NO_SIDE_EFFECTS) &&
                 std::ranges::all_of(task.children, is_pure) && std::ranges::all_of(task.handlers, is_pure);
}

class TaskLoader {
 public:
  TaskLoader(Package& package, SettingsLoader& settings)
      : package_(package), faults_(package.faults), settings_(settings) {}

  void load_root(Variables parameters) {
    YamlNode& top = package_.file->root;
    Task& root = add_task(top, text_of(top, "name"), nullptr);
    if (root.name.empty()) root.name = std::filesystem::path(package_.file->document.name).stem();
    if (package_.caller != nullptr) root.path = package_.caller->path;
    root.variables = std::move(parameters);
    load_scope(root, top);
  }

 private:
  Task& add_task(const YamlNode& node, std::string_view name, Task* parent) {
    Task& task = *package_.tasks.emplace_back(std::make_unique<Task>());
    task.package = &package_;
    task.index = package_.tasks.size() - 1;
    task.node = &node;
    task.parent = parent;
    task.name = name;
    if (parent != nullptr) task.path = parent->path.empty() ? task.name : parent->path + "/" + task.name;
    return task;
  }

  // What a task and the package have in common.
  void load_scope(Task& task, YamlNode& node) {
    task.disabled = flag(node, "disabled");
    task.delay_validation = flag(node, "delay_validation");
    task.continue_on_error = flag(node, "continue_on_error");
    task.condition = node.find("if");
    task.timeout = node.find("timeout");
    task.retry = node.find("retry");
    task.max_parallel = node.find("max_parallel");
    const std::string_view transaction = text_of(node, "transaction");
    if (transaction == "required") task.transaction = TransactionOption::required;
    if (transaction == "not_supported") task.transaction = TransactionOption::not_supported;
    if (task.extension != nullptr && (task.extension->flags & WEIR_EXTENSION_NEEDS_TRANSACTION) != 0 &&
        std::exchange(task.transaction, TransactionOption::required) == TransactionOption::not_supported) {
      faults_.error(Error("{}: it works only in a transaction", task.title())
                        .at(node.find("transaction"))
                        .hint("remove the key"));
    }
    for (size_t i = 0; i < isolation_names.size(); ++i)
      task.isolation |= text_of(node, "isolation") == isolation_names.at(i) ? 1U << i : 0;
    load_variables(node.find("variables"), task.variables, settings_);

    for (YamlNode& setting : node.children) {
      // A container's type may be misspelt, and what is in it can be checked all the same.
      const bool holds_tasks = setting.property == nullptr
                                   ? setting.key == "tasks" && task.extension == nullptr
                                   : setting.property->holds == WEIR_HOLDS_TASKS;
      if (holds_tasks) load_children(task, setting);
    }
    if (YamlNode* handlers = node.find("handlers")) load_handlers(task, *handlers);
    settle_purity(task);
  }

  void load_handlers(Task& owner, YamlNode& handlers) {
    for (YamlNode& list : handlers.children) {
      if (list.property == nullptr) continue;
      const auto is_namesake = [&](const Task* child) { return child->name == list.key; };
      if (std::ranges::any_of(owner.children, is_namesake)) {
        faults_.error(Error("{} has both a handler and a task named '{}'", owner.title(), list.key)
                          .hint("rename the task"),
                      list.key_place);
      }
      Task& handler = add_task(list, list.key, &owner);
      handler.is_handler = true;
      owner.handlers.push_back(&handler);
      load_children(handler, list);
      settle_purity(handler);
    }
  }

  void load_task(YamlNode& node, Task& parent) {
    Task& task = add_task(node, text_of(node, "name"), &parent);
    parent.children.push_back(&task);
    task.extension = settings_.resolve_type(node, "task", task.title());
    task.is_sound = task.extension != nullptr &&
                    settings_.load(node, properties_of(*task.extension), keys_of("task"), task.title());
    task.join_any = text_of(node, "join") == "any";
    if (node.find("name") != nullptr && (task.name.empty() || task.name.contains('/')))
      faults_.error(
          Error("'{}' cannot name a task", task.name).at(node.find("name")).hint("use a name without '/'"));
    load_scope(task, node);
  }

  void load_children(Task& parent, YamlNode& list) {
    if (!settings_.has_kind(list, Kind::list, format("'{}'", list.key))) return;
    std::vector<YamlNode*> nodes;
    Positions positions;
    for (YamlNode& node : list.children) {
      if (!settings_.has_kind(node, Kind::map, "each task")) continue;
      load_task(node, parent);
      const std::string& name = parent.children.back()->name;
      if (!positions.emplace(name, nodes.size()).second && !name.empty())
        faults_.error(Error("two tasks here are named '{}'", name).at(node.find("name")).hint("rename one"));
      nodes.push_back(&node);
    }
    for (size_t i = 0; i < nodes.size(); ++i) {
      Task& task = *parent.children[i];
      YamlNode* after = nodes[i]->find("after");
      if (after == nullptr) {
        if (i > 0) task.after.push_back({i - 1});
      } else if (after->kind != Kind::list) {
        load_constraint(task, *after, positions);
      } else {
        for (YamlNode& entry : after->children) load_constraint(task, entry, positions);
      }
    }
    refuse_cycles(parent.children, faults_);
    warn_of_quiet_skips(parent.children, faults_);
  }

  void load_constraint(Task& task, YamlNode& entry, const Positions& siblings) {
    Constraint constraint;
    const YamlNode* name = &entry;
    if (entry.kind == Kind::map) {
      if (!settings_.load(entry, keys_of("constraint"), {}, format("{}: 'after'", task.title()))) return;
      name = entry.find("task");
      constraint.condition = entry.find("if");
      if (text_of(entry, "result") == "failure") constraint.wants = Constraint::Wants::failure;
      if (text_of(entry, "result") == "completion") constraint.wants = Constraint::Wants::completion;
    }
    const auto found = siblings.find(name->text);
    if (found == siblings.end()) {
      std::vector<std::string> names;
      for (const Task* sibling : task.parent->children) names.push_back(sibling->name);
      faults_.error(Error("{} waits for '{}', which is not a task beside it", task.title(), name->text)
                        .at(name)
                        .hint("{}", kit::suggest(name->text, names, "tasks beside it")));
      return;
    }
    constraint.predecessor = found->second;
    task.after.push_back(constraint);
  }

  Package& package_;
  Diagnostics& faults_;
  SettingsLoader& settings_;
};

}  // namespace

void load_tasks(Package& package, Variables parameters, SettingsLoader& settings) {
  TaskLoader(package, settings).load_root(std::move(parameters));
}

}  // namespace weir::core
