// Records a run. A thread of its own tells the catalog how it goes, so no task ever waits for that.
#include <weir/kit/moment.hpp>
#include <weir/kit/print.hpp>
#include <weir/taps.hpp>

#include "outbox.hpp"

#include <atomic>
#include <condition_variable>
#include <map>
#include <mutex>
#include <set>
#include <thread>

namespace catalog {
namespace {

namespace kit = weir::kit;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using std::to_string;

constexpr auto patience = 3s;
constexpr auto first_report = 200ms;
constexpr auto report_interval = 1s;
constexpr auto heartbeat = 10s;

Cell unless_empty(const std::string& text) { return text.empty() ? Cell() : text; }

class Recorder : public weir::Observer {
 public:
  static constexpr std::string_view kind = "recorder";
  static void describe(weir::Spec<Recorder>& spec) {
    spec.type("catalog")
        .summary("Records every run in the catalog, and takes requests to stop or tap it.")
        .no_side_effects();
  }

  ~Recorder() override { stop_reporting(); }

  void attach(const weir::Context& /*context*/, const weir::Execution& execution) override {
    if (Catalog::address().empty()) return;
    try {
      info_ = execution_.emplace(execution).info();
      catalog_.emplace(patience);
      unsent_ = {execution_row("running", 0)};
      for (const auto& [name, value, is_sensitive, is_given] : info_.parameters) {
        const std::string text = kit::to_text(value);
        const bool is_secret = is_sensitive || looks_secret(name, text);
        if (is_secret && !value.is_null() && !text.empty()) unmarked_secrets_.push_back(text);
        unsent_.push_back({"parameters", info_.id, name, is_secret || value.is_null() ? Cell() : text,
                           is_secret ? "1" : "0", is_given ? "1" : "0"});
      }
      outbox_.emplace(info_.id, unsent_);
      reporting_ = std::thread([this] { keep_reporting(); });
    } catch (weir::Error& error) {
      throw error.within("this run is not recorded");
    }
  }

  void start(const weir::Context& /*context*/) override {
    if (!outbox_) return;
    has_started_ = true;
    if (!info_.was_planned) return;
    // Its taps must be there before the first row.
    const std::scoped_lock lock(using_catalog_);
    take_requests();
  }

  void end(uint32_t result) override {
    if (!outbox_) return;
    stop_reporting();
    std::vector<Change> changes = news();
    changes.push_back(execution_row(std::array{"succeeded", "failed", "refused", "cancelled"}.at(result),
                                    kit::microseconds_now()));
    try {
      // A catalog that has just failed is not waited for again.
      deliver(changes, failure_ && Clock::now() - failed_at_ < patience);
    } catch (weir::Error& error) {
      throw error.hint("the run's record waits in the state folder, for the next run or weir execution list");
    }
    outbox_->remove();
    constexpr size_t most_chores = 100;
    Outbox::deliver_others(catalog_.value(), most_chores);
    catalog_.value().purge_if_due(most_chores);
  }

 private:
  Change execution_row(const char* status, int64_t ended) const {
    const Cell seconds = ended == 0 ? Cell() : to_string(static_cast<double>(ended - info_.started) / 1e6);
    return {"executions",
            info_.id,
            info_.name,
            info_.path,
            unless_empty(info_.environment),
            status,
            time_cell(info_.started),
            time_cell(info_.started),
            time_cell(ended),
            seconds,
            now(),
            machine_,
            user_};
  }

  // The host has masked those that it was told of.
  std::string masked(std::string text) const {
    for (const std::string& secret : unmarked_secrets_) {
      for (size_t at = text.find(secret); at != std::string::npos; at = text.find(secret, at + 3))
        text.replace(at, secret.size(), "***");
    }
    return text;
  }

  // What has changed since the last call.
  std::vector<Change> news() {
    std::vector<Change> changes;
    const auto add_if_changed = [&](const std::string& key, Change change) {
      Change& known = known_[key];
      if (known != change) changes.push_back(known = std::move(change));
    };
    const weir::Execution& execution = execution_.value();
    size_t position = 0;
    for (const weir::TaskInfo& task : merged(execution.tasks())) {
      add_if_changed("task " + task.path, {"tasks", info_.id, task.path, to_string(++position), task.type,
                                           task.running > 0 ? "running" : task.status, to_string(task.runs),
                                           time_cell(task.started), time_cell(task.ended),
                                           to_string(task.seconds), unless_empty(masked(task.error))});
      for (const auto& [name, count] : task.counters)
        add_if_changed(weir::format("rows {}\n{}", task.path, name),
                       {"rows", info_.id, task.path, name, to_string(count)});
      has_ports_ = has_ports_ || !task.ports.empty();
    }
    for (const weir::Event& event : execution.events()) {
      const std::string place =
          event.line == 0 ? "" : weir::format("{}:{}:{}: ", event.file, event.line, event.column);
      changes.push_back({"messages", info_.id, to_string(++messages_), time_cell(event.time), event.level,
                         event.task,
                         masked(place + event.message + (event.hint.empty() ? "" : "; " + event.hint))});
    }
    for (const weir::TapInfo& tap : has_ports_ ? weir::Taps(execution).list() : std::vector<weir::TapInfo>())
      add_if_changed("tap " + tap.id, tap_row(tap));
    return changes;
  }

