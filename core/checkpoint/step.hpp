// A task, an attempt or a pass, as the checkpoint knows it. Within a transaction nothing is a step, as that
// restarts whole, and nor is anything within a container that has no side effects.
#pragma once

#include <weir/plugin.hpp>

#include "core/checkpoint/history.hpp"
#include "core/runtime/context.hpp"

#include <set>

namespace weir::core {

class RunStep : public Object {
 public:
  // It is its context's step while it lives. With the key 0 it records nothing, and remembers nothing.
  RunStep(TaskContext& context, StepKey key);
  ~RunStep() override;

  StepKey key() const { return key_; }
  // The `done` record of an earlier run, or null.
  const kit::Record* earlier() const;
  // How far an earlier run had come, counting from 1; 0 if it had not begun.
  uint64_t earlier_position() const;

  bool was_begun() const;

  // Makes the variables of a scope part of the checkpoint, and gives them the values that it has.
  void adopt(const Frame::Pointer& frame, std::string_view name) const;
  // The execution's mutex must be held.
  static void note_change(const TaskContext& context, const Frame::Pointer& owner, std::string_view name);
  // Tells the steps around the context that it uses a retained connection.
  static void note_retained(TaskContext& context);
  static void note_setting(const TaskContext& context, bool nothing_else);
  // Before a change that outlasts the run. One that `commits_itself` is in doubt until its task has finished.
  static void note_lasting_change(TaskContext& context, bool commits_itself);
  static void note_no_effect(TaskContext& context);
  void take_changes_of(RunStep& inner);
  // These are recorded along with the first thing within it that is.
  void set_position(uint64_t position);
  void set_pass(StepKey container, uint32_t flags, const Bindings& variables);

  // What an earlier run decided, or else what `decide` does. `keeps_true` is false for what may be asked
  // again.
  bool decision(StepKey key, bool keeps_true, const std::function<bool()>& decide);
  // `result` follows the key in the record. These two never throw: a fault stops the run instead.
  void finish(const kit::Record& result, bool has_effects);
  void finish_transaction(const std::string& transaction, std::optional<bool> has_committed);
  void before_commit(const std::string& transaction, const std::string& decider);
  void save_position();

  // For a container: the key of its next pass.
  StepKey next_pass(const Bindings& variables);
  // The unfinished passes of an earlier run that have been taken up, with how they ended.
  std::map<StepKey, uint32_t> resumed_passes;

 private:
  using Change = std::pair<Frame::Pointer, std::string>;

  std::string facts_if_skipped() const;
  void raise_doubt();
  void withdraw_doubt();
  std::string facts(StepKey done, const kit::Record& result, bool has_effects, bool is_certain);
  void add_own_facts(std::string& all, bool has_effects, bool is_certain);

  TaskContext& context_;
  const StepKey key_;
  bool is_committing_ = false;
  std::atomic<bool> uses_retained_ = false;
  std::atomic<bool> runs_again_ = false;
  std::atomic<bool> changes_last_ = false;
  std::string doubt_;         // the id under which the checkpoint asks about this step
  std::set<Change> changes_;  // guarded by the execution's mutex, as are the rest
  std::string settles_;       // records that end the doubts of this step, and of failed ones within it
  std::string position_;
  std::string pass_;
  uint64_t passes_ = 0;
  std::unordered_map<StepKey, uint64_t> occurrences_;
};

}  // namespace weir::core
