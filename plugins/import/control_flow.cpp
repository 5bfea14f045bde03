#include <weir/kit/sql_text.hpp>

#include "tasks.hpp"

#include <ranges>

namespace ssis {

namespace {

using Elements = std::vector<const Element*>;

// What a container hands down to all within it.
struct Heritage {
  Elements handlers;
  bool is_in_transaction = false;
  bool tolerates_errors = true;  // it and all around it
  bool may_follow_work = false;
  bool is_delayed = false;
};

bool is_container(const Element& part) { return kind_of(part).starts_with("STOCK:"); }

bool has_no_error_limit(const Element& part) {
  constexpr int64_t as_good_as_none = 100;
  return part.number("MaxErrorCount", 1) == 0 || part.number("MaxErrorCount", 1) >= as_good_as_none;
}

bool propagates(const Element& handler) {
  const Elements variables = handler.all("Variable");
  return std::ranges::none_of(variables, [](const Element* variable) {
    return variable->name() == "Propagate" && variable->first("VariableValue").text == "0";
  });
}

bool keeps_errors_to_itself(const Element& part) {
  const Elements handlers = part.all("EventHandler");
  return std::ranges::any_of(handlers, [](const Element* handler) {
    return handler->get("EventName") == "OnError" && !propagates(*handler);
  });
}

std::string task_name(const Element& task) { return replaced(task.name(), "/", "-"); }

struct Constraint {
  const Element* from = nullptr;
  const Element* to = nullptr;
  const Element* settings = nullptr;
};

std::vector<Constraint> constraints_in(const Element& container) {
  std::map<std::string, const Element*> by_id;
  for (const Element* task : container.all("Executable"))
    by_id[task->get("refId")] = by_id[task->get("DTSID")] = task;
  std::vector<Constraint> constraints;
  for (const Element* given : container.all("PrecedenceConstraint")) {
    Constraint constraint{by_id[given->get("From", "-")], by_id[given->get("To", "-")], given};
    for (const Element* end : given->all("Executable"))
      (end->is("IsFrom") ? constraint.from : constraint.to) = by_id[end->get("IDREF")];
    if (constraint.from == nullptr || constraint.to == nullptr)
      throw Error("a precedence constraint names a task that is not there");
    constraints.push_back(constraint);
  }
  return constraints;
}

// Each task comes right after the last that it waits for, so that a chain needs no `after`.
Elements in_order(const Element& container, const std::vector<Constraint>& constraints) {
  std::map<const Element*, size_t> waits;
  for (const Constraint& constraint : constraints) ++waits[constraint.to];
  Elements ready = container.all("Executable");
  const size_t count = ready.size();
  std::erase_if(ready, [&waits](const Element* task) { return waits[task] > 0; });
  std::ranges::reverse(ready);
  Elements ordered;
  while (!ready.empty()) {
    ordered.push_back(ready.back());
    ready.pop_back();
    for (const auto& constraint : std::views::reverse(constraints)) {
      if (constraint.from == ordered.back() && --waits[constraint.to] == 0) ready.push_back(constraint.to);
    }
  }
  if (ordered.size() < count) throw Error("its precedence constraints form a circle");
  return ordered;
}

class ControlFlow {
 public:
  explicit ControlFlow(Package& package) : package_(package) {}

  Yaml convert_package(Yaml first_tasks) {
    const Element& root = package_.root;
    Heritage heritage;
    Yaml out;
    add_common_keys(root, heritage, out);
    if (root.number("MaxConcurrentExecutables", -1) > 0)
      out["max_parallel"] = root.get("MaxConcurrentExecutables");
    out["variables"] = package_.variables_of(root);
    out["handlers"] = handlers_of(root, heritage);
    out["tasks"] = tasks_of(root, heritage, std::move(first_tasks));
    Package::require_all_used(root);
    return out;
  }

