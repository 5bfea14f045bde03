// The file from which a run can be resumed, and the rules for starting, resuming and refusing.
#pragma once

#include "core/checkpoint/history.hpp"
#include "core/runtime/context.hpp"
#include "core/transaction/record_file.hpp"

namespace weir::core {

struct ResumeRequest {
  bool resumes = false;
  std::string run_key{};
  std::string in_doubt{};  // "committed" or "rolled_back", for commits about which no database can be asked
};

// Any thread, once the run has begun.
class Checkpoint {
 public:
  enum class Start : uint8_t { anew, resumed, finished_already };

  // `root` is the package's context. This changes nothing that a later resume would need. It throws if
  // the run cannot be resumed.
  Start open(TaskContext& root, const ResumeRequest& request);
  // Asks the databases about commits that were cut off, or else drops the last run's records. Returns
  // whether this run is recorded.
  bool begin(TaskContext& root);
  // Returns whether no commit's mark will be asked for.
  bool close(bool has_succeeded);

  const History& history() const { return history_; }
  // Throws if an earlier run had another version of it.
  void require_same(const Package& package);

  // `facts` are records that hold together. While a retained session has state, they are held back.
  // `task` is given if they have effects outside the run, and they are then written at once.
  // Only work on a retained connection `belongs_to_span`, and so may be repeated with it.
  void keep(const std::string& facts, const Task* task, bool has_state, bool belongs_to_span);
  void forbid_resuming(const std::string& reason);
  // They hold if the transaction commits. Returns false if they cannot be recorded before it has.
  bool keep_if_committed(const std::string& facts, const Task& task, const std::string& transaction,
                         const std::string& decider);
  void note_outcome(const std::string& transaction, bool has_committed);
  // The step is about to do what no database can be asked about later. Until a `settled` record is kept, only
  // the user can say whether it is done, and so whether `facts` hold, with the `progress` of the loops around
  // it.
  void note_doubt(const std::string& id, const Task& task, const std::string& progress,
                  const std::string& facts);
  void withdraw_doubt(const std::string& id);
  // What is held back may be undone now, so the span can only start again.
  void note_failure();

 private:
  void require_same(const std::string& name, const std::string& now, const std::string& what);
  void settle_open_commits(TaskContext& root);
  void write();

  ResumeRequest request_;
  Start start_ = Start::anew;
  History history_;
  bool flushes_ = false;

  std::mutex mutex_;
  std::optional<RecordFile> file_;  // guarded by mutex_, as are the rest
  std::map<std::string, std::string> fingerprints_;
  std::string unwritten_;
  std::string held_;
  bool is_span_lost_ = false;
  bool has_begun_ = false;
  size_t open_commits_ = 0;
};

}  // namespace weir::core
