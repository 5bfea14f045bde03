// weir run, weir recover and weir validate.
#include "core/cli/commands.hpp"
#include "core/cli/live_tree.hpp"
#include "core/output/json.hpp"
#include "core/platform/platform.hpp"

#include <filesystem>

namespace weir::core {

namespace {

std::string_view status_of(uint32_t exit_code) {
  return std::array{"succeeded", "failed", "refused", "cancelled"}.at(exit_code);
}

Json diagnostics_of(const Execution& execution) {
  Json list = Json::array();
  for (const Diagnostic& found : execution.diagnostics.all()) list.push_back(to_json(found));
  return list;
}

Json summary_of(const Execution& execution, uint32_t exit_code) {
  Json tasks = Json::array();
  const auto add = [&tasks](const Task& task, size_t /*depth*/) {
    const TaskResult& result = task.result;
    Json& entry = tasks.emplace_back(Json{{"path", task.path},
                                          {"type", task.type()},
                                          {"status", result.status},
                                          {"runs", result.runs},
                                          {"seconds", result.seconds}});
    for (const auto& [name, count] : result.counters) entry["counters"][name] = count;
    if (!result.error.empty()) entry["error"] = result.error;
    return true;
  };
  if (!execution.package.tasks.empty()) walk_tasks(execution.package.root(), add);
  return {{"execution_id", execution.id},
          {"status", status_of(exit_code)},
          {"tasks", std::move(tasks)},
          {"diagnostics", diagnostics_of(execution)}};
}

LogFormat choose_format(const std::string& given) {
  if (given == "json") return LogFormat::json;
  const bool suits_tree = terminal_height() > 0 && is_logged(WEIR_LOG_INFO) && !is_logged(WEIR_LOG_DEBUG);
  return given == "tree" || (given.empty() && suits_tree) ? LogFormat::tree : LogFormat::plain;
}

// The options as if they had been written in a file in the current folder.
YamlNode as_settings(const ObserverOptions& options, const Document& command_line) {
  YamlNode settings;
  settings.kind = YamlNode::Kind::map;
  settings.place = {&command_line};
  for (const auto& [name, values] : options.values) {
    if (values.empty()) continue;
    YamlNode list;
    list.kind = YamlNode::Kind::list;
    list.place = settings.place;
    for (const std::string& value : values) {
      YamlNode& item = list.children.emplace_back();
      item.kind = YamlNode::Kind::scalar;
      item.place = settings.place;
      item.text = value;
    }
    settings.children.push_back(values.size() == 1 ? list.children[0] : list);
    settings.children.back().key = name;
  }
  return settings;
}

}  // namespace

uint32_t run_command(const RunOptions& options) {
  catch_interrupts();
  const LogFormat log_format = choose_format(options.log);
  set_log_format(log_format);
  const Document command_line{"weir", std::filesystem::current_path(), {}};
  std::deque<YamlNode> observer_settings;
  Execution execution(options.request, options.threads);
  for (const ObserverOptions& given : options.observers) {
    YamlNode& settings = observer_settings.emplace_back(as_settings(given, command_line));
    if (settings.children.empty()) continue;
    SettingsLoader(registry(), execution.package, execution.diagnostics)
        .load(settings, properties_of(*given.observer), {}, "the command line");
    if (execution.diagnostics.error_count() == 0) execution.add_observer(*given.observer, settings);
  }
  execution.add_recorders();
  std::optional<LiveTree> tree;
  if (log_format == LogFormat::tree && execution.diagnostics.error_count() == 0) tree.emplace(execution);
  const uint32_t exit_code = execution.run({}, {}, options.resume);
  if (tree) tree->finish(status_of(exit_code));
  execution.end_observers(exit_code);
  try {
    if (options.json) print_result(to_text(summary_of(execution, exit_code), 2));
  } catch (const Error& error) {
    // The exit code tells a scheduler whether to run the load again, so it stays the run's.
    log(diagnose(error));
  }
  return exit_code;
}

uint32_t recover_command(LoadRequest request) {
  catch_interrupts();
  request.needs_parameters = false;
  return Execution(request, 1).recover_alone();
}

uint32_t validate_command(const std::vector<std::string>& packages, const RunOptions& options) {
  Json report;
  bool all_valid = true;
  for (const std::string& package : packages) {
    LoadRequest request = options.request;
    request.package = package;
    Execution execution(request, 1);
    const bool is_valid = request.offline ? execution.is_sound() : execution.validate();
    all_valid = all_valid && is_valid;
    Json& entry = report["packages"].emplace_back();
    entry["file"] = package;
    entry["valid"] = is_valid;
    entry["diagnostics"] = diagnostics_of(execution);
    if (is_valid && !options.json) print_result(format("{}: valid\n", package));
  }
  if (options.json) print_result(to_text(report, 2));
  return all_valid ? WEIR_SUCCEEDED : WEIR_REFUSED;
}

}  // namespace weir::core
