#include "snapshot.hpp"

#include <weir/kit/os.hpp>

#include <filesystem>

namespace plugin_tools {

namespace fs = std::filesystem;
namespace kit = weir::kit;
using weir::format;

void copy_example_folder(const std::string& from, const std::string& to) {
  constexpr uintmax_t most_bytes = uintmax_t{64} << 20;
  constexpr size_t most_files = 10'000;
  uintmax_t bytes = 0;
  size_t files = 0;
  for (fs::recursive_directory_iterator entry(from, fs::directory_options::follow_directory_symlink), end;
       entry != end; ++entry) {
    const fs::path copy = to / entry->path().lexically_relative(from);
    if (entry->is_regular_file()) bytes += entry->file_size();
    if (bytes > most_bytes || ++files > most_files) {
      throw weir::Error("the folder '{}' has over 64 MiB or 10,000 files, and each check copies it", from)
          .hint("give the example a folder of its own");
    }
    // Cargo marks its build folder with CACHEDIR.TAG.
    const bool is_left_out = entry->is_directory() && (copy.filename().string().starts_with('.') ||
                                                       fs::exists(entry->path() / "CMakeCache.txt") ||
                                                       fs::exists(entry->path() / "CACHEDIR.TAG"));
    if (is_left_out) {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file()) {
      fs::copy_file(entry->path(), copy);
    } else if (entry->is_directory()) {
      fs::create_directory(copy);
    }
  }
}

Snapshot snapshot_of(const std::string& folder) {
  Snapshot snapshot;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(fs::path(folder) / "..")) {
    const std::string name = entry.path().lexically_normal().lexically_relative(folder);
    if (name.starts_with("../state")) continue;
    const kit::FileStatus status = kit::status_of(entry.path(), kit::Links::keep).value();
    const std::string contents =
        status.is_regular ? kit::File(entry.path(), kit::File::Mode::read).read_all() : "";
    snapshot[name] =
        format("{} {} {}", status.permissions, status.is_folder, std::hash<std::string>()(contents));
  }
  return snapshot;
}

std::string first_change(const Snapshot& before, const Snapshot& after) {
  for (const auto& [name, digest] : after) {
    const auto earlier = before.find(name);
    if (earlier == before.end()) return format("'{}' was made", name);
    if (earlier->second != digest) return format("'{}' was changed", name);
  }
  for (const auto& [name, digest] : before) {
    if (!after.contains(name)) return format("'{}' was removed", name);
  }
  return "";
}

}  // namespace plugin_tools