  // A task that calls several packages may have tasks of one path in each.
  static std::vector<weir::TaskInfo> merged(std::vector<weir::TaskInfo> tasks) {
    std::vector<weir::TaskInfo> unique;
    std::map<std::string, size_t> positions;
    for (weir::TaskInfo& task : tasks) {
      const auto [entry, is_new] = positions.emplace(task.path, unique.size());
      is_new ? unique.push_back(std::move(task)) : add_up(unique[entry->second], task);
    }
    return unique;
  }

  static void add_up(weir::TaskInfo& total, const weir::TaskInfo& task) {
    if (task.status == "failed" || total.runs == 0)
      std::tie(total.status, total.error) = std::tie(task.status, task.error);
    total.started = total.started == 0 ? task.started : total.started;
    total.ended = std::max(total.ended, task.ended);
    total.running += task.running;
    total.runs += task.runs;
    total.seconds += task.seconds;
    for (const auto& counter : task.counters) {
      const auto known = std::ranges::find_if(
          total.counters, [&](const auto& other) { return other.first == counter.first; });
      (known == total.counters.end() ? total.counters.emplace_back(counter.first, 0) : *known).second +=
          counter.second;
    }
  }

  Change tap_row(const weir::TapInfo& tap) const {
    return {"taps",
            info_.id,
            tap.id,
            tap.task,
            tap.output,
            tap.file,
            unless_empty(tap.filter),
            tap.max_rows == UINT64_MAX ? Cell() : to_string(tap.max_rows),
            to_string(tap.rows),
            unless_empty(tap.problem)};
  }

  void deliver(const std::vector<Change>& changes, bool only_keeps) {
    unsent_.insert(unsent_.end(), changes.begin(), changes.end());
    try {
      outbox_.value().add(changes);
    } catch (const weir::Error&) {
      // The catalog may be on a disk that still has room.
    }
    if (only_keeps) throw weir::Error(failure_.value());
    catalog_.value().transaction([&] { catalog_.value().apply(unsent_); });
    unsent_.clear();
    last_heard_ = Clock::now();
  }

  void take_requests() {
    Catalog& catalog = catalog_.value();
    if (!catalog
             .run("select 1 from weir_stored_executions where execution_id = $1 and is_stopping = 1",
                  {info_.id})
             .empty())
      execution_.value().cancel();
    if (!has_started_) return;
    for (const Row& row :
         catalog.run("select tap_id, task, output, file, row_filter, max_rows from weir_stored_taps "
                     "where execution_id = $1 and row_count is null order by tap_id",
                     {info_.id})) {
      const auto text = [&row](size_t i) { return row[i].value_or(""); };
      weir::TapInfo tap{text(0), text(1), text(2),
                        text(3), text(4), row[5] ? std::stoull(text(5)) : UINT64_MAX};
      if (!taken_taps_.insert(tap.id).second) continue;
      try {
        weir::Taps(execution_.value()).add(tap);
        has_ports_ = true;
      } catch (const weir::Error& error) {
        execution_.value().context().warn("the tap on {} cannot be added: {}", tap.output,
                                          tap.problem = error.message());
        unsent_.push_back(tap_row(tap));
      }
    }
  }

  template <class Step>
  void attempt(Step step) {
    const std::scoped_lock lock(using_catalog_);
    try {
      step();
      failure_.reset();
    } catch (...) {
      failure_ = weir::Error::current();
      failed_at_ = Clock::now();
    }
  }

  void report() {
    // Until the catalog is back, the news add up where they are.
    if (failure_) catalog_.value().connect();
    std::vector<Change> changes = news();
    if (Clock::now() - last_heard_ > heartbeat) changes.push_back(execution_row("running", 0));
    if (!changes.empty() || !unsent_.empty()) {
      deliver(changes, false);
      outbox_.value().empty();
    }
    take_requests();
  }

  void keep_reporting() {
    attempt([this] { catalog_.value().connect(); });
    std::unique_lock lock(ending_);
    for (Clock::duration wait = first_report; !ended_.wait_for(lock, wait, [this] { return has_ended_; });
         wait = report_interval) {
      lock.unlock();
      attempt([this] { report(); });
      lock.lock();
    }
  }

  void stop_reporting() {
    std::unique_lock lock(ending_);
    has_ended_ = true;
    lock.unlock();
    ended_.notify_all();
    if (reporting_.joinable()) reporting_.join();
  }

  std::optional<weir::Execution> execution_;
  weir::ExecutionInfo info_;
  const std::string machine_ = weir::host::fact("machine");
  const std::string user_ = weir::host::fact("user");
  std::vector<std::string> unmarked_secrets_;
  std::optional<Outbox> outbox_;
  std::atomic<bool> has_started_ = false;

  std::mutex using_catalog_;
  std::optional<Catalog> catalog_;  // guarded by using_catalog_, as is the rest of this group
  std::vector<Change> unsent_;
  std::map<std::string, Change> known_;
  std::set<std::string> taken_taps_;
  size_t messages_ = 0;
  bool has_ports_ = false;
  std::optional<weir::Error> failure_;
  Clock::time_point failed_at_;
  Clock::time_point last_heard_ = Clock::now();

  std::mutex ending_;
  std::condition_variable ended_;
  bool has_ended_ = false;
  std::thread reporting_;
};

}  // namespace
}  // namespace catalog

WEIR_PLUGIN("catalog", WEIR_VERSION, catalog::Recorder, weir::Group<catalog::declare_sqlite_store>)
