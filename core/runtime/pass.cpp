#include "core/runtime/pass.hpp"

#include "core/checkpoint/step.hpp"
#include "core/runtime/execution.hpp"
#include "core/runtime/plan.hpp"
#include "core/runtime/runner.hpp"

namespace weir::core {

namespace {

class Pass {
 public:
  Pass(TaskContext& scope, RunStep& step)
      : scope_(scope),
        step_(step),
        tasks_(scope.task.children),
        room_(scope.task.max_parallel == nullptr
                  ? tasks_.size()
                  : static_cast<size_t>(count_at(scope, *scope.task.max_parallel))),
        plan_(tasks_),
        team_(scope.execution.workers, [this] { scope_.attempt([this] { work(); }); }) {}

  void run() { team_.work_and_wait(); }

 private:
  void work() {
    std::unique_lock lock(mutex_);
    while (room_ > 0 && plan_.ready_count() > 0) {
      if (scope_.is_stopping()) {
        scope_.failed = true;
        return;
      }
      const size_t next = plan_.take_ready().value();
      const Task& task = *tasks_[next];
      TaskContext context(scope_, task, Frame::within(scope_.variables, task.variables));
      context.current_error = error_before(task);
      team_.offer(std::min(plan_.ready_count(), --room_));
      const StepKey key = key_of(next);
      lock.unlock();
      run_task(context, key);
      lock.lock();
      ++room_;
      finish(next, context);
    }
  }

  // A branch that follows a failure which a resumed run will try to mend is not recorded, so it can run
  // again.
  StepKey key_of(size_t position) {
    const auto follows_failure = [this](const Constraint& constraint) {
      return unrecorded_.contains(constraint.predecessor) ||
             (constraint.wants == Constraint::Wants::failure && to_mend_.contains(constraint.predecessor));
    };
    const std::vector<Constraint>& after = tasks_[position]->after;
    if (step_.key() == 0 || std::ranges::none_of(after, follows_failure))
      return step_within(step_.key(), tasks_[position]->name);
    unrecorded_.insert(position);
    return 0;
  }

  // What followed a failure by `completion` may have committed, so it is not repeated; but it may be stale
  // now.
  void note_order(size_t position, const TaskContext& ended) {
    if (!ended.was_done_earlier && !ended.task.is_pure) ran_now_.insert(position);
    for (const Constraint& constraint : ended.task.after) {
      if (ended.was_done_earlier && constraint.wants == Constraint::Wants::completion &&
          ran_now_.contains(constraint.predecessor)) {
        scope_.log(WEIR_LOG_WARNING, format("'{}' ran after the earlier failure of '{}', and does not run "
                                            "again; if it should, use --only",
                                            ended.task.path, tasks_[constraint.predecessor]->path));
      }
    }
  }

  void finish(size_t position, const TaskContext& ended) {
    if (ended.failed && !ended.task.continue_on_error) to_mend_.insert(position);
    if (scope_.execution.is_resumed) note_order(position, ended);
    const bool is_stopped = ended.failed && scope_.is_stopping();
    if (is_stopped || !ended.task.continue_on_error) scope_.share_fate_of(ended);
    if (is_stopped) return;
    const EventPointer& error = ended.failed ? ended.failure : ended.current_error;
    if (error != scope_.current_error) errors_.emplace(position, std::pair(error, ended.failed.load()));

    const auto is_true = [&](const YamlNode& condition) {
      TaskContext asking(scope_, scope_.task, scope_.variables);
      asking.current_error = error;
      bool result = false;
      const bool is_final =
          !to_mend_.contains(position) && !unrecorded_.contains(position) && step_.key() != 0;
      const StepKey key = is_final
                              ? step_within(step_.key(), format("{}/{}:{}", ended.task.name,
                                                                condition.place.line, condition.place.column))
                              : 0;
      asking.attempt([&] { result = step_.decision(key, true, [&] { return holds(asking, condition); }); });
      scope_.share_fate_of(asking);
      return result;
    };
    for (const size_t skipped : plan_.finish(position, !ended.failed, is_true))
      record_skip(scope_.execution, *tasks_[skipped]);
  }

