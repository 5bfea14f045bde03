#include "core/runtime/runner.hpp"

#include "core/checkpoint/step.hpp"
#include "core/runtime/execution.hpp"
#include "core/runtime/pass.hpp"
#include "core/transaction/transaction.hpp"

#include <cmath>
#include <thread>

namespace weir::core {

namespace {

using Milliseconds = std::chrono::milliseconds;

double in_seconds(Clock::duration length) { return std::chrono::duration<double>(length).count(); }

struct Retry {
  int64_t attempts = 1;
  double delay = 0;  // in milliseconds, as is the next
  double max_delay = 0;
  double backoff = 1;
  std::vector<std::string> kinds;

  explicit Retry(const TaskContext& context) {
    const YamlNode* settings = context.task.retry;
    if (settings == nullptr) return;
    const auto number = [&](std::string_view key) {
      return value_of(context, *settings->find(key)).as<int64_t>();
    };
    attempts = count_at(context, *settings->find("attempts"));
    backoff = static_cast<double>(count_at(context, *settings->find("backoff")));
    delay = static_cast<double>(number("delay"));
    max_delay = std::max(delay, static_cast<double>(number("max_delay")));
    if (const YamlNode* given = settings->find("kinds")) {
      for (const YamlNode& kind : given->children) kinds.push_back(value_of(context, kind).text());
    }
  }

  bool follows(int64_t attempt, const EventPointer& failure) const {
    return attempt < attempts && failure &&
           (kinds.empty() || std::count(kinds.begin(), kinds.end(), failure->kind_name()) > 0);
  }
  Milliseconds wait_after(int64_t attempt) const {
    return Milliseconds(
        delay == 0 ? 0 : std::llround(std::min(delay * std::pow(backoff, attempt - 1), max_delay)));
  }
};

// The next attempt may mend them.
void forget_failures(const Task& task) {
  if (task.result.status == "failed") task.result.status = "not_run";
  task.result.error.clear();
  for (const Task* child : task.children) forget_failures(*child);
  for (const Package* called : task.called) forget_failures(called->root());
}

// As a program does, or a mail.
bool acts_outside(const Task& task) {
  return task.extension != nullptr && task.extension->transactions == WEIR_NOT_TRANSACTIONAL &&
         task.children.empty();
}

void validate_and_run(TaskContext& attempt) {
  const Task& task = attempt.task;
  if (task.extension == nullptr) {
    run_children(attempt, {}, 0);
    return;
  }
  attempt.stage = WEIR_STAGE_VALIDATE;
  const Instance instance(*task.extension, &attempt, task.node);
  instance.validate(&attempt);
  if (attempt.failed) return;
  attempt.stage = WEIR_STAGE_RUN;
  resume_passes(attempt);
  if (acts_outside(task)) RunStep::note_lasting_change(attempt, true);
  call(instance.table<weir_task_table>(WEIR_TASK_TABLE).run, instance.get(), &attempt);
}

class TaskRun {
 public:
  TaskRun(TaskContext& context, StepKey key)
      : context_(context), execution_(context.execution), task_(context.task), step_(context, key) {}

  void run() {
    if (const kit::Record* earlier = step_.earlier()) return recall(*earlier);
    const Clock::time_point start = context_.started.emplace(Clock::now());
    bool is_wanted = !task_.disabled;
    context_.attempt([&] {
      if (!is_wanted) return;
      if (!task_.variables.all().empty()) step_.adopt(context_.variables, "variables");
      start_variables(context_);
      if (task_.condition == nullptr) return;
      is_wanted = step_.decision(step_within(step_.key(), "if"), !restarts_whole() || !task_.handlers.empty(),
                                 [&] { return holds(context_, *task_.condition); });
    });
    if (!is_wanted) return record_skip(execution_, task_);

    const Spans::Scope span(execution_.spans, task_.path);
    record_start(start);
    context_.inner_key = step_.key();
    if (task_.handler("on_warning") != nullptr) context_.warnings.emplace();
    if (!context_.failed) run_handler(context_, "before", nullptr);
    if (!context_.failed) context_.attempt([&] { make_attempts(); });
    // A resumed run tries it again, and then its handlers must hear of that anew.
    if (context_.failed && !task_.continue_on_error) context_.inner_key = 0;
    if (!task_.handlers.empty()) run_closing_handlers();
    if (context_.failed && task_.continue_on_error && context_.failure && !context_.is_stopping()) {
      step_.finish({"failed", std::to_string(context_.failure->kind), context_.failure->message}, false);
    } else if (!context_.failed && !task_.handlers.empty()) {
      step_.finish({"succeeded"}, false);
    }
    record_end(Clock::now() - start);
  }

