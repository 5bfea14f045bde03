#include "project.hpp"

#include <weir/kit/os.hpp>

#include "paths.hpp"

#include <zip.h>

#include <filesystem>
#include <functional>

namespace ssis {

namespace {

constexpr uint64_t most_bytes = uint64_t{256} << 20;

void require_small(uint64_t size) {
  if (size > most_bytes) throw Error("it has more than 256 MiB").hint("check that it is an SSIS file");
}

std::string read_file(const std::string& path) {
  require_small(kit::require_file(path).stamp.size);
  return kit::File(path, kit::File::Mode::read).read_all();
}

// How to read each file, by its name in lower case, and that name as it is spelt.
using Files = std::map<std::string, std::pair<std::string, std::function<std::string()>>>;

Files files_in_folder(const std::string& folder) {
  Files files;
  for (const kit::FolderEntry& entry : kit::list_folder(folder)) {
    if (entry.is_regular)
      files[weir::ascii_lower(entry.name)] = {entry.name, [path = entry.path] { return read_file(path); }};
  }
  return files;
}

// Names in it are escaped as in a URL.
std::string unescaped(std::string name) {
  for (size_t at = 0; (at = name.find('%', at)) != std::string::npos && at + 2 < name.size(); ++at)
    name.replace(at, 3, 1, static_cast<char>(std::strtol(name.substr(at + 1, 2).c_str(), nullptr, 16)));
  return file_name_of(name.substr(0, name.find('\0')));
}

Files files_in_zip(const std::string& path) {
  kit::require_file(path);
  const std::shared_ptr<zip_t> zip(zip_open(path.c_str(), ZIP_RDONLY, nullptr), zip_discard);
  if (!zip)
    throw Error("it is not a whole zip file")
        .hint("check that it is an .ispac, and that all of it was copied");
  Files files;
  uint64_t size = 0;
  zip_stat_t entry;
  for (zip_uint64_t index = 0; zip_stat_index(zip.get(), index, 0, &entry) == 0; ++index) {
    require_small(size += std::min(entry.size, most_bytes + 1));
    const auto read = [zip, index, size = entry.size] {
      const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(zip_fopen_index(zip.get(), index, 0),
                                                                   zip_fclose);
      // Asking for one byte more reaches the end, where the checksum is compared.
      std::string bytes(size + 1, '\0');
      if (!file || zip_fread(file.get(), bytes.data(), size + 1) != static_cast<zip_int64_t>(size))
        throw Error("it is damaged").hint("build the project again");
      bytes.pop_back();
      return bytes;
    };
    files[weir::ascii_lower(unescaped(entry.name))] = {unescaped(entry.name), read};
  }
  return files;
}

Element parse(const std::string& bytes, std::string_view root_tag, std::string_view what) {
  Element root = parse_xml(bytes);
  if (root.tag == "EncryptedData")
    throw Error("it is encrypted")
        .hint("in SSIS, set its ProtectionLevel to DontSaveSensitive, and save it again");
  if (root.tag != root_tag)
    throw Error("it is not {}: its outermost element is <{}>", what, root.tag)
        .hint("name a file that SSIS wrote");
  return root;
}

Element parse_package(const std::string& bytes) {
  Element root = parse(bytes, "Executable", "an SSIS package");
  if (root.number("PackageFormatVersion") > 8)
    throw Error("its format version is {}", root.get("PackageFormatVersion"))
        .hint("versions 2 to 8 can be read");
  return root;
}

Element parse_part(const Files::value_type& file, std::string_view root_tag) {
  try {
    return parse(file.second.second(), root_tag, "a part of an SSIS project");
  } catch (Error& error) {
    throw error.within(file.second.first);
  }
}

void add_package(Project& project, const Files& files, const std::string& name) {
  if (name.empty() || project.find(name) != nullptr) return;
  const auto found = files.find(weir::ascii_lower(name));
  if (found == files.end()) {
    if (std::count(project.missing.begin(), project.missing.end(), name) == 0)
      project.missing.push_back(name);
    return;
  }
  Project::Package package{found->second.first, {}};
  try {
    package.root = parse_package(found->second.second());
  } catch (const Error& error) {
    package.refusal = error;
  }
  project.packages.push_back(std::move(package));
}

void add_called_packages(Project& project, const Files& files) {
  for (size_t i = 0; i < project.packages.size(); ++i) {
    Texts called;
    const Element& root = project.packages[i].root;
    root.walk([&](const Element& task) { called.push_back(package_called_by(project, root, task)); });
    for (const std::string& name : called) add_package(project, files, name);
  }
}

Texts packages_listed_in(const Element& manifest) {
  Texts names;
  manifest.walk([&names](const Element& entry) {
    if (entry.tag == "Package") names.push_back(entry.get("Name"));
    if (entry.tag == "DtsPackage") names.push_back(file_name_of(entry.first("FullPath").text));
  });
  return names;
}

// A package that is deployed by itself knows of no project, even if one is beside it.
bool refers_to_project(const Element& package) {
  bool refers = false;
  const auto note = [&refers](const auto& values) {
    for (const auto& [key, value] : values)
      refers = refers || has(value, "$Project::") || has(value, ":external");
  };
  package.walk([&](const Element& element) {
    note(element.attributes);
    note(element.expressions);
    refers = refers || has(element.text, "$Project::") || element.tag == "ExecutePackageTask";
    if (element.attributes.contains("Connection"))
      refers = refers || find_connection({}, package, element.attributes.at("Connection")) == nullptr;
  });
  return refers;
}

Project read_any(const std::string& path) {
  Project project;
  project.folder = std::filesystem::absolute(path).parent_path();
  const std::string extension = weir::ascii_lower(std::filesystem::path(path).extension().string());
  const Files files = extension == ".ispac" ? files_in_zip(path) : files_in_folder(project.folder);
  Texts listed;
  if (extension == ".dtsx") {
    project.packages.push_back({file_name_of(path), parse_package(read_file(path))});
    if (!refers_to_project(project.packages[0].root)) return project;
  } else if (extension == ".dtproj") {
    listed = packages_listed_in(parse(read_file(path), "Project", "an SSIS project"));
  } else if (extension == ".ispac" && files.contains("@project.manifest")) {
    listed = packages_listed_in(parse_part(*files.find("@project.manifest"), "Project"));
  } else {
    throw Error("it is not a .dtsx, a .dtproj or an .ispac").hint("name a file that SSIS wrote");
  }
  for (const auto& file : files) {
    if (file.first == "project.params") project.parameters = parse_part(file, "Parameters");
    if (file.first.ends_with(".conmgr")) project.connections.push_back(parse_part(file, "ConnectionManager"));
  }
  for (const std::string& name : listed) add_package(project, files, name);
  add_called_packages(project, files);
  if (project.packages.empty()) throw Error("none of its packages is there").hint("keep them beside it");
  return project;
}

}  // namespace

const Project::Package* Project::find(std::string_view file) const {
  const auto found =
      std::ranges::find_if(packages, [file](const Package& each) { return same_name(each.file, file); });
  return found == packages.end() ? nullptr : &*found;
}

Project read_project(const std::string& path) {
  try {
    return read_any(path);
  } catch (Error& error) {
    throw error.within(path);
  }
}

Element read_xml(const std::string& path) {
  try {
    return parse_xml(read_file(path));
  } catch (Error& error) {
    throw error.within(path);
  }
}

std::string package_called_by(const Project& project, const Element& package, const Element& task) {
  const Element& data = task.data();
  if (data.tag != "ExecutePackageTask") return "";
  const Element* file = find_connection(project, package, data.first("Connection").text);
  if (file == nullptr) return data.first("PackageName").text;
  return file->get("CreationName") == "FILE" ? file_name_of(file->data().get("ConnectionString")) : "";
}

const Element* find_connection(const Project& project, const Element& package, std::string_view reference) {
  if (reference.empty()) return nullptr;
  std::vector<const Element*> managers = package.all("ConnectionManager");
  for (const Element& shared : project.connections) managers.push_back(&shared);
  const std::string id = replaced(replaced(std::string(reference), ":external", ""), ":invalid", "");
  for (const Element* manager : managers) {
    if (same_name(manager->get("DTSID"), id) || manager->name() == id ||
        id.ends_with(".ConnectionManagers[" + manager->name() + "]"))
      return manager;
  }
  return nullptr;
}

}  // namespace ssis