 private:
  void add_common_keys(const Element& part, Heritage& heritage, Yaml& out) {
    if (const std::string text = package_.description_of(part); !text.empty()) out["description"] = text;
    const Value disabled = package_.property(part, "Disable", "");
    if (disabled.is_expression) out["if"] = disabled.within("!({})").text;
    if (part.is("Disabled") && !disabled.is_expression) out["disabled"] = "true";
    out["delay_validation"] = part.is("DelayValidation") || disabled.is_expression ? Yaml("true") : Yaml();
    const int64_t option = part.number("TransactionOption", 1);
    const bool cannot_join = kit::is_among(kind_of(part), {"ExecuteProcess", "SendMailTask"});
    if (option == 0 || (cannot_join && heritage.is_in_transaction)) {
      out["transaction"] = "not_supported";
      heritage.is_in_transaction = false;
    } else if (option == 2 && !heritage.is_in_transaction && !cannot_join) {
      const std::map<int64_t, const char*> levels{{256, "read_uncommitted"},
                                                  {4096, "read_committed"},
                                                  {65536, "repeatable_read"},
                                                  {1048576, "serializable"},
                                                  {16777216, "snapshot"}};
      out["transaction"] = "required";
      if (const auto level = levels.find(part.number("ISOLevel", 1048576)); level != levels.end())
        out["isolation"] = level->second;
      heritage.is_in_transaction = true;
    }
    heritage.tolerates_errors = heritage.tolerates_errors && has_no_error_limit(part);
    const bool holds_tasks = !part.all("Executable").empty();
    if (holds_tasks && part.number("MaxErrorCount", 1) != 1 && !heritage.tolerates_errors)
      package_.note(format("Its MaximumErrorCount is {}, but in weir it fails if a task in it does.",
                           part.get("MaxErrorCount")));
  }

  Yaml tasks_of(const Element& container, Heritage heritage, Yaml tasks = {}) {
    const std::string opening = tasks.entries().empty() ? "" : Yaml(tasks.entries().back())["name"].text();
    if (!tasks.is_set()) tasks = Texts();
    const std::vector<Constraint> constraints = constraints_in(container);
    std::string above = opening;
    const bool may_follow_work = heritage.may_follow_work;
    for (const Element* task : in_order(container, constraints)) {
      std::vector<Constraint> incoming;
      std::ranges::copy_if(constraints, std::back_inserter(incoming),
                           [task](const Constraint& each) { return each.to == task; });
      heritage.may_follow_work = may_follow_work || !incoming.empty();
      Yaml precedence = precedence_of(incoming);
      const std::list<Yaml>& after = precedence["after"].entries();
      const std::string only = after.empty() ? opening : after.size() == 1 ? after.front().text() : "";
      const bool follows_tolerated =
          !tasks.entries().empty() && Yaml(tasks.entries().back())["continue_on_error"].is_set();
      if (only == above && (after.empty() || !only.empty()) && !follows_tolerated) {
        precedence = {};
      } else if (after.size() < 2) {
        precedence["after"] = !after.empty()    ? Yaml(after.front())
                              : opening.empty() ? Yaml(Texts())
                                                : Yaml(opening);
      }
      tasks.push(convert(*task, heritage, precedence));
      above = task_name(*task);
    }
    return tasks;
  }

  Yaml precedence_of(const std::vector<Constraint>& incoming) {
    Yaml out;
    out["after"] = Texts();
    const bool needs_all =
        std::ranges::any_of(incoming, [](const Constraint& each) { return each.settings->is("LogicalAnd"); });
    for (const Constraint& constraint : incoming) {
      const auto add = [&](int64_t result, std::string condition) {
        constexpr std::array<const char*, 3> results{"success", "failure", "completion"};
        // A forced result is all that a constraint sees.
        if (const int64_t forced = constraint.from->number("ForceExecutionResult", -1); forced >= 0) {
          if (result != 2 && result != forced) condition = "FALSE";
          result = 2;
        }
        Yaml entry;
        entry["task"] = task_name(*constraint.from);
        if (result != 0) entry["result"] = results.at(static_cast<size_t>(std::clamp<int64_t>(result, 0, 2)));
        if (!condition.empty()) entry["if"] = condition;
        out["after"].push(entry.entries().size() == 1 ? Yaml(entry.entries().front()) : entry);
      };
      const Element& settings = *constraint.settings;
      const int64_t operation = settings.number("EvalOp", 2);
      const std::string condition = operation == 2 ? "" : package_.expression(settings.get("Expression"));
      if (operation == 4 && needs_all && incoming.size() > 1)
        throw Error("a constraint into '{}' holds on a result or an expression, and others must hold too",
                    constraint.to->name());
      if (operation == 4) add(settings.number("Value"), "");
      add(operation == 1 || operation == 4 ? 2 : settings.number("Value"), condition);
    }
    if (out["after"].entries().size() > 1 && (!needs_all || incoming.size() == 1)) out["join"] = "any";
    return out;
  }

