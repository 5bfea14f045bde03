#include "download.hpp"

#include <filesystem>

namespace network {

namespace fs = std::filesystem;
namespace kit = weir::kit;
using weir::Error;

Download::Download(std::string path, bool replaces) : path_(std::move(path)), replaces_(replaces) {
  const fs::path target(path_);
  fs::create_directories(target.parent_path());
  // Always the same name, so that what a killed run left is taken away by the next.
  const std::string hidden = target.parent_path() / weir::format(".{}.part", target.filename());
  if (const auto left = kit::File::open_if_present(hidden, kit::File::Mode::read); left && left->try_lock())
    kit::remove_all(hidden);
  std::optional<kit::File> made = kit::File::create_new(hidden);
  if (!made || !made->try_lock())
    throw Error("something else is fetching '{}'", path_).hint("wait for it, or choose another name");
  draft_ = std::move(*made);
  if (kit::status_of(path_)) draft_.copy_permissions(path_);
}

Download::~Download() {
  std::error_code left_for_the_next_run;
  if (!is_finished_) fs::remove(draft_.path(), left_for_the_next_run);
}

void Download::finish() {
  draft_.flush();
  if (replaces_) {
    fs::rename(draft_.path(), path_);
  } else if (kit::rename_new(draft_.path(), path_) != kit::Renamed::done) {
    throw Error("'{}' exists already", path_).hint("move it away, or set if_exists");
  }
  is_finished_ = true;
  kit::flush_path(fs::path(path_).parent_path());
}

void Download::remove_old() const {
  if (replaces_ && fs::remove(path_)) kit::flush_path(fs::path(path_).parent_path());
}

}  // namespace network
