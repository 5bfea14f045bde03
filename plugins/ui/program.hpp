// Runs weir itself as a child, which is how the page learns and does everything.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace ui {

using Arguments = std::vector<std::string>;

// `--name=value` as one argument, so that no value can be read as an option.
std::string option(std::string_view name, std::string_view value);

class Program {
 public:
  Program();
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program();

  // Returns its standard output. If it fails, its standard error is thrown.
  std::string ask(const Arguments& arguments) const;

  // Returns at once.
  void start(const std::string& key, const Arguments& arguments);
  // What the one started under this key said, if it has ended in failure.
  std::string failure_of(const std::string& key);

  // Cancels every child, now and from now on.
  void cancel_all() { is_cancelled_ = true; }

 private:
  struct Job {
    std::jthread thread;
    bool has_ended = false;
    std::string failure;
  };

  std::string file_;
  std::atomic<bool> is_cancelled_ = false;
  std::mutex mutex_;
  std::map<std::string, Job> jobs_;
};

}  // namespace ui
