#include "core/runtime/workers.hpp"

namespace weir::core {

namespace {
// Threads that wait hold no slot, so there may be more of them than slots.
constexpr size_t max_threads = 1024;
}  // namespace

Workers::~Workers() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void Workers::start_threads() {
  try {
    for (; idle_ < offers_.size() && busy_ + idle_ < slots_ && threads_.size() < max_threads; ++idle_)
      threads_.emplace_back([this] { serve(); });
  } catch (const std::system_error&) {
    // The system allows no more threads. An offer that nobody takes costs only time.
  }
  changed_.notify_all();
}

void Workers::begin_waiting() {
  const std::scoped_lock lock(mutex_);
  --busy_;
  start_threads();
}

void Workers::end_waiting() {
  const std::scoped_lock lock(mutex_);
  ++busy_;
}

void Workers::serve() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [this] { return stopping_ || (!offers_.empty() && busy_ < slots_); });
    if (stopping_) return;
    Team& team = *offers_.front();
    offers_.pop_front();
    --team.offered_;
    ++team.running_;
    --idle_;
    ++busy_;
    lock.unlock();
    team.job_();
    lock.lock();
    --busy_;
    ++idle_;
    --team.running_;
    changed_.notify_all();
  }
}

void Workers::Team::offer(size_t helpers) {
  if (helpers == 0) return;
  has_offered_ = true;
  const std::scoped_lock lock(workers_.mutex_);
  for (; offered_ < std::min(helpers, max_threads); ++offered_) workers_.offers_.push_back(this);
  workers_.start_threads();
}

void Workers::Team::work_and_wait() {
  job_();
  if (!has_offered_) return;
  std::unique_lock lock(workers_.mutex_);
  if (running_ > 0) {
    --workers_.busy_;
    workers_.start_threads();
    // The last helper's slot passes straight to this thread, even if an offer has taken it meanwhile.
    workers_.changed_.wait(lock, [this] { return running_ == 0; });
    ++workers_.busy_;
  }
  std::erase(workers_.offers_, this);
  offered_ = 0;
}

}  // namespace weir::core
