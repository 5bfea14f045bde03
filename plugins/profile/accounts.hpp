// Charges each thread's time and memory to the span that it is in.
#pragma once

#include "trace.hpp"

#include <chrono>
#include <map>
#include <mutex>
#include <thread>

namespace profile {

struct Step {
  double seconds = 0;  // without the spans within it, over all threads
  uint64_t rows = 0;
  std::string label;
};

// Of a part of a task, or of the task itself.
struct Account {
  double seconds() const;
  // A sort takes each row in one step and gives it in another.
  uint64_t rows() const;

  std::map<std::string, Step, std::less<>> steps;
  size_t order = 0;
  int64_t added_bytes = 0;  // in this run of its task
  int64_t most_added_bytes = 0;
  int64_t most_resident_bytes = 0;
};

// By the part's name, which is empty for the task itself.
using TaskAccounts = std::map<std::string, Account, std::less<>>;

class Accounts {
 public:
  explicit Accounts(Trace& trace);

  // Any thread.
  void enter(std::string_view task, std::string_view part, std::string_view step);
  void leave(uint64_t rows);

  // Once every span has been left.
  const TaskAccounts* of(std::string_view task) const;
  double elapsed() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;

  struct Span {
    Account* account;
    Step* step;
    double start;
  };
  struct Thread {
    size_t number = 0;
    std::vector<Span> spans;
    double charged_until = 0;
    int64_t pages = 0;
  };

  Thread& charge_this_thread(bool must_measure);

  const Clock::time_point start_ = Clock::now();
  std::mutex mutex_;  // guards the rest
  Trace& trace_;
  std::map<std::string, TaskAccounts, std::less<>> tasks_;
  std::map<std::thread::id, Thread> threads_;
  int64_t resident_bytes_;
};

}  // namespace profile
