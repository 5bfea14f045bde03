#include <weir/engine.hpp>
#include <weir/kit/command_line.hpp>
#include <weir/kit/os.hpp>

#include "report.hpp"
#include "run_time.hpp"

#include <filesystem>

namespace ssis {
namespace {

// What seems whole may still not load, as when an expression has a type that weir refuses.
void add_faults_of_loading(Converted& package, const std::string& folder) {
  if (!package.unconverted.empty()) return;
  const weir::Execution loaded((std::filesystem::path(folder) / package.file).string(), {}, {}, true, true);
  for (const weir::Event& event : loaded.events()) {
    if (event.level == "error")
      package.unconverted.push_back(
          {format("{}:{}", file_name_of(event.file), event.line), event.message, event.hint});
  }
}

struct Import : weir::Command {
  static void describe(weir::Spec<Import>& spec) {
    spec.type("import").summary("Converts SSIS packages and projects to YAML.");
  }

  uint32_t run(const Texts& arguments) override {
    std::string file;
    std::string folder;
    Texts map;
    Options options{PathMap(), local_timezone(), {}};
    bool prints_json = false;
    bool overwrites = false;
    CLI::App app("Converts SSIS packages and projects to YAML.", "weir import");
    app.add_option("file", file, "A .dtsx, .dtproj or .ispac")->required();
    app.add_option("--out", folder, "The folder to write to")->required()->type_name("DIR");
    app.add_option("--map", map, "Where a Windows folder is here; may be repeated")
        ->type_name("WINDOWS=LOCAL")
        ->allow_extra_args(false);
    app.add_option("--config", options.configuration_files,
                   "A .dtsConfig whose values to take; may be repeated")
        ->type_name("FILE")
        ->allow_extra_args(false);
    app.add_option("--timezone", options.timezone, "That of the SSIS server; by default, this machine's");
    app.add_flag("--overwrite", overwrites, "Replaces files that differ");
    app.add_flag("--json", prints_json, "Prints the report as JSON");
    if (!kit::parse_arguments(app, arguments)) return WEIR_SUCCEEDED;

    options.paths = PathMap(map);
    Project project = read_project(file);
    configure(project, options,
              weir::ascii_lower(file).ends_with(".dtsx") ? project.packages.data() : nullptr);
    Conversion conversion = convert(project, options);
    for (const auto& [name, text] : conversion.files) {
      const std::string path = std::filesystem::path(folder) / name;
      const std::optional<kit::File> there = kit::File::open_if_present(path, kit::File::Mode::read);
      if (there && !overwrites && there->read_all() != text)
        throw Error("'{}' exists, and may have been edited", path)
            .hint("choose another folder, or give --overwrite");
    }
    write_files(conversion, folder);
    for (Converted& package : conversion.packages) add_faults_of_loading(package, folder);
    write_files({{}, {{stem_of(file) + ".report.html", html_report(conversion)}}, {}}, folder);
    return kit::print_result(prints_json ? json_report(conversion, folder) : text_report(conversion));
  }
};

}  // namespace
}  // namespace ssis

WEIR_PLUGIN("import", WEIR_VERSION, ssis::Import, weir::Group<ssis::declare_runners>,
            weir::Group<ssis::declare_functions>, weir::Group<ssis::declare_unconverted>)
