#include "report.hpp"

#include <weir/kit/utf8.hpp>

#include <format>
#include <ranges>

namespace profile {

namespace {

struct Line {
  std::string name;  // indented
  std::string path;
  std::string runs;
  double seconds = 0;
  const Account* work = nullptr;  // null if it only holds others, or waits for them
  uint64_t rows = 0;
  std::string memory;
};

std::string mebibytes(int64_t bytes) {
  return std::format("{:.1f} MiB", static_cast<double>(bytes) / (1 << 20));
}

bool is_within(const weir::TaskInfo& task, const weir::TaskInfo& container) {
  return task.path.starts_with(container.path + "/");
}

// `tasks` starts with the task, and those within it come next.
int64_t most_resident(std::span<const weir::TaskInfo> tasks, const Accounts& accounts) {
  int64_t most = 0;
  for (const weir::TaskInfo& task : tasks) {
    if (&task != tasks.data() && !is_within(task, tasks[0])) break;
    const TaskAccounts* parts = accounts.of(task.path);
    if (parts == nullptr) continue;
    for (const Account& part : std::views::values(*parts)) most = std::max(most, part.most_resident_bytes);
  }
  return most;
}

// Its handlers do not make it one.
bool is_container(std::span<const weir::TaskInfo> tasks) {
  return std::ranges::any_of(
      tasks.subspan(1) |
          std::views::take_while([&](const weir::TaskInfo& task) { return is_within(task, tasks[0]); }),
      [&](const weir::TaskInfo& task) {
        return task.type != "handler" && !task.path.substr(tasks[0].path.size() + 1).contains('/');
      });
}

// Packages that one task calls may have tasks of the same name, and those share their accounts.
std::vector<weir::TaskInfo> one_for_each_path(const std::vector<weir::TaskInfo>& tasks) {
  std::vector<weir::TaskInfo> merged;
  std::map<std::string_view, size_t> places;
  for (const weir::TaskInfo& task : tasks) {
    const auto [place, is_new] = places.try_emplace(task.path, merged.size());
    if (is_new) {
      merged.push_back(task);
      continue;
    }
    weir::TaskInfo& first = merged[place->second];
    first.runs += task.runs;
    first.seconds += task.seconds;
    first.counters.append_range(task.counters);
  }
  return merged;
}

void add_lines(std::span<const weir::TaskInfo> tasks, const Accounts& accounts, std::vector<Line>& lines) {
  const weir::TaskInfo& task = tasks[0];
  const TaskAccounts* found = accounts.of(task.path);
  if (found == nullptr || task.runs == 0) return;
  const std::string indent(2 * static_cast<size_t>(std::ranges::count(task.path, '/')), ' ');
  Line own{indent + task.path.substr(task.path.rfind('/') + 1),
           task.path,
           std::to_string(task.runs),
           task.seconds,
           nullptr,
           0,
           mebibytes(most_resident(tasks, accounts))};
  for (const auto& [name, count] : task.counters)
    own.rows += task.ports.empty() && name.starts_with("rows") ? count : 0;

  std::map<size_t, Line> parts;
  for (const auto& [name, account] : *found) {
    if (name.empty()) {
      if (!is_container(tasks)) own.work = &account;
      continue;
    }
    own.rows = std::max(own.rows, account.rows());
    const bool only_waits = account.steps.contains(WEIR_STEP_WAIT);
    parts[only_waits ? SIZE_MAX - account.order : account.order] = {
        std::format("{}  : {}", indent, name),
        std::format("{}:{}", task.path, name),
        "",
        account.seconds(),
        only_waits ? nullptr : &account,
        account.rows(),
        only_waits ? "" : "+" + mebibytes(account.most_added_bytes)};
  }
  lines.push_back(std::move(own));
  lines.append_range(std::views::values(parts));
}

double work_of(const Line& line) { return line.work == nullptr ? 0 : line.work->seconds(); }

std::string bottleneck(const Line& line, double all_work) {
  std::vector<std::string> steps;
  for (const auto& [name, step] : line.work->steps) {
    if (!name.empty() && step.seconds >= work_of(line) / 20)
      steps.push_back(std::format("{} {:.3f} s", name, step.seconds));
  }
  return std::format("Bottleneck: {}, with {:.0f}% of the work{}\n", line.path,
                     100 * work_of(line) / all_work, steps.empty() ? "" : " (" + weir::join(steps) + ")");
}

}  // namespace

std::string report(const std::vector<weir::TaskInfo>& tasks, const Accounts& accounts) {
  std::vector<Line> lines;
  const std::vector<weir::TaskInfo> merged = one_for_each_path(tasks);
  for (size_t i = 0; i < merged.size(); ++i) add_lines(std::span(merged).subspan(i), accounts, lines);
  double all_work = 0;
  size_t width = 4;
  for (const Line& line : lines) {
    all_work += work_of(line);
    width = std::max(width, weir::kit::count_characters(line.name));
  }
  std::string text = std::format("Profile of {:.3f} s\n", accounts.elapsed());
  const auto add_row = [&](const auto&... cells) {
    text += std::format("{1:<{0}} {2:>8} {3:>9} {4:>5} {5:>11} {6:>12}\n", width, cells...);
  };
  add_row("Task", "Runs", "Seconds", "Work", "Rows", "Memory");
  for (const Line& line : lines) {
    add_row(line.name, line.runs, std::format("{:.3f}", line.seconds),
            line.work == nullptr ? "" : std::format("{:.0f}%", 100 * work_of(line) / all_work),
            line.rows == 0 ? "" : std::to_string(line.rows), line.memory);
  }
  return all_work > 0 ? text + bottleneck(*std::ranges::max_element(lines, {}, work_of), all_work) : text;
}

}  // namespace profile
