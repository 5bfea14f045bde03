// Runs an SSIS package by way of a translation in the state folder.
#include <weir/engine.hpp>
#include <weir/kit/os.hpp>

#include "conversion.hpp"
#include "overrides.hpp"
#include "run_time.hpp"

#include <xxhash.h>

#include <filesystem>
#include <iostream>

namespace ssis {
namespace {

namespace fs = std::filesystem;

Options options_for_running() { return {PathMap(), local_timezone(), {}, true}; }

// The same package with the same settings has the same path, and so can be resumed and does not overlap
// itself.
std::string translate(const Project& project, const std::string& package, const Options& options) {
  const Conversion conversion = convert(project, options);
  std::string whole = project.folder;
  for (const auto& [name, text] : conversion.files) whole += name + text;
  const fs::path all = fs::path(weir::host::fact("state_folder")) / "imported";
  const fs::path folder = all / std::to_string(XXH3_64bits(whole.data(), whole.size()));
  std::error_code failure;
  if (!fs::exists(folder)) {
    const fs::path draft = all / weir::host::new_id();
    write_files(conversion, draft);
    fs::permissions(all, fs::perms::owner_all);
    fs::rename(draft, folder, failure);
    fs::remove_all(draft, failure);  // if another run was first
  }
  const auto now = fs::file_time_type::clock::now();
  fs::last_write_time(folder, now);
  for (const kit::FolderEntry& other : kit::list_folder(all)) {
    const auto used = fs::last_write_time(other.path, failure);
    if (!failure && now - used > std::chrono::days(30)) fs::remove_all(other.path, failure);
  }
  for (const auto& [name, value] : conversion.secrets) setenv(name.c_str(), value.c_str(), 1);
  return folder / (stem_of(package) + ".yaml");
}

struct Reader : weir::Command {
  using Interface = Reader;
  static constexpr std::string_view kind = "reader";

  static void describe(weir::Spec<Reader>& spec) {
    spec.type("dtsx").summary("Lets run, validate and recover take an SSIS package.");
  }

  uint32_t run(const Texts& arguments) override {
    Project project = read_project(arguments.at(0));
    const Options options = options_for_running();
    configure(project, options, nullptr);
    Texts again(arguments.begin() + 1, arguments.end());
    std::ranges::replace(again, arguments[0], translate(project, project.packages[0].file, options));
    return weir::host::run_program(again, "");
  }
};

enum ExitCode : uint8_t {
  succeeded = 0,
  failed = 1,
  cancelled = 3,
  not_found = 4,
  not_loaded = 5,
  bad_command = 6
};

// Schedulers wrap values in quotes that a Windows shell would have taken off.
std::string unquoted(std::string_view text) {
  while (text.size() > 1 && text.starts_with('"') && text.ends_with('"'))
    text = text.substr(1, text.size() - 2);
  return std::string(text);
}

std::pair<std::string, std::string> name_and_value(const std::string& text) {
  const size_t sign = text.find(';');
  if (sign == std::string::npos)
    throw Error("an option's value lacks a ;").hint("write NAME;VALUE, in quotes");
  return {unquoted(text.substr(0, sign)), unquoted(text.substr(sign + 1))};
}

struct Request {
  std::string file;
  std::string package;
  Texts configuration_files;
  std::vector<std::pair<std::string, std::string>> settings;  // by property path
  Texts command{"run"};

  explicit Request(const Texts& arguments) {
    for (size_t i = 0; i < arguments.size(); ++i) {
      const std::string option = full_name(arguments[i]);
      if (option == "validate") command[0] = "validate";
      if (option == "validate" || option == "x86" || option == "sum") continue;
      if (++i == arguments.size()) throw Error("{} needs a value", arguments[i - 1]);
      take(option, unquoted(arguments[i]));
    }
    if (command[0] == "validate") command.resize(1);
    if (file.empty()) throw Error("no package is named").hint("give /File, or /Project and /Package");
  }

  // Each may be cut down to its short form.
  static std::string full_name(const std::string& argument) {
    const std::map<std::string, size_t> options{{"file", 1},          {"project", 4},   {"package", 4},
                                                {"set", 3},           {"parameter", 3}, {"connection", 4},
                                                {"configfile", 4},    {"validate", 2},  {"reporting", 3},
                                                {"checkpointing", 6}, {"restart", 3},   {"maxconcurrent", 1},
                                                {"x86", 3},           {"sum", 2},       {"callerinfo", 2},
                                                {"consolelog", 4},    {"rem", 3}};
    const std::string given =
        argument.starts_with('/') || argument.starts_with('-') ? weir::ascii_lower(argument.substr(1)) : "";
    for (const auto& [name, shortest] : options) {
      if (given.size() >= shortest && name.starts_with(given)) return name;
    }
    // What is not an option may be part of a password.
    throw Error("there is no option {}", given.empty() || has(given, ";") ? "where one should be" : argument)
        .hint("see weir dtexec /Help");
  }

