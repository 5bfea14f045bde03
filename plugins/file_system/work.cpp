#include "work.hpp"

#include "paths.hpp"

#include <filesystem>

namespace file_system {

namespace {

namespace kit = weir::kit;
using weir::Error;

void require_unchanged(const std::string& path, const Work::Loaded& loaded) {
  const std::optional<kit::FileStatus> status = kit::status_of(path);
  if (status && kit::same_stamp(status->stamp, loaded.stamp)) return;
  throw Error("'{}' has changed since it was loaded", loaded.name)
      .hint(
          "run again once it is complete; have its sender write under another name, and rename it when done");
}

// NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter)
const std::string& key_of(const std::string& element) { return element; }
template <class T>
const std::string& key_of(const std::pair<const std::string, T>& element) {
  return element.first;
}

// Of a set or map of paths: the path itself, and those below it.
template <class Sorted>
std::vector<std::string> keys_within(const Sorted& sorted, const std::string& path) {
  std::vector<std::string> keys;
  if (sorted.contains(path)) keys.push_back(path);
  for (auto below = sorted.lower_bound(path + '/'); below != sorted.end() && is_within(key_of(*below), path);
       ++below)
    keys.push_back(key_of(*below));
  return keys;
}

// Files of one kind are those that one load would be expected to take.
std::pair<std::string, std::string> kind_of(const std::string& path) {
  return {parent_of(path), weir::ascii_lower(std::filesystem::path(path).extension().string())};
}

}  // namespace

void Work::add(Change change) {
  const Change& added = changes.emplace_back(std::move(change));
  if (!is_durable || added.kind == Change::Kind::append) return;
  (added.kind == Change::Kind::set_permissions ? folders_with_unflushed_permissions : unflushed_folders)
      .insert(parent_of(added.path));
  if (added.kind == Change::Kind::rename)
    unflushed_folders.insert(parent_of(is_claim(added.from) ? home_of_claim(added.from) : added.from));
}

void Work::flush_changes() {
  for (const std::string& folder : unflushed_folders) kit::flush_path(folder);
  for (const std::string& folder : folders_with_unflushed_permissions) kit::flush_file_system(folder);
  unflushed_folders.clear();
  folders_with_unflushed_permissions.clear();
}

void Work::note_renamed(const std::string& from, const std::string& to, const kit::FileStatus& status) {
  for (const std::string& path : keys_within(loaded, from))
    renamed_after_load[path] = {path, loaded.extract(path).mapped()};
  for (const std::string& path : keys_within(renamed_after_load, from)) {
    const Loaded file = renamed_after_load.extract(path).mapped();
    // From its new place, a link may lead elsewhere.
    if (!std::filesystem::is_symlink(rebased(path, from, to)))
      renamed_after_load[rebased(path, from, to)] = file;
  }
  if (!status.is_folder) return;
  renamed_folders.insert({from, to});
  for (const std::string& path : keys_within(private_files, from))
    private_files.insert(rebased(path, from, to));
}

bool Work::has_renamed_around(const std::string& path) const {
  if (renamed_folders.empty()) return false;
  return renamed_folders.contains(path) || (path != parent_of(path) && has_renamed_around(parent_of(path)));
}

bool Work::has_entered_within(const std::string& folder) const {
  return !keys_within(entered, folder).empty() || !keys_within(renamed_folders, folder).empty();
}

void Work::require_as_loaded(const std::string& path) const {
  if (const auto found = loaded.find(path); found != loaded.end())
    require_unchanged(path, {path, found->second});
}

void Work::require_renamed_as_loaded() const {
  for (const auto& [path, file] : renamed_after_load) require_unchanged(path, file);
}

void Work::require_not_loaded(const std::string& path) const {
  if (!loaded.contains(path)) return;
  throw Error("'{}' was loaded, and skipping its move would have it loaded again", path)
      .hint("use if_exists: rename, or fail");
}

void Work::require_none_overlooked(const std::vector<std::string>& paths) const {
  std::set<std::pair<std::string, std::string>> loaded_kinds;
  for (const std::string& path : paths) {
    if (loaded.contains(path)) loaded_kinds.insert(kind_of(path));
  }
  for (const std::string& path : paths) {
    const auto [first, end] = listings.equal_range(parent_of(path));
    const bool is_unlisted = !listed.contains(path) && std::any_of(first, end, [&](const auto& listing) {
      return kit::matches_pattern(listing.second, name_of(path));
    });
    if (loaded.contains(path) || !(is_unlisted || loaded_kinds.contains(kind_of(path)))) continue;
    const std::optional<kit::FileStatus> status = kit::status_of(path, kit::Links::keep);
    if (!status || written.contains({status->device, status->stamp.inode})) continue;
    if (is_unlisted)
      throw Error("'{}' was not among the files that this transaction's loop listed", path)
          .hint("move each file within the loop");
    throw Error("'{}' would go along with files that were loaded, but it was not loaded itself", path)
        .hint(
            "if it has just arrived, run again; if it is not meant to be loaded, remove it in a task of its "
            "own first");
  }
}

}  // namespace file_system
