#include "core/package/overlay.hpp"

#include <weir/kit/os.hpp>

namespace weir::core {

namespace {

// Each ends in a slash, or both are empty.
std::string original_folder;
std::string copy_folder;

}  // namespace

void set_overlay(const std::string& folder, const std::string& copy) {
  original_folder = kit::real_path(folder) + "/";
  copy_folder = kit::real_path(copy) + "/";
}

std::string stand_in_for(const std::string& path) {
  if (copy_folder.empty() || !path.starts_with(original_folder)) return path;
  const std::string copy = copy_folder + path.substr(original_folder.size());
  const std::optional<kit::FileStatus> status = kit::status_of(copy);
  return status && status->is_regular ? copy : path;
}

std::string require_stand_in(const std::string& path) {
  std::string found = stand_in_for(path);
  if (found != path || copy_folder.empty() || !path.starts_with(original_folder)) return found;
  throw Error("'{}' is not in this version of the project", path)
      .hint("deploy it again; see which files that stores");
}

std::string original_of(const std::string& path) {
  if (copy_folder.empty() || !(path + "/").starts_with(copy_folder)) return path;
  return original_folder.substr(0, original_folder.size() - 1) + path.substr(copy_folder.size() - 1);
}

}  // namespace weir::core
