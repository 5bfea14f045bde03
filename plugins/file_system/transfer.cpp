#include "transfer.hpp"

#include <weir/resource.hpp>

#include "operation.hpp"
#include "paths.hpp"

#include <filesystem>

namespace file_system {

namespace {

namespace fs = std::filesystem;
namespace kit = weir::kit;
using weir::Error;

constexpr uint32_t all_for_owner = 0700;

std::string stage_copy(const weir::Context& context, const weir::Files& files, const std::string& from,
                       const kit::FileStatus& source, const std::string& to) {
  if (!source.is_regular && !source.is_link)
    throw Error("'{}' is a pipe, a socket or a device, and cannot be copied", from)
        .hint("move it away first");
  std::string staged = files.stage(to);
  if (source.is_link) {
    kit::remove_all(staged);
    kit::copy_link(from, staged);
    return staged;
  }
  weir::require_no_session(context, from);
  const kit::File original(from, kit::File::Mode::read);
  kit::File copy(staged, kit::File::Mode::update);
  copy.copy_permissions(from);
  copy.write_from(original, 0, [&] { context.stop_if_cancelled(); });
  copy.close();
  if (!kit::same_stamp(original.status().stamp, source.stamp))
    throw Error("'{}' changed while it was being copied", from).hint("run again once it is complete");
  return staged;
}

bool crosses_file_systems(const std::string& from, const std::string& to) {
  const std::optional<kit::FileStatus> there = kit::status_of(parent_of(to));
  return there && there->device != require_present(parent_of(from), kit::Links::follow).device;
}

}  // namespace

std::vector<kit::FolderEntry> users_entries(const std::string& folder) {
  std::vector<kit::FolderEntry> entries = kit::list_folder(folder);
  std::erase_if(entries, [](const kit::FolderEntry& entry) { return entry.name == weir::journal_folder; });
  std::ranges::sort(entries, [](const auto& a, const auto& b) { return a.name < b.name; });
  return entries;
}

void require_apart(const std::string& folder, const std::string& destination) {
  const std::string from = kit::real_path(folder);
  const std::string to = kit::real_path(destination);
  if (is_within(to, from))
    throw Error("the folder '{}' would go into itself", folder).hint("give a destination outside it");
  if (is_within(from, to)) {
    throw Error("the folder '{}' is within its destination '{}'", folder, destination)
        .hint("for its files alone, write a pattern such as '{}/*'", folder);
  }
}

void Transfer::add(const std::string& from, const std::string& to) {
  const kit::FileStatus source =
      require_present(from, kind_ == Kind::copy ? kit::Links::follow : kit::Links::keep);
  const bool may_merge = source.is_folder && (if_exists_ == "overwrite" || if_exists_ == "skip");
  transfer(from, source, may_merge ? kit::real_path(to) : to);
}

bool Transfer::transfer(const std::string& from, const kit::FileStatus& source, std::string to) {
  context_.stop_if_cancelled();
  std::optional<kit::FileStatus> taken = occupant_of(to);
  // A file onto a folder is a forgotten /, which the resource reports.
  if (taken && (source.is_folder || !taken->is_folder)) {
    if (if_exists_ == "fail") throw name_taken(to);
    if (if_exists_ == "rename") {
      to = free_name(to, source.is_folder);
      taken.reset();
    } else if (source.is_folder && !taken->is_folder) {
      throw Error("the folder '{}' cannot take the place of '{}', which is a file or a link", from, to)
          .hint("move that away first");
    } else if (if_exists_ == "skip" && !source.is_folder) {
      if (kind_ == Kind::move) files_.note_skipped(from);
      context_.info("left '{}' alone, as '{}' exists", from, to);
      return false;
    } else if (source.is_link && !taken->is_link && kit::real_path(from) == canonical(to)) {
      throw Error("the link '{}' would replace the file that it leads to", from)
          .hint("give another destination");
    }
  }
  if (source.is_folder && (taken || kind_ == Kind::copy)) return merge_folder(from, to);
  if (kind_ == Kind::copy || (!source.is_folder && crosses_file_systems(from, to))) {
    stage(from, source, to);
  } else {
    files_.move(from, to, if_exists_ == "overwrite");
  }
  return true;
}

bool Transfer::merge_folder(const std::string& from, const std::string& to) {
  if (!kit::status_of(to)) {
    files_.make_folder(to);
    kit::set_permissions(to, require_present(from, kit::Links::follow).permissions | all_for_owner);
  }
  bool is_whole = true;
  for (const kit::FolderEntry& entry : users_entries(from)) {
    if (!transfer(entry.path, require_present(entry.path, kit::Links::keep), child_of(to, entry.name)))
      is_whole = false;
  }
  if (kind_ == Kind::move && is_whole) {
    finish();
    files_.remove_empty_folder(from);
  }
  return is_whole;
}

void Transfer::add_move_by_copy(const std::string& from, const std::string& to) {
  const kit::FileStatus source = require_present(from);
  if (source.is_folder) {
    merge_folder(from, to);
  } else {
    stage(from, source, to);
  }
}

void Transfer::stage(const std::string& from, const kit::FileStatus& source, const std::string& to) {
  const std::string& staged = staged_.emplace_back(stage_copy(context_, files_, from, source, to));
  originals_.push_back(from);
  destinations_.push_back(to);
  reserved_.insert(to);
  if (kind_ == Kind::copy || !source.is_regular) return;
  fs::last_write_time(staged, fs::last_write_time(from));
  // So that what is added to it from now on fails the move.
  files_.note_read(from, source.stamp);
}

void Transfer::finish() {
  if (staged_.empty()) return;
  // The copies are on the disk before the originals go, in a transaction or not.
  if (kind_ == Kind::move) flush_staged(staged_);
  files_.place_each(staged_, destinations_, if_exists_ == "overwrite");
  if (kind_ == Kind::move) {
    std::set<std::string> folders;
    for (const std::string& destination : destinations_) folders.insert(parent_of(destination));
    for (const std::string& folder : folders) kit::flush_path(folder);
    files_.remove_each(originals_);
  }
  for (std::vector<std::string>* paths : {&originals_, &staged_, &destinations_}) paths->clear();
  reserved_.clear();
}

std::optional<kit::FileStatus> Transfer::occupant_of(const std::string& path) {
  if (reserved_.contains(path)) finish();
  return kit::status_of(path, kit::Links::keep);
}

std::string Transfer::free_name(const std::string& taken, bool is_folder) {
  for (size_t number = 1;; ++number) {
    std::string name = is_folder ? weir::format("{}.{}", taken, number) : kit::numbered_name(taken, number);
    if (!occupant_of(name)) return name;
  }
}

}  // namespace file_system
