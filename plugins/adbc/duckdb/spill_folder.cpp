#include "spill_folder.hpp"

#include <weir/kit/process.hpp>

#include <filesystem>

namespace adbc {

namespace {

namespace fs = std::filesystem;
namespace kit = weir::kit;

constexpr std::string_view ending = ".spill";

void remove_abandoned(const fs::path& parent) {
  std::error_code ignored;
  for (fs::directory_iterator entry(parent, ignored); entry != fs::directory_iterator();
       entry.increment(ignored)) {
    const std::string name = entry->path().filename();
    if (!name.starts_with("weir-") || !name.ends_with(ending)) continue;
    const std::optional<kit::FileStatus> status = kit::status_of(entry->path(), kit::Links::keep);
    if (!status || !status->is_folder || !status->is_ours) continue;
    const std::optional<kit::File> folder = kit::File::open_if_present(entry->path(), kit::File::Mode::read);
    if (folder && folder->try_lock()) fs::remove_all(entry->path(), ignored);
  }
}

}  // namespace

SpillFolder::SpillFolder() : path_(kit::make_scratch_folder()), in_use_(path_, kit::File::Mode::read) {
  // Only once it is locked does it get the name that others look for.
  in_use_.try_lock();
  fs::rename(path_, path_ + std::string(ending));
  path_ += ending;
  remove_abandoned(fs::path(path_).parent_path());
}

SpillFolder::~SpillFolder() {
  std::error_code left_behind;
  fs::remove_all(path_, left_behind);
}

}  // namespace adbc
