#include "core/checkpoint/step.hpp"

#include <weir/kit/print.hpp>

#include "core/output/secrets.hpp"
#include "core/runtime/execution.hpp"
#include "core/validation/validation.hpp"

namespace weir::core {

namespace {

// The task has done its work, so it must not look failed and be done again.
template <class Write>
void record_or_stop(Execution& execution, Write write) {
  try {
    write();
  } catch (Error& error) {
    execution.halt();
    execution.own_context().report(error.within("cannot write its checkpoint"));
  }
}

RunStep* nearest_step(const TaskContext& context) {
  const TaskContext* around = &context;
  while (around != nullptr && around->step == nullptr) around = around->outer;
  return around == nullptr ? nullptr : around->step;
}

}  // namespace

RunStep::RunStep(TaskContext& context, StepKey key) : context_(context), key_(key) {
  if (key_ != 0) context_.step = this;
}

RunStep::~RunStep() {
  context_.step = nullptr;
  if (settles_.empty()) return;
  // It has failed. Once a step around it has finished, nothing would run it again.
  const std::scoped_lock lock(context_.execution.mutex);
  if (RunStep* around = nearest_step(context_)) around->settles_ += settles_;
}

const kit::Record* RunStep::earlier() const {
  const auto& results = context_.execution.checkpoint.history().results;
  const auto found = results.find(key_);
  return found == results.end() ? nullptr : &found->second;
}

uint64_t RunStep::earlier_position() const {
  const auto& positions = context_.execution.checkpoint.history().positions;
  const auto found = positions.find(key_);
  return found == positions.end() ? 0 : found->second;
}

bool RunStep::was_begun() const {
  return earlier_position() > 0 || context_.execution.checkpoint.history().passes.contains(key_);
}

void RunStep::note_retained(TaskContext& context) {
  const std::scoped_lock lock(context.execution.mutex);
  context.uses_retained = true;
  for (const TaskContext* around = &context; around != nullptr; around = around->outer) {
    if (around->step != nullptr) around->step->uses_retained_ = true;
  }
}

void RunStep::note_setting(const TaskContext& context, bool nothing_else) {
  if (!context.uses_retained) return;
  if (!nothing_else || context.step == nullptr) {
    return context.execution.checkpoint.forbid_resuming(
        format("'{}' changed a setting of its retained connection along with other work, so it can be "
               "neither skipped nor repeated",
               context.task.path));
  }
  for (const TaskContext* around = &context; around != nullptr; around = around->outer) {
    if (around->step != nullptr) around->step->runs_again_ = true;
  }
}

void RunStep::adopt(const Frame::Pointer& frame, std::string_view name) const {
  if (key_ == 0) return;
  const std::scoped_lock lock(context_.execution.mutex);
  frame->key = step_within(key_, name);
  const auto& scopes = context_.execution.checkpoint.history().values;
  const auto found = scopes.find(frame->key);
  if (found == scopes.end()) return;
  for (const auto& [variable, value] : found->second) {
    Slot& slot = Frame::require_to_change(frame, variable).slot;
    slot = {value.value_or(Value(slot.value.type())), value.has_value()};
  }
}

void RunStep::note_change(const TaskContext& context, const Frame::Pointer& owner, std::string_view name) {
  if (RunStep* step = owner->key == 0 ? nullptr : nearest_step(context)) step->changes_.emplace(owner, name);
}

void RunStep::note_lasting_change(TaskContext& context, bool commits_itself) {
  if (commits_itself) context.may_have_committed = true;
  RunStep* step = nearest_step(context);
  // What stays out of a transaction runs again with it, and so does what is not recorded at all.
  if (step == nullptr || step->context_.transaction != context.transaction ||
      (context.transaction == nullptr && step != context.step))
    return;
  step->changes_last_ = true;
  if (commits_itself) step->raise_doubt();
}

void RunStep::note_no_effect(TaskContext& context) {
  context.may_have_committed = false;
  if (context.step != nullptr) context.step->withdraw_doubt();
}

// What it would have set is unknown then, so reading that must fail.
std::string RunStep::facts_if_skipped() const {
  std::string all = kit::encode({"done", std::to_string(key_), "succeeded"});
  const std::scoped_lock lock(context_.execution.mutex);
  for_each_setting(*context_.task.node, [&](const YamlNode& node) {
    if (node.property == nullptr || node.kind != YamlNode::Kind::scalar) return;
    const bool is_key = has_flag(*node.property, WEIR_PROPERTY_KEYS_ASSIGNED);
    if (!is_key && node.property->holds != WEIR_HOLDS_VARIABLE) return;
    const std::string& name = is_key ? node.key : node.text;
    const std::optional<Frame::Found> found = Frame::find(context_.variables, name);
    if (found && found->beyond_loop == 0)
      all += kit::encode({"set", std::to_string(found->owner->key), name, "", ""});
  });
  return all;
}

void RunStep::raise_doubt() {
  if (!doubt_.empty()) return;
  const std::string id = context_.execution.next_transaction_id();
  context_.execution.checkpoint.note_doubt(id, context_.task, facts(0, {}, true, false), facts_if_skipped());
  doubt_ = id;
  const std::scoped_lock lock(context_.execution.mutex);
  settles_ += kit::encode({"settled", id});
}

void RunStep::withdraw_doubt() {
  if (doubt_.empty()) return;
  record_or_stop(context_.execution,
                 [&] { context_.execution.checkpoint.withdraw_doubt(std::exchange(doubt_, {})); });
}

void RunStep::take_changes_of(RunStep& inner) {
  const std::scoped_lock lock(context_.execution.mutex);
  changes_.merge(inner.changes_);
}

void RunStep::set_position(uint64_t position) {
  const std::scoped_lock lock(context_.execution.mutex);
  position_ = kit::encode({"position", std::to_string(key_), std::to_string(position)});
}

void RunStep::set_pass(StepKey container, uint32_t flags, const Bindings& variables) {
  kit::Record record{"pass", std::to_string(container), std::to_string(key_), std::to_string(flags)};
  for (const auto& [name, value] : variables) add_value(record, name, value);
  pass_ = kit::encode(record);
}

StepKey RunStep::next_pass(const Bindings& variables) {
  if (variables.empty()) {
    passes_ = passes_ == 0 ? std::max<uint64_t>(earlier_position(), 1) : passes_ + 1;
    set_position(passes_);
    return step_within(key_, std::to_string(passes_));
  }
  // By its values, since the list may be another by now. Equal items are told apart by counting them.
  StepKey item = key_;
  for (const auto& [name, value] : variables)
    item = step_within(item, value.is_null() ? "" : "=" + mask(kit::to_text(value)));
  const std::scoped_lock lock(context_.execution.mutex);
  return step_within(item, std::to_string(++occurrences_[item]));
}

void RunStep::add_own_facts(std::string& all, bool has_effects, bool is_certain) {
  for (const auto& [frame, name] : changes_) {
    kit::Record record{"set", std::to_string(frame->key)};
    add_value(record, name, Frame::require(frame, name).slot.value);
    all += kit::encode(record);
  }
  all += position_;
  // A pass that has had no effect is not missed if its item has gone.
  if (has_effects) all += pass_;
  if (!is_certain) return;
  changes_.clear();
  position_.clear();
  if (has_effects) pass_.clear();
}

std::string RunStep::facts(StepKey done, const kit::Record& result, bool has_effects, bool is_certain) {
  std::string all;
  const std::scoped_lock lock(context_.execution.mutex);
  for (const TaskContext* around = &context_; around != nullptr; around = around->outer) {
    if (around->step != nullptr) around->step->add_own_facts(all, has_effects, is_certain);
  }
  kit::Record record{"done", std::to_string(done)};
  record.insert(record.end(), result.begin(), result.end());
  return done == 0 ? all : all + kit::encode(record);
}

bool RunStep::decision(StepKey key, bool keeps_true, const std::function<bool()>& decide) {
  if (key_ == 0 || key == 0) return decide();
  Checkpoint& checkpoint = context_.execution.checkpoint;
  if (const auto found = checkpoint.history().results.find(key); found != checkpoint.history().results.end())
    return found->second.at(2) == "true";
  const bool result = decide();
  if (!result || keeps_true)
    checkpoint.keep(facts(key, {result ? "true" : "false"}, false, true), nullptr, false, true);
  return result;
}

void RunStep::finish(const kit::Record& result, bool has_effects) {
  if (key_ == 0) return;
  Execution& execution = context_.execution;
  // A secret is never stored, so a task that only made one is run again.
  const auto is_secret = [](const Change& change) {
    kit::Record unused;
    return !add_value(unused, "", Frame::require(change.first, change.second).slot.value);
  };
  std::unique_lock lock(execution.mutex);
  const bool runs_again = runs_again_ || (context_.task.is_pure && std::ranges::any_of(changes_, is_secret));
  lock.unlock();
  record_or_stop(execution, [&] {
    // If a span holds this back, a resume would repeat what has committed.
    if (changes_last_ && uses_retained_) raise_doubt();
    execution.checkpoint.keep(
        std::exchange(settles_, {}) + facts(runs_again ? 0 : key_, result, has_effects, true),
        has_effects ? &context_.task : nullptr, has_effects && execution.sessions.have_retained_state(),
        uses_retained_ || !context_.task.called.empty());
  });
}

void RunStep::save_position() {
  if (key_ != 0)
    context_.execution.checkpoint.keep(facts(0, {}, false, true), &context_.task,
                                       context_.execution.sessions.have_retained_state(), true);
}

void RunStep::before_commit(const std::string& transaction, const std::string& decider) {
  is_committing_ =
      key_ != 0 && context_.execution.checkpoint.keep_if_committed(facts(key_, {"succeeded"}, true, false),
                                                                   context_.task, transaction, decider);
  if (!is_committing_ && changes_last_) raise_doubt();
}

void RunStep::finish_transaction(const std::string& transaction, std::optional<bool> has_committed) {
  if (!has_committed) return;
  // One that has made a temporary table begins a span, and counts only with that.
  const bool stands = is_committing_ && *has_committed &&
                      !(uses_retained_ && context_.execution.sessions.have_retained_state());
  if (!*has_committed) withdraw_doubt();
  record_or_stop(context_.execution, [&] {
    if (*has_committed && !stands && changes_last_) raise_doubt();
    if (is_committing_) context_.execution.checkpoint.note_outcome(transaction, stands);
  });
  if (stands) {
    facts(0, {}, true, true);
  } else if (*has_committed) {
    finish({"succeeded"}, true);
  }
}

}  // namespace weir::core
