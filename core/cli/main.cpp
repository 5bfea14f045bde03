#include <weir/kit/spelling.hpp>

#include "core/cli/commands.hpp"
#include "core/output/log.hpp"
#include "core/platform/platform.hpp"
#include "core/runtime/execution.hpp"
#include "core/runtime/host_tables.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

namespace weir::core {

namespace {

using Arguments = std::vector<std::string>;

const Arguments built_in_commands{"run", "validate", "eval", "plugins", "describe", "recover"};

uint32_t run_extension(std::string_view kind, const std::string& type, const Arguments& arguments) {
  catch_interrupts();
  const Instance command(registry().require(kind, type), nullptr, nullptr);
  std::vector<weir_str> lent;
  std::ranges::transform(arguments, std::back_inserter(lent), to_abi);
  uint32_t exit_code = WEIR_REFUSED;
  call(command.table<weir_command_table>(WEIR_COMMAND_TABLE).main, command.get(), lent.data(), lent.size(),
       &exit_code);
  return exit_code;
}

uint32_t plugin_command(const Arguments& arguments) {
  if (!registry().has("command", arguments[0])) {
    Arguments known = registry().types("command");
    known.insert(known.begin(), built_in_commands.begin(), built_in_commands.end());
    throw Error("there is no command '{}'", arguments[0])
        .hint("{}", kit::suggest(arguments[0], known, "commands"));
  }
  return run_extension("command", arguments[0], {arguments.begin() + 1, arguments.end()});
}

// As from a shell's variable that was not set.
std::string not_empty(const std::string& value) { return value.empty() ? "it needs a value" : ""; }

void add_package_options(CLI::App& command, RunOptions& options) {
  command.add_option("-p,--parameter", options.request.parameters, "Sets a parameter; may be repeated")
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false);
  command
      .add_option("--env", options.request.environment,
                  "Replaces parameters and connections of the same name")
      ->type_name("FILE")
      ->check(not_empty);
  command.add_flag("--json", options.json, "Prints the result as JSON");
}

// Observers' libraries are loaded only if an option may be theirs.
void add_observer_options(CLI::App& run, const Arguments& arguments, RunOptions& options) {
  const auto may_be_theirs = [&run](const std::string& argument) {
    return argument == "-h" || argument == "--help" ||
           (argument.starts_with("--") &&
            run.get_option_no_throw(argument.substr(0, argument.find('='))) == nullptr);
  };
  if (arguments.empty() || arguments[0] != "run" || std::ranges::none_of(arguments, may_be_theirs)) return;
  for (const std::string& type : registry().types("observer"))
    options.observers.push_back({&registry().require("observer", type), {}});
  for (ObserverOptions& given : options.observers) {
    for (const weir_property* property : properties_of(*given.observer)) {
      Arguments& values = given.values[std::string(from_abi(property->name))];
      const std::string description(from_abi(property->description));
      if (property->holds == WEIR_HOLDS_BOOL) {
        run.add_flag_callback(option_name(*property), [&values] { values = {"true"}; }, description);
      } else {
        run.add_option(option_name(*property), values, description)
            ->type_name("VALUE")
            ->allow_extra_args(false);
      }
    }
  }
}

uint32_t dispatch(Arguments arguments, const std::string& execution_id) {
  if (!arguments.empty() && !arguments[0].starts_with('-') &&
      std::count(built_in_commands.begin(), built_in_commands.end(), arguments[0]) == 0) {
    return plugin_command(arguments);
  }
  // An expression may start with a minus sign, which is not an option.
  if (arguments.size() > 1 && arguments[0] == "eval") {
    for (std::string& argument : arguments) {
      if (argument.starts_with('-') && argument != "-h" && !argument.starts_with("--"))
        argument.insert(0, " ");
    }
  }

  CLI::App app("Runs data integration packages.", "weir");
  app.footer([] { return "Commands from plugins: " + join(registry().types("command")); });
  app.set_version_flag("--version", "weir " WEIR_VERSION);
  app.require_subcommand(1);
  RunOptions options;
  options.threads = usable_cores();
  options.request.execution_id = execution_id;

  CLI::App& run = *app.add_subcommand("run", "Validates a package, then runs it");
  run.add_option("package", options.request.package, "A YAML file")->required();
  add_package_options(run, options);
  run.add_option("--threads", options.threads, "By default, one for each core")->check(CLI::Range(1, 1024));
  run.add_flag_callback(
      "-q,--quiet", [] { set_log_level(WEIR_LOG_WARNING); }, "Logs only warnings and errors");
  run.add_flag_callback(
      "-v,--verbose", [] { set_log_level(WEIR_LOG_DEBUG); }, "Logs every task, even if skipped");
  CLI::Option* only = run.add_option("--only", options.request.only,
                                     "Runs only this task, within its containers; may be repeated")
                          ->type_name("TASK")
                          ->allow_extra_args(false);
  CLI::Option* from =
      run.add_option("--from", options.request.from, "Runs this task and those that follow it")
          ->type_name("TASK")
          ->check(not_empty)
          ->excludes(only);
  run.add_flag("--resume", options.resume.resumes, "Goes on with the last run that did not finish")
      ->excludes(only, from);
  run.add_option("--run-key", options.resume.run_key,
                 "Starts the run of this name, resumes it, or does nothing if it has succeeded")
      ->type_name("KEY")
      ->check(not_empty)
      ->excludes(only, from);
  run.add_option("--in-doubt", options.resume.in_doubt,
                 "Whether work took effect about which no database can be asked")
      ->check(CLI::IsMember({"committed", "rolled_back"}));
  run.add_option("--log", options.log, "By default, tree on a terminal and plain elsewhere")
      ->check(CLI::IsMember({"tree", "plain", "json"}));
  add_observer_options(run, arguments, options);

  Arguments packages;
  CLI::App& validate = *app.add_subcommand("validate", "Checks packages, and changes nothing");
  validate.add_option("package", packages, "YAML files")->required();
  add_package_options(validate, options);
  validate.add_flag("--offline", options.request.offline, "Checks the structure alone");

  CLI::App& recover =
      *app.add_subcommand("recover", "Finishes or undoes what dead runs left, and runs nothing");
  recover.add_option("package", options.request.package, "One with connections to their databases")
      ->required();
  add_package_options(recover, options);
  recover.remove_option(recover.get_option("--json"));

  std::string subject;
  CLI::App& eval = *app.add_subcommand("eval", "Prints the value of an expression");
  eval.add_option("expression", subject)->required();
  eval.add_option("--collation", options.request.collation, "Such as linguistic; by default, by code point");
  eval.add_option("--timezone", options.request.timezone, "Such as Europe/Oslo; by default, UTC");
  CLI::App& describe =
      *app.add_subcommand("describe", "Shows a type's settings, validation and transaction support");
  describe.add_option("type", subject, "Without one, the whole reference is printed in Markdown");
  app.add_subcommand("plugins", "Lists the plugins and their types");

  try {
    app.parse(Arguments(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return static_cast<uint32_t>(app.exit(error));
    throw Error("{}", error.what())
        .hint("see weir {}--help", app.get_subcommands().empty() ? "" : arguments[0] + " ");
  }
  // A reader is given the package and the whole command line, which it repeats with a translation.
  for (const std::string& package : validate.parsed() ? packages : Arguments{options.request.package}) {
    const std::string format = ascii_lower(package.substr(package.rfind('.') + 1));
    if (package.contains('.') && registry().has("reader", format)) {
      arguments.insert(arguments.begin(), package);
      return run_extension("reader", format, arguments);
    }
  }
  if (run.parsed()) return run_command(options);
  if (validate.parsed()) return validate_command(packages, options);
  if (recover.parsed()) return recover_command(options.request);
  if (eval.parsed()) return eval_command(subject, options.request);
  return describe.parsed() ? describe_command(subject) : plugins_command();
}

}  // namespace
}  // namespace weir::core

int main(int count, char** arguments) {
  try {
    weir::core::program_main = weir::core::dispatch;
    return static_cast<int>(weir::core::dispatch({arguments + 1, arguments + count}, ""));
  } catch (...) {
    weir::core::log(weir::core::diagnose(weir::Error::current()));
    return WEIR_REFUSED;
  }
}
