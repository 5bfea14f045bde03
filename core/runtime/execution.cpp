#include "core/runtime/execution.hpp"

#include <weir/kit/print.hpp>

#include "core/package/overlay.hpp"
#include "core/package/parameters.hpp"
#include "core/package/selection.hpp"
#include "core/platform/platform.hpp"
#include "core/runtime/run_lock.hpp"
#include "core/runtime/runner.hpp"
#include "core/validation/validation.hpp"

#include <filesystem>
#include <random>

using weir::Error;
using weir::Instance;
namespace core = weir::core;
namespace fs = std::filesystem;

namespace {

void warn_of_faults(const std::function<void()>& step) {
  try {
    step();
  } catch (...) {
    core::Diagnostic warning = core::diagnose(Error::current());
    warning.is_error = false;
    core::log(warning);
  }
}

// The task's own variables, within those of the containers around it.
core::Frame::Pointer scope_of(const core::Task& task) {
  if (task.parent == nullptr) return task.package->context->variables;
  return core::Frame::within(core::Frame::within(scope_of(*task.parent), task.parent->child_variables),
                             task.variables);
}

}  // namespace

std::string core::new_execution_id() {
  std::random_device source;
  const std::array<uint32_t, 3> bits{source(), source(), source()};
  return kit::to_text(Value::of(WEIR_BYTES, bits));
}

void core::walk_tasks(const Task& container, const std::function<bool(const Task&, size_t)>& visit,
                      size_t depth) {
  const auto enter = [&](const Task* task) {
    if (task != nullptr && visit(*task, depth)) walk_tasks(*task, visit, depth + 1);
  };
  const Task* before = container.handler("before");
  enter(before);
  for (const Task* child : container.children) enter(child);
  for (const Package* called : container.called) walk_tasks(called->root(), visit, depth);
  for (const Task* handler : container.handlers) enter(handler == before ? nullptr : handler);
}

weir_execution::weir_execution(const core::LoadRequest& request, size_t threads)
    : id(request.execution_id.empty() ? core::new_execution_id() : request.execution_id),
      state_folder(core::state_folder()),
      workers(threads),
      sessions(*this),
      request_(request) {
  diagnostics.listener = [this](const core::Diagnostic& found) { events.add(found); };
  for (const core::Registry::Library& library : core::registry().faulty()) {
    const core::Document file{library.path, "", {}};
    core::Diagnostic warning = core::diagnose(library.fault.value(), {&file});
    warning.is_error = false;
    core::log(warning);
  }
  load(package, request);
  if (!package.tasks.empty()) {
    core::select_tasks(package, request);
    core::check_environment_names(package, packages(), request);
    check_environment(0);
    core::check_transactions(own_context(), package.faults, false);
  }
  diagnostics.take_from(package.faults);
}

weir_execution::~weir_execution() { sessions.drop_all(); }

void weir_execution::load(core::Package& target, const core::LoadRequest& request) {
  std::error_code missing;
  target.path = core::original_of(fs::canonical(request.package, missing));
  core::load_package(request, core::registry(), target);
  if (target.tasks.empty()) return;
  target.context = std::make_shared<weir_context>(*this, target.root(), nullptr, WEIR_STAGE_RUN);
  core::check_structure(target);
}

// A name in the environment may be for any package of the run, so this waits until they are loaded.
void weir_execution::check_environment(size_t first_called) {
  for (size_t i = first_called; i < called_.size(); ++i) {
    core::Package& called = called_[i].package;
    if (!called.tasks.empty()) core::check_environment_names(called, packages(), called_[i].request);
    diagnostics.take_from(called.faults);
  }
}

const core::Package& weir_execution::called_package(const weir_context& caller, const std::string& file,
                                                    const weir_node* arguments) {
  constexpr size_t most_called = 10'000;
  const std::scoped_lock loading(loading_);
  const core::Package*& known = called_by_[{&caller.task, file}];
  if (known == nullptr) {
    const size_t first = called_.size();
    if (first == most_called)
      throw Error("the run would load more than {} packages", most_called)
          .hint("call fewer, or call them in loops");
    Called& called = called_.emplace_back();
    known = &called.package;
    called.package.caller = &caller.task;
    called.request = {.package = core::original_of(file) != file ? file : fs::proximate(file).string(),
                      .environment = request_.environment,
                      .arguments = arguments,
                      .offline = request_.offline,
                      .needs_parameters = request_.needs_parameters};
    load(called.package, called.request);
    if (known->faults.error_count() == 0) {
      const std::scoped_lock lock(mutex);
      caller.task.called.push_back(known);
    }

    if (caller.stage != WEIR_STAGE_LOAD) check_environment(first);
  }
  return *known;
}

