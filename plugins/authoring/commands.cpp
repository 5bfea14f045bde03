// The commands that help to write a package.
#include <weir/kit/command_line.hpp>
#include <weir/kit/os.hpp>

#include "authoring.hpp"

#include <filesystem>

namespace authoring {
namespace {

namespace fs = std::filesystem;
using weir::Error;
using weir::kit::parse_arguments;
using weir::kit::print_result;
using Arguments = std::vector<std::string>;

struct Schema : weir::Command {
  static constexpr const char* summary =
      "Prints a JSON Schema for packages, with every installed plugin's types.";
  static void describe(weir::Spec<Schema>& spec) { spec.type("schema").summary(summary).no_side_effects(); }

  uint32_t run(const Arguments& arguments) override {
    CLI::App app(summary, "weir schema");
    return parse_arguments(app, arguments) ? print_result(package_schema(weir::host::declarations()))
                                           : uint32_t{WEIR_SUCCEEDED};
  }
};

struct Graph : weir::Command {
  static constexpr const char* summary = "Draws a package's tasks and data flows, in Mermaid, DOT or JSON.";
  static void describe(weir::Spec<Graph>& spec) { spec.type("graph").summary(summary).no_side_effects(); }

  uint32_t run(const Arguments& arguments) override {
    std::string package;
    std::string format = "mermaid";
    bool validates = false;
    Arguments parameters;
    std::string environment;
    CLI::App app(summary, "weir graph");
    app.add_option("package", package, "A YAML file")->required();
    app.add_option("--format", format, "By default, mermaid")
        ->check(CLI::IsMember({"mermaid", "dot", "json"}));
    app.add_flag("--validate", validates, "Checks the outside world too; json lists the faults");
    weir::kit::add_package_options(app, parameters, environment);
    if (!parse_arguments(app, arguments)) return WEIR_SUCCEEDED;
    const weir::Execution execution(package, parameters, environment, !validates, format == "json");
    if (validates && !execution.validate() && format != "json") return WEIR_REFUSED;
    if (format == "json") return print_result(as_json(execution));
    return print_result(format == "dot" ? as_dot(execution.tasks()) : as_mermaid(execution.tasks()));
  }
};

struct Init : weir::Command {
  static constexpr const char* summary =
      "Writes a daily load that runs as it is, with sample files and a schema for editors.";
  static void describe(weir::Spec<Init>& spec) { spec.type("init").summary(summary); }

  uint32_t run(const Arguments& arguments) override {
    std::string folder = ".";
    CLI::App app(summary, "weir init");
    app.add_option("folder", folder, "By default, the current one");
    if (!parse_arguments(app, arguments)) return WEIR_SUCCEEDED;

    std::vector<std::pair<std::string, std::string>> files{
#include "example.inc"
        {"weir.schema.json", package_schema(weir::host::declarations())}};
    files[0].second.insert(0, "# yaml-language-server: $schema=weir.schema.json\n");
    const auto taken = [](const std::string& path) {
      return Error("'{}' exists already", path).hint("name a new folder");
    };
    for (auto& [path, text] : files) {
      path = (fs::path(folder) / path).lexically_normal();
      weir::kit::require_room_for(fs::absolute(path));
      if (weir::kit::status_of(path, weir::kit::Links::keep)) throw taken(path);
    }
    std::string report;
    for (const auto& [path, text] : files) {
      fs::create_directories(fs::absolute(path).parent_path());
      std::optional<weir::kit::File> file = weir::kit::File::create_new(path);
      if (!file) throw taken(path);
      file->write(text);
      file->close();
      report += weir::format("wrote {}\n", path);
    }
    return print_result(weir::format("{}\nTry: weir run {}\n", report, files[0].first));
  }
};

}  // namespace
}  // namespace authoring

WEIR_PLUGIN("authoring", WEIR_VERSION, authoring::Schema, authoring::Graph, authoring::Init)
