#include "core/cli/live_tree.hpp"

#include <weir/kit/utf8.hpp>

#include "core/output/console.hpp"
#include "core/platform/platform.hpp"

#include <numeric>

namespace weir::core {

namespace {

using namespace std::chrono_literals;

struct Line {
  const Task* task;
  size_t depth;
  TaskResult result;

  // What is left out first when the terminal is too low has the highest.
  int rank() const {
    return result.running > 0 ? 0 : result.status == "failed" ? 1 : result.runs > 0 ? 2 : 3;
  }
};

std::string coloured(int colour, std::string_view text) {
  static const bool is_wanted = std::getenv("NO_COLOR") == nullptr;
  return is_wanted ? format("\x1b[{}m{}\x1b[0m", colour, text) : std::string(text);
}

std::string repeated(std::string_view text, size_t count) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

// Such as 950, 12.3k or 4.5M.
std::string briefly(uint64_t count) {
  if (count < 10'000) return std::to_string(count);
  const auto [unit, letter] = count < 1'000'000       ? std::pair(1'000U, 'k')
                              : count < 1'000'000'000 ? std::pair(1'000'000U, 'M')
                                                      : std::pair(1'000'000'000U, 'G');
  return format("{}.{}{}", count / unit, count * 10 / unit % 10, letter);
}

std::string mark_of(const TaskResult& result, Clock::time_point now) {
  constexpr std::array spinner{"◐", "◓", "◑", "◒"};
  if (result.running > 0)
    return coloured(36, spinner.at(static_cast<size_t>(now.time_since_epoch() / 200ms) % spinner.size()));
  if (result.status == "succeeded" || result.status == "done_earlier") return coloured(32, "✓");
  return result.status == "failed" ? coloured(31, "✗") : coloured(2, result.status == "skipped" ? "-" : "·");
}

std::string state_of(const TaskResult& result, Clock::time_point now) {
  std::vector<std::string> facts;
  if (result.running > 0) {
    const double seconds = std::max(std::chrono::duration<double>(now - result.started).count(), 1e-3);
    if (result.total > 0) {
      constexpr size_t width = 20;
      const double share =
          std::min(static_cast<double>(result.done) / static_cast<double>(result.total), 1.0);
      const auto filled = static_cast<size_t>(share * width);
      facts.push_back(format("{}{} {}%", repeated("█", filled), repeated("░", width - filled),
                             static_cast<int>(share * 100)));
    }
    facts.push_back(spell_seconds(seconds));
    if (result.rows > 0)
      facts.push_back(format("{} rows, {} rows/s", briefly(result.rows),
                             briefly(static_cast<uint64_t>(static_cast<double>(result.rows) / seconds))));
    if (result.running > 1) facts.push_back(format("{} at once", result.running));
  } else if (result.runs > 0) {
    facts.push_back(spell_seconds(result.seconds));
    if (result.runs > 1) facts.push_back(format("{} runs", result.runs));
    if (!result.counters.empty()) facts.push_back(kit::printable(spell(result.counters)));
  } else if (result.status == "skipped") {
    facts.emplace_back("skipped");
  }
  return join(facts, "  ");
}

std::vector<Line> lines_of(Execution& execution) {
  std::vector<Line> lines;
  const std::scoped_lock lock(execution.mutex);
  walk_tasks(execution.package.root(), [&](const Task& task, size_t depth) {
    const bool has_begun = task.result.running > 0 || task.result.runs > 0;
    if (has_begun || !task.is_handler) lines.push_back({&task, depth, task.result});
    return has_begun;
  });
  return lines;
}

std::string draw(const std::vector<Line>& lines, size_t height) {
  std::vector<size_t> shown(lines.size());
  std::ranges::iota(shown, 0);
  if (shown.size() > height) {
    // Of those that have ended, the latest; of the others, the next.
    const auto order = [&](size_t i) {
      return std::pair(lines[i].rank(), lines[i].rank() == 2 ? lines.size() - i : i);
    };
    std::ranges::sort(shown, [&](size_t a, size_t b) { return order(a) < order(b); });
    shown.resize(height - 1);
    std::ranges::sort(shown);
  }
  constexpr size_t widest_aligned = 40;
  const auto width_of = [](const Line& line) {
    return 2 * line.depth + kit::count_characters(line.task->name);
  };
  size_t width = 0;
  for (const size_t i : shown) width = std::max(width, std::min(width_of(lines[i]), widest_aligned));

  const Clock::time_point now = Clock::now();
  std::string picture;
  for (const size_t i : shown) {
    const Line& line = lines[i];
    picture += format("{}{} {}{}  {}\n", repeated("  ", line.depth), mark_of(line.result, now),
                      kit::printable(line.task->name), repeated(" ", width - std::min(width_of(line), width)),
                      state_of(line.result, now));
  }
  return shown.size() == lines.size() ? picture
                                      : format("{}  and {} more\n", picture, lines.size() - shown.size());
}

}  // namespace

LiveTree::LiveTree(Execution& execution)
    : execution_(execution), painter_([this] {
        std::unique_lock lock(mutex_);
        while (!stopped_.wait_for(lock, 100ms, [this] { return is_stopped_; }))
          set_live_picture(draw(lines_of(execution_), std::max<size_t>(terminal_height(), 4) - 2));
      }) {}

void LiveTree::stop() {
  if (!painter_.joinable()) return;
  {
    const std::scoped_lock lock(mutex_);
    is_stopped_ = true;
  }
  stopped_.notify_one();
  painter_.join();
  set_live_picture("");
}

void LiveTree::finish(std::string_view status) {
  constexpr size_t most_lines = 200;
  stop();
  const std::vector<Line> lines = lines_of(execution_);
  Counters tasks;
  for (const Line& line : lines) {
    if (line.result.status != "not_run") add_to(tasks, line.result.status, 1);
  }
  std::vector<std::string> counts;
  for (const auto& [outcome, count] : tasks) counts.push_back(format("{} {}", count, outcome));
  const double seconds = std::chrono::duration<double>(Clock::now() - execution_.started).count();
  ConsoleTurn().write(format("{}{} {} in {}{}\n", counts.empty() ? "" : draw(lines, most_lines),
                             kit::printable(execution_.package.root().title()),
                             coloured(status == "succeeded" ? 32 : 31, status), spell_seconds(seconds),
                             counts.empty() ? "" : "; tasks: " + join(counts)));
}

}  // namespace weir::core
