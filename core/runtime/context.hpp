// One check or run of one task: what plugins know as a weir_context.
#pragma once

#include <weir/abi/host.h>

#include "core/runtime/frame.hpp"

#include <atomic>

struct weir_execution;

namespace weir::core {

struct PartApart;
class RunStep;
class Transaction;
using Execution = weir_execution;
using TaskContext = weir_context;

void add_to(Counters& counters, std::string_view name, uint64_t amount);

// An error or a warning, as handlers and failure branches see it. Secrets in it are masked.
struct Event {
  std::string message;
  uint32_t kind;
  const Task* source;

  std::string_view kind_name() const {
    return kind == WEIR_PROBLEM_DATA ? "data" : kind == WEIR_PROBLEM_CONNECTION ? "connection" : "other";
  }
};

using EventPointer = std::shared_ptr<const Event>;

}  // namespace weir::core

struct weir_context {
  using Frame = weir::core::Frame;
  using Task = weir::core::Task;

  weir_context(weir_execution& owner, const Task& subject, Frame::Pointer frame, uint32_t first_stage)
      : execution(owner), task(subject), variables(std::move(frame)), stage(first_stage) {}
  // One within `around`, which outlives it, and whose stage, transaction, deadline and error it shares.
  weir_context(weir_context& around, const Task& subject, Frame::Pointer frame);

  weir_execution& execution;
  const Task& task;
  weir_context* const outer = nullptr;
  Frame::Pointer variables;
  uint32_t stage;
  bool is_before_run = false;  // the check that delay_validation skips

  weir::core::Transaction* transaction = nullptr;
  // The nearest transaction around the task, whether or not the task has joined it.
  weir::core::Transaction* enclosing = nullptr;
  weir::core::Clock::time_point deadline = weir::core::Clock::time_point::max();
  std::optional<weir::core::Clock::time_point> started;  // of the whole of a task's run, with its attempts
  int64_t attempt_number = 1;
  bool uses_retained = false;
  bool was_done_earlier = false;
  std::atomic<bool> may_have_committed = false;  // some of its work, with no transaction to take that back
  std::shared_ptr<weir::core::PartApart> apart;
  weir::core::RunStep* step = nullptr;
  uint64_t inner_key = 0;  // what the checkpoint knows the tasks within it by; 0 if it does not
  weir::core::EventPointer current_error;

  std::atomic<bool> failed = false;
  // The execution's mutex guards these three.
  weir::core::EventPointer failure;  // the first cause; none after a cancel
  weir::core::Counters counters;
  std::optional<std::vector<weir::core::EventPointer>> warnings;  // kept only for a handler

  // Any thread may call the rest.
  bool is_cancelled() const;
  // No further task may start.
  bool is_stopping() const;
  // Reports a fault of this task, and makes it fail. Whatever a cancel or a timeout interrupts fails, so
  // faults are then passed over, unless they are reported.
  void complain(const weir::Error& error);
  void report(const weir::Error& error);
  // Fails for the same reason as `inner`, if that has failed.
  void share_fate_of(const weir_context& inner);
  void log(uint32_t level, std::string_view message);

  // Runs `work`, and complains if it throws. Returns whether the task is still sound.
  template <class Work>
  bool attempt(Work work) {
    try {
      work();
    } catch (...) {
      complain(weir::Error::current());
    }
    return !failed;
  }
};