  // In SSIS, most events of a task also reach the handlers of all around it.
  Yaml handlers_of(const Element& part, Heritage& heritage) {
    const std::map<std::string, const char*> events{{"OnPreExecute", "before"},
                                                    {"OnPostExecute", "after"},
                                                    {"OnError", "on_failure"},
                                                    {"OnTaskFailed", "on_failure"},
                                                    {"OnWarning", "on_warning"}};
    Elements own = part.is("DisableEventHandlers") ? Elements() : part.all("EventHandler");
    for (const Element* handler : own) {
      if (propagates(*handler)) continue;
      std::erase_if(heritage.handlers, [handler](const Element* other) {
        return other->get("EventName") == handler->get("EventName");
      });
    }
    std::erase_if(own, [](const Element* handler) {
      return handler->is("Disabled") || handler->all("Executable").empty();
    });
    Elements all = own;
    all.insert(all.end(), heritage.handlers.begin(), heritage.handlers.end());
    heritage.handlers = all;
    // A failure that is tolerated never reaches this part, so those within it must run its OnError.
    const bool absorbs_errors = heritage.tolerates_errors && !heritage.is_in_transaction;
    std::erase_if(heritage.handlers, [absorbs_errors](const Element* handler) {
      const std::string event = handler->get("EventName");
      return event == "OnError" ? !absorbs_errors
                                : !kit::is_among(event, {"OnPreExecute", "OnPostExecute", "OnTaskFailed"});
    });
    const bool is_task = &part != &package_.root && !is_container(part);
    std::map<std::string, Elements> by_key;
    for (const Element* handler : all) {
      const std::string event = handler->get("EventName");
      if (event != "OnTaskFailed" || is_task)
        by_key[events.contains(event) ? events.at(event) : "before"].push_back(handler);
    }
    Yaml out;
    const Element* outer_source = std::exchange(package_.event_source, &part);
    for (const char* key : {"before", "on_warning", "on_failure", "after"}) {
      for (const Element* handler : by_key[key]) {
        const Package::Scope scope(package_, *handler);
        Yaml whole;
        whole["name"] = format("{} {}", handler->get("EventName"), out[key].entries().size() + 1);
        try {
          if (!events.contains(handler->get("EventName")))
            throw Error("weir has no event like {}", handler->get("EventName"))
                .hint("move its tasks to another handler");
          whole["type"] = "sequence";
          whole["variables"] = package_.variables_of(*handler);
          whole["tasks"] =
              tasks_of(*handler, {.handlers = {}, .tolerates_errors = false, .may_follow_work = true});
        } catch (const Error& error) {
          whole["variables"] = {};
          whole.merge(package_.unconverted(handler, error));
        }
        const bool stands_alone =
            by_key[key].size() == 1 && whole["tasks"].is_set() && !whole["variables"].is_set();
        (stands_alone ? out[key] : out[key].push()) = stands_alone ? whole["tasks"] : whole;
      }
    }
    package_.event_source = outer_source;
    return out;
  }

