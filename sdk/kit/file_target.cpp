#include <weir/files.hpp>
#include <weir/kit/file_target.hpp>

#include <filesystem>

namespace weir::kit {

FileTarget::FileTarget(const Located<Path>& setting, std::string_view if_exists)
    : setting_(setting.node), overwrites_(if_exists == "overwrite") {
  try {
    path_ = std::filesystem::weakly_canonical(setting.value.text);
    const std::optional<FileStatus> status = status_of(path_);
    if (path_.ends_with('/') || (status && !status->is_regular))
      throw Error("'{}' is not an ordinary file", setting.value).hint("name a file");
    if (status && if_exists == "fail") {
      throw Error("'{}' exists already", setting.value)
          .hint("move it away, or set if_exists; if an earlier task removes it, set delay_validation: true");
    }
    require_room_for(path_);
  } catch (Error& error) {
    throw error.at(setting_);
  }
}

File FileTarget::stage(const Context& context) {
  draft_ = Files(context).stage(path_);
  File draft(draft_, File::Mode::update);
  replaced_ = status_of(path_);
  if (replaced_) draft.copy_permissions(path_);
  return draft;
}

void FileTarget::publish(const Context& context) const {
  const std::optional<FileStatus> found = status_of(path_);
  if (found && overwrites_ && !(replaced_ && same_stamp(found->stamp, replaced_->stamp))) {
    throw Error("something else has written '{}' since this task began", path_)
        .at(setting_)
        .hint("give each destination a file of its own");
  }
  Files(context).place(draft_, path_, overwrites_);
}

}  // namespace weir::kit