  // A failure is the current error all along the branch that follows it, until another task fails.
  EventPointer error_before(const Task& task) const {
    EventPointer error = scope_.current_error;
    int best = 0;
    for (const Constraint& constraint : task.after) {
      const auto found = errors_.find(constraint.predecessor);
      if (found == errors_.end()) continue;
      const int claim = !found->second.second ? 1 : constraint.wants == Constraint::Wants::failure ? 3 : 2;
      if (claim > best) std::tie(best, error) = std::pair(claim, found->second.first);
    }
    return error;
  }

  TaskContext& scope_;
  RunStep& step_;
  const std::vector<Task*>& tasks_;
  std::mutex mutex_;
  size_t room_;  // for more tasks at once; guarded by mutex_, as are the next five
  Plan plan_;
  std::map<size_t, std::pair<EventPointer, bool>> errors_;  // and whether it is the task's own
  std::set<size_t> to_mend_;
  std::set<size_t> unrecorded_;
  std::set<size_t> ran_now_;
  Workers::Team team_;
};

// No two runs of loops begin at the same moment.
int64_t loop_id(const TaskContext& attempt) {
  return attempt.outer == nullptr ? 1 : attempt.outer->started.value().time_since_epoch().count();
}

uint32_t run_pass(TaskContext& container, const Bindings& variables, uint32_t flags, StepKey key) {
  const bool is_apart = (flags & WEIR_PASS_APART) != 0;
  const Frame::Pointer around =
      is_apart ? Frame::apart_from(container.variables, loop_id(container)) : container.variables;
  TaskContext scope(container, container.task, Frame::within(around, container.task.child_variables));
  RunStep step(scope, key);
  if (step.earlier() != nullptr) return WEIR_SUCCEEDED;
  scope.attempt([&] {
    for (const auto& [name, value] : variables) set_variable(scope, name, value);
    if (key != 0 && !variables.empty()) step.set_pass(container.inner_key, flags, variables);
    if (is_apart) step.adopt(around, "copies");
    if (scope.variables != around) step.adopt(scope.variables, "variables");
    if (scope.is_stopping()) scope.failed = true;
    Pass(scope, step).run();
  });
  if (!scope.failed) step.finish({"succeeded"}, false);
  container.share_fate_of(scope);
  return !scope.failed ? WEIR_SUCCEEDED : scope.is_stopping() ? WEIR_CANCELLED : WEIR_RUN_FAILED;
}

}  // namespace

int64_t count_at(const TaskContext& context, const YamlNode& setting) {
  const auto count = value_of(context, setting).as<int64_t>();
  if (count < 1) throw Error("'{}' cannot be {}", setting.key, count).at(&setting).hint("give 1 or more");
  return count;
}

uint32_t run_children(TaskContext& container, std::span<const weir_binding> variables, uint32_t flags) {
  if (container.stage != WEIR_STAGE_RUN) throw Error("a task's children run only when it does");
  Bindings bindings;
  for (const weir_binding& variable : variables)
    bindings.emplace_back(from_abi(variable.name), Value(variable.value));
  if (container.inner_key == 0) return run_pass(container, bindings, flags, 0);
  const StepKey key = container.step->next_pass(bindings);
  const auto resumed = container.step->resumed_passes.find(key);
  return resumed != container.step->resumed_passes.end() ? resumed->second
                                                         : run_pass(container, bindings, flags, key);
}

void resume_passes(TaskContext& container) {
  const auto& passes = container.execution.checkpoint.history().passes;
  const auto earlier = passes.find(container.inner_key);
  if (earlier == passes.end()) return;
  for (const History::Pass& pass : earlier->second) {
    std::map<StepKey, uint32_t>& resumed = container.step->resumed_passes;
    if (!pass.is_whole && !container.execution.checkpoint.history().results.contains(pass.key)) {
      throw Error("a pass was left half done, and its item was not stored, as it has part of a secret in it")
          .hint("finish that item by hand, and run without --resume");
    }
    if (!resumed.contains(pass.key))
      resumed[pass.key] = run_pass(container, pass.variables, pass.flags, pass.key);
  }
}

}  // namespace weir::core
