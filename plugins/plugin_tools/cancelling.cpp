#include <weir/engine.hpp>

#include "check.hpp"

#include <future>
#include <set>

namespace plugin_tools {

uint32_t run_and_cancel(const std::string& package, const std::string& environment) {
  using namespace std::chrono_literals;
  const weir::Execution execution(package, {}, environment);
  std::future<uint32_t> result = std::async(std::launch::async, [&] { return execution.run(); });
  const auto ends_within = [&](auto time) { return result.wait_for(time) == std::future_status::ready; };
  // Wait for one run of one task that lasts, or the slow task would never be started. A loop may have none.
  constexpr int most_looks = 10;
  std::set<std::pair<std::string, uint64_t>> seen;
  for (int looks = 1; !ends_within(500ms); ++looks) {
    const std::vector<weir::TaskInfo> tasks = execution.tasks();
    bool is_busy = looks >= most_looks;
    for (size_t i = 0; i < tasks.size(); ++i) {
      const bool is_container = i + 1 < tasks.size() && tasks[i + 1].path.starts_with(tasks[i].path + "/");
      if (!is_container && tasks[i].running > 0 && !seen.emplace(tasks[i].path, tasks[i].runs).second)
        is_busy = true;
    }
    if (!is_busy) continue;
    execution.cancel();
    if (!ends_within(std::chrono::seconds(seconds_to_cancel))) std::_Exit(ignored_cancel);
  }
  return result.get();
}

}  // namespace plugin_tools
