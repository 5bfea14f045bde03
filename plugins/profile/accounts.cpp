#include "accounts.hpp"

#include "usage.hpp"

#include <ranges>

namespace profile {

namespace {

template <class Map>
Map::mapped_type& entry_of(Map& map, std::string_view key) {
  const auto found = map.find(key);
  return found != map.end() ? found->second : map[std::string(key)];
}

}  // namespace

double Account::seconds() const {
  double sum = 0;
  for (const Step& step : std::views::values(steps)) sum += step.seconds;
  return sum;
}

uint64_t Account::rows() const {
  uint64_t most = 0;
  for (const Step& step : std::views::values(steps)) most = std::max(most, step.rows);
  return most;
}

Accounts::Accounts(Trace& trace) : trace_(trace), resident_bytes_(resident_bytes()) {}

// The system counts memory for the whole process, so growth goes to a thread that has touched new pages.
Accounts::Thread& Accounts::charge_this_thread(bool must_measure) {
  Thread& thread = threads_[std::this_thread::get_id()];
  if (thread.number == 0) thread.number = threads_.size();
  const double now = elapsed();
  const double spent = now - std::exchange(thread.charged_until, now);
  const int64_t pages = pages_touched_by_this_thread();
  int64_t growth = 0;
  if (std::exchange(thread.pages, pages) != pages || must_measure) {
    growth = resident_bytes() - resident_bytes_;
    resident_bytes_ += growth;
    if (growth != 0) trace_.add_memory(now, resident_bytes_);
  }
  if (thread.spans.empty()) return thread;
  thread.spans.back().step->seconds += spent;
  Account& account = *thread.spans.back().account;
  account.added_bytes += growth;
  account.most_added_bytes = std::max(account.most_added_bytes, account.added_bytes);
  account.most_resident_bytes = std::max(account.most_resident_bytes, resident_bytes_);
  return thread;
}

void Accounts::enter(std::string_view task, std::string_view part, std::string_view step) {
  const std::scoped_lock lock(mutex_);
  // Freeing touches no page, so what the last task gave back shows only by asking.
  Thread& thread = charge_this_thread(part.empty());
  TaskAccounts& accounts = entry_of(tasks_, task);
  if (part.empty()) {
    for (Account& each : std::views::values(accounts)) each.added_bytes = 0;
  }
  Account& account = entry_of(accounts, part);
  if (account.order == 0) account.order = accounts.size();
  Step& entered = entry_of(account.steps, step);
  if (entered.label.empty()) {
    const std::string owner(task.empty() ? "package" : task);
    entered.label = part.empty() ? Trace::label_of(owner, "task")
                                 : Trace::label_of(weir::format("{}: {}", part, step), owner);
  }
  thread.spans.push_back({&account, &entered, thread.charged_until});
}

void Accounts::leave(uint64_t rows) {
  const std::scoped_lock lock(mutex_);
  Thread& thread = charge_this_thread(false);
  if (thread.spans.empty()) return;
  const Span span = thread.spans.back();
  thread.spans.pop_back();
  span.step->rows += rows;
  trace_.add_span(span.step->label, thread.number, span.start, thread.charged_until, rows);
}

const TaskAccounts* Accounts::of(std::string_view task) const {
  const auto found = tasks_.find(task);
  return found == tasks_.end() ? nullptr : &found->second;
}

}  // namespace profile
