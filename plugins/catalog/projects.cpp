#include "projects.hpp"

#include <weir/kit/os.hpp>
#include <weir/kit/utf8.hpp>

#include <filesystem>
#include <map>

namespace catalog {

namespace fs = std::filesystem;
namespace kit = weir::kit;
using weir::Error;

namespace {

using Files = std::map<std::string, std::string>;  // by relative path

bool is_yaml(const std::string& name) { return name.ends_with(".yaml") || name.ends_with(".yml"); }

void gather(const std::string& folder, const std::string& prefix, Files& files, uint64_t& room) {
  for (const kit::FolderEntry& entry : kit::list_folder(folder)) {
    const std::string name = weir::ascii_lower(entry.name);
    if (name.starts_with('.')) continue;
    if (entry.is_folder) gather(entry.path, prefix + entry.name + "/", files, room);
    if (!entry.is_regular || !(is_yaml(name) || name.ends_with(".sql") || name.ends_with(".py"))) continue;
    const kit::File file(entry.path, kit::File::Mode::read);
    if (file.status().stamp.size > room)
      throw Error("with '{}', the project has more than 64 MiB of YAML, SQL and Python", entry.path)
          .hint("keep data elsewhere");
    const std::string& text = files[prefix + entry.name] = file.read_all();
    room -= std::min<uint64_t>(room, text.size());
    if (!kit::is_utf8(text + entry.name) || text.contains('\0'))
      throw Error("'{}' is not UTF-8 text", entry.path)
          .hint("save it as UTF-8, or move it out of the project");
  }
}

weir::Node entry_of(weir::Node map, std::string_view key) {
  for (const weir::Node entry : map.items()) {
    if (entry.key() == key) return entry;
  }
  return {};
}

// Its parameters have values, where a package's or an included file's are declared.
bool is_environment(const std::string& path, weir::Node root) {
  const std::vector<weir::Node> parameters = entry_of(root, "parameters").items();
  const auto has_value = [](weir::Node parameter) {
    return weir::host::shape_of(parameter) == WEIR_SHAPE_ONE;
  };
  return !entry_of(root, "tasks") &&
         (weir::ascii_lower(fs::path(path).filename().string()).contains("env.") ||
          std::ranges::any_of(parameters, has_value));
}

// Whether the text has a secret of its own, and not only a place for one.
bool has_secret(std::string_view name, std::string text) {
  for (const std::string_view opening : {":${{", "=${{"}) {
    for (size_t at = text.find(opening); at != std::string::npos; at = text.find(opening)) text.erase(at, 1);
  }
  return !text.empty() && looks_secret(!text.contains("${{") ? name : "", text);
}

void refuse_secrets(const std::string& path, weir::Node node) {
  const weir::Node sensitive = entry_of(node, "sensitive");
  const bool is_sensitive = sensitive && weir::ascii_lower(sensitive.source()) != "false";
  for (const weir::Node entry : node.items()) {
    refuse_secrets(path, entry);
    const std::string text(entry.source());
    const bool is_value = entry.key() == "default" || entry.key() == "value";
    // Under these, keys are the names of columns and variables, and values are no data.
    const bool is_code = entry.key().starts_with("sql") || node.key() == "columns" || node.key() == "into" ||
                         node.key() == "set";
    if (is_code || !((is_sensitive && is_value && !text.empty()) ||
                     has_secret(is_value ? node.key() : entry.key(), text)))
      continue;
    throw Error("{}:{}: this is a secret, and the catalog keeps none", path, weir::host::line_of(entry))
        .hint("write {from_env: NAME} in its place, or move it to an environment file named NAME.env.yaml");
  }
}

// Leaves environment files out, and returns how many packages there are.
size_t check(const std::string& folder, Files& files) {
  size_t packages = 0;
  std::erase_if(files, [&](const auto& file) {
    const std::string path = fs::path(folder) / file.first;
    if (!is_yaml(weir::ascii_lower(path))) return false;
    const weir::Node root = weir::host::read_yaml(path);
    if (is_environment(path, root)) return true;
    refuse_secrets(path, root);
    if (!entry_of(root, "tasks")) return false;
    const weir::Execution sound(path, {}, {}, true);
    ++packages;
    return false;
  });
  return packages;
}

void unpack(Catalog& catalog, const std::string& digest, const std::string& copy) {
  const std::string partial = copy + "." + weir::host::new_id();
  make_private_folder(partial);
  for (const Row& row :
       catalog.run("select path, contents from weir_stored_files where digest = $1", {digest})) {
    const fs::path path = (fs::path(partial) / row[0].value_or("")).lexically_normal();
    if (!path.string().starts_with(fs::path(partial).lexically_normal().string() + "/"))
      throw Error("the catalog has a file that lies outside its project").hint("deploy it again");
    fs::create_directories(path.parent_path());
    const kit::File file = kit::File::create_new(path).value();
    file.write(row[1].value_or(""));
  }
  // A file that a power cut had left short would run as it is.
  kit::flush_file_system(partial);
  if (kit::rename_new(partial, copy) != kit::Renamed::done) kit::remove_all(partial);
}

}  // namespace

int64_t deploy(Catalog& catalog, const std::string& folder, const std::string& project) {
  kit::require_folder(folder);
  Files files;
  uint64_t room = 64 << 20;
  gather(folder, "", files, room);
  const size_t packages = check(folder, files);
  std::string all;
  for (const auto& [path, text] : files) {
    all += weir::format("{}\n{}\n{}", path, text.size(), text);
  }
  if (packages == 0)
    throw Error("'{}' has no package", folder).hint("name the folder with the project's YAML files");
  const std::string digest = digest_of(all);
  const std::string home = kit::real_path(fs::absolute(folder));
  int64_t version = 1;
  catalog.transaction([&] {
    // Deployments take turns on this row.
    catalog.run("update weir_stored_settings set value = value where name = 'format'");
    for (const Row& newest : catalog.run("select version, digest, folder from weir_stored_versions where "
                                         "project = $1 order by version desc limit 1",
                                         {project})) {
      version = std::stoll(newest[0].value_or("0"));
      if (newest[1] == digest && newest[2] == home) return;
      ++version;
    }
    catalog.run("insert into weir_stored_versions values ($1, $2, $3, $4, $5, $6)",
                {project, std::to_string(version), now(), weir::host::fact("user"), home, digest});
    for (const auto& [path, text] : files)
      catalog.run("insert into weir_stored_files values ($1, $2, $3) on conflict do nothing",
                  {digest, path, text});
  });
  return version;
}

ProjectVersion use_version(Catalog& catalog, const std::string& project, int64_t version) {
  const Rows found = catalog.run(
      "select version, folder, digest from weir_stored_versions where project = $1 and (version = $2 or $2 = "
      "'0') "
      "order by version desc limit 1",
      {project, std::to_string(version)});
  if (found.empty())
    throw Error("there is no {}project '{}'", version == 0 ? "" : weir::format("version {} of the ", version),
                project)
        .hint("see weir deploy --list");
  const std::string digest = found[0][2].value_or("");
  ProjectVersion chosen{std::stoll(found[0][0].value_or("0")), found[0][1].value_or(""),
                        weir::format("{}/projects/{}", weir::host::fact("state_folder"), digest_of(digest))};
  if (!kit::status_of(chosen.copy)) unpack(catalog, digest, chosen.copy);
  weir::host::overlay(chosen.folder, chosen.copy = kit::real_path(chosen.copy));
  return chosen;
}

}  // namespace catalog