std::vector<const core::Package*> weir_execution::packages() {
  const std::scoped_lock loading(loading_);
  std::vector<const core::Package*> all{&package};
  for (const Called& called : called_) {
    if (!called.package.tasks.empty()) all.push_back(&called.package);
  }
  return all;
}

bool weir_execution::is_sound() {
  diagnostics.flush();
  return diagnostics.error_count() == 0;
}

bool weir_execution::is_cancelled() const { return cancelled_ || core::interrupted(); }

const Instance* weir_execution::shared(std::string_view kind, std::string_view type) {
  const std::scoped_lock lock(shared_mutex_);
  const std::pair<std::string, std::string> key(kind, type);
  if (const auto found = shared_.find(key); found != shared_.end()) return &found->second;
  if (kind == "observer") return nullptr;
  return &shared_.emplace(key, Instance(core::registry().require(kind, type), &own_context(), nullptr))
              .first->second;
}

std::vector<const Instance*> weir_execution::instances_of(std::string_view kind) {
  const std::scoped_lock lock(shared_mutex_);
  std::vector<const Instance*> found;
  for (const auto& [key, instance] : shared_) {
    if (key.first == kind) found.push_back(&instance);
  }
  return found;
}

void weir_execution::add_observer(const weir_extension& observer, const weir_node& options) {
  diagnostics.attempt({}, [&] {
    Instance instance(observer, &own_context(), &options);
    weir::call(instance.table<weir_observer_table>(WEIR_OBSERVER_TABLE).attach, instance.get(),
               &own_context(), this);
    const std::scoped_lock lock(shared_mutex_);
    shared_.emplace(std::pair("observer", std::string(weir::from_abi(observer.type))), std::move(instance));
  });
}

void weir_execution::check_before_run(weir_context& context) {
  core::check_outside_world(context);
  if (diagnostics.error_count() == 0) core::check_transactions(own_context(), diagnostics, true);
}

bool weir_execution::validate() {
  if (package.tasks.empty()) return is_sound();
  weir_context context(own_context(), package.root(), own_context().variables);
  check_before_run(context);
  return is_sound();
}

void weir_execution::recover() {
  prepared.recover(own_context());
  for (const std::string& type : core::registry().types("resource")) {
    std::error_code absent;
    if (fs::is_empty(fs::path(state_folder) / "resources" / type, absent) || absent) continue;
    const Instance& resource = *shared("resource", type);
    weir::call(resource.table<weir_resource_table>(WEIR_RESOURCE_TABLE).recover, resource.get(),
               &own_context());
  }
}

uint32_t weir_execution::recover_alone() {
  if (!is_sound()) return WEIR_REFUSED;

  own_context().attempt([&] { recover(); });
  prepared.report_strays(own_context());
  close(false);
  return own_context().failed ? WEIR_RUN_FAILED : WEIR_SUCCEEDED;
}

size_t weir_execution::called_count() {
  const std::scoped_lock loading(loading_);
  return called_.size();
}

void weir_execution::start_observers() {
  for (const Instance* observer : instances_of("observer")) {
    weir::call(observer->table<weir_observer_table>(WEIR_OBSERVER_TABLE).start, observer->get(),
               &own_context());
    spans.tell(*observer);
  }
  tell_recorders([this](const weir_observer_table& table, void* recorder) {
    weir::call(table.start, recorder, &own_context());
  });
}

void weir_execution::tell_recorders(const std::function<void(const weir_observer_table&, void*)>& tell) {
  for (const Instance* recorder : instances_of("recorder"))
    warn_of_faults([&] { tell(recorder->table<weir_observer_table>(WEIR_OBSERVER_TABLE), recorder->get()); });
}

