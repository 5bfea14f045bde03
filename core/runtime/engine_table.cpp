#include <weir/kit/print.hpp>

#include "core/output/secrets.hpp"
#include "core/package/overlay.hpp"
#include "core/package/selection.hpp"
#include "core/platform/platform.hpp"
#include "core/runtime/execution.hpp"
#include "core/runtime/host_tables.hpp"

#include <filesystem>

namespace weir::core {

namespace {

Execution* load(const weir_load_request& given) {
  LoadRequest request{.package = std::string(from_abi(given.package)),
                      .environment = std::string(from_abi(given.environment)),
                      .offline = given.offline != 0};
  for (uint64_t i = 0; i < given.parameter_count; ++i)
    request.parameters.emplace_back(from_abi(given.parameters[i]));
  auto execution = std::make_unique<Execution>(request, usable_cores());
  if (!execution->is_sound() && given.keeps_faults == 0)
    throw Error("'{}' did not load", request.package).hint("correct the faults above");
  return execution.release();
}

int64_t microseconds_at(const Execution& execution, Clock::time_point moment) {
  if (moment == Clock::time_point()) return 0;
  return (execution.start_time.time_since_epoch() + (moment - execution.started)) /
         std::chrono::microseconds(1);
}

void describe(const Execution& execution, const weir_execution_sink& sink) {
  const Package& package = execution.package;
  const LoadRequest& request = execution.request();
  std::deque<Value> values;
  std::vector<weir_parameter> parameters;
  for (size_t i = 0; !package.tasks.empty() && i < package.root().variables.all().size(); ++i) {
    const Variable& variable = package.root().variables.all()[i];
    if (!variable.is_parameter) continue;
    const std::string text = kit::to_text(variable.value);
    const bool is_secret =
        variable.is_sensitive || !variable.is_sound || (!variable.value.is_null() && mask(text) != text);
    const auto sets_it = [&](const std::string& assignment) {
      return assignment.starts_with(variable.name + "=");
    };
    parameters.push_back({to_abi(variable.name),
                          values.emplace_back(is_secret ? Value() : variable.value).abi(),
                          is_secret ? 1U : 0U, std::ranges::any_of(request.parameters, sets_it) ? 1U : 0U});
  }
  const std::string name =
      package.tasks.empty() ? std::filesystem::path(request.package).stem().string() : package.root().name;
  const auto absolute = [](const std::string& path) {
    return path.empty() ? path : std::filesystem::absolute(path).lexically_normal().string();
  };
  const std::string path = package.path.empty() ? absolute(request.package) : package.path;
  const std::string environment = absolute(request.environment);
  const weir_execution_info info{sizeof info,
                                 to_abi(execution.id),
                                 request.execution_id.empty() ? 0U : 1U,
                                 microseconds_at(execution, execution.started),
                                 to_abi(name),
                                 to_abi(path),
                                 to_abi(environment),
                                 parameters.data(),
                                 parameters.size()};
  sink.put(sink.self, &info);
}

void describe(const Execution& execution, const Task& task, const TaskResult& result,
              const weir_task_sink& sink) {
  std::deque<LentPort> lent;
  std::vector<weir_port> ports;
  for (const Port& port : task.ports) ports.push_back(lent.emplace_back(port).get());
  std::vector<weir_counter> counters;
  for (const auto& [name, count] : result.counters) counters.push_back({to_abi(name), count});
  std::vector<weir_constraint> after;
  for (const Constraint& constraint : task.after) {
    after.push_back(
        {to_abi(task.parent->children[constraint.predecessor]->path),
         to_abi(std::array{"success", "failure", "completion"}.at(static_cast<size_t>(constraint.wants))),
         constraint.condition == nullptr ? weir_str{} : to_abi(constraint.condition->text)});
  }
  const weir_task_info info{sizeof info,
                            to_abi(task.path),
                            to_abi(task.type()),
                            to_abi(result.status),
                            ports.data(),
                            ports.size(),
                            counters.data(),
                            counters.size(),
                            after.data(),
                            after.size(),
                            task.node,
                            task.delay_validation ? 1U : 0U,
                            task.disabled ? 1U : 0U,
                            result.running,
                            result.runs,
                            result.seconds,
                            microseconds_at(execution, result.first_started),
                            microseconds_at(execution, result.last_ended),
                            to_abi(result.error)};
  sink.put(sink.self, &info);
}

void inspect(Execution& execution, const weir_task_sink& sink) {
  if (execution.package.tasks.empty()) return;
  std::vector<std::pair<const Task*, TaskResult>> tasks;
  std::unique_lock lock(execution.mutex);
  walk_tasks(execution.package.root(), [&](const Task& task, size_t /*depth*/) {
    tasks.emplace_back(&task, task.result);
    return true;
  });
  lock.unlock();
  for (const auto& [task, result] : tasks) describe(execution, *task, result, sink);
}

// Plugins may hold its nodes for as long as the process lasts.
const YamlNode& keep(std::unique_ptr<YamlFile> file) {
  static std::mutex mutex;
  static std::vector<std::unique_ptr<YamlFile>> files;
  const std::scoped_lock lock(mutex);
  return files.emplace_back(std::move(file))->root;
}

const YamlNode& keep_yaml(std::string_view path) {
  Diagnostics faults;
  std::unique_ptr<YamlFile> file = read_yaml(std::string(path), faults);
  faults.flush();
  if (faults.error_count() > 0) throw Error("'{}' did not load", path).hint("correct the faults above");
  return keep(std::move(file));
}

const YamlNode& keep_expression(std::string_view text) {
  auto file = std::make_unique<YamlFile>();
  file->root.kind = YamlNode::Kind::scalar;
  file->root.text = text;
  file->root.parts = std::make_shared<Template>(Template{{"", parse_expression(text)}});
  return keep(std::move(file));
}

std::string fact(std::string_view name) {
  if (name == "interrupted") return interrupted() ? "yes" : "";
  return name == "state_folder" ? state_folder()
         : name == "machine"    ? machine_name()
         : name == "user"       ? user_name()
                                : "";
}

void give_declarations(const weir_extension_sink& sink) {
  for (const weir_extension& keys : core_keys()) sink.put(sink.self, &keys);
  for (const Registry::Library& library : registry().load_all()) {
    for (const weir_extension* extension : library.extensions()) sink.put(sink.self, extension);
  }
}

}  // namespace

const weir_engine_table engine_table{
    .size = sizeof engine_table,
    .load = [](const weir_load_request* request, weir_execution** execution,
               const weir_report* report) { return guard(report, [&] { *execution = load(*request); }); },
    .destroy = [](weir_execution* execution) { delete execution; },
    .inspect = [](weir_execution* execution, const weir_task_sink* sink,
                  const weir_report* report) { return guard(report, [&] { inspect(*execution, *sink); }); },
    .validate =
        [](weir_execution* execution, int32_t* valid, const weir_report* report) {
          return guard(report, [&] { *valid = execution->validate() ? 1 : 0; });
        },
    .run =
        [](weir_execution* execution, weir_str path, const weir_binding* variables, uint64_t count,
           uint32_t* result, const weir_report* report) {
          return guard(report, [&] { *result = execution->run(from_abi(path), {variables, count}); });
        },
    .cancel = [](weir_execution* execution) { execution->cancel(); },
    .send =
        [](weir_execution* execution, weir_str path, weir_str message, const weir_report* report) {
          return guard(report, [&] {
            const Task& task = task_at(execution->package, from_abi(path));
            const std::scoped_lock lock(execution->mutex);
            task.result.messages.emplace_back(from_abi(message));
          });
        },
    .declarations =
        [](const weir_extension_sink* sink, const weir_report* report) {
          return guard(report, [&] { give_declarations(*sink); });
        },
    .context = [](weir_execution* execution) { return &execution->own_context(); },
    .rehearse =
        [](weir_execution* execution, weir_str path, const weir_binding* variables, uint64_t count,
           uint32_t* result, const weir_report* report) {
          return guard(report, [&] { *result = execution->rehearse(from_abi(path), {variables, count}); });
        },
    .read_yaml =
        [](weir_str path, const weir_node** root, const weir_report* report) {
          return guard(report, [&] { *root = &keep_yaml(from_abi(path)); });
        },
    .shape_of =
        [](const weir_node* node) {
          return std::array<uint32_t, 4>{0, WEIR_SHAPE_ONE, WEIR_SHAPE_LIST, WEIR_SHAPE_MAP}.at(
              static_cast<size_t>(node->kind));
        },
    .line_of = [](const weir_node* node) { return static_cast<uint64_t>(node->place.line); },
    .parse_expression =
        [](weir_str text, const weir_node** expression, const weir_report* report) {
          return guard(report, [&] { *expression = &keep_expression(from_abi(text)); });
        },
    .describe = [](weir_execution* execution, const weir_execution_sink* sink,
                   const weir_report* report) { return guard(report, [&] { describe(*execution, *sink); }); },
    .events = [](weir_execution* execution, const weir_event_sink* sink) { execution->events.give(*sink); },
    .fact = [](weir_str name,
               const weir_text_sink* sink) { sink->put(sink->self, to_abi(fact(from_abi(name)))); },
    .find_type =
        [](weir_str kind, weir_str type, const weir_extension** extension, const weir_report* report) {
          return guard(report, [&] { *extension = &registry().require(from_abi(kind), from_abi(type)); });
        },
    .overlay = [](weir_str folder,
                  weir_str copy) { set_overlay(std::string(from_abi(folder)), std::string(from_abi(copy))); },
    .locate_code =
        [](weir_str path, const weir_text_sink* sink, const weir_report* report) {
          return guard(report,
                       [&] { sink->put(sink->self, to_abi(require_stand_in(std::string(from_abi(path))))); });
        },
    .new_id = [](const weir_text_sink* sink) { sink->put(sink->self, to_abi(new_execution_id())); },
    .main =
        [](const weir_str* arguments, uint64_t count, weir_str id, uint32_t* exit_code,
           const weir_report* report) {
          return guard(report, [&] {
            std::vector<std::string> copies;
            for (uint64_t i = 0; i < count; ++i) copies.emplace_back(from_abi(arguments[i]));
            *exit_code = program_main(std::move(copies), std::string(from_abi(id)));
          });
        }};

std::function<uint32_t(std::vector<std::string>, const std::string&)> program_main;

}  // namespace weir::core
