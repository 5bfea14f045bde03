#include <weir/engine.hpp>

#include "check.hpp"

#include <future>

namespace plugin_tools {

uint32_t run_and_cancel(const std::string& package) {
  using namespace std::chrono_literals;
  const weir::Execution execution(package);
  std::future<uint32_t> result = std::async(std::launch::async, [&] { return execution.run(); });
  const auto ends_within = [&](auto time) { return result.wait_for(time) == std::future_status::ready; };
  // The quick tasks before the slow one must be over, or it would never be started.
  std::vector<std::string> was_running;
  while (!ends_within(500ms)) {
    std::vector<std::string> running;
    for (const weir::TaskInfo& task : execution.tasks()) {
      if (task.running > 0) running.push_back(task.path);
    }
    if (std::find_first_of(running.begin(), running.end(), was_running.begin(), was_running.end()) !=
        running.end()) {
      execution.cancel();
      if (!ends_within(std::chrono::seconds(seconds_to_cancel))) std::_Exit(ignored_cancel);
    }
    was_running = std::move(running);
  }
  return result.get();
}

}  // namespace plugin_tools
