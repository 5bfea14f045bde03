#include "core/runtime/execution.hpp"
#include "core/validation/validation.hpp"

#include <set>

namespace weir::core {

namespace {

struct Use {
  const Task* task;
  const YamlNode* name;
  const Connection* connection;
};

// The connections that are used within one `required` task.
struct Scope {
  uint32_t isolation;
  std::vector<Use> joined{};
  std::vector<Use> apart{};
};

// What a run of a task leaves behind if it fails.
struct Effects {
  bool commits = false;  // when it succeeds
  bool may_be_half_done = false;

  // `next` may fail after this has committed.
  void then(Effects next) {
    may_be_half_done = may_be_half_done || next.may_be_half_done || commits;
    commits = commits || next.commits;
  }
};

class ConflictFinder {
 public:
  ConflictFinder(Diagnostics& faults, bool may_connect) : faults_(faults), may_connect_(may_connect) {}

  // `joined` is the transaction that the task's container is in, if any.
  Effects visit(const Task& task, Scope* joined) {
    if (task.disabled) return {};
    if (task.transaction == TransactionOption::not_supported) joined = nullptr;
    Scope started{task.isolation};
    const bool starts = joined == nullptr && task.transaction == TransactionOption::required;
    Scope* inside = starts ? around_.emplace_back(&started) : joined;
    if (joined != nullptr) check_joined(task);
    check_isolation(task, inside);

    Effects effects{task.called.empty() && is_transactional(task)};
    if (task.parent != nullptr && task.is_sound) look_at_settings(task, inside);
    for (const Task* child : task.children) effects.then(visit(*child, inside));
    for (const Package* called : task.called) effects.then(visit(called->root(), inside));
    const bool is_loop = !task.child_variables.all().empty() || task.node->find("while") != nullptr;
    effects.may_be_half_done =
        inside == nullptr && (effects.may_be_half_done || (is_loop && effects.commits));
    if (starts) {
      around_.pop_back();
      check(started);
    }
    if (task.retry != nullptr && effects.may_be_half_done) {
      warn(task, Error("each attempt repeats the tasks within it that have committed already")
                     .at(task.retry)
                     .hint("set transaction: required on it, or put 'retry' on those tasks"));
    }
    for (const Task* handler : task.handlers) effects.then(visit(*handler, joined));
    return effects;
  }

 private:
  static bool is_transactional(const Task& task) {
    return task.extension != nullptr && task.extension->transactions == WEIR_TRANSACTIONAL;
  }

  void refuse(const Task& task, Error error) { faults_.error(error.within(task.title()), task.node->place); }
  void warn(const Task& task, Error error) {
    if (!may_connect_) faults_.warning(error.within(task.title()), task.node->place);
  }

  void check_isolation(const Task& task, const Scope* inside) {
    const bool is_atomic = task.extension != nullptr && (task.extension->flags & WEIR_EXTENSION_ATOMIC) != 0;
    if (task.isolation == WEIR_ISOLATION_DEFAULT ||
        (inside == nullptr ? is_atomic : inside->isolation == task.isolation))
      return;
    refuse(task, Error("its 'isolation' would have no effect, as it starts no transaction")
                     .at(task.node->find("isolation"))
                     .hint("put it on the task that has transaction: required"));
  }

  void check_joined(const Task& task) {
    const auto wants_failure = [](const Constraint& constraint) {
      return constraint.wants == Constraint::Wants::failure;
    };
    const bool follows_failure =
        (task.parent != nullptr && task.parent->is_handler && task.parent->name == "on_failure") ||
        (!task.after.empty() && std::ranges::all_of(task.after, wants_failure));
    if (follows_failure && is_transactional(task)) {
      warn(task,
           Error("it runs after a failure, so what it does is rolled back with the transaction around it")
               .hint("let it follow the task that starts the transaction"));
    }
    const YamlNode* key = task.continue_on_error ? task.node->find("continue_on_error") : task.retry;
    if (key == nullptr) return;
    refuse(task, Error("its failure dooms the transaction around it, so it cannot have '{}'", key->key)
                     .at(key)
                     .hint("put that on the task that starts the transaction, or write transaction: "
                           "not_supported on this one"));
  }

  void require_support(const Task& task, const weir_extension& extension, const YamlNode& where) {
    if (extension.transactions != WEIR_NOT_TRANSACTIONAL) return;
    refuse(task, Error("it is inside a transaction, and the {} '{}' cannot be rolled back",
                       from_abi(extension.kind), from_abi(extension.type))
                     .at(&where)
                     .hint("move the task outside, or write transaction: not_supported on it"));
  }