 private:
  bool starts_transaction() const {
    const bool is_atomic =
        task_.extension != nullptr && (task_.extension->flags & WEIR_EXTENSION_ATOMIC) != 0;
    return context_.transaction == nullptr && (task_.transaction == TransactionOption::required || is_atomic);
  }
  bool restarts_whole() const { return starts_transaction() || (task_.is_pure && task_.parent != nullptr); }

  // An earlier run has finished it, perhaps with a failure that was passed over.
  void recall(const kit::Record& result) {
    context_.was_done_earlier = true;
    if (result.at(2) == "failed") {
      context_.failed = true;
      context_.failure = std::make_shared<const Event>(
          Event{result.at(4), static_cast<uint32_t>(std::stoul(result.at(3))), &task_});
    }
    const std::scoped_lock lock(execution_.mutex);
    if (task_.result.status == "not_run") task_.result.status = "done_earlier";
  }

  void make_attempts() {
    const Retry retry(context_);
    // Each attempt starts over, so the checkpoint keeps them apart.
    const uint64_t first_position = step_.earlier_position();
    for (int64_t number = 1;; ++number) {
      TaskContext attempt(context_, task_, context_.variables);
      if (task_.retry != nullptr) attempt.attempt_number = number;
      const uint64_t position = first_position + static_cast<uint64_t>(number - 1);
      if (number > 1 && !restarts_whole()) {
        step_.set_position(position);
        step_.save_position();
      }
      RunStep step(attempt, step_.key() == 0
                                ? 0
                                : step_within(step_.key(), std::to_string(restarts_whole() ? 0 : position)));
      context_.was_done_earlier = step.earlier() != nullptr;
      if (context_.was_done_earlier) return;
      const bool may_repeat = make_attempt(attempt, step);
      context_.counters = std::move(attempt.counters);
      if (attempt.failed) step_.take_changes_of(step);
      if (attempt.failed) execution_.checkpoint.note_failure();
      if (!attempt.failed || !retry.follows(number, attempt.failure) || context_.is_stopping())
        return context_.share_fate_of(attempt);
      if (!may_repeat) {
        context_.log(
            WEIR_LOG_WARNING,
            "it is not tried again, as part of it may have committed; transaction: required prevents that");
        return context_.share_fate_of(attempt);
      }

      const Milliseconds wait = retry.wait_after(number);
      context_.log(WEIR_LOG_WARNING, format("attempt {} of {} failed; the next is in {}", number,
                                            retry.attempts, spell_seconds(in_seconds(wait))));
      sleep(wait);
      if (context_.is_stopping()) return context_.share_fate_of(attempt);
      const std::scoped_lock lock(execution_.mutex);
      forget_failures(task_);
      for (const auto& [name, count] : context_.counters) add_to(task_.result.counters, name, 0 - count);
    }
  }

  // Returns false if part of a commit may have taken effect.
  bool make_attempt(TaskContext& attempt, RunStep& step) const {
    const Milliseconds allowed(task_.timeout == nullptr ? 0
                                                        : value_of(attempt, *task_.timeout).as<int64_t>());
    if (allowed.count() > 0) attempt.deadline = std::min(attempt.deadline, Clock::now() + allowed);
    std::optional<Transaction> started;
    if (starts_transaction())
      attempt.transaction = attempt.enclosing =
          &started.emplace(attempt, task_.transaction == TransactionOption::required);
    if (!restarts_whole()) attempt.inner_key = step.key();

    attempt.attempt([&] {
      validate_and_run(attempt);
      const bool may_have_written =
          task_.extension != nullptr && task_.extension->transactions == WEIR_TRANSACTIONAL;
      if (may_have_written && !attempt.failed && attempt.transaction != nullptr)
        attempt.transaction->require_decidable();
    });
    end_part_apart(attempt);
    // Without a transaction, work that is done stays done, and must not look as if it had failed.
    if (started && attempt.is_cancelled()) attempt.failed = true;
    if (attempt.failed && attempt.is_cancelled() && !context_.is_cancelled()) {
      attempt.report(Error("it timed out after {}", spell_seconds(in_seconds(allowed)))
                         .at(task_.timeout)
                         .hint("find what it was waiting for, or allow it longer"));
    }
    if (started) return end_transaction(attempt, *started, step);
    const bool has_effects =
        task_.extension != nullptr && task_.extension->transactions != WEIR_NO_SIDE_EFFECTS;
    if (!attempt.failed) step.finish({"succeeded"}, has_effects);
    if (!attempt.failed || !acts_outside(task_)) return !attempt.may_have_committed;
    // One that has reported its failure is meant to be run again. One that was cut off is, if it has a
    // `retry`.
    if (!attempt.is_cancelled()) RunStep::note_no_effect(attempt);
    attempt.may_have_committed = false;
    return true;
  }

