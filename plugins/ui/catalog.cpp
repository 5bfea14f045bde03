#include "catalog.hpp"

#include <weir/kit/os.hpp>

#include "system.hpp"

namespace ui {

namespace {

namespace kit = weir::kit;
using weir::Error;

constexpr size_t most_tap_bytes = size_t{1} << 20;
constexpr std::string_view most_executions = "50";

Arguments with_parameters(Arguments arguments, const Package& package) {
  for (const std::string& parameter : package.parameters) arguments.push_back("-p" + parameter);
  return arguments;
}

Arguments with_package(Arguments arguments, const Package& package) {
  arguments.push_back(package.path);
  if (!package.environment.empty()) arguments.push_back(option("env", package.environment));
  return arguments;
}

}  // namespace

Json Catalog::graph(const Package& package) const {
  return Json::parse(program_.ask(
      with_parameters(with_package({"graph", "--format=json", "--validate"}, package), package)));
}

Json Catalog::executions(const Package& package) const {
  return Json::parse(program_.ask(
      {"execution", "list", "--json", option("package", package.path), option("limit", most_executions)}));
}

Json Catalog::execution(const Package& package, const std::string& id) const {
  Json execution = Json::parse(program_.ask({"execution", "show", id, "--json"}));
  if (kit::real_path(execution.at("path")) != kit::real_path(package.path))
    throw Error("execution {} is of another package", id);
  // The catalog knows nothing of a start that failed before it was recorded.
  execution["start_error"] = execution.at("status") == "created" ? program_.failure_of(id) : "";
  return execution;
}

std::string Catalog::start(const Package& package, const Json& taps) const {
  std::vector<Arguments> requests;
  for (const Json& tap : taps) requests.push_back(tap_options(tap));
  std::string id = program_.ask(with_package({"execution", "create"}, package));
  id.erase(id.find_last_not_of('\n') + 1);
  try {
    for (const Arguments& options : requests) request_tap(id, options);
  } catch (const Error&) {
    // Or it would stay in the history as one that is about to start.
    program_.ask({"execution", "stop", id});
    throw;
  }
  // Only the start takes a parameter that is secret.
  program_.start(id, with_parameters({"execution", "start", id, "--quiet"}, package));
  return id;
}

void Catalog::stop(const Package& package, const std::string& id) const {
  execution(package, id);
  program_.ask({"execution", "stop", id});
}

void Catalog::add_tap(const Package& package, const std::string& id, const Json& tap) const {
  execution(package, id);
  request_tap(id, tap_options(tap));
}

Json Catalog::tapped_rows(const Package& package, const std::string& id, size_t tap) const {
  const Json taps = execution(package, id).at("taps");
  if (tap >= taps.size()) throw Error("execution {} has no such tap", id);
  const Json& name = taps[tap].at("file");
  const std::string path = name.is_string() ? name : "";
  const auto status = path.empty() ? std::nullopt : kit::status_of(path, kit::Links::keep);
  if (!status) return {{"csv", ""}, {"is_cut", false}, {"is_missing", true}};
  // A tap made on the command line may be in a folder where others can put a link in its place.
  if (!status->is_regular || !status->is_ours) throw Error("'{}' is no longer the tap's file", path);
  const kit::File file(path, kit::File::Mode::read);
  const kit::FileStatus opened = file.status();
  if (opened.device != status->device || opened.stamp.inode != status->stamp.inode)
    throw Error("'{}' is no longer the tap's file", path);
  std::string csv(most_tap_bytes, '\0');
  csv.resize(file.read_at(0, csv.data(), csv.size()));
  return {{"csv", csv}, {"is_cut", opened.stamp.size > most_tap_bytes}, {"is_missing", false}};
}

Arguments Catalog::tap_options(const Json& tap) const {
  const Json& max_rows = tap.at("max_rows");
  if (!max_rows.is_number_unsigned() || max_rows == 0)
    throw Error("the row limit must be a whole number above 0");
  Arguments options{option("task", tap.at("task").get<std::string>()),
                    option("path", tap.at("output").get<std::string>()), option("max-rows", max_rows.dump())};
  if (const std::string filter = tap.value("filter", ""); !filter.empty())
    options.push_back(option("filter", filter));
  return options;
}

void Catalog::request_tap(const std::string& id, Arguments options) const {
  make_private_folder(tap_folder_);
  // No text of the page's has a part in the file's name.
  const std::string file = weir::format("{}/{}-{}.csv", tap_folder_, id, random_name().substr(0, 8));
  options.insert(options.begin(), {"execution", "add-tap", id, option("file", file)});
  program_.ask(options);
}

}  // namespace ui