  void take(const std::string& option, const std::string& value) {
    if (option == "file" || option == "project") file = value;
    if (option == "package") package = value;
    if (option == "configfile") configuration_files.push_back(PathMap().localise(value).value_or(value));
    if (option == "maxconcurrent")
      settings.emplace_back("\\Package.Properties[MaxConcurrentExecutables]", value);
    if (option == "reporting") {
      const std::string levels = weir::ascii_upper(value.substr(0, value.find(';')));
      if (levels.find_first_of("IPDC") == std::string::npos)
        command.emplace_back(has(levels, "V") ? "--verbose" : "--quiet");
    }
    const bool resumes = (option == "checkpointing" && same_name(value, "on")) ||
                         (option == "restart" && !same_name(value, "deny"));
    if (resumes)
      throw Error("weir keeps checkpoints of its own")
          .hint("leave that option out; to resume, use weir run PACKAGE --resume");
    if (option != "set" && option != "connection" && option != "parameter") return;
    auto [name, given] = name_and_value(value);
    if (option == "connection") name = format("\\Package.Connections[{}].ConnectionString", name);
    if (option == "parameter") name = path_of_parameter(name.substr(0, name.find('(')));
    if (!name.empty()) settings.emplace_back(replaced(name, "$Sensitive::", ""), given);
  }

  static std::string path_of_parameter(const std::string& name) {
    if (name.starts_with("$ServerOption::")) return "";
    if (const size_t start = name.find("CM."); start == 0 || (start == 10 && name.starts_with('$')))
      return format("\\Package.Connections[{}]{}", name.substr(start + 3, name.rfind('.') - start - 3),
                    name.substr(name.rfind('.')));
    return format("\\Package.Variables[{}{}]", name.starts_with('$') ? "" : "$Package::", name);
  }
};

struct Dtexec : weir::Command {
  static void describe(weir::Spec<Dtexec>& spec) {
    spec.type("dtexec").summary("Runs an SSIS package, with dtexec's options and exit codes.");
  }

  uint32_t run(const Texts& arguments) override {
    if (arguments.size() == 1 &&
        (same_name(arguments[0], "/Help") || has(" /? /H /h -h --help ", ' ' + arguments[0] + ' '))) {
      std::cout << "Runs an SSIS package, with dtexec's options and exit codes.\n"
                   "Usage: weir dtexec (/File FILE | /Project FILE /Package NAME) [/Set 'PATH;VALUE']... "
                   "[/Parameter 'NAME;VALUE']...\n"
                   "  [/Connection 'NAME;STRING']... [/ConfigFile FILE]... [/MaxConcurrent N] [/Reporting "
                   "LEVELS] [/Validate]\n";
      return succeeded;
    }
    ExitCode if_it_fails = bad_command;
    try {
      const Texts command = prepare(arguments, if_it_fails);
      const uint32_t result = weir::host::run_program(command, "");
      const ExitCode code = result == WEIR_SUCCEEDED   ? succeeded
                            : result == WEIR_CANCELLED ? cancelled
                                                       : failed;
      std::cout << format("DTExec: The package execution returned DTSER_{} ({}).\n",
                          code == succeeded ? "SUCCESS"
                          : code == failed  ? "FAILURE"
                                            : "CANCELED",
                          +code);
      return code;
    } catch (const Error& error) {
      std::cerr << format("weir: error: {}{}{}\n", error.message(), error.advice().empty() ? "" : "; ",
                          error.advice());
      return if_it_fails;
    }
  }

  static Texts prepare(const Texts& arguments, ExitCode& if_it_fails) {
    Request request(arguments);
    Options options = options_for_running();
    options.configuration_files = request.configuration_files;
    const std::string file = options.paths.localise(request.file).value_or(request.file);
    if_it_fails = not_found;
    kit::require_file(file);
    if_it_fails = not_loaded;
    Project project = read_project(file);
    const bool is_project = !same_name(fs::path(file).extension().string(), ".dtsx");
    if_it_fails = request.package.empty() ? bad_command : not_found;
    const Project::Package* package =
        is_project
            ? project.find(stem_of(request.package + (has(request.package, ".") ? "" : ".dtsx")) + ".dtsx")
            : project.packages.data();
    if (package == nullptr)
      throw Error("the project has no package '{}'", request.package).hint("name one with /Package");
    if_it_fails = not_loaded;
    if (package->refusal) throw Error(*package->refusal).within(package->file);
    if_it_fails = failed;
    configure(project, options, package);
    for (const auto& [path, value] : request.settings) {
      if (!set_property(project, const_cast<Element&>(package->root), path, value))
        throw Error("{} cannot be set", path).hint("check that the package has it");
    }
    request.command.push_back(translate(project, package->file, options));
    return request.command;
  }
};

}  // namespace

weir::Declarations declare_runners() { return weir::declare_all<Reader, Dtexec>(); }

}  // namespace ssis
