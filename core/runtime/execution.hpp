// One run of one package, from loading to its result.
#pragma once

#include <weir/abi/engine.h>

#include "core/checkpoint/checkpoint.hpp"
#include "core/package/loader.hpp"
#include "core/runtime/events.hpp"
#include "core/runtime/spans.hpp"
#include "core/runtime/values.hpp"
#include "core/runtime/workers.hpp"
#include "core/transaction/prepared_log.hpp"
#include "core/transaction/sessions.hpp"

namespace weir::core {

// The process's registry, with the host's tables.
Registry& registry();

std::string new_execution_id();

// Calls `visit(task, depth)` for each task within this one, or in a package that one of those calls, and
// goes into those for which it returns true. Hold the execution's mutex.
void walk_tasks(const Task& container, const std::function<bool(const Task&, size_t depth)>& visit,
                size_t depth = 0);

}  // namespace weir::core

struct weir_execution {
 public:
  // Loads the package and checks its structure. What is wrong is printed by is_sound, validate or run.
  weir_execution(const weir::core::LoadRequest& request, size_t threads);
  weir_execution(const weir_execution&) = delete;
  weir_execution& operator=(const weir_execution&) = delete;
  ~weir_execution();

  bool is_sound();
  // `options` holds its settings, and lasts as long as this does.
  void add_observer(const weir_extension& observer, const weir_node& options);
  void add_recorders();
  // And the recorders.
  void end_observers(uint32_t result);
  bool validate();
  // Only settles what dead runs left, and reports what it cannot. Returns an exit code.
  uint32_t recover_alone();
  // Recovers, validates and runs the task at `path`, or all if that is empty. Returns an exit code.
  uint32_t run(std::string_view path = {}, std::span<const weir_binding> variables = {},
               const weir::core::ResumeRequest& resume = {});
  // Tries that task alone, and keeps nothing of it.
  uint32_t rehearse(std::string_view path, std::span<const weir_binding> variables);

  // Any thread may call the rest.
  void cancel() { cancelled_ = true; }
  bool is_cancelled() const;
  // Starts no further task, because a transaction's outcome is left to recovery.
  void halt() { halted_ = true; }
  bool is_halted() const { return halted_; }

  // It is loaded once for each task that calls it. It may have faults.
  const weir::core::Package& called_package(const weir_context& caller, const std::string& file,
                                            const weir_node* arguments);
  size_t called_count();
  // The package and those that it has been found to call.
  std::vector<const weir::core::Package*> packages();

  const weir::core::LoadRequest& request() const { return request_; }
  // For what belongs to no task, such as recovery.
  weir_context& own_context() const { return *package.context; }
  // The one instance of a resource, made on first use, or of an observer, which may be null.
  const weir::Instance* shared(std::string_view kind, std::string_view type);
  std::string next_transaction_id() { return weir::format("{}-{}", id, ++transactions_); }

  const std::string id;
  const std::string state_folder;
  const weir::core::Clock::time_point started = weir::core::Clock::now();
  const std::chrono::system_clock::time_point start_time = std::chrono::system_clock::now();
  weir::core::EventLog events;
  weir::core::Spans spans;
  weir::core::Diagnostics diagnostics;
  weir::core::Package package;
  weir::core::Workers workers;
  weir::core::Sessions sessions;
  weir::core::PreparedLog prepared{*this};
  weir::core::ProgramCache programs;
  weir::core::Checkpoint checkpoint;
  bool is_resumed = false;

  std::mutex mutex;      // guards variables, counters and results
  std::mutex assigning;  // so that parallel branches can count in one variable

 private:
  void load(weir::core::Package& target, const weir::core::LoadRequest& request);
  void check_environment(size_t first_called);
  void check_before_run(weir_context& context);
  std::vector<const weir::Instance*> instances_of(std::string_view kind);
  void recover();
  void start_observers();
  void tell_recorders(const std::function<void(const weir_observer_table&, void*)>& tell);
  void close(bool has_succeeded);

  const weir::core::LoadRequest request_;
  std::atomic<bool> cancelled_ = false;
  std::atomic<bool> halted_ = false;
  std::atomic<uint64_t> transactions_ = 0;
  bool has_run_ = false;

  struct Called {
    weir::core::Package package;
    weir::core::LoadRequest request;
  };
  std::recursive_mutex loading_;
  std::deque<Called> called_;  // guarded by loading_, as is the next
  std::map<std::pair<const weir::core::Task*, std::string>, const weir::core::Package*> called_by_;

  std::mutex shared_mutex_;
  std::map<std::pair<std::string, std::string>, weir::Instance> shared_;  // guarded by shared_mutex_
};
