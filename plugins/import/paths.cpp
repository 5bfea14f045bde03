#include "paths.hpp"

#include <ranges>

namespace ssis {

namespace {

std::string with_slashes(std::string_view path) { return replaced(std::string(path), "\\", "/"); }

std::string without_last_slash(std::string path) {
  while (path.ends_with('/')) path.pop_back();
  return path;
}

}  // namespace

PathMap::PathMap(Texts entries) {
  if (const char* more = std::getenv("WEIR_PATH_MAP")) {
    for (const std::string& entry : weir::split(more, ';')) {
      if (!entry.empty()) entries.push_back(entry);
    }
  }
  for (const std::string& entry : entries) {
    const size_t sign = entry.find('=');
    const std::string prefix = without_last_slash(weir::ascii_lower(with_slashes(entry.substr(0, sign))));
    if (sign == std::string::npos || prefix.empty() || !entry.substr(sign).starts_with("=/"))
      throw Error("'{}' does not map a Windows folder to a full local path", entry)
          .hint(R"(write it as in C:\Data=/srv/data)");
    local_by_prefix_.emplace(prefix, without_last_slash(entry.substr(sign + 1)));
  }
}

std::optional<std::string> PathMap::find(std::string_view path) const {
  const std::string given = with_slashes(path);
  const std::string lower = weir::ascii_lower(given) + '/';
  // A longer prefix sorts after a shorter one of the same path.
  for (const auto& entry : std::views::reverse(local_by_prefix_)) {
    if (lower.starts_with(entry.first + '/')) return entry.second + given.substr(entry.first.size());
  }
  return std::nullopt;
}

std::optional<std::string> PathMap::localise(std::string_view path) const {
  if (std::optional<std::string> mapped = find(path)) return mapped;
  if (path.starts_with("\\\\") || (path.size() > 1 && path[1] == ':')) return std::nullopt;
  return with_slashes(path);
}

std::string file_name_of(std::string_view path) {
  return std::string(path.substr(path.find_last_of("/\\") + 1));
}

std::string stem_of(std::string_view path) {
  const std::string name = file_name_of(path);
  return name.substr(0, name.rfind('.'));
}

}  // namespace ssis
