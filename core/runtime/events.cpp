#include "core/runtime/events.hpp"

#include <weir/kit/moment.hpp>
#include <weir/kit/utf8.hpp>

#include "core/output/secrets.hpp"

#include <utility>

namespace weir::core {

namespace {

constexpr std::array<std::string_view, 3> levels{"info", "warning", "error"};
constexpr size_t most_of_a_level = 10'000;
constexpr size_t longest_message = 4000;

// A fault's message starts with its task's title.
std::string_view task_in(std::string_view message) {
  if (!message.starts_with("task '") && !message.starts_with("handler '")) return {};
  message.remove_prefix(message.find('\'') + 1);
  return message.substr(0, std::min({message.find("' ("), message.find("':"), message.find("' has "),
                                     message.find("' needs ")}));
}

}  // namespace

void EventLog::add(const Diagnostic& fault) { keep(fault.is_error ? 2 : 1, task_in(fault.message), fault); }

void EventLog::add(uint32_t level, std::string_view task, std::string_view message) {
  if (level == WEIR_LOG_DEBUG) return;
  Diagnostic said;
  said.message = message;
  keep(level == WEIR_LOG_INFO ? 0 : 1, task, std::move(said));
}

void EventLog::keep(size_t level, std::string_view task, Diagnostic said) {
  const std::scoped_lock lock(mutex_);
  const size_t number = ++counts_.at(level);
  if (number > most_of_a_level) return;
  if (number == most_of_a_level) said.hint = "further messages of this level are only in the log";
  waiting_.push_back({kit::microseconds_now(), level, std::string(task), std::move(said)});
}

void EventLog::give(const weir_event_sink& sink) {
  std::unique_lock lock(mutex_);
  const std::vector<Entry> entries = std::exchange(waiting_, {});
  lock.unlock();
  for (const auto& [time, level, task, said] : entries) {
    const std::string message = kit::printable(mask(said.message));
    const weir_event event{sizeof event,
                           time,
                           to_abi(levels.at(level)),
                           to_abi(task),
                           to_abi(kit::first_characters(message, longest_message)),
                           to_abi(said.hint),
                           to_abi(said.file),
                           static_cast<uint64_t>(said.line),
                           static_cast<uint64_t>(said.column)};
    sink.put(sink.self, &event);
  }
}

}  // namespace weir::core
