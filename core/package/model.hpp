// A loaded package.
#pragma once

#include <weir/context.hpp>

#include "core/package/yaml.hpp"

#include <chrono>
#include <deque>
#include <map>

namespace weir::core {

using Clock = std::chrono::steady_clock;

struct Variable {
  std::string name;
  Value value{};          // at the start; it gives the type too
  bool has_value = true;  // a loop's has none before the loop runs
  bool has_type = true;   // if not, its expression gives one
  bool is_sound = true;
  bool keeps_given = false;           // see Slot::as_given
  const YamlNode* start = nullptr;    // holds ${{ }}, and is evaluated when its task starts
  const YamlNode* formula = nullptr;  // is evaluated each time that it is read

  mutable bool was_read = false;

  bool is_parameter = false;
  bool is_required = false;
  bool is_path = false;
  bool is_sensitive = false;
};

// Those of one scope.
class Variables {
 public:
  void add(Variable variable) {
    if (positions_.emplace(variable.name, all_.size()).second) all_.push_back(std::move(variable));
  }
  std::optional<size_t> find(std::string_view name) const {
    const auto found = positions_.find(name);
    return found == positions_.end() ? std::nullopt : std::optional(found->second);
  }
  const std::vector<Variable>& all() const { return all_; }
  Variable& at(size_t position) { return all_[position]; }

 private:
  std::vector<Variable> all_;
  std::map<std::string, size_t, std::less<>> positions_;
};

enum class TransactionOption : uint8_t { supported, required, not_supported };

// In the order of their bits in the ABI.
inline constexpr std::array<std::string_view, 5> isolation_names{
    "read_uncommitted", "read_committed", "repeatable_read", "serializable", "snapshot"};

struct Constraint {
  enum class Wants : uint8_t { success, failure, completion };

  size_t predecessor = 0;  // among its siblings
  Wants wants = Wants::success;
  const YamlNode* condition = nullptr;
};

// A task's runs, added up over the passes of any loops around it.
struct TaskResult {
  std::string_view status = "not_run";  // "failed" if any run failed and was not tried again
  uint64_t runs = 0;
  double seconds = 0;
  Counters counters;
  std::string error;
  std::vector<std::string> messages;  // sent to it, and not yet received

  size_t running = 0;
  Clock::time_point first_started;
  Clock::time_point last_ended;
  Clock::time_point started;  // this and the rest are of the latest run
  uint64_t done = 0;
  uint64_t total = 0;
  uint64_t rows = 0;
};

struct Package;

// The package itself is a task too, the root, and so is each handler. Those have no extension.
struct Task {
  Package* package = nullptr;
  size_t index = 0;  // in Package::tasks
  std::string name;
  std::string path;
  const YamlNode* node = nullptr;
  const weir_extension* extension = nullptr;
  bool is_sound = true;  // its own settings loaded without a fault
  bool is_handler = false;
  bool is_pure = false;  // nothing in it has a side effect

  bool disabled = false;
  bool delay_validation = false;
  bool continue_on_error = false;
  bool join_any = false;
  TransactionOption transaction = TransactionOption::supported;
  const YamlNode* condition = nullptr;
  uint32_t isolation = 0;  // of a transaction that it starts
  const YamlNode* timeout = nullptr;
  const YamlNode* retry = nullptr;
  const YamlNode* max_parallel = nullptr;
  std::vector<Constraint> after;
  Variables variables;

  Task* parent = nullptr;
  std::vector<Task*> children;
  std::vector<Task*> handlers;

  // Declared by its plugin, on load.
  Variables child_variables;
  std::vector<Port> ports;

  // Guarded by the execution's mutex.
  mutable TaskResult result;
  mutable std::vector<const Package*> called;

  std::string_view type() const {
    return is_handler ? "handler" : parent == nullptr ? "package" : text_of(*node, "type");
  }
  const Task* handler(std::string_view event) const {
    const auto found =
        std::ranges::find_if(handlers, [event](const Task* one) { return one->name == event; });
    return found == handlers.end() ? nullptr : *found;
  }
  // For messages.
  std::string title() const {
    if (parent == nullptr) return format("package '{}'", name);
    if (is_handler) return format("handler '{}'", path);
    return extension == nullptr ? format("task '{}'", path) : format("task '{}' ({})", path, type());
  }
  // For the log.
  std::string label() const { return parent == nullptr ? title() : path; }
};

struct Connection {
  std::string name;
  const YamlNode* node = nullptr;
  const weir_extension* connector = nullptr;
  bool is_sound = false;
  bool retain = false;
  bool delay_validation = false;
  bool read_only = false;
};

struct Package {
  std::string path;              // canonical
  const Task* caller = nullptr;  // the task that runs it, if one does
  std::unique_ptr<YamlFile> file;
  std::unique_ptr<YamlFile> environment;
  std::vector<std::unique_ptr<YamlFile>> included;
  std::string timezone;
  std::string collation;  // empty for the order of code points
  std::map<std::string, Connection, std::less<>> connections;
  std::vector<std::unique_ptr<Task>> tasks;  // in the order of the file; the root is first

  Diagnostics faults;  // of its structure
  // For what belongs to no task. It sees the package's variables.
  std::shared_ptr<weir_context> context;

  const Task& root() const { return *tasks[0]; }
  const Connection* find_connection(std::string_view name) const {
    const auto found = connections.find(name);
    return found == connections.end() ? nullptr : &found->second;
  }
};

}  // namespace weir::core
