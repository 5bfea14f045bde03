// weir plugin: starts a plugin's project, and checks what it builds.
#include <weir/engine.hpp>
#include <weir/kit/command_line.hpp>

#include "check.hpp"
#include "scaffold.hpp"

namespace plugin_tools {
namespace {

namespace kit = weir::kit;

struct Plugin : weir::Command {
  static constexpr const char* summary = "Starts a plugin's project, or checks a plugin.";
  static void describe(weir::Spec<Plugin>& spec) { spec.type("plugin").summary(summary); }

  uint32_t run(const std::vector<std::string>& arguments) override {
    std::string name;
    std::string new_kind = "task";
    Request request;
    CLI::App app(summary, "weir plugin");
    app.require_subcommand(1);

    CLI::App* create = app.add_subcommand("new", "Makes the CMake project NAME, with a test and an example");
    create->add_option("name", name, "Of the folder, the library and the type")->required();
    create->add_option("--kind", new_kind, "By default, task")->check(CLI::IsMember(kinds_to_scaffold()));

    CLI::App* check = app.add_subcommand("check", "Checks that a library is sound and does what it declares");
    check->add_option("library", request.library, "A plugin's file")->required()->check(CLI::ExistingFile);
    check->add_option("examples", request.examples, "Packages that use it; by default, example.yaml")
        ->check(CLI::ExistingFile);
    check
        ->add_option("--slow", request.slow, "A package that keeps it busy, to cancel; by default, slow.yaml")
        ->allow_extra_args(false)
        ->check(CLI::ExistingFile);
    check->add_option("--state", request.state_program, "A program that prints what it changes elsewhere")
        ->check(CLI::ExistingFile);

    check->add_option("--env", request.environment, "Parameters and connections for the examples")
        ->check(CLI::ExistingFile);

    // The children of `check`. Their empty group hides them.
    CLI::App* inspect = app.add_subcommand("inspect")->group("");
    CLI::App* cancel = app.add_subcommand("cancel")->group("");
    for (CLI::App* child : {inspect, cancel}) child->add_option("file", name)->required();
    cancel->add_option("--env", request.environment);

    if (!kit::parse_arguments(app, arguments)) return WEIR_SUCCEEDED;
    if (*create) return kit::print_result(scaffold(name, new_kind));
    if (*inspect) return kit::print_result(inspect_library(name));
    if (*cancel) return run_and_cancel(name, request.environment);
    const Report report = check_plugin(request);
    kit::print_result(report.text());
    if (is_interrupted()) return WEIR_CANCELLED;
    return report.has_failed() ? WEIR_RUN_FAILED : WEIR_SUCCEEDED;
  }
};

}  // namespace
}  // namespace plugin_tools

WEIR_PLUGIN("plugin_tools", WEIR_VERSION, plugin_tools::Plugin)