  static void end_part_apart(TaskContext& attempt) {
    const std::shared_ptr<PartApart> part = std::move(attempt.apart);
    if (!part) return;
    part->context.deadline = Clock::time_point::max();
    if (!part->is_kept ||
        !part->context.attempt([&] { part->transaction.commit([](const std::string&) {}); }))
      part->transaction.roll_back();
    part->transaction.release_sessions();
    attempt.share_fate_of(part->context);
  }

  static bool end_transaction(TaskContext& attempt, Transaction& transaction, RunStep& step) {
    const Spans::Scope span(attempt.execution.spans, attempt.task.path,
                            attempt.failed ? "(rollback)" : "(commit)");
    attempt.deadline = Clock::time_point::max();
    try {
      if (!attempt.failed)
        transaction.commit(
            [&](const std::string& decider) { step.before_commit(transaction.id(), decider); });
    } catch (...) {
      attempt.report(Error::current());
    }
    if (attempt.failed) transaction.roll_back();
    transaction.release_sessions();
    const bool is_in_doubt = attempt.failed && transaction.may_have_committed();
    step.finish_transaction(transaction.id(), is_in_doubt ? std::nullopt : std::optional(!attempt.failed));
    return !is_in_doubt;
  }

  void sleep(Milliseconds length) const {
    const Clock::time_point end = Clock::now() + length;
    execution_.workers.begin_waiting();
    while (Clock::now() < end && !context_.is_stopping())
      std::this_thread::sleep_until(std::min(end, Clock::now() + Milliseconds(20)));
    execution_.workers.end_waiting();
  }

  void run_closing_handlers() {
    // Its handlers' own warnings are not for them.
    if (const auto warnings = std::exchange(context_.warnings, std::nullopt)) {
      for (const EventPointer& warning : *warnings) run_handler(context_, "on_warning", warning);
    }
    run_handler(context_, context_.failed ? "on_failure" : "on_success", context_.failure);
    run_handler(context_, "after", context_.failure);
  }

  void record_start(Clock::time_point start) const {
    const std::scoped_lock lock(execution_.mutex);
    TaskResult& result = task_.result;
    if (result.running++ == 0 && result.runs == 0) result.first_started = start;
    result.started = start;
    result.done = result.total = result.rows = 0;
  }

  void record_end(Clock::duration elapsed) const {
    const std::string_view status = context_.failed             ? "failed"
                                    : context_.was_done_earlier ? "done_earlier"
                                                                : "succeeded";
    // A loop of tasks that change nothing would drown the rest.
    const bool is_notable = context_.failed || &task_ == &execution_.package.root() ||
                            (!context_.was_done_earlier && task_.extension != nullptr &&
                             task_.extension->transactions != WEIR_NO_SIDE_EFFECTS);
    if (const uint32_t level = is_notable ? WEIR_LOG_INFO : WEIR_LOG_DEBUG; is_logged(level)) {
      log_result(level, task_.label(), context_.failed && context_.is_cancelled() ? "cancelled" : status,
                 in_seconds(elapsed), context_.counters);
    }
    const std::scoped_lock lock(execution_.mutex);
    TaskResult& result = task_.result;
    if (result.status != "failed") result.status = status;
    --result.running;
    ++result.runs;
    result.seconds += in_seconds(elapsed);
    result.last_ended = context_.started.value() + elapsed;
  }

  TaskContext& context_;
  Execution& execution_;
  const Task& task_;
  RunStep step_;
};

}  // namespace

void run_task(TaskContext& context, StepKey key) { TaskRun(context, key).run(); }

void rehearse_task(TaskContext& context) {
  if (context.task.extension == nullptr || !context.task.children.empty() || acts_outside(context.task))
    throw Error("'{}' cannot be tried out alone", context.task.path)
        .hint("name a task that can be rolled back");
  context.started.emplace(Clock::now());
  Transaction transaction(context, false);
  context.transaction = context.enclosing = &transaction;
  context.attempt([&] {
    start_variables(context);
    validate_and_run(context);
  });
  if (context.apart) context.apart->transaction.roll_back();
  transaction.roll_back();
  context.transaction = context.enclosing = nullptr;
}

void run_handler(TaskContext& context, std::string_view event, const EventPointer& cause) {
  const Task* handler = context.task.handler(event);
  if (handler == nullptr) return;
  if (context.is_stopping()) {
    context.failed = true;
    return;
  }
  TaskContext handling(context, *handler, context.variables);
  handling.current_error = cause;
  run_task(handling, event == "on_warning" ? 0 : step_within(context.inner_key, event));
  context.share_fate_of(handling);
}

void record_skip(Execution& execution, const Task& task) {
  if (is_logged(WEIR_LOG_DEBUG)) log(WEIR_LOG_DEBUG, task.label(), "skipped");
  const std::scoped_lock lock(execution.mutex);
  if (task.result.status == "not_run") task.result.status = "skipped";
}

}  // namespace weir::core