void weir_execution::add_recorders() {
  for (const std::string& type : core::registry().types("recorder")) {
    warn_of_faults([&] {
      Instance recorder(core::registry().require("recorder", type), package.context.get(), nullptr);
      weir::call(recorder.table<weir_observer_table>(WEIR_OBSERVER_TABLE).attach, recorder.get(),
                 package.context.get(), this);
      const std::scoped_lock lock(shared_mutex_);
      shared_.emplace(std::pair("recorder", type), std::move(recorder));
    });
  }
}

void weir_execution::end_observers(uint32_t result) {
  const auto end = [result](const weir_observer_table& table, void* observer) {
    weir::call(table.end, observer, result);
  };
  for (const Instance* observer : instances_of("observer"))
    warn_of_faults([&] { end(observer->table<weir_observer_table>(WEIR_OBSERVER_TABLE), observer->get()); });
  tell_recorders(end);
}

void weir_execution::close(bool has_succeeded) {
  own_context().attempt([&] { sessions.close_retained(); });
  // Markers are kept until no resource can ask for them. Left behind, they do no harm.
  try {
    if (!checkpoint.close(has_succeeded && !own_context().failed)) sessions.keep_markers();
  } catch (Error& error) {
    sessions.keep_markers();
    own_context().log(WEIR_LOG_WARNING, error.within("cannot write its checkpoint").message());
  }
  try {
    for (const Instance* resource : instances_of("resource"))
      weir::call(resource->table<weir_resource_table>(WEIR_RESOURCE_TABLE).close, resource->get(),
                 &own_context());
    if (prepared.close()) sessions.forget_markers();
  } catch (...) {
    own_context().log(WEIR_LOG_WARNING, Error::current().message());
  }
}

uint32_t weir_execution::rehearse(std::string_view path, std::span<const weir_binding> variables) {
  if (!is_sound()) return WEIR_REFUSED;
  const core::Task& task = core::task_at(package, path);
  weir_context context(own_context(), task, scope_of(task));
  for (const weir_binding& variable : variables)
    core::set_variable(context, weir::from_abi(variable.name), weir::Value(variable.value));
  core::rehearse_task(context);
  close(false);
  return !context.failed ? WEIR_SUCCEEDED : is_cancelled() ? WEIR_CANCELLED : WEIR_RUN_FAILED;
}

uint32_t weir_execution::run(std::string_view path, std::span<const weir_binding> variables,
                             const core::ResumeRequest& resume) {
  if (std::exchange(has_run_, true))
    throw Error("an execution runs only once").hint("load the package again");
  if (diagnostics.error_count() > 0) {
    validate();
    return WEIR_REFUSED;
  }
  const core::Task& task = core::task_at(package, path);
  weir_context context(own_context(), task, scope_of(task));
  for (const weir_binding& variable : variables)
    core::set_variable(context, weir::from_abi(variable.name), weir::Value(variable.value));

  core::RunLock lock;
  auto start = core::Checkpoint::Start::anew;
  context.attempt([&] {
    if (path.empty()) lock = core::lock_run(context);
    if (path.empty() && request_.only.empty() && request_.from.empty())
      start = checkpoint.open(context, resume);
  });
  if (context.failed) return is_cancelled() ? WEIR_CANCELLED : WEIR_REFUSED;
  if (start == core::Checkpoint::Start::finished_already) {
    context.log(WEIR_LOG_INFO, weir::format("the run '{}' has succeeded already", resume.run_key));
    return WEIR_SUCCEEDED;
  }

  // What the finished tasks needed may be gone, so a resumed run checks each task only when it is reached.
  is_resumed = start == core::Checkpoint::Start::resumed;
  if (context.attempt([&] { recover(); }) && !is_resumed) check_before_run(context);
  bool is_recorded = false;
  const bool is_ready = is_sound() && !context.failed && context.attempt([&] {
    start_observers();
    is_recorded = checkpoint.begin(context);
  });
  is_ready ? core::run_task(context, is_recorded ? 1 : 0)
           : core::run_handler(context, "on_failure", context.failure);
  const bool has_succeeded =
      is_ready && (!context.failed || (task.continue_on_error && !context.is_stopping()));
  close(has_succeeded);
  if (has_succeeded && !own_context().failed) return WEIR_SUCCEEDED;
  return is_cancelled() ? WEIR_CANCELLED : is_ready ? WEIR_RUN_FAILED : WEIR_REFUSED;
}
