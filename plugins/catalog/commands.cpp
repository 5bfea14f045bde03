// weir execution, weir deploy and weir catalog.
#include <weir/kit/command_line.hpp>
#include <weir/kit/os.hpp>

#include "outbox.hpp"
#include "planning.hpp"
#include "projects.hpp"

#include <filesystem>

namespace catalog {
namespace {

namespace fs = std::filesystem;
namespace kit = weir::kit;
using kit::print_result;
using weir::Error;

// With all that earlier runs on this machine could not tell it.
Catalog open_catalog() {
  Catalog catalog(std::chrono::seconds(15));
  Outbox::deliver_others(catalog, SIZE_MAX);
  return catalog;
}

uint32_t print_json(const Json& json) {
  return print_result(json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n");
}

class ExecutionCommand : public weir::Command {
 public:
  static constexpr const char* summary = "Creates, starts, stops and shows executions.";
  static void describe(weir::Spec<ExecutionCommand>& spec) { spec.type("execution").summary(summary); }

  uint32_t run(const Texts& arguments) override {
    app_.require_subcommand(1);
    add_create();
    add_set();
    add_add_tap();
    add_start();
    add("stop", "Cancels it, and waits until it has ended", [this](Catalog& catalog) {
      stop_execution(catalog, id_);
      return WEIR_SUCCEEDED;
    });
    add("show", "Shows its parameters, tasks, rows, taps and messages", [this](Catalog& catalog) {
      const Json execution = read_execution(catalog, id_);
      return is_json_ ? print_json(execution) : print_result(as_text(execution));
    }).add_flag("--json", is_json_, "Prints it as JSON");
    add_list();
    add_report();
    if (!kit::parse_arguments(app_, arguments)) return WEIR_SUCCEEDED;
    Catalog catalog = open_catalog();
    return actions_.at(app_.get_subcommands().at(0)->get_name())(catalog);
  }

 private:
  CLI::App& add(const std::string& name, const std::string& purpose,
                std::function<uint32_t(Catalog&)> action) {
    actions_[name] = std::move(action);
    CLI::App& command = *app_.add_subcommand(name, purpose);
    if (name != "create" && name != "list") command.add_option("id", id_, "As create printed it")->required();
    return command;
  }

  void add_create() {
    CLI::App& command =
        add("create", "Plans a run of a package, and prints its id", [this](Catalog& catalog) {
          if (!id_.empty()) {
            Plan earlier = plan_of(read_execution(catalog, id_));
            earlier.parameters.insert(earlier.parameters.end(), plan_.parameters.begin(),
                                      plan_.parameters.end());
            if (!plan_.environment.empty()) earlier.environment = plan_.environment;
            plan_ = earlier;
          }
          if (plan_.path.empty()) throw Error("it needs a package").hint("name one, or give --like ID");
          return print_result(create_execution(catalog, plan_) + "\n");
        });
    CLI::Option* package =
        command.add_option("package", plan_.path, "A YAML file; with --project, its path within that");
    CLI::Option* project = command.add_option("--project", plan_.project, "One that has been deployed");
    command.add_option("--version", plan_.version, "Of the project; by default, its newest")
        ->needs(project)
        ->check(CLI::Range(1, INT32_MAX));
    command.add_option("--like", id_, "Repeats an execution's package, version, environment and parameters")
        ->excludes(package, project);
    kit::add_package_options(command, plan_.parameters, plan_.environment);
  }

  void add_set() {
    add("set", "Sets parameters, before the start",
        [this](Catalog& catalog) {
          set_parameters(catalog, id_, plan_.parameters);
          return WEIR_SUCCEEDED;
        })
        .add_option("assignments", plan_.parameters, "Each NAME=VALUE")
        ->required();
  }

  void add_add_tap() {
    CLI::App& command = add("add-tap", "Taps a data flow's output, before the start or while it runs",
                            [this](Catalog& catalog) {
                              if (!tap_folder_.empty())
                                tap_.file = fs::absolute(fs::path(tap_folder_) / tap_.file);
                              add_tap(catalog, id_, tap_);
                              return WEIR_SUCCEEDED;
                            });
    command.add_option("--task", tap_.task, "The data flow's path")->required();
    command.add_option("--path", tap_.output, "COMPONENT or COMPONENT.OUTPUT")->required();
    command.add_option("--file", tap_.file, "A CSV file, which never replaces one")->required();
    command.add_option("--max-rows", tap_.max_rows, "Over all passes")
        ->check(CLI::Range(int64_t{0}, INT64_MAX));
    command.add_option("--filter", tap_.filter, "A condition on the columns");
    command.add_option("--tap-dir", tap_folder_, "Where the file goes");
  }

  void add_start() {
    CLI::App& command =
        add("start", "Runs it here and now. It takes the options of weir run too", [this](Catalog& catalog) {
          Texts options = app_.remaining(true);
          const auto is_tap = [](const std::string& option) {
            return option == "--tap" || option.starts_with("--tap=");
          };
          if (!tap_folder_.empty() && std::ranges::any_of(options, is_tap))
            options.push_back("--tap-dir=" + tap_folder_);
          return start_execution(catalog, id_, tap_folder_, options);
        });
    command.allow_extras()->add_option("--tap-dir", tap_folder_,
                                       "Where tap files go; by default, the current folder");
  }

  void add_list() {
    CLI::App& command = add("list", "Lists the newest executions", [this](Catalog& catalog) {
      if (!selection_.path.empty()) selection_.path = kit::real_path(fs::absolute(selection_.path));
      const Json executions = list_executions(catalog, selection_);
      return is_json_ ? print_json({{"executions", executions}})
                      : print_result(as_table(executions,
                                              {"execution_id", "package", "status", "started", "seconds"}));
    });
    command.add_option("--package", selection_.path, "Only those of this file");
    command.add_option("--status", selection_.status, "Only those with this status")
        ->check(CLI::IsMember({"created", "running", "succeeded", "failed", "refused", "cancelled", "died"}));
    command.add_option("--limit", selection_.limit, "By default, 20")->check(CLI::Range(1, INT32_MAX));
    command.add_flag("--json", is_json_, "Prints them as JSON");
  }

  void add_report() {
    add("report", "Writes all that show does, with a timeline, as one HTML file", [this](Catalog& catalog) {
      const std::string html = as_html(read_execution(catalog, id_));
      const std::string wanted = report_.empty() ? id_ + ".html" : report_;
      std::optional<kit::File> file;
      for (size_t number = 0; !file; ++number)
        file = kit::File::create_new(kit::numbered_name(wanted, number));
      file->write(html);
      const std::string path = file->path();
      file->close();
      return print_result(path + "\n");
    }).add_option("--out", report_, "By default, ID.html. It never replaces a file");
  }

  CLI::App app_{summary, "weir execution"};
  std::map<std::string, std::function<uint32_t(Catalog&)>> actions_;
  std::string id_;
  bool is_json_ = false;
  Plan plan_;
  weir::TapInfo tap_;
  std::string tap_folder_;
  Selection selection_;
  std::string report_;
};

struct Deploy : weir::Command {
  static constexpr const char* summary =
      "Stores a folder's packages and SQL in the catalog, as a project's next version.";
  static void describe(weir::Spec<Deploy>& spec) { spec.type("deploy").summary(summary); }

  uint32_t run(const Texts& arguments) override {
    std::string folder = ".";
    std::string project;
    bool lists = false;
    CLI::App app(summary, "weir deploy");
    CLI::Option* given = app.add_option("folder", folder, "By default, the current one");
    app.add_option("--project", project, "By default, the folder's name");
    app.add_flag("--list", lists, "Only lists the versions that there are")->excludes(given);
    if (!kit::parse_arguments(app, arguments)) return WEIR_SUCCEEDED;
    Catalog catalog = open_catalog();
    if (lists)
      return print_result(
          as_table(list_versions(catalog), {"project", "version", "deployed", "deployed_by", "folder"}));
    if (project.empty()) project = fs::path(kit::real_path(fs::absolute(folder))).filename();
    return print_result(weir::format("{} version {}\n", project, deploy(catalog, folder, project)));
  }
};

struct Settings : weir::Command {
  static constexpr const char* summary =
      "Shows how long the catalog keeps executions, or sets that, and deletes the older ones.";
  static void describe(weir::Spec<Settings>& spec) { spec.type("catalog").summary(summary); }

  uint32_t run(const Texts& arguments) override {
    std::optional<uint32_t> days;
    CLI::App app(summary, "weir catalog");
    app.add_option("--retention-days", days, "0 keeps them for ever")->check(CLI::Range(0, 36'500));
    if (!kit::parse_arguments(app, arguments)) return WEIR_SUCCEEDED;
    Catalog catalog = open_catalog();
    if (days) catalog.set_retention(*days);
    while (catalog.purge_if_due(1000)) {
    }
    return print_result(
        weir::format("format {}\nretention_days {}\n", format_version, catalog.retention_days()));
  }
};

}  // namespace
}  // namespace catalog

WEIR_PLUGIN("catalog_commands", WEIR_VERSION, catalog::ExecutionCommand, catalog::Deploy, catalog::Settings)
