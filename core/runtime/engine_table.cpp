#include "core/package/selection.hpp"
#include "core/platform/platform.hpp"
#include "core/runtime/execution.hpp"
#include "core/runtime/host_tables.hpp"

namespace weir::core {

namespace {

Execution* load(const weir_load_request& given) {
  LoadRequest request{.package = std::string(from_abi(given.package)),
                      .environment = std::string(from_abi(given.environment)),
                      .offline = given.offline != 0};
  for (uint64_t i = 0; i < given.parameter_count; ++i)
    request.parameters.emplace_back(from_abi(given.parameters[i]));
  auto execution = std::make_unique<Execution>(request, usable_cores());
  if (!execution->is_sound())
    throw Error("'{}' did not load", request.package).hint("correct the faults above");
  return execution.release();
}

void describe(const Task& task, const TaskResult& result, const weir_task_sink& sink) {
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
  const weir_task_info info{sizeof info,           to_abi(task.path), to_abi(task.type()),
                            to_abi(result.status), ports.data(),      ports.size(),
                            counters.data(),       counters.size(),   after.data(),
                            after.size(),          task.node};
  sink.put(sink.self, &info);
}

void inspect(Execution& execution, const weir_task_sink& sink) {
  std::vector<std::pair<const Task*, TaskResult>> tasks;
  std::unique_lock lock(execution.mutex);
  walk_tasks(execution.package.root(), [&](const Task& task, size_t /*depth*/) {
    tasks.emplace_back(&task, task.result);
    return true;
  });
  lock.unlock();
  for (const auto& [task, result] : tasks) describe(*task, result, sink);
}

const YamlNode& keep_yaml(std::string_view path) {
  static std::mutex mutex;
  static std::vector<std::unique_ptr<YamlFile>> files;
  const std::lock_guard lock(mutex);
  Diagnostics faults;
  const YamlFile& file = *files.emplace_back(read_yaml(std::string(path), faults));
  faults.flush();
  if (faults.error_count() > 0) throw Error("'{}' did not load", path).hint("correct the faults above");
  return file.root;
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
            const std::lock_guard lock(execution->mutex);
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
        }};

}  // namespace weir::core
