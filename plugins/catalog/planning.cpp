#include "planning.hpp"

#include <weir/kit/os.hpp>
#include <weir/kit/print.hpp>

#include "outbox.hpp"
#include "projects.hpp"

#include <filesystem>
#include <thread>

namespace catalog {

namespace fs = std::filesystem;
using weir::Error;

namespace {

// Returns the file to load.
std::string locate(Catalog& catalog, Plan& plan) {
  if (plan.project.empty()) return plan.path;
  const ProjectVersion chosen = use_version(catalog, plan.project, plan.version);
  plan.version = chosen.version;
  const fs::path within =
      (fs::path(chosen.folder) / plan.path).lexically_relative(chosen.folder).lexically_normal();
  if (within.string().starts_with("..") || !weir::kit::status_of(chosen.copy / within))
    throw Error("version {} of '{}' has no package '{}'", plan.version, plan.project, plan.path)
        .hint("give its path within the project");
  return chosen.copy / within;
}

weir::Execution load(const std::string& file, const Plan& plan) {
  return weir::Execution(file, plan.parameters, plan.environment, true);
}

// As the package has read them, so that a path no longer depends on the current folder.
std::vector<Change> parameters_set(const std::string& id, const weir::ExecutionInfo& loaded,
                                   const Texts& assignments) {
  std::vector<Change> changes;
  for (const auto& [name, value, is_secret, is_given] : loaded.parameters) {
    const auto sets_it = [prefix = name + "="](const std::string& assignment) {
      return assignment.starts_with(prefix);
    };
    if (std::ranges::none_of(assignments, sets_it)) continue;
    const std::string text = weir::kit::to_text(value);
    if (is_secret || looks_secret(name, text))
      throw Error("the parameter '{}' is a secret, and the catalog keeps none", name)
          .hint("give it to weir execution start with -p, or as {from_env: NAME} in an --env file");
    changes.push_back({"parameters", id, name, text, "0", "1"});
  }
  return changes;
}

// Or its default would be used in its place.
void require_secrets(const Plan& plan, const Texts& options) {
  for (const std::string& name : plan.secrets) {
    const auto gives_it = [&](const std::string& option) {
      return option.starts_with(name + "=") || option.starts_with("--parameter=" + name + "=") ||
             option.starts_with("-p" + name + "=");
    };
    if (std::ranges::none_of(options, gives_it))
      throw Error("the execution that it repeats was given the secret '{}', which was not kept", name)
          .hint("add -p {}=VALUE", name);
  }
}

// Within a transaction, this also keeps the execution from moving on.
void require_status(Catalog& catalog, const std::string& id, bool may_be_running) {
  const Rows held = catalog.run(
      "update weir_stored_executions set status = status where execution_id = $1 returning 1", {id});
  const std::string status = find_execution(catalog, id)["status"];
  if (!held.empty() && (status == "created" || (may_be_running && status == "running"))) return;
  throw Error("the execution has {}", status == "running" ? "started already" : "ended: " + status)
      .hint("make another with weir execution create --like {}", id);
}

}  // namespace

Plan plan_of(const Json& execution) {
  Plan plan{shown(execution, "path"),
            shown(execution, "environment"),
            {},
            shown(execution, "project"),
            execution["version"].is_null() ? 0 : execution["version"].get<int64_t>()};
  for (const Json& parameter : execution["parameters"]) {
    if (parameter["is_given"] != true) continue;
    const std::string name = shown(parameter, "name");
    parameter["is_secret"] == true ? plan.secrets.push_back(name)
                                   : plan.parameters.push_back(name + "=" + shown(parameter, "value"));
  }
  return plan;
}

std::string create_execution(Catalog& catalog, Plan plan) {
  const weir::ExecutionInfo loaded = load(locate(catalog, plan), plan).info();
  std::string id = weir::host::new_id();
  std::vector<Change> parameters = parameters_set(id, loaded, plan.parameters);
  for (const std::string& name : plan.secrets)
    parameters.push_back({"parameters", id, name, Cell(), "1", "1"});
  const bool has_project = !plan.project.empty();
  catalog.transaction([&] {
    catalog.run(
        "insert into weir_stored_executions (execution_id, package, path, environment, project, version, "
        "status, created) "
        "values ($1, $2, $3, nullif($4, ''), nullif($5, ''), $6, 'created', $7)",
        {id, loaded.name, loaded.path, loaded.environment, plan.project,
         has_project ? std::to_string(plan.version) : Cell(), now()});
    catalog.apply(parameters);
  });
  return id;
}

void set_parameters(Catalog& catalog, const std::string& id, const Texts& assignments) {
  Plan plan = plan_of(read_execution(catalog, id));
  plan.parameters.insert(plan.parameters.end(), assignments.begin(), assignments.end());
  const std::vector<Change> changes =
      parameters_set(id, load(locate(catalog, plan), plan).info(), assignments);
  catalog.transaction([&] {
    require_status(catalog, id, false);
    catalog.apply(changes);
  });
}

void add_tap(Catalog& catalog, const std::string& id, weir::TapInfo tap) {
  Plan plan = plan_of(read_execution(catalog, id));
  const std::string given = tap.file;
  tap.file = fs::absolute(given).lexically_normal();
  weir::Taps(load(locate(catalog, plan), plan)).check(tap);
  catalog.transaction([&] {
    require_status(catalog, id, true);
    // Before the start, a relative path is left for that to place.
    const bool is_running = find_execution(catalog, id)["status"] == "running";
    catalog.apply({{"taps", id, now().value_or("") + " " + weir::host::new_id(), tap.task, tap.output,
                    is_running ? tap.file : given, tap.filter.empty() ? Cell() : tap.filter,
                    tap.max_rows == UINT64_MAX ? Cell() : std::to_string(tap.max_rows), Cell(), Cell()}});
  });
}

uint32_t start_execution(Catalog& catalog, const std::string& id, const std::string& tap_folder,
                         const Texts& options) {
  Plan plan = plan_of(read_execution(catalog, id));
  const std::string file = locate(catalog, plan);
  catalog.transaction([&] {
    require_status(catalog, id, false);
    plan = plan_of(read_execution(catalog, id));
    require_secrets(plan, options);
    std::optional<weir::Taps> taps;
    for (const Row& row : catalog.run(
             "select tap_id, task, output, file, row_filter from weir_stored_taps where execution_id = $1",
             {id})) {
      const weir::TapInfo tap{row[0].value_or(""), row[1].value_or(""), row[2].value_or(""),
                              fs::absolute(fs::path(tap_folder) / row[3].value_or("")).lexically_normal(),
                              row[4].value_or("")};
      // The package may have changed since the tap was added.
      (taps ? *taps : taps.emplace(load(file, plan))).check(tap);
      catalog.run("update weir_stored_taps set file = $1 where execution_id = $2 and tap_id = $3",
                  {tap.file, id, tap.id});
    }
    catalog.run(
        "update weir_stored_executions set status = 'running', started = $1, heard = $1 where execution_id = "
        "$2",
        {now(), id});
  });
  Texts arguments{"run", file};
  if (!plan.environment.empty()) arguments.push_back("--env=" + plan.environment);
  for (const std::string& parameter : plan.parameters) arguments.push_back("--parameter=" + parameter);
  arguments.insert(arguments.end(), options.begin(), options.end());
  try {
    return weir::host::run_program(arguments, id);
  } catch (const Error&) {
    // Its options were wrong, so nothing has run.
    catalog.run(
        "update weir_stored_executions set status = 'created', started = null where execution_id = $1 and "
        "machine is null",
        {id});
    throw;
  }
}

void stop_execution(Catalog& catalog, const std::string& id) {
  catalog.transaction([&] {
    require_status(catalog, id, true);
    catalog.run(
        "update weir_stored_executions set is_stopping = 1, status = replace(status, 'created', 'cancelled') "
        "where execution_id = $1",
        {id});
  });
  constexpr int most_waits = 300;
  for (int waits = 0; find_execution(catalog, id)["status"] == "running"; ++waits) {
    if (waits == most_waits)
      throw Error("it has been asked to stop, and has not within 30 s")
          .hint("a rollback may take long; see weir execution show");
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    Outbox::deliver_others(catalog, SIZE_MAX);
  }
}

}  // namespace catalog
