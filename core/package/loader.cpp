#include "core/package/loader.hpp"

#include "core/package/overlay.hpp"
#include "core/package/parameters.hpp"
#include "core/package/tasks.hpp"

#include <filesystem>
#include <set>

namespace weir::core {

namespace {

namespace fs = std::filesystem;
using Kind = YamlNode::Kind;

std::unique_ptr<YamlFile> empty_package(const LoadRequest& request) {
  auto file = std::make_unique<YamlFile>();
  file->document = {"weir", fs::current_path(), {}};
  file->root.place = {&file->document};
  for (const auto& [key, text] :
       {std::pair("timezone", request.timezone), {"collation", request.collation}}) {
    YamlNode& setting = file->root.children.emplace_back();
    setting.key = key;
    setting.text = text;
  }
  file->is_sound = true;
  return file;
}

class Loader {
 public:
  Loader(Registry& registry, Package& package)
      : package_(package), faults_(package.faults), settings_(registry, package) {}

  void load(const LoadRequest& request) {
    package_.file =
        request.package.empty() ? empty_package(request) : read_map(request.package, "a package", "package");
    if (!request.environment.empty())
      package_.environment = read_map(request.environment, "an environment", "environment");
    if (package_.environment) package_.environment->document.may_hold_secrets = true;
    if (!package_.file->is_sound || (package_.environment && !package_.environment->is_sound)) return;

    YamlNode& top = package_.file->root;
    YamlNode no_environment;
    YamlNode& environment = package_.environment ? package_.environment->root : no_environment;
    package_.timezone = text_of(top, "timezone");
    package_.collation = text_of(top, "collation");
    if (!take_in(top)) return;

    const Entries replacements = by_name(environment.find("connections"));
    for (const auto& [name, declared] : connections_) {
      const auto replacement = replacements.find(name);
      load_connection(*declared, replacement == replacements.end() ? *declared : *replacement->second);
    }
    Variables parameters =
        load_parameters(parameters_, by_name(environment.find("parameters")), request, settings_);
    load_tasks(package_, std::move(parameters), settings_);
  }

 private:
  std::unique_ptr<YamlFile> read_map(const std::string& path, const std::string& what,
                                     std::string_view keys) {
    std::unique_ptr<YamlFile> file = read_yaml(path, faults_);
    file->is_sound = file->is_sound && settings_.has_kind(file->root, Kind::map, what);
    if (file->is_sound) settings_.load(file->root, keys_of(keys), {}, what);
    return file;
  }

  Entries by_name(YamlNode* map) {
    Entries entries;
    for (YamlNode& entry : settings_.entries_of(map)) entries.emplace(entry.key, &entry);
    return entries;
  }

  // The package's own come first, and stand. Between included files, neither has the better claim.
  void merge(YamlNode* map, Entries& known) {
    for (YamlNode& entry : settings_.entries_of(map)) {
      const Document* earlier = known.emplace(entry.key, &entry).first->second->key_place.document;
      if (earlier == entry.key_place.document || earlier == &package_.file->document) continue;
      faults_.error(Error("'{}' is declared in '{}' too", entry.key, earlier->name)
                        .hint("remove one, or declare it in the package itself"),
                    entry.key_place);
    }
  }

  // Returns whether every file could be read.
  bool take_in(YamlNode& top) {
    merge(top.find("parameters"), parameters_);
    merge(top.find("connections"), connections_);
    const YamlNode* list = top.find("include");
    if (list == nullptr) return true;
    bool is_whole = list->kind == Kind::list;
    for (const YamlNode& entry : list->children) {
      const fs::path path = stand_in_for(
          (fs::path(original_of(entry.place.document->name)).parent_path() / entry.text).lexically_normal());
      std::error_code missing;
      const fs::path canonical = fs::canonical(path, missing);
      if (missing) {
        faults_.error(Error("there is no file '{}' to include", path).at(&entry).hint("check the path"));
        is_whole = false;
      } else if (taken_.insert(canonical).second) {
        YamlFile& file = *package_.included.emplace_back(read_map(path, "an included file", "included"));
        is_whole = file.is_sound && take_in(file.root) && is_whole;
      }
    }
    return is_whole;
  }

  void load_connection(const YamlNode& declared, YamlNode& node) {
    Connection& connection = package_.connections[node.key];
    connection.name = node.key;
    connection.node = &node;
    const std::string subject = format("connection '{}'", node.key);
    if (!settings_.has_kind(node, Kind::map, subject)) return;
    // These say how the package uses the connection, so they hold unless the environment says otherwise.
    for (const std::string_view key : {"retain_same_connection", "delay_validation", "read_only"}) {
      if (node.find(key) == nullptr && declared.find(key) != nullptr)
        node.children.push_back(*declared.find(key));
    }
    connection.connector = settings_.resolve_type(node, "connector", subject);
    if (connection.connector == nullptr) return;
    connection.is_sound = settings_.load(node, properties_of(*connection.connector), keys_of("connection"),
                                         format("{} ({})", subject, text_of(node, "type")));
    connection.retain = flag(node, "retain_same_connection");
    connection.delay_validation = flag(node, "delay_validation");
    connection.read_only = flag(node, "read_only");
  }

  Package& package_;
  Diagnostics& faults_;
  SettingsLoader settings_;
  Entries parameters_;
  Entries connections_;
  std::set<fs::path> taken_;
};

}  // namespace

void load_package(const LoadRequest& request, Registry& registry, Package& package) {
  Loader(registry, package).load(request);
}

}  // namespace weir::core
