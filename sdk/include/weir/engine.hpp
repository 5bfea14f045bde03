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
  bool is_delayed = false;
  bool is_disabled = false;
  uint64_t running = 0;
  uint64_t runs = 0;
  double seconds = 0;
  int64_t started = 0;
  int64_t ended = 0;
  std::string error{};
};

struct ExecutionInfo {
  struct Parameter {
    std::string name;
    Value value;
    bool is_secret;
    bool is_given;
  };
  std::string id;
  bool was_planned = false;
  int64_t started = 0;
  std::string name;
  std::string path;
  std::string environment;
  std::vector<Parameter> parameters;
};

struct Event {
  int64_t time;
  std::string level;
  std::string task;
  std::string message;
  std::string hint;
  std::string file;
  uint64_t line;
  uint64_t column;
};

namespace detail {
inline const weir_engine_table& engine() { return host_table<weir_engine_table>(WEIR_ENGINE_TABLE); }
inline std::string text_of(weir_str lent) { return std::string(from_abi(lent)); }
inline std::vector<weir_str> lend(const std::vector<std::string>& texts) {
  std::vector<weir_str> lent;
  for (const std::string& text : texts) lent.push_back(to_abi(text));
  return lent;
}
}  // namespace detail

// What the host offers apart from any execution.
namespace host {

inline Declarations declarations() {
  Declarations all;
  const weir_extension_sink sink{&all, [](void* self, const weir_extension* extension) {
                                   static_cast<Declarations*>(self)->push_back(extension);
                                 }};
  call(detail::engine().declarations, &sink);
  return all;
}
inline const weir_extension& find_type(std::string_view kind, std::string_view type) {
  const weir_extension* extension = nullptr;
  call(detail::engine().find_type, to_abi(kind), to_abi(type), &extension);
  return *extension;
}

inline Node read_yaml(std::string_view path) {
  const weir_node* root = nullptr;
  call(detail::engine().read_yaml, to_abi(path), &root);
  return root;
}
inline uint32_t shape_of(Node node) { return detail::engine().shape_of(node); }
inline uint64_t line_of(Node node) { return detail::engine().line_of(node); }
inline Node parse_expression(std::string_view text) {
  const weir_node* expression = nullptr;
  call(detail::engine().parse_expression, to_abi(text), &expression);
  return expression;
}

inline std::string fact(std::string_view name) {
  std::string text;
  const weir_text_sink sink = sink_into(text);
  detail::engine().fact(to_abi(name), &sink);
  return text;
}
inline std::string new_id() {
  std::string id;
  const weir_text_sink sink = sink_into(id);
  detail::engine().new_id(&sink);
  return id;
}
inline void overlay(std::string_view folder, std::string_view copy) {
  detail::engine().overlay(to_abi(folder), to_abi(copy));
}
inline std::string locate_code(std::string_view path) {
  std::string found;
  const weir_text_sink sink = sink_into(found);
  call(detail::engine().locate_code, to_abi(path), &sink);
  return found;
}
inline uint32_t run_program(const std::vector<std::string>& arguments, std::string_view id) {
  uint32_t exit_code = WEIR_REFUSED;
  call(detail::engine().main, detail::lend(arguments).data(), arguments.size(), to_abi(id), &exit_code);
  return exit_code;
}

}  // namespace host

// Copies refer to the same execution.
class Execution {
 public:
  // One that someone else owns.
  explicit Execution(weir_execution* execution)
      : execution_(execution, [](weir_execution* /*borrowed*/) {}) {}

  // Each parameter is NAME=VALUE.
  explicit Execution(std::string_view package, const std::vector<std::string>& parameters = {},
                     std::string_view environment = {}, bool offline = false, bool keeps_faults = false) {
    const std::vector<weir_str> lent = detail::lend(parameters);
    const weir_load_request request{sizeof request, to_abi(package),   to_abi(environment),   lent.data(),
                                    lent.size(),    offline ? 1U : 0U, keeps_faults ? 1U : 0U};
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
  ExecutionInfo info() const {
    ExecutionInfo copy;
    const weir_execution_sink sink{
        &copy, [](void* self, const weir_execution_info* given) {
          using detail::text_of;
          ExecutionInfo& target = *static_cast<ExecutionInfo*>(self) = {text_of(given->id),
                                                                        given->was_planned != 0,
                                                                        given->started,
                                                                        text_of(given->name),
                                                                        text_of(given->path),
                                                                        text_of(given->environment),
                                                                        {}};
          for (uint64_t i = 0; i < given->parameter_count; ++i) {
            const weir_parameter& parameter = given->parameters[i];
            target.parameters.push_back({text_of(parameter.name), Value(parameter.value),
                                         parameter.is_secret != 0, parameter.is_given != 0});
          }
        }};
    call(engine().describe, execution_.get(), &sink);
    return copy;
  }
  // Those since the last call.
  std::vector<Event> events() const {
    std::vector<Event> copies;
    const weir_event_sink sink{
        &copies, [](void* self, const weir_event* event) {
          using detail::text_of;
          static_cast<std::vector<Event>*>(self)->push_back(
              {event->time, text_of(event->level), text_of(event->task), text_of(event->message),
               text_of(event->hint), text_of(event->file), event->line, event->column});
        }};
    engine().events(execution_.get(), &sink);
    return copies;
  }
  weir_execution* abi() const { return execution_.get(); }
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

 private:
  static const weir_engine_table& engine() { return detail::engine(); }

  static TaskInfo copy_of(const weir_task_info& task) {
    const auto text = detail::text_of;
    TaskInfo info{
        text(task.path), text(task.type),      text(task.status),     {},           {},        {},
        task.settings,   task.is_delayed != 0, task.is_disabled != 0, task.running, task.runs, task.seconds,
        task.started,    task.ended,           text(task.error)};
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
  virtual void end(uint32_t /*result*/) {}
  // Any thread. They must not throw.
  virtual void enter(std::string_view /*task*/, std::string_view /*part*/, std::string_view /*step*/) {}
  virtual void leave(uint64_t /*rows*/) {}

  static const void* table(std::string_view id) {
    static constexpr weir_observer_table table{
        sizeof table,
        [](void* self, weir_context* context, weir_execution* execution, const weir_report* report) {
          return guard(report,
                       [&] { static_cast<Observer*>(self)->attach(Context(context), Execution(execution)); });
        },
        detail::with_context<Observer, &Observer::start>,
        [](void* self, uint32_t result, const weir_report* report) {
          return guard(report, [&] { static_cast<Observer*>(self)->end(result); });
        },
        [](void* self, weir_str task, weir_str part, weir_str step) {
          static_cast<Observer*>(self)->enter(from_abi(task), from_abi(part), from_abi(step));
        },
        [](void* self, uint64_t rows) { static_cast<Observer*>(self)->leave(rows); }};
    return id == WEIR_OBSERVER_TABLE ? &table : nullptr;
  }
};

}  // namespace weir
