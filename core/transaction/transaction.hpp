// One transaction and its commit.
//
// One database is marked, everything else prepares, and then that database commits. Its commit is the
// decision: after a crash, the others keep or undo their work by asking it about the mark.
#pragma once

#include "core/transaction/sessions.hpp"

namespace weir::core {

class Transaction {
 public:
  // One that is not durable is an atomic task's own. It flushes no file, and prepares no database.
  Transaction(TaskContext& starter, bool is_durable);

  const std::string& id() const { return id_; }
  bool is_durable() const { return is_durable_; }
  const Transaction* enclosing() const { return enclosing_; }

  // Any thread may call these five.
  std::shared_ptr<Session> session_for(const std::string& identity);
  // Returns the transaction's session for that database, which is `offered` if it had none.
  std::shared_ptr<Session> join(const std::shared_ptr<Session>& offered, const weir_lease& lease,
                                uint32_t use);
  // A read_only session is reading a database that has one writer, so this must not write to it.
  void note_reader(const std::string& identity);
  void enlist(const Instance& resource, const weir_transaction_sink& sink);
  // Throws if what a task has just done means that the databases could no longer commit as one.
  void require_decidable();
  // Before a variable changes, with the execution's mutex held.
  void remember(const Frame::Pointer& frame, Slot& slot);

  // `before_deciding` is told who will know the outcome, or nothing if nobody will. If this throws, call
  // roll_back.
  void commit(const std::function<void(const std::string& decider)>& before_deciding);
  // Reports its faults to the task that started the transaction.
  void roll_back();
  // It has ended, so whatever state its sessions have is their users' own.
  void release_sessions();
  // After a commit that failed: whether all or part of it may have taken effect.
  bool may_have_committed() const { return has_committed_some_ || is_in_doubt_; }

 private:
  struct Joined {
    Turn turn;
    std::shared_ptr<Session> session;
    std::string id;
    bool has_begun = false;
    bool may_be_prepared = false;

    const Target& target() const { return *session->target(); }
  };
  struct Remembered {
    std::weak_ptr<Frame> frame;
    Slot* slot;
    Slot before;
  };

  weir_transaction describe() const;
  Joined* choose_decider();
  bool mark(Joined& decider, uint32_t reason);
  bool prepare_resources();
  void prepare_databases(const Joined& decider);
  void decide(Joined& decider, bool is_marked);
  void commit_one_by_one();
  void finish_prepared(bool commits);

  TaskContext& starter_;
  const Transaction* enclosing_;
  const bool is_durable_;
  const std::string id_;
  bool is_in_doubt_ = false;
  bool has_committed_some_ = false;
  bool is_logged_ = false;
  std::vector<Remembered> remembered_;  // guarded by the execution's mutex

  std::mutex mutex_;
  std::vector<Joined> joined_;  // guarded by mutex_, as are the rest
  std::vector<const Instance*> resources_;
  std::vector<std::string> read_apart_;
  std::string decider_;
};

// The part of a task that stays out of the task's transaction.
struct PartApart {
  explicit PartApart(TaskContext& whole)
      : context(whole, whole.task, whole.variables), transaction(context, false) {
    context.transaction = context.enclosing = &transaction;
  }

  TaskContext context;
  Transaction transaction;
  bool is_kept = false;
};

}  // namespace weir::core
