#include "core/transaction/prepared_log.hpp"

#include "core/runtime/execution.hpp"

#include <filesystem>
#include <set>
#include <thread>

namespace weir::core {

namespace {

constexpr std::string_view format_name = "weir-prepared";
constexpr std::string_view version = "1";
constexpr size_t first_branch = 3;  // in a `prepare` record

// Returns whether all of its branches are settled.
bool settle(TaskContext& context, const kit::Record& record) {
  Sessions& sessions = context.execution.sessions;
  const std::string& id = record.at(1);
  bool is_whole = true;
  uint32_t outcome = WEIR_OUTCOME_UNKNOWN;
  for (size_t i = first_branch; i < record.size(); i += 2) {
    const std::shared_ptr<const Target> target = sessions.find_target(context, record[i]);
    is_whole = is_whole && target;
    if (!target) continue;
    if (outcome == WEIR_OUTCOME_UNKNOWN) outcome = sessions.outcome(context, record[2], id);
    if (outcome == WEIR_OUTCOME_UNKNOWN) {
      throw Error("a run died with a transaction prepared in {}, and only {} knows whether it committed",
                  record[i], Decider::from(record[2]).identity)
          .hint("run weir recover with a package that has connections to both");
    }
    sessions.open(target, WEIR_OPEN_EXISTING)
        ->finish_prepared(record.at(i + 1), outcome == WEIR_OUTCOME_COMMITTED);
    context.log(WEIR_LOG_WARNING,
                format("recovered transaction {} of a run that died: its part in {} was {}", id, record[i],
                       outcome == WEIR_OUTCOME_COMMITTED ? "committed" : "rolled back"));
  }
  return is_whole;
}

}  // namespace

std::string PreparedLog::folder() const { return execution_.state_folder + "/prepared"; }

void PreparedLog::add(const std::string& id, const std::string& decider,
                      const std::vector<Branch>& branches) {
  kit::Record record{"prepare", id, decider};
  for (const Branch& branch : branches) record.insert(record.end(), {branch.identity, branch.id});
  const std::scoped_lock lock(mutex_);
  // Another run may be looking at the new file, to see whether it is a dead one's.
  while (!file_ && !(file_ = RecordFile::hold(folder() + "/" + execution_.id))) std::this_thread::yield();
  if (file_->is_empty()) file_->write(kit::encode({std::string(format_name), std::string(version)}));
  file_->write(kit::encode(record));
  ++unfinished_;
  file_->flush();
}

void PreparedLog::end(const std::string& id) {
  const std::scoped_lock lock(mutex_);
  try {
    if (file_) file_->write(kit::encode({"end", id}));
  } catch (const Error&) {
    // Recovery would only find that there is nothing to do.
  }
  --unfinished_;
}

bool PreparedLog::close() {
  const std::scoped_lock lock(mutex_);
  if (file_ && unfinished_ == 0) file_->remove();
  return unfinished_ == 0;
}

void PreparedLog::recover(TaskContext& context) {
  for (const kit::FolderEntry& entry : kit::list_folder(folder())) {
    std::optional<RecordFile> file = RecordFile::hold(entry.path);
    if (!file) continue;
    std::map<std::string, kit::Record> unfinished;
    for (const kit::Record& record : file->read(format_name, version)) {
      if (record[0] == "prepare") unfinished[record.at(1)] = record;
      if (record[0] == "end") unfinished.erase(record.at(1));
    }
    std::erase_if(unfinished, [&](const auto& known) { return settle(context, known.second); });
    if (unfinished.empty()) file->remove();
  }
}

void PreparedLog::report_strays(TaskContext& context) {
  std::set<std::string> asked;
  for (const std::shared_ptr<const Target>& target : execution_.sessions.targets(context)) {
    if (!target->is_two_phase() || !asked.insert(target->identity).second) continue;
    context.attempt([&] {
      for (const std::string& id : execution_.sessions.open(target, WEIR_OPEN_EXISTING)->list_prepared()) {
        if (kit::status_of(folder() + "/" + id.substr(0, id.find('-')))) continue;
        context.complain(Error("{} has the prepared transaction {}, of which there is no record in '{}'",
                               target->identity, id, folder())
                             .at(target->connection.node)
                             .hint("if a run elsewhere made it, recover there; otherwise see whether that "
                                   "run's other databases "
                                   "committed, and commit or roll it back by hand"));
      }
    });
  }
}

}  // namespace weir::core
