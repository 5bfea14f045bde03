#include "core/checkpoint/checkpoint.hpp"

#include "core/platform/platform.hpp"
#include "core/runtime/execution.hpp"
#include "core/runtime/run_lock.hpp"

#include <set>

namespace weir::core {

namespace {

constexpr std::string_view format_name = "weir-checkpoint";
constexpr std::string_view version = "1";
constexpr std::string_view by_parameters = "run-";

std::string source_of(const Package& package) {
  std::string text = join(package.file->document.lines, "\n");
  for (const auto& file : package.included) text += join(file->document.lines, "\n");
  return text;
}

Error nothing_to_resume(const std::string& folder) {
  for (const kit::FolderEntry& entry : kit::list_folder(folder)) {
    if (entry.name.starts_with(by_parameters))
      return Error("the run that did not finish had other parameters")
          .hint("give the same ones, or run without --resume to start anew");
  }
  return Error("it has no unfinished run to resume").hint("run without --resume to start anew");
}

}  // namespace

Checkpoint::Start Checkpoint::open(TaskContext& root, const ResumeRequest& request) {
  request_ = request;
  flushes_ = request.resumes || !request.run_key.empty();
  const Package& package = *root.task.package;
  const std::string parameters = parameters_of(root);
  const std::string folder =
      format("{}/checkpoints/{}", root.execution.state_folder, fingerprint(package.path));
  const std::string path = request.run_key.empty()
                               ? format("{}/{}{}", folder, by_parameters, fingerprint(parameters))
                               : format("{}/key-{}", folder, fingerprint(request.run_key));
  if (request.resumes && !kit::status_of(path))
    throw nothing_to_resume(request.run_key.empty() ? folder : "");
  file_ = RecordFile::hold(path);
  if (!file_ && flushes_)
    throw Error("the run that it would resume has not ended").hint("let that end first");
  if (flushes_) history_ = History(file_.value().read(format_name, version));
  if (history_.has_succeeded && !request.run_key.empty()) return Start::finished_already;
  if (request.resumes && (history_.has_succeeded || history_.fingerprints.empty()))
    throw nothing_to_resume("");
  if (!history_.fingerprints.empty()) start_ = Start::resumed;

  if (!history_.unflushed_since_boot.empty() && history_.unflushed_since_boot != boot_id()) {
    throw Error("the machine restarted during that run, so its checkpoint may lack work that it committed")
        .hint("see what was done, and go on with --from; a run with --run-key survives this");
  }
  if (!history_.forbidden.empty())
    throw Error("{}", history_.forbidden).hint("go on with --from, and give that setting a task of its own");
  if (!history_.repeated_elsewhere.empty()) {
    throw Error(
        "a span on a retained connection must run again, and would repeat '{}', which is no part of that "
        "connection",
        history_.repeated_elsewhere)
        .hint("go on with --from or --only, and move such tasks out of the span");
  }
  require_same("parameters", parameters, "its parameters have");
  std::string databases;
  for (const auto& target : root.execution.sessions.targets(root)) {
    if (package.find_connection(target->connection.name) == &target->connection &&
        target->connection.node->is_constant)
      databases += target->identity + "\n";
  }
  require_same("databases", databases, "its connections have");
  for (const Package* loaded : root.execution.packages()) require_same(*loaded);
  return start_;
}

void Checkpoint::require_same(const Package& package) {
  {
    const std::scoped_lock lock(mutex_);
    if (!file_ || fingerprints_.contains(package.path)) return;
  }
  require_same(package.path, source_of(package), format("'{}' has", package.file->document.name));
}

void Checkpoint::require_same(const std::string& name, const std::string& now, const std::string& what) {
  const std::string print = fingerprint(now);
  const auto earlier = history_.fingerprints.find(name);
  if (earlier != history_.fingerprints.end() && earlier->second != print) {
    throw Error("{} changed since the run that did not finish", what)
        .hint("undo the change, or start anew {}, perhaps with --from",
              request_.run_key.empty() ? "without --resume" : "under another --run-key");
  }
  const std::scoped_lock lock(mutex_);
  fingerprints_[name] = print;
  unwritten_ += kit::encode({"file", name, print});
}

void Checkpoint::settle_open_commits(TaskContext& root) {
  std::set<std::string> in_doubt;
  while (!history_.open_commits.empty()) {
    const auto [id, commit] = *history_.open_commits.begin();
    const uint32_t outcome = commit.decider.empty()
                                 ? uint32_t{WEIR_OUTCOME_UNKNOWN}
                                 : root.execution.sessions.outcome(root, commit.decider, id);
    if (outcome == WEIR_OUTCOME_UNKNOWN) in_doubt.insert(format("'{}'", commit.task));
    const bool has_committed = outcome == WEIR_OUTCOME_UNKNOWN ? request_.in_doubt == "committed"
                                                               : outcome == WEIR_OUTCOME_COMMITTED;
    unwritten_ += kit::encode({has_committed ? "committed" : "rolled_back", id});
    history_.settle(id, has_committed);
    if (has_committed) std::erase(history_.repeated, commit.task);
  }
  if (in_doubt.empty() || !request_.in_doubt.empty()) return;
  throw Error("{} may have taken effect in that run, in whole or in part, and would run again",
              join({in_doubt.begin(), in_doubt.end()}))
      .hint(
          "see whether the work is there; then add --in-doubt committed to skip it, or --in-doubt "
          "rolled_back "
          "to run it again");
}

bool Checkpoint::begin(TaskContext& root) {
  if (!file_) return false;
  settle_open_commits(root);
  if (const std::set<std::string> tasks(history_.repeated.begin(), history_.repeated.end()); !tasks.empty()) {
    root.log(WEIR_LOG_WARNING, format("these ran while a retained connection had a transaction or temporary "
                                      "tables, and so run again: {}",
                                      join({tasks.begin(), tasks.end()})));
  }
  // The records of the run before must not come back after a power cut.
  const bool replaces = start_ == Start::anew && !file_->is_empty();
  if (start_ == Start::anew) file_->clear();
  unwritten_.insert(0, kit::encode({"run", root.execution.id, flushes_ ? "" : boot_id()}));
  if (start_ == Start::anew)
    unwritten_.insert(0, kit::encode({std::string(format_name), std::string(version)}));
  write();
  if (replaces) file_->flush();
  return has_begun_ = true;
}

void Checkpoint::write() {
  file_.value().write(unwritten_);
  unwritten_.clear();
  if (flushes_) file_.value().flush();
}

void Checkpoint::keep(const std::string& facts, const Task* task, bool has_state, bool belongs_to_span) {
  constexpr size_t most_unwritten = 1 << 20;
  const std::scoped_lock lock(mutex_);
  // Only a task with effects can end a span.
  if (has_state || is_span_lost_ || (task == nullptr && !held_.empty())) {
    if (!is_span_lost_) held_ += facts;
    if (task != nullptr)
      unwritten_ += kit::encode({"held", task->path, belongs_to_span ? "retained" : "other"});
  } else {
    unwritten_ += std::exchange(held_, {}) + facts + kit::encode({"keep"});
  }
  if (task != nullptr || unwritten_.size() > most_unwritten) write();
}

void Checkpoint::forbid_resuming(const std::string& reason) {
  const std::scoped_lock lock(mutex_);
  unwritten_ += kit::encode({"forbid", reason});
}

bool Checkpoint::keep_if_committed(const std::string& facts, const Task& task, const std::string& transaction,
                                   const std::string& decider) {
  const std::scoped_lock lock(mutex_);
  if (is_span_lost_ || !held_.empty()) return false;
  const size_t before = unwritten_.size();
  unwritten_ += facts + kit::encode({"commit", transaction, task.label(), decider});
  try {
    write();
  } catch (const Error&) {
    unwritten_.resize(std::min(before, unwritten_.size()));
    unwritten_ += kit::encode({"rolled_back", transaction});
    throw;
  }
  ++open_commits_;
  return true;
}

void Checkpoint::note_doubt(const std::string& id, const Task& task, const std::string& progress,
                            const std::string& facts) {
  const std::scoped_lock lock(mutex_);
  // The rest of a span runs again whatever the answer is, so its loops must not seem to have moved on.
  if (!is_span_lost_ && held_.empty()) unwritten_ += progress;
  unwritten_ += facts + kit::encode({"commit", id, task.label(), ""});
  try {
    write();
  } catch (const Error&) {
    unwritten_ += kit::encode({"rolled_back", id});
    throw;
  }
}

void Checkpoint::withdraw_doubt(const std::string& id) {
  const std::scoped_lock lock(mutex_);
  unwritten_ += kit::encode({"rolled_back", id});
  write();
}

void Checkpoint::note_outcome(const std::string& transaction, bool has_committed) {
  const std::scoped_lock lock(mutex_);
  unwritten_ += kit::encode({has_committed ? "committed" : "rolled_back", transaction});
  --open_commits_;
  write();
}

void Checkpoint::note_failure() {
  const std::scoped_lock lock(mutex_);
  is_span_lost_ = is_span_lost_ || !held_.empty();
  held_.clear();
}

bool Checkpoint::close(bool has_succeeded) {
  const std::scoped_lock lock(mutex_);
  if (!file_) return true;
  const bool is_spent = has_begun_ ? has_succeeded && request_.run_key.empty() : file_->is_empty();
  if (has_begun_ && (!is_spent || flushes_)) {
    unwritten_ += kit::encode({has_succeeded ? "succeeded" : "stopped"});
    flushes_ = true;
    write();
  }
  if (is_spent) file_->remove();
  return open_commits_ == 0;
}

}  // namespace weir::core