  void look_at(const Task& task, const YamlNode& node, Scope* joined) {
    if (joined != nullptr && node.extension != nullptr) require_support(task, *node.extension, node);
    if (node.property == nullptr || node.property->holds != WEIR_HOLDS_CONNECTION ||
        node.kind != YamlNode::Kind::scalar)
      return;
    const Use use{&task, &node, task.package->find_connection(node.text)};
    if (use.connection == nullptr || !use.connection->is_sound) return;  // the loader has reported it
    for (Scope* scope : around_) {
      const bool joins = joined != nullptr && scope == joined && !use.connection->read_only;
      if (joins) require_support(task, *use.connection->connector, node);
      (joins ? scope->joined : scope->apart).push_back(use);
    }
  }

  // An extension within a task may stay out of the transaction, as a task may.
  void look_at_settings(const Task& task, Scope* joined) {
    std::set<const YamlNode*> apart;
    for_each_setting(*task.node, [&](const YamlNode& node) {
      if (&node != task.node && node.extension != nullptr && text_of(node, "transaction") == "not_supported")
        for_each_setting(node, [&](const YamlNode& inner) { apart.insert(&inner); });
    });
    for_each_setting(*task.node, [&](const YamlNode& node) {
      look_at(task, node, apart.contains(&node) ? nullptr : joined);
    });
  }

  // Null for one that is built from what has no value yet. That one is checked when it is used.
  const std::shared_ptr<const Target>& target_of(const Use& use) {
    const auto [entry, is_new] = targets_.try_emplace(use.connection);
    try {
      if (is_new)
        entry->second = std::make_shared<const Target>(*use.connection, *use.task->package->context);
    } catch (const Error&) {
    }
    return entry->second;
  }

  bool is_same_database(const Use& a, const Use& b) {
    return a.connection == b.connection ||
           (target_of(a) && target_of(b) && target_of(a)->identity == target_of(b)->identity);
  }

  std::optional<std::string> why_not_prepare(const Use& use) {
    if (!target_of(use)->is_two_phase()) return "its connector commits only locally";
    try {
      if (may_connect_ && !use.connection->delay_validation)
        return use.task->package->context->execution.sessions.open(target_of(use), WEIR_OPEN_TO_VALIDATE)
            ->why_not_prepare();
    } catch (const Error&) {
      // Whether it can be reached is for each task's own check.
    }
    return std::nullopt;
  }

  void check_databases(const std::vector<Use>& databases, uint32_t isolation) {
    std::vector<Unpreparable> unable;
    for (const Use& use : databases) {
      if (!target_of(use)) continue;
      try {
        target_of(use)->require_isolation(isolation);
        const std::optional<std::string> reason = databases.size() > 1 ? why_not_prepare(use) : std::nullopt;
        if (reason) unable.push_back({*use.connection, *reason});
        if (reason && unable.size() > 1) throw two_deciders(unable[0], unable.back());
      } catch (Error& error) {
        refuse(*use.task, error.at(use.name));
      }
    }
  }

  void check(const Scope& scope) {
    std::vector<Use> databases;
    const auto holder_of = [&](const Use& use) {
      return std::ranges::find_if(databases, [&](const Use& known) { return is_same_database(known, use); });
    };
    for (const Use& use : scope.joined) {
      if (holder_of(use) == databases.end()) databases.push_back(use);
    }
    check_databases(databases, scope.isolation);
    for (const Use& use : scope.apart) {
      const bool is_exclusive =
          use.connection->retain || (use.connection->connector->flags & WEIR_EXTENSION_ONE_WRITER) != 0;
      if (!is_exclusive || holder_of(use) == databases.end()) continue;
      refuse(
          *use.task,
          Error("it stays out of the transaction around it, which holds the database of connection '{}', so "
                "it would wait for ever",
                use.connection->name)
              .at(use.name)
              .hint(
                  "let it join (no not_supported, no read_only), move it outside, or use another database"));
    }
  }

  Diagnostics& faults_;
  bool may_connect_;
  std::vector<Scope*> around_;
  std::map<const Connection*, std::shared_ptr<const Target>> targets_;
};

}  // namespace

Error two_deciders(const Unpreparable& first, const Unpreparable& second) {
  return Error(
             "connections '{}' and '{}' are different databases in one transaction, and neither can prepare "
             "a commit: {}",
             first.connection.name, second.connection.name,
             first.reason == second.reason ? first.reason : format("{}; and {}", first.reason, second.reason))
      .hint(
          "keep the tables in one database, set read_only: true on one that is only read, or use two "
          "transactions");
}

void check_transactions(TaskContext& root, Diagnostics& faults, bool may_connect) {
  Scope callers{root.task.isolation};
  ConflictFinder(faults, may_connect).visit(root.task, root.transaction != nullptr ? &callers : nullptr);
}

}  // namespace weir::core
