#include "core/runtime/calls.hpp"

#include <weir/kit/os.hpp>
#include <weir/kit/print.hpp>

#include "core/expression/kernels.hpp"
#include "core/output/secrets.hpp"
#include "core/package/overlay.hpp"
#include "core/package/variables.hpp"
#include "core/runtime/execution.hpp"
#include "core/runtime/run_lock.hpp"
#include "core/runtime/runner.hpp"
#include "core/validation/validation.hpp"

#include <filesystem>

namespace weir::core {

namespace {

constexpr size_t max_depth = 32;

// The packages that have led to this task, with its own.
std::vector<std::string> chain_of(const Task* task) {
  std::vector<std::string> chain;
  for (; task != nullptr; task = task->package->caller) chain.push_back(task->package->path);
  return chain;
}

Error has_faults(const Package& package) {
  return Error("'{}' has faults", package.file->document.name).hint("correct those that are listed for it");
}

Value argument_for(const TaskContext& caller, const YamlNode& argument, const Variable& parameter) {
  // A literal is taken as it is spelt, so that it can become whichever type the parameter has.
  const Value given = argument.is_constant ? Value::of_text(argument.text) : value_of(caller, argument);
  if (given.is_null()) return Value(parameter.value.type());
  if (parameter.is_sensitive) add_secret(kit::to_text(given));
  return parameter.is_path ? value_from(kit::to_text(given), parameter, argument.place.document->folder)
                           : convert_exactly(given, parameter.value.type());
}

// Before the run, an argument that has no value yet fails only the checks that need it.
Frame::Pointer bind_arguments(const TaskContext& caller, const Package& package, const YamlNode* arguments) {
  Frame::Pointer frame = Frame::within(nullptr, package.root().variables);
  if (arguments == nullptr) return frame;
  for (const YamlNode& argument : arguments->children) {
    try {
      const Frame::Found parameter = Frame::require(frame, argument.key);
      parameter.slot = {argument_for(caller, argument, parameter.declared)};
      if (parameter.slot.value.is_null() && parameter.declared.is_required) {
        parameter.slot.has_value = false;
        throw Error("it is required, and is NULL").hint("give it a value");
      }
    } catch (Error& error) {
      if (!caller.is_before_run || argument.is_constant)
        throw error.at(&argument).within(format("parameter '{}'", argument.key));
    }
  }
  return frame;
}

void run_called(TaskContext& root, size_t loaded_before) {
  RunLock lock;
  if (!root.attempt([&] { lock = lock_run(root); })) return;
  root.execution.checkpoint.require_same(*root.task.package);
  if (!root.execution.is_resumed) check_outside_world(root);
  // What has only now been loaded is new to the transaction around it. A conflict stays a fault of the
  // package.
  Diagnostics& faults = root.task.package->faults;
  if (root.execution.called_count() > loaded_before) check_transactions(root, faults, true);
  root.execution.diagnostics.take_from(faults);
  root.execution.diagnostics.flush();
  if (faults.error_count() > 0) throw has_faults(*root.task.package);
  root.failed ? run_handler(root, "on_failure", root.failure)
              : run_task(root, step_within(root.outer->inner_key, root.task.package->path));
}

}  // namespace

void call_package(TaskContext& context, const YamlNode& path, const YamlNode* arguments) {
  const bool is_loading = context.stage == WEIR_STAGE_LOAD;
  const bool is_running = context.stage == WEIR_STAGE_RUN;
  // The check just before the task is the called package's own check before its run.
  if (is_loading ? !path.is_constant || context.task.disabled : !is_running && !context.is_before_run) return;
  try {
    const std::string file = stand_in_for(value_of(context, path).text());
    if (is_loading && !kit::status_of(file)) return;  // an earlier task may make it
    kit::require_file(file);
    const std::vector<std::string> chain = chain_of(&context.task);
    if (!is_running &&
        std::count(chain.begin(), chain.end(), original_of(std::filesystem::canonical(file))) > 0)
      return;
    if (chain.size() > max_depth)
      throw Error("packages call each other more than {} deep", max_depth)
          .hint("give the call an 'if' that ends it");

    const size_t loaded_before = context.execution.called_count();
    const Package& package = context.execution.called_package(context, file, arguments);
    if (package.faults.error_count() > 0) throw has_faults(package);
    if (is_loading) return;
    TaskContext root(context, package.root(), bind_arguments(context, package, arguments));
    is_running ? run_called(root, loaded_before) : check_outside_world(root);
    if (!is_running || !root.task.continue_on_error || root.is_stopping()) context.share_fate_of(root);
  } catch (Error& error) {
    throw error.at(&path);
  }
}

}  // namespace weir::core
