#include "conversion.hpp"

#include <weir/kit/os.hpp>

#include "connection_string.hpp"
#include "connections.hpp"
#include "overrides.hpp"
#include "tasks.hpp"
#include "types.hpp"

#include <filesystem>
#include <fstream>

namespace ssis {

namespace {

namespace fs = std::filesystem;

constexpr const char* shared_file = "project.shared.yaml";

enum Configuration : uint8_t { in_file = 1, in_environment = 2, in_named_file = 5 };

bool is_in_file(const Element& configuration) {
  return configuration.number("ConfigurationType") == in_file ||
         configuration.number("ConfigurationType") == in_named_file;
}

std::vector<const Element*> configurations_of(const Element& package) {
  return package.is("EnableConfig") ? package.all("Configuration") : std::vector<const Element*>();
}

// Where it is mapped to, or else beside the package. Empty if it is in neither place.
std::string find_configuration_file(const Project& project, const Element& configuration,
                                    const Options& options) {
  std::string named = configuration.get("ConfigurationString");
  if (configuration.number("ConfigurationType") == in_named_file) {
    const char* value = std::getenv(named.c_str());
    named = value == nullptr ? "" : value;
  }
  for (const fs::path& path : {fs::path(options.paths.localise(named).value_or("")),
                               fs::path(project.folder) / file_name_of(named)}) {
    if (const auto status = kit::status_of(path); status && status->is_regular) return path;
  }
  return "";
}

// The variable of the package itself that a configuration sets, if that is what it does.
std::string variable_set_by(const Element& configuration) {
  const std::string path = configuration.get("ConfigurationVariable");
  constexpr std::string_view start = "\\Package.Variables[";
  return path.starts_with(start) && has(path, "Value")
             ? path.substr(start.size(), path.find(']') - start.size())
             : "";
}

void add_blocker(Yaml& blockers, const std::string& name, const Yaml& step) {
  Yaml& task = blockers.push();
  task["name"] = format("Not converted {}: {}", blockers.entries().size(), replaced(name, "/", "-"));
  task.merge(step);
}

// Returns the variables whose first values come from outside.
Yaml add_configurations(Package& package, bool has_files, Yaml& blockers) {
  Yaml variables;
  for (const Element* configuration : configurations_of(package.root)) {
    const Package::Scope scope(package, *configuration);
    const std::string source = configuration->get("ConfigurationString");
    const std::string target = variable_set_by(*configuration);
    try {
      if (is_in_file(*configuration)) {
        if (!has_files)
          throw Error("its configuration file {} was not found", source)
              .hint("name it with --config, or put it beside the package");
        package.note(
            "The values of its configuration files are now its own. Later changes to those files are not "
            "seen.");
        continue;
      }
      if (target.empty() ||
          !(is_from_parent(*configuration) || configuration->number("ConfigurationType") == in_environment))
        throw Error("it is configured at run time from {}", source)
            .hint("make parameters of what that sets, and give them in an --env file");
      const std::string name = package.variable(target);
      const std::string type = package.type_of(target).string();
      const std::string saved = package.saved_text(target);
      const std::string value = holds_password(saved) ? "" : respell(saved, package.type_of(target));
      variables[name]["type"] = type;
      if (is_from_parent(*configuration)) {
        package.parameters[parent_parameter(*configuration)]["type"] = type;
        package.parameters[parent_parameter(*configuration)]["default"] = value;
        variables[name]["value"] = Value{'@' + parent_parameter(*configuration), true}.setting();
      } else {
        variables[name]["value"] =
            Value{format("REPLACENULL(ENV({}), {})", quote_text(source), quote_text(value)), true}.setting();
      }
    } catch (const Error& error) {
      add_blocker(blockers, configuration->name(), package.unconverted(configuration, error));
    }
  }
  return variables;
}

void declare_databases(Package& package, const std::vector<const Element*>& managers, Yaml& blockers) {
  for (const Element* manager : managers) {
    const Package::Scope scope(package, *manager);
    try {
      if (is_database(*manager)) declare_database(package, *manager);
    } catch (const Error& error) {
      add_blocker(blockers, manager->name(), package.unconverted(manager, error));
    }
  }
}

Yaml convert_package(Package& package, bool has_files, const Converted& shared) {
  const Element& root = package.root;
  Yaml blockers;
  package.declare_parameters();
  declare_databases(package, root.all("ConnectionManager"), blockers);
  for (const Finding& finding : shared.unconverted)
    add_blocker(blockers, finding.where,
                package.unconverted(nullptr,
                                    Error("the project's connection '{}': {}", finding.where, finding.what)));
  const Yaml configured = add_configurations(package, has_files, blockers);
  if (!root.all("LogProvider").empty())
    package.note("Its log providers are left out. The catalog records every run.");
  if (root.is("SaveCheckpoints"))
    package.note("It saved checkpoints. weir always does; run it with --resume to use them.");
  Yaml body;
  try {
    body = convert_control_flow(package, blockers);
  } catch (const Error& error) {
    add_blocker(blockers, "package", package.unconverted(&root, error));
    body["tasks"] = blockers;
  }
  body["variables"].merge(configured);
  body["variables"].merge(package.system_variables);
  Yaml out;
  out.comment = package.annotations_of(root);
  out["weir"] = "1";
  out["name"] = root.name();
  out["description"] = body["description"];
  if (package.uses_project) out["include"] = Texts{shared_file};
  out["collation"] = "linguistic";
  if (!package.options.timezone.empty()) out["timezone"] = package.options.timezone;
  out["parameters"] = package.parameters;
  out["connections"] = package.connections;
  out["variables"] = body["variables"];
  out.merge(body);
  return out;
}

// A package cannot run while one that it calls has work left.
void blame_callers(std::vector<Converted>& packages) {
  for (bool has_spread = true; std::exchange(has_spread, false);) {
    for (Converted& caller : packages) {
      for (const Converted& called : packages) {
        if (!caller.unconverted.empty() || called.unconverted.empty() ||
            std::count(caller.calls.begin(), caller.calls.end(), called.file) == 0)
          continue;
        caller.unconverted.push_back({"", format("it calls {}, which needs work", called.file)});
        has_spread = true;
      }
    }
  }
}

}  // namespace

void configure(Project& project, const Options& options, const Project::Package* named) {
  for (Project::Package& package : project.packages) {
    Texts files = named == nullptr || named == &package ? options.configuration_files : Texts();
    const bool uses_own = files.empty();
    package.is_configured = true;
    for (const Element* configuration : configurations_of(package.root)) {
      // A saved password would be only a fallback.
      if (seems_secret(variable_set_by(*configuration), "saved"))
        set_property(project, package.root, configuration->get("ConfigurationVariable"), "");
      if (!is_in_file(*configuration) || !uses_own) continue;
      const std::string found = find_configuration_file(project, *configuration, options);
      if (!found.empty()) files.push_back(found);
      if (found.empty()) package.is_configured = false;
    }
    for (const std::string& file : files) {
      for (const std::string& path : apply_configuration_file(project, package.root, file))
        package.unused_settings.push_back(path);
    }
  }
}

Conversion convert(const Project& project, const Options& options) {
  Conversion conversion;
  const Element no_package;
  Converted shared{"", shared_file};
  Package common(project, no_package, options, conversion, shared);
  common.declare_parameters();
  std::vector<const Element*> managers;
  for (const Element& manager : project.connections) managers.push_back(&manager);
  Yaml unused;
  declare_databases(common, managers, unused);
  Yaml included;
  included["parameters"] = common.parameters;
  included["connections"] = common.connections;

  for (const Project::Package& given : project.packages) {
    Converted& result = conversion.packages.emplace_back(
        Converted{given.file, given.refusal ? "" : stem_of(given.file) + ".yaml"});
    if (given.refusal) {
      result.unconverted.push_back({"", given.refusal->message(), given.refusal->advice()});
      continue;
    }
    Package package(project, given.root, options, conversion, result);
    for (const std::string& path : given.unused_settings)
      package.note(format("A configuration sets {}, which is not there or has no equal.", path));
    conversion.files[result.file] = convert_package(package, given.is_configured, shared).document();
    if (!package.uses_project) continue;
    conversion.files[shared_file] = included.document();
    result.notes.insert(result.notes.end(), shared.notes.begin(), shared.notes.end());
  }
  blame_callers(conversion.packages);
  for (const std::string& file : project.missing)
    conversion.packages.push_back({file,
                                   "",
                                   {{"", "the project names it, and it is not there",
                                     "keep it beside the project, and import again"}}});
  return conversion;
}

void write_files(const Conversion& conversion, const std::string& folder) {
  for (const auto& [name, text] : conversion.files) {
    const fs::path path = fs::path(folder) / name;
    std::error_code failure;
    fs::create_directories(path.parent_path(), failure);
    if (!(std::ofstream(path, std::ios::binary) << text << std::flush))
      throw Error("cannot write '{}'", path).hint("check the folder's permissions and space");
  }
}

std::string local_timezone() {
  const char* chosen = std::getenv("TZ");
  const std::string path = chosen != nullptr ? chosen : kit::real_path("/etc/localtime");
  const size_t folder = path.find("zoneinfo/");
  const std::string zone = folder == std::string::npos ? path : path.substr(folder + 9);
  return !has(zone, "/") || zone.starts_with('/') || zone.ends_with("UTC")
             ? ""
             : zone.substr(zone.starts_with(':') ? 1 : 0);
}

}  // namespace ssis
