#include "core/runtime/run_lock.hpp"

#include <weir/kit/print.hpp>

#include "core/runtime/execution.hpp"

#include <thread>

namespace weir::core {

namespace {

// Calls within one execution share a lock, so that it never refuses itself.
RunLock try_share(const Execution& execution, const std::string& path) {
  struct Held {
    RecordFile file;
    const Execution* execution;
    size_t users = 0;
  };
  static std::mutex mutex;
  static std::map<std::string, Held> held;

  const std::scoped_lock lock(mutex);
  auto found = held.find(path);
  if (found == held.end()) {
    std::optional<RecordFile> file = RecordFile::hold(path);
    if (!file) return nullptr;
    found = held.emplace(path, Held{std::move(*file), &execution}).first;
  }
  if (found->second.execution != &execution) return nullptr;
  ++found->second.users;
  return {&found->second, [found](void* /*held*/) {
            const std::scoped_lock relock(mutex);
            if (--found->second.users > 0) return;
            found->second.file.remove();
            held.erase(found);
          }};
}

}  // namespace

std::string parameters_of(const TaskContext& context) {
  std::string all;
  for (const Variable& variable : context.task.variables.all()) {
    if (!variable.is_parameter || variable.is_sensitive) continue;
    all += kit::encode({"", variable.name, kit::to_text(read_variable(context, variable.name, true))});
  }
  return all;
}

RunLock lock_run(TaskContext& context) {
  const std::string_view choice = text_of(*context.task.node, "concurrency");
  if (choice == "allow") return nullptr;
  const std::string path = format("{}/locks/{}", context.execution.state_folder,
                                  fingerprint(context.task.package->path + parameters_of(context)));
  for (bool is_first = true;; is_first = false) {
    try {
      if (RunLock lock = try_share(context.execution, path)) return lock;
    } catch (Error& error) {
      throw error.hint("set WEIR_HOME to a folder that can be written, or set concurrency: allow");
    }
    if (choice != "wait" || context.is_cancelled()) {
      throw Error("another run of it, with the same parameters, has not ended")
          .hint("let that end, or set concurrency: wait or allow");
    }
    if (is_first) context.log(WEIR_LOG_INFO, "waiting for another run of it to end");
    context.execution.workers.begin_waiting();
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    context.execution.workers.end_waiting();
  }
}

}  // namespace weir::core
