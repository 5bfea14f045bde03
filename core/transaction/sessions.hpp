// Decides which session serves a task, so that a transaction has one for each database and a run
// never waits on itself.
#pragma once

#include <weir/abi/transaction.h>
#include <weir/plugin.hpp>

#include "core/runtime/context.hpp"

#include <condition_variable>
#include <map>
#include <set>

namespace weir::core {

// A connection with its settings evaluated.
struct Target {
  Target(const Connection& declared, TaskContext& context);

  // Whether one session's transaction keeps every other out.
  bool has_one_writer() const { return has_flag(WEIR_EXTENSION_ONE_WRITER); }
  bool has_flag(uint32_t flag) const { return (instance.extension().flags & flag) != 0; }
  bool is_two_phase() const { return instance.extension().transactions == WEIR_TWO_PHASE; }
  void require_isolation(uint32_t level) const;

  const Connection& connection;
  Instance instance;
  const weir_connector_table& table;
  std::string identity;
};

// The database whose commit decides a transaction, and what it needs to be asked about that. Resources keep
// it as one text.
struct Decider {
  static constexpr char separator = '\x1f';
  std::string identity;
  std::string proof;

  static Decider from(std::string_view text) {
    const size_t end = std::min(text.find(separator), text.size());
    return {std::string(text.substr(0, end)), std::string(text.substr(std::min(end + 1, text.size())))};
  }
  std::string string() const { return proof.empty() ? identity : identity + separator + proof; }
};

// Each call holds the mutex, as a task does while it has the session locked.
class Session : public Object {
 public:
  Session(std::shared_ptr<const Target> target, const TaskContext& opener, uint32_t flags);
  ~Session() override { target_->table.close(handle_); }

  const std::shared_ptr<const Target>& target() const { return target_; }
  const weir_extension& connector() const { return target_->instance.extension(); }
  void* handle() const { return handle_; }

  bool in_transaction();
  // Not counting a transaction that the host manages.
  bool has_state();
  // Returns whether that will outlast the session, once the task has succeeded.
  bool note_change(uint32_t change, std::string_view table);
  std::atomic<bool> is_managed = false;
  void begin(const TaskContext& user, std::string_view id, uint32_t isolation);
  void settle() { locked(target_->table.settle); }
  std::optional<std::string> mark(std::string_view marker, uint32_t reason) {
    return first(texts_from(target_->table.mark, to_abi(marker), reason));
  }
  void commit() { locked(target_->table.commit); }
  void roll_back() { locked(target_->table.rollback); }
  bool has_marker(std::string_view marker, std::string_view proof);
  std::optional<std::string> why_not_prepare() { return first(texts_from(target_->table.why_not_prepare)); }
  void prepare() { locked(target_->table.prepare); }
  void finish_prepared(std::string_view id, bool commits) {
    locked(target_->table.finish_prepared, to_abi(id), commits ? 1 : 0);
  }
  std::vector<std::string> list_prepared() { return texts_from(target_->table.list_prepared); }
  void forget_markers(std::string_view prefix) { locked(target_->table.forget_markers, to_abi(prefix)); }

  // In between, the user's timeout interrupts what the session is doing.
  void lock(const TaskContext& user);
  void unlock();

 private:
  template <class Function, class... Arguments>
  void locked(Function* function, Arguments... arguments) {
    const std::scoped_lock guard(mutex_);
    call(function, handle_, arguments...);
  }

  template <class Function, class... Arguments>
  std::vector<std::string> texts_from(Function* function, Arguments... arguments) {
    std::vector<std::string> texts;
    const weir_text_sink sink = sink_into(texts);
    locked(function, arguments..., &sink);
    return texts;
  }
  static std::optional<std::string> first(const std::vector<std::string>& texts) {
    return texts.empty() ? std::nullopt : std::optional(texts[0]);
  }

  std::shared_ptr<const Target> target_;
  std::mutex mutex_;
  TaskContext watched_;  // by the connector, for a cancel
  void* handle_ = nullptr;
  bool nests_ = false;  // the host's transaction, within one of the user's
  std::set<std::string> temporary_tables_;
};

// The right to use a database that serves one transaction at a time. It is given up with its last copy.
using Turn = std::shared_ptr<void>;

}  // namespace weir::core

struct weir_lease {
  weir_context& context;
  const weir_node& name;
  weir::core::Turn turn;
  std::shared_ptr<weir::core::Session> session;
  bool is_alone = false;  // the session closes with this lease
};

namespace weir::core {

// Any thread.
class Sessions {
 public:
  explicit Sessions(Execution& execution) : execution_(execution) {}

  std::unique_ptr<weir_lease> lease(TaskContext& context, const YamlNode& name, uint32_t use);
  // Fails the task if it left a transaction of its own open on a session that now closes.
  static void release(std::unique_ptr<weir_lease> lease);
  static void note_change(const weir_lease& lease, uint32_t change, std::string_view table);

  uint32_t outcome(TaskContext& context, std::string_view decider, std::string_view transaction_id);
  // The connections of the run's packages that can write, and whose settings have values.
  std::vector<std::shared_ptr<const Target>> targets(TaskContext& context);
  std::shared_ptr<const Target> find_target(TaskContext& context, std::string_view identity);
  // One that is nobody else's.
  std::shared_ptr<Session> open(const std::shared_ptr<const Target>& target, uint32_t flags,
                                const TaskContext* opener = nullptr);

  bool has_session_on(std::string_view path);
  // Whether a retained session has a manual transaction or temporary tables.
  bool have_retained_state();

  // The end of the run. Throws if a transaction was still open, and so is lost.
  void close_retained();
  void note_marker(const std::shared_ptr<const Target>& target);
  // A resource was not told an outcome, and recovery will ask for it.
  void keep_markers() { keeps_markers_ = true; }
  void forget_markers();
  void drop_all();

 private:
  struct Holder {
    const void* owner = nullptr;
    size_t count = 0;
  };

  void choose_session(weir_lease& lease, const std::shared_ptr<const Target>& target, uint32_t use);
  std::optional<bool> ask_by_identity(const Decider& decider, std::string_view marker);
  Turn wait_for_turn(const TaskContext& context, const Target& target);
  std::shared_ptr<Session> retained(const Target& target);

  Execution& execution_;
  std::atomic<bool> keeps_markers_ = false;
  std::mutex mutex_;
  std::condition_variable turn_ended_;
  std::map<std::string, Holder> turns_;  // guarded by mutex_, as are the rest
  std::map<std::pair<std::string, bool>, std::shared_ptr<Session>> retained_;  // by identity and read_only
  std::map<std::string, std::shared_ptr<const Target>> with_markers_;
  std::vector<std::weak_ptr<Session>> opened_;
};

}  // namespace weir::core
