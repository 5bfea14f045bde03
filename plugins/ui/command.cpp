// weir ui: a local page that draws packages, runs them and shows their history.
#include <weir/engine.hpp>
#include <weir/kit/command_line.hpp>
#include <weir/kit/os.hpp>

#include "server.hpp"

#include <filesystem>

namespace ui {
namespace {

namespace fs = std::filesystem;
namespace kit = weir::kit;
using weir::Error;

struct Ui : weir::Command {
  static constexpr const char* summary =
      "Serves a local page that draws packages, runs and taps them, and shows their history.";
  static void describe(weir::Spec<Ui>& spec) { spec.type("ui").summary(summary); }

  uint32_t run(const std::vector<std::string>& arguments) override {
    std::vector<std::string> files;
    std::vector<std::string> parameters;
    std::string environment;
    Site site;
    CLI::App app(summary, "weir ui");
    app.add_option("package", files, "YAML files; by default, the packages in the current folder");
    kit::add_package_options(app, parameters, environment);
    app.add_option("--port", site.port, "By default, any that is free")->check(CLI::Range(0, 65535));
    if (!kit::parse_arguments(app, arguments)) return WEIR_SUCCEEDED;

    for (const std::string& parameter : parameters) {
      if (!parameter.contains('=')) throw Error("a parameter must be given as NAME=VALUE");
    }
    if (app.count("--env") > 0) environment = existing(environment);
    if (files.empty()) files = packages_in_current_folder();
    if (files.empty())
      throw Error("there is no package in the current folder").hint("name one, or write one with weir init");
    for (const std::string& file : files)
      site.packages.push_back({file, existing(file), environment, parameters});
    site.tap_folder = weir::host::fact("state_folder") + "/ui-taps";
    serve(site, [](const std::string& url) { kit::print_result(url + "\n"); });
    return WEIR_SUCCEEDED;
  }

  static std::string existing(const std::string& file) {
    const auto status = kit::status_of(file);
    if (!status || !status->is_regular) throw Error("there is no file '{}'", file);
    return fs::absolute(file);
  }
};

}  // namespace
}  // namespace ui

WEIR_PLUGIN("ui", WEIR_VERSION, ui::Ui)