  Yaml settings_of(const Element& task, Heritage& heritage, Yaml& first) {
    const std::string kind = kind_of(task);
    Yaml out;
    if (!is_container(task)) {
      package_.reads_file = false;
      out = convert_task(package_, task);
      // SSIS only warns of a file that is not there yet.
      if (heritage.may_follow_work && !heritage.is_delayed && package_.reads_file)
        out["delay_validation"] = "true";
      return out;
    }
    if (kind == "STOCK:FOREACHLOOP" && task.all("Executable").empty() &&
        task.first("ForEachEnumerator").tag.empty())
      return out["type"] = "sequence", out;
    if (kind == "STOCK:FOREACHLOOP") out = convert_foreach(package_, task, first);
    if (kind == "STOCK:FORLOOP") out = convert_for(package_, task);
    if (!out.is_set()) out["type"] = "sequence";
    if (kind == "STOCK:FOREACHLOOP" && has_no_error_limit(task) && !heritage.tolerates_errors &&
        !heritage.is_in_transaction)
      out["on_item_failure"] = "continue";
    // Its variables have no values before it runs.
    if (kind == "STOCK:FOREACHLOOP" && !std::exchange(heritage.is_delayed, true))
      out["delay_validation"] = "true";
    heritage.may_follow_work = heritage.may_follow_work || kind != "STOCK:SEQUENCE";
    if (package_.root.number("MaxConcurrentExecutables") == 1) out["max_parallel"] = "1";
    Package::require_all_used(task);
    return out;
  }

  Yaml convert(const Element& task, Heritage heritage, const Yaml& precedence) {
    const Package::Scope scope(package_, task);
    Yaml out;
    out.comment = package_.annotations_of(task);
    out["name"] = task_name(task);
    out["type"] = "sequence";
    out.merge(precedence);
    bool fails_others = task.is("FailParentOnFailure");
    task.walk([&fails_others](const Element& part) {
      fails_others = fails_others || (part.tag == "Executable" && part.is("FailPackageOnFailure"));
    });
    if ((heritage.tolerates_errors || keeps_errors_to_itself(task)) && !fails_others &&
        !heritage.is_in_transaction)
      out["continue_on_error"] = "true";
    Yaml first;
    Yaml handlers;
    try {
      add_common_keys(task, heritage, out);
      out["variables"] = package_.variables_of(task);
      handlers = handlers_of(task, heritage);
      Yaml settings = settings_of(task, heritage, first);
      if (task.number("ForceExecutionResult", -1) == 1)
        throw Error("its result is forced to be a failure").hint("follow it with an assert");
      if (!task.get("ExecValueVariable").empty() && !settings["exit_code_into"].is_set()) {
        if (settings["type"].text() != "execute_sql") throw Error("it has an ExecValueVariable");
        settings["affected_into"] = package_.variable(task.get("ExecValueVariable"));
      }
      out["variables"].merge(std::exchange(settings["variables"], {}));
      if (out["if"].is_set() && settings["if"].is_set())
        settings["if"] = out["if"].text() + " && " + settings["if"].text();
      out.merge(settings);
      out["handlers"] = handlers;
      if (is_container(task))
        out["tasks"] = tasks_of(task, heritage, first.is_set() ? list_of(first) : Yaml());
    } catch (const Error& error) {
      out = stand_in(task, heritage, out, error);
      out["handlers"] = handlers;
    }
    return out;
  }

  // A container keeps its tasks, behind a first one that refuses the run.
  Yaml stand_in(const Element& task, const Heritage& heritage, Yaml converted, const Error& reason) {
    Yaml out;
    out.comment = converted.comment;
    for (const char* key : {"name", "type", "after", "join", "description", "disabled", "if", "variables"})
      out[key] = converted[key];
    const Yaml step = package_.unconverted(&task, reason);
    if (!is_container(task)) return out.merge(step), out;
    Yaml first;
    first["name"] = "Not converted";
    first.merge(step);
    out["type"] = "sequence";
    try {
      out["tasks"] = tasks_of(task, heritage, list_of(first));
    } catch (const Error&) {
      out["tasks"] = list_of(first);  // its constraints are the reason, and the saved original has its tasks
    }
    return out;
  }

  static Yaml list_of(const Yaml& entry) {
    Yaml list;
    list.push(entry);
    return list;
  }

  Package& package_;
};

}  // namespace

Yaml convert_control_flow(Package& package, Yaml first_tasks) {
  return ControlFlow(package).convert_package(std::move(first_tasks));
}

}  // namespace ssis
