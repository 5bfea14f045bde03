#include "core/runtime/context.hpp"

#include "core/output/secrets.hpp"
#include "core/runtime/execution.hpp"
#include "core/transaction/transaction.hpp"

using weir::Error;
namespace core = weir::core;

void core::add_to(Counters& counters, std::string_view name, uint64_t amount) {
  const auto found =
      std::ranges::find_if(counters, [name](const auto& counter) { return counter.first == name; });
  (found == counters.end() ? counters.emplace_back(name, 0) : *found).second += amount;
}

weir_context::weir_context(weir_context& around, const Task& subject, Frame::Pointer frame)
    : execution(around.execution),
      task(subject),
      outer(&around),
      variables(std::move(frame)),
      stage(around.stage),
      is_before_run(around.is_before_run),
      // An atomic task's private transaction is not for its children.
      transaction(around.transaction != nullptr && around.transaction->is_durable() &&
                          subject.transaction != core::TransactionOption::not_supported
                      ? around.transaction
                      : nullptr),
      enclosing(around.enclosing),
      deadline(around.deadline),
      attempt_number(around.attempt_number),
      current_error(around.current_error) {}

bool weir_context::is_cancelled() const {
  return execution.is_cancelled() ||
         (deadline != core::Clock::time_point::max() && core::Clock::now() >= deadline);
}

bool weir_context::is_stopping() const { return execution.is_halted() || is_cancelled(); }

void weir_context::complain(const Error& error) {
  const bool is_put_off = error.has_flag(WEIR_PROBLEM_DELAYED);
  if (is_put_off && is_before_run) return;
  if (is_cancelled() || (is_put_off && stage == WEIR_STAGE_LOAD)) {
    failed = true;
  } else {
    report(error);
  }
}

void weir_context::report(const Error& error) {
  failed = true;
  Error shown = Error(error).within(task.title());
  if (is_before_run && error.has_flag(WEIR_PROBLEM_MAY_APPEAR_LATER)) {
    shown.hint(
        "{}if an earlier task provides it, set delay_validation: true on this task or a container around it",
        error.advice().empty() ? "" : error.advice() + (error.advice().ends_with('?') ? " Or, " : "; "));
  }
  // Nothing may build on it, or do it again.
  if (error.has_flag(WEIR_PROBLEM_IN_DOUBT) && transaction == nullptr) execution.halt();
  if (stage == WEIR_STAGE_LOAD) return task.package->faults.error(shown, task.node->place);
  execution.diagnostics.error(shown, task.node->place);
  if (!is_before_run) execution.diagnostics.flush();

  auto event =
      std::make_shared<const core::Event>(core::Event{core::mask(error.message()), error.kind(), &task});
  const std::scoped_lock lock(execution.mutex);
  if (failure) return;
  if (!is_before_run) task.result.error = event->message;
  failure = std::move(event);
}

void weir_context::share_fate_of(const weir_context& inner) {
  if (!inner.failed) return;
  failed = true;
  if (inner.may_have_committed) may_have_committed = true;
  const std::scoped_lock lock(execution.mutex);
  if (!failure) failure = inner.failure;
}

void weir_context::log(uint32_t level, std::string_view message) {
  constexpr size_t most_handled = 1000;
  if (core::is_logged(level)) core::log(level, task.label(), message);
  execution.events.add(level, task.path, message);
  if (level < WEIR_LOG_WARNING) return;
  const auto event =
      std::make_shared<const core::Event>(core::Event{core::mask(message), WEIR_PROBLEM_OTHER, &task});
  const std::scoped_lock lock(execution.mutex);
  for (weir_context* around = this; around != nullptr; around = around->outer) {
    if (around->warnings && around->warnings->size() < most_handled) around->warnings->push_back(event);
  }
}
