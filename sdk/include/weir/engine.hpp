// Driving the host, and the kinds of extension that do so. <weir/abi/engine.h> is the contract.
#pragma once

#include <weir/abi/engine.h>
#include <weir/plugin.hpp>

namespace weir {

struct TaskInfo {
  struct Constraint {
    std::string task;
    std::string result;
    std::string condition;
  };
  std::string path;
  std::string type;
  std::string status;
  std::vector<Port> ports;
  std::vector<std::pair<std::string, uint64_t>> counters;
  std::vector<Constraint> after;
  Node settings;
};

// Copies refer to the same execution.
class Execution {
 public:
  // One that someone else owns.
  explicit Execution(weir_execution* execution)
      : execution_(execution, [](weir_execution* /*borrowed*/) {}) {}

  // Each parameter is NAME=VALUE.
  explicit Execution(std::string_view package, const std::vector<std::string>& parameters = {},
                     std::string_view environment = {}, bool offline = false) {
    std::vector<weir_str> lent;
    lent.reserve(parameters.size());
    for (const std::string& parameter : parameters) lent.push_back(to_abi(parameter));
    const weir_load_request request{sizeof request, to_abi(package), to_abi(environment),
                                    lent.data(),    lent.size(),     offline ? 1U : 0U};
    weir_execution* loaded = nullptr;
    call(engine().load, &request, &loaded);
    execution_.reset(loaded, engine().destroy);
  }

  std::vector<TaskInfo> tasks() const {
    std::vector<TaskInfo> tasks;
    const weir_task_sink sink{&tasks, [](void* self, const weir_task_info* task) {
                                static_cast<std::vector<TaskInfo>*>(self)->push_back(copy_of(*task));
                              }};
    call(engine().inspect, execution_.get(), &sink);
    return tasks;
  }
  bool validate() const {
    int32_t valid = 0;
    call(engine().validate, execution_.get(), &valid);
    return valid != 0;
  }
  // Returns WEIR_SUCCEEDED or another exit code.
  uint32_t run(std::string_view path = {}, const std::vector<weir_binding>& variables = {}) const {
    uint32_t result = WEIR_RUN_FAILED;
    call(engine().run, execution_.get(), to_abi(path), variables.data(), variables.size(), &result);
    return result;
  }
  uint32_t rehearse(std::string_view path, const std::vector<weir_binding>& variables = {}) const {
    uint32_t result = WEIR_RUN_FAILED;
    call(engine().rehearse, execution_.get(), to_abi(path), variables.data(), variables.size(), &result);
    return result;
  }
  Context context() const { return Context(engine().context(execution_.get())); }
  void cancel() const { engine().cancel(execution_.get()); }
  void send(std::string_view path, std::string_view message) const {
    call(engine().send, execution_.get(), to_abi(path), to_abi(message));
  }

  static Node read_yaml(std::string_view path) {
    const weir_node* root = nullptr;
    call(engine().read_yaml, to_abi(path), &root);
    return root;
  }
  static uint32_t shape_of(Node node) { return engine().shape_of(node); }

  static Declarations declarations() {
    Declarations all;
    const weir_extension_sink sink{&all, [](void* self, const weir_extension* extension) {
                                     static_cast<Declarations*>(self)->push_back(extension);
                                   }};
    call(engine().declarations, &sink);
    return all;
  }

 private:
  static const weir_engine_table& engine() {
    return detail::host_table<weir_engine_table>(WEIR_ENGINE_TABLE);
  }

  static TaskInfo copy_of(const weir_task_info& task) {
    const auto text = [](weir_str lent) { return std::string(from_abi(lent)); };
    TaskInfo info{text(task.path), text(task.type), text(task.status), {}, {}, {}, task.settings};
    for (uint64_t i = 0; i < task.after_count; ++i)
      info.after.push_back(
          {text(task.after[i].task), text(task.after[i].result), text(task.after[i].condition)});
    for (uint64_t i = 0; i < task.port_count; ++i) info.ports.push_back(Port::from(task.ports[i]));
    for (uint64_t i = 0; i < task.counter_count; ++i) {
      info.counters.emplace_back(text(task.counters[i].name), task.counters[i].value);
    }
    return info;
  }

  std::shared_ptr<weir_execution> execution_;
};

class Command : public Object {
 public:
  using Interface = Command;
  static constexpr std::string_view kind = "command";

  // Returns the exit code.
  virtual uint32_t run(const std::vector<std::string>& arguments) = 0;

  static const void* table(std::string_view id) {
    static constexpr weir_command_table table{
        sizeof table, [](void* self, const weir_str* given, uint64_t count, uint32_t* exit_code,
                         const weir_report* report) {
          return guard(report, [&] {
            std::vector<std::string> arguments;
            for (uint64_t i = 0; i < count; ++i) arguments.emplace_back(from_abi(given[i]));
            *exit_code = static_cast<Command*>(self)->run(arguments);
          });
        }};
    return id == WEIR_COMMAND_TABLE ? &table : nullptr;
  }
};

class Observer : public Object {
 public:
  using Interface = Observer;
  static constexpr std::string_view kind = "observer";

  virtual void attach(const Context& context, const Execution& execution) = 0;
  virtual void start(const Context& context) = 0;

  static const void* table(std::string_view id) {
    static constexpr weir_observer_table table{
        sizeof table,
        [](void* self, weir_context* context, weir_execution* execution, const weir_report* report) {
          return guard(report,
                       [&] { static_cast<Observer*>(self)->attach(Context(context), Execution(execution)); });
        },
        detail::with_context<Observer, &Observer::start>};
    return id == WEIR_OBSERVER_TABLE ? &table : nullptr;
  }
};

}  // namespace weir
