#include <weir/kit/cancel_watch.hpp>

namespace weir::kit {

CancelWatch::~CancelWatch() {
  {
    const std::scoped_lock lock(mutex_);
    has_ended_ = true;
  }
  ended_.notify_one();
  if (thread_.joinable()) thread_.join();
}

void CancelWatch::keep_watch() {
  std::unique_lock lock(mutex_);
  while (!ended_.wait_for(lock, std::chrono::milliseconds(100), [this] { return has_ended_; })) {
    if (scopes_ > 0 && context_.cancelled()) interrupt_();
  }
}

CancelWatch::Scope::Scope(CancelWatch& watch) : watch_(watch) {
  const std::scoped_lock lock(watch.mutex_);
  if (!watch.thread_.joinable()) watch.thread_ = std::thread(&CancelWatch::keep_watch, &watch);
  ++watch.scopes_;
}

CancelWatch::Scope::~Scope() {
  const std::scoped_lock lock(watch_.mutex_);
  --watch_.scopes_;
}

}  // namespace weir::kit
