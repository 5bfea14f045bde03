// A task with a transactional resource of its own. A message appears in a queue's folder once, and only if
// its transaction commits, even if the process is killed.
#include <weir/kit/os.hpp>
#include <weir/kit/records.hpp>
#include <weir/resource.hpp>

#include <filesystem>
#include <map>
#include <mutex>

namespace {

namespace fs = std::filesystem;
namespace kit = weir::kit;
using weir::Context;
using weir::Transaction;

// A message waits under a hidden name. Readers of the queue pass over those.
std::string hidden(const fs::path& message) {
  return message.parent_path() / ("." + message.filename().string());
}

// The host calls `recover` when this folder has anything in it.
std::string records_folder(const Context& context) {
  return weir::format("{}/resources/postbox", context.state_folder());
}

// A transaction's log has a record for each `message`, and then perhaps `prepared` and `undone`.
void write(const kit::File& log, const kit::Record& record) {
  log.write_whole(kit::encode(record));
  log.flush();
}

// Recovery may do this again.
void settle(const kit::File& log, bool commits) {
  for (const kit::Record& record : kit::decode(log.read_all())) {
    if (record[0] != "message") continue;
    const fs::path message = record.at(1);
    // One that is no longer hidden has been delivered, unless its whole queue is away.
    if (commits) kit::require_folder(message.parent_path());
    if (!kit::status_of(hidden(message))) continue;
    commits ? fs::rename(hidden(message), message) : kit::remove_all(hidden(message));
    kit::flush_path(message.parent_path());
  }
  kit::remove_all(log.path());
}

class Postbox : public weir::Resource {
 public:
  static void describe(weir::Spec<Postbox>& spec) {
    spec.type("postbox").summary("Holds messages back until their transaction commits.").two_phase();
  }

  void add(const Context& context, const Transaction& transaction, const std::string& queue,
           std::string_view text) {
    const std::scoped_lock lock(mutex_);
    if (!logs_.contains(transaction.id)) logs_.emplace(transaction.id, start_log(context, transaction.id));
    const std::string path = weir::format("{}/{}-{}", queue, transaction.id, ++messages_);
    // Logged before it is made, so that recovery finds it.
    write(logs_[transaction.id], {"message", path});
    const kit::File message = kit::File::create_new(hidden(path)).value();
    message.write(text);
    message.flush();
    kit::flush_path(queue);
  }

  // It may be called again, with another decider.
  bool prepare(const Context& /*context*/, const Transaction& transaction) override {
    const std::scoped_lock lock(mutex_);
    if (!logs_.contains(transaction.id)) return false;
    write(logs_[transaction.id], {"prepared", transaction.decider});
    return true;
  }

  void commit(const Context& /*context*/, const Transaction& transaction) override { end(transaction, true); }
  void rollback(const Context& /*context*/, const Transaction& transaction) override {
    end(transaction, false);
  }

  void recover(const Context& context) override {
    for (const kit::FolderEntry& entry : kit::list_folder(records_folder(context))) {
      const std::optional<kit::File> log = kit::File::open_if_present(entry.path, kit::File::Mode::update);
      // A run that is alive holds the lock.
      if (!log || !log->try_lock()) continue;
      const std::vector<kit::Record> records = kit::decode(log->read_all());
      std::optional<bool> commits = !records.empty() && records.back()[0] == "prepared";
      // With no decider, to have prepared is to have committed.
      if (*commits && !records.back().at(1).empty())
        commits = weir::has_committed(context, records.back()[1], entry.name);
      // Otherwise it is another package's, which has the connection that can tell.
      if (commits) settle(*log, *commits);
    }
  }

  void close(const Context& context) override {
    const std::scoped_lock lock(mutex_);
    if (!logs_.empty()) throw weir::Error("some messages are left for the next run to settle");
    // The host now forgets how transactions ended, so no log may come back after a power cut.
    kit::flush_path(records_folder(context));
  }

 private:
  static kit::File start_log(const Context& context, const std::string& id) {
    fs::create_directories(records_folder(context));
    kit::File log = kit::File::create_new(records_folder(context) + "/" + id).value();
    if (!log.try_lock() || !kit::status_of(log.path()))
      throw weir::Error("another run took its new log for a dead run's").hint("run it again");
    kit::flush_file_system(records_folder(context));
    return log;
  }

  void end(const Transaction& transaction, bool commits) {
    const std::scoped_lock lock(mutex_);
    const auto log = logs_.find(transaction.id);
    if (log == logs_.end()) return;
    if (!commits) write(log->second, {"undone"});
    settle(log->second, commits);
    logs_.erase(log);
  }

  std::mutex mutex_;
  std::map<std::string, kit::File> logs_;  // of the transactions that are open
  uint64_t messages_ = 0;
};

struct Post {
  weir::Path queue;
  std::string message;

  static void describe(weir::Spec<Post>& spec) {
    // Outside a transaction, an atomic task is given one of its own.
    spec.type("post").summary("Puts a message in a queue when its transaction commits.").atomic();
    spec.field("queue", &Post::queue).required().doc("A folder, in which each message is a file.");
    spec.field("message", &Post::message).required().doc("The message's text.");
  }

  void validate(Context& /*context*/) const { kit::require_folder(queue.text); }

  void run(Context& context) const {
    const Transaction transaction = weir::enlist(context, "postbox");
    auto* resource = static_cast<weir::Resource*>(context.shared("resource", "postbox").instance);
    static_cast<Postbox*>(resource)->add(context, transaction, queue.text, message);
  }
};

}  // namespace

WEIR_PLUGIN("postbox", "1.0.0", Post, Postbox)
