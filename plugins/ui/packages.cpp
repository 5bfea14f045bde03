#include "packages.hpp"

#include <weir/kit/os.hpp>

#include <algorithm>
#include <fstream>

namespace ui {

namespace {

namespace kit = weir::kit;

// The file is not parsed, since one with broken YAML is just what the page should show.
bool has_weir_key(const std::string& path) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("\xEF\xBB\xBF")) line.erase(0, 3);
    std::erase_if(line, [](char c) { return c == '"' || c == '\'' || c == '{'; });
    if (line.starts_with("weir:")) return true;
  }
  return false;
}

}  // namespace

std::string Package::version() const {
  std::string text;
  for (const std::string& file : {path, environment}) {
    if (const auto status = file.empty() ? std::nullopt : kit::status_of(file))
      text += weir::format("{}.{}.{};", status->stamp.inode, status->stamp.size, status->stamp.modified_ns);
  }
  return text;
}

std::vector<std::string> packages_in_current_folder() {
  std::vector<std::string> names;
  for (const kit::FolderEntry& entry : kit::list_folder(".")) {
    const bool is_yaml =
        kit::matches_pattern("*.yaml", entry.name) || kit::matches_pattern("*.yml", entry.name);
    if (entry.is_regular && is_yaml && has_weir_key(entry.path)) names.push_back(entry.name);
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace ui
