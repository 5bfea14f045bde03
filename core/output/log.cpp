#include "core/output/log.hpp"

#include <weir/abi/host.h>
#include <weir/kit/print.hpp>
#include <weir/kit/utf8.hpp>

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_color_sinks.h>

#include "core/output/console.hpp"
#include "core/output/json.hpp"
#include "core/output/secrets.hpp"

#include <cmath>

namespace weir::core {

namespace {

uint32_t lowest_level = WEIR_LOG_INFO;
LogFormat log_format = LogFormat::plain;

spdlog::logger& logger() {
  static spdlog::logger instance = [] {
    spdlog::logger made("weir", std::make_shared<spdlog::sinks::stderr_color_sink_st>());
    made.set_pattern("%Y-%m-%d %H:%M:%S.%e %^%-7l%$ %v");
    made.set_level(spdlog::level::debug);
    return made;
  }();
  return instance;
}

std::string_view level_name(uint32_t level) {
  return level == WEIR_LOG_DEBUG ? "debug" : level == WEIR_LOG_INFO ? "info" : "warning";
}

void write_json(std::string_view level, const Json& fields) {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  std::string time =
      kit::to_text(Value::of<int64_t>(WEIR_TIMESTAMP, now / std::chrono::microseconds(1))) + "Z";
  std::ranges::replace(time, ' ', 'T');
  Json line{{"time", time}, {"level", level}};
  line.update(fields);
  ConsoleTurn().write(to_text(line));
}

std::string as_lines(const Diagnostic& found) {
  constexpr size_t widest_shown = 300;
  const std::string text = format(
      "{}: {}: {}\n", found.line > 0 ? format("{}:{}:{}", found.file, found.line, found.column) : found.file,
      found.is_error ? "error" : "warning", found.message);
  if (found.source_line.empty() || found.source_line.size() > widest_shown)
    return found.hint.empty() ? text : format("{}  {}\n", text, found.hint);
  std::string number = std::to_string(found.line);
  number.insert(0, 5 - std::min<size_t>(number.size(), 5), ' ');
  return text + format("{} | {}\n{} | {}^{}{}\n", number, found.source_line, std::string(number.size(), ' '),
                       std::string(static_cast<size_t>(found.column - 1), ' '), found.hint.empty() ? "" : " ",
                       found.hint);
}

}  // namespace

void set_log_format(LogFormat format) { log_format = format; }
void set_log_level(uint32_t lowest) { lowest_level = lowest; }
bool is_logged(uint32_t level) { return level >= lowest_level; }

void log(uint32_t level, std::string_view subject, std::string_view message) {
  if (!is_logged(level)) return;
  if (log_format == LogFormat::json)
    return write_json(level_name(level), {{"task", subject}, {"message", mask(message)}});
  const std::string line = kit::printable(format("{}: {}", subject, mask(message)));
  const ConsoleTurn turn;
  logger().log(spdlog::level::from_str(std::string(level_name(level))), spdlog::string_view_t(line));
}

void log_result(uint32_t level, std::string_view subject, std::string_view status, double seconds,
                const Counters& counters) {
  if (!is_logged(level) || log_format == LogFormat::tree) return;
  const std::string message =
      format("{} in {}{}{}", status, spell_seconds(seconds), counters.empty() ? "" : ": ", spell(counters));
  if (log_format == LogFormat::plain) return log(level, subject, message);
  Json fields{{"task", subject}, {"message", message}, {"status", status}, {"seconds", seconds}};
  for (const auto& [name, count] : counters) fields["counters"][name] = count;
  write_json(level_name(level), fields);
}

void log(const Diagnostic& diagnostic) {
  if (log_format != LogFormat::json) return ConsoleTurn().write(as_lines(diagnostic));
  Json fields = to_json(diagnostic);
  fields.erase("severity");
  write_json(diagnostic.is_error ? "error" : "warning", fields);
}

std::string spell_seconds(double seconds) {
  const int64_t milliseconds = std::llround(seconds * 1000);
  const int64_t whole = milliseconds / 1000;
  if (whole == 0) return format("{} ms", milliseconds);
  if (whole < 60) return format("{}.{} s", whole, milliseconds / 100 % 10);
  return whole < 3600 ? format("{} min {} s", whole / 60, whole % 60)
                      : format("{} h {} min", whole / 3600, whole / 60 % 60);
}

std::string spell(const Counters& counters) {
  std::vector<std::string> counts;
  for (const auto& [name, count] : counters) counts.push_back(format("{} {}", name, count));
  return join(counts);
}

}  // namespace weir::core
