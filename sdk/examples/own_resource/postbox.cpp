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

// A record is the decider, and then each message's path. Recovery may do this again.
void settle(const kit::Record& record, bool commits) {
  for (size_t i = 1; i < record.size(); ++i) {
    if (!kit::status_of(hidden(record[i]))) continue;
    commits ? fs::rename(hidden(record[i]), record[i]) : kit::remove_all(hidden(record[i]));
    kit::flush_path(fs::path(record[i]).parent_path());
  }
}

class Postbox : public weir::Resource {
 public:
  static void describe(weir::Spec<Postbox>& spec) {
    spec.type("postbox").summary("Holds messages back until their transaction commits.").two_phase();
  }

  void add(const Context& context, const Transaction& transaction, const std::string& queue,
           std::string_view text) {
    const std::lock_guard lock(mutex_);
    Work& work = works_[transaction.id];
    if (work.log.path().empty()) work.log = start_log(context, transaction.id);
    work.record.push_back(weir::format("{}/{}-{}", queue, transaction.id, work.record.size()));
    // Logged before it is made, so that recovery finds it.
    write(work, "open");
    const kit::File message = kit::File::create_new(hidden(work.record.back())).value();
    message.write(text);
    message.flush();
    kit::flush_path(queue);
  }

  // It may be called again, with another decider.
  bool prepare(const Context& /*context*/, const Transaction& transaction) override {
    const std::lock_guard lock(mutex_);
    const auto work = works_.find(transaction.id);
    if (work != works_.end()) write(work->second, transaction.decider);
    return work != works_.end();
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
      if (const std::vector<kit::Record> records = kit::decode(log->read_all()); !records.empty()) {
        // With no decider, to have prepared is to have committed.
        const std::string& decider = records.back().at(0);
        const std::optional<bool> commits = decider.empty() || decider == "open"
                                                ? decider.empty()
                                                : weir::has_committed(context, decider, entry.name);
        // It is another package's, which has the connection that can tell.
        if (!commits) continue;
        settle(records.back(), *commits);
      }
      kit::remove_all(entry.path);
    }
  }

  void close(const Context& context) override {
    const std::lock_guard lock(mutex_);
    if (!works_.empty()) throw weir::Error("some messages are left for the next run to settle");
    // The host now forgets how transactions ended, so no log may come back after a power cut.
    kit::flush_path(records_folder(context));
  }

 private:
  struct Work {
    kit::File log;
    kit::Record record{""};
  };

  static kit::File start_log(const Context& context, const std::string& id) {
    fs::create_directories(records_folder(context));
    kit::File log = kit::File::create_new(records_folder(context) + "/" + id).value();
    if (!log.try_lock() || !kit::status_of(log.path()))
      throw weir::Error("another run took its new log for a dead run's").hint("run it again");
    kit::flush_file_system(records_folder(context));
    return log;
  }

  // The last whole record is the one that counts.
  static void write(Work& work, const std::string& decider) {
    work.record[0] = decider;
    work.log.write_whole(kit::encode(work.record));
    work.log.flush();
  }

  void end(const Transaction& transaction, bool commits) {
    const std::lock_guard lock(mutex_);
    const auto found = works_.find(transaction.id);
    if (found == works_.end()) return;
    Work& work = found->second;
    if (!commits) write(work, "open");
    settle(work.record, commits);
    kit::remove_all(work.log.path());
    works_.erase(found);
  }

  std::mutex mutex_;
  std::map<std::string, Work> works_;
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
