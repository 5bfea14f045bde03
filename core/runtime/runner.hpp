// What the core does around every task: its condition, handlers, attempts, deadline, transaction and result.
#pragma once

#include "core/checkpoint/history.hpp"
#include "core/runtime/context.hpp"

namespace weir::core {

// `context` is new, and has the task's own variables. The outcome is left in it.
void run_task(TaskContext& context, StepKey key);

// Only the task's own work, which is then rolled back.
void rehearse_task(TaskContext& context);

// Runs the task's handler of that event, if it has one. If that fails, so does the task.
void run_handler(TaskContext& context, std::string_view event, const EventPointer& cause);

void record_skip(Execution& execution, const Task& task);

}  // namespace weir::core
