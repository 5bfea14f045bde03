#include "journal.hpp"

#include <weir/files.hpp>

#include "paths.hpp"
#include "undo.hpp"

#include <filesystem>

namespace file_system {

namespace {

namespace fs = std::filesystem;
namespace kit = weir::kit;
using weir::Error;

constexpr std::string_view format_name = "weir-journal";
constexpr std::string_view format_version = "1";

void require_readable_here(const std::vector<Record>& records, const std::string& path) {
  if (records[0].size() < 3 || records[0][0] != format_name || records[0][1] != format_version) {
    throw Error("'{}' is not a journal that this weir can read", path)
        .hint("settle it with the weir that wrote it");
  }
  std::string home;
  for (const Record& record : records) {
    if (record[0] != format_name && record[0] != "home") continue;
    home = record.back();
    std::error_code missing;
    if (fs::equivalent(home, path, missing)) return;
  }
  throw Error("'{}' was written as '{}', and its folder has moved", path, home)
      .hint("run the package once with the folder in that place");
}

// Staged and parked files, whose names end in a number.
void remove_numbered(const std::string& private_path, const std::string& prefix) {
  for (const kit::FolderEntry& entry : kit::list_folder(private_path)) {
    if (entry.name.starts_with(prefix) && entry.name.back() >= '0' && entry.name.back() <= '9')
      kit::remove_all(entry.path);
  }
}

}  // namespace

kit::File create_private_file(const std::string& path) {
  constexpr int most_attempts = 20;
  for (int attempt = 1;; ++attempt) {
    try {
      kit::make_folder(parent_of(path));
      std::optional<kit::File> file = kit::File::create_new(path);
      if (!file) throw Error("'{}' exists already", path);
      return std::move(*file);
    } catch (const Error&) {
      if (attempt == most_attempts) throw;
    }
  }
}

std::string Journal::links_folder(const weir::Context& context) {
  return fs::path(context.state_folder()) / "resources/files";
}

Journal::Journal(const weir::Context& context, const std::string& folder, std::string name)
    : name_(std::move(name)), path_(own_name(private_folder(folder), journal_extension)) {
  // Until it is locked, another run may take it for a dead one's, and remove it.
  file_ = create_private_file(path_);
  while (!file_.try_lock() || !kit::status_of(path_)) {
    if (!kit::status_of(path_)) file_ = create_private_file(path_);
  }
  write({std::string(format_name), std::string(format_version), path_});
  unflushed_ = {folder, private_folder(folder)};

  // Without this link, recovery waits until a loop lists one of the folders.
  std::error_code unwritable;
  fs::create_directories(links_folder(context), unwritable);
  try {
    if (!unwritable) link_from(links_folder(context));
  } catch (const Error& error) {
    context.warn("{}", error.message());
  }
}

std::optional<Journal> Journal::take_over(const std::string& path, std::vector<Record>& records) {
  const std::optional<kit::FileStatus> status = kit::status_of(path, kit::Links::keep);
  if (!status) return std::nullopt;
  std::optional<kit::File> file =
      kit::File::open_if_present(path, status->is_ours ? kit::File::Mode::update : kit::File::Mode::read);
  if (!file || !file->try_lock() || !kit::status_of(path)) return std::nullopt;
  // Whoever can drop a file into an inbox could otherwise have any file moved.
  if (!status->is_regular || !file->status().is_ours) {
    throw Error("'{}' was left by a run of another user", path)
        .hint("run the package once as that user, to settle it");
  }
  records = decode(file->read_all());
  if (!records.empty()) require_readable_here(records, path);
  Journal journal(std::move(*file), fs::path(path).stem());
  journal.was_flushed_ = true;
  uint64_t size = 0;
  for (const Record& record : records) {
    if (record[0] == "link") journal.linked_.insert(record.at(1));
    size += encode(record).size();
  }
  journal.file_.truncate(size);
  return journal;
}

void Journal::write(const Record& record) { file_.write_whole(encode(record)); }

void Journal::flush() {
  file_.flush();
  for (const std::string& path : unflushed_) kit::flush_path(path);
  unflushed_.clear();
  was_flushed_ = true;
}

void Journal::flush_links() {
  if (!unflushed_.empty()) flush();
}

std::string Journal::own_name(const std::string& folder, std::string_view extension) const {
  return child_of(folder, name_).append(extension);
}

bool Journal::owns(const std::string& private_name) const { return private_name.starts_with(name_ + '.'); }

void Journal::expect_link_in(const std::string& folder) {
  if (linked_.contains(folder)) return;
  write({"link", folder});
  linked_.insert(folder);
}

void Journal::link_from(const std::string& folder) {
  expect_link_in(folder);
  const std::string link = own_name(folder, link_extension);
  if (kit::status_of(link)) return;
  create_private_file(link).write(encode({path_}));
  unflushed_.insert({link, folder, parent_of(folder)});
}

bool Journal::is_anchored(const std::string& folder) const {
  const std::string private_path = private_folder(folder);
  return private_path == parent_of(path_) || kit::status_of(own_name(private_path, link_extension));
}

void Journal::anchor(const std::string& folder) {
  if (!is_anchored(folder)) link_from(private_folder(folder));
}

void Journal::move_to(const std::string& folder) {
  const std::string old_folder = parent_of(path_);
  const std::string new_path = own_name(private_folder(folder), journal_extension);
  link_from(old_folder);
  write({"home", new_path});
  for (const std::string& linked : linked_) {
    const std::string link = own_name(linked, link_extension);
    if (const std::optional<kit::File> file = kit::File::open_if_present(link, kit::File::Mode::update)) {
      file->write(encode({new_path}));
      unflushed_.insert(link);
    }
  }
  if (was_flushed_) flush();
  if (kit::rename_new(path_, new_path) != kit::Renamed::done) {
    throw Error("'{}' has another file system mounted in it", parent_of(old_folder))
        .hint("work on the folders within it one by one");
  }
  path_ = new_path;
  unflushed_.insert({old_folder, parent_of(path_)});
  if (was_flushed_) flush();
}

void Journal::before_folder_rename(const std::string& from, const std::string& to) {
  if (is_within(path_, from)) move_to(parent_of(from));
  expect_links_to_move(from, to);
}

void Journal::expect_links_to_move(const std::string& from, const std::string& to) {
  std::vector<std::string> carried;
  for (auto linked = linked_.lower_bound(from + '/'); linked != linked_.end() && is_within(*linked, from);
       ++linked)
    carried.push_back(rebased(*linked, from, to));
  for (const std::string& folder : carried) expect_link_in(folder);
}

std::string Journal::private_name(const std::string& folder, const std::string& transaction) {
  return own_name(private_folder(folder), weir::format(".{}.{}", transaction, ++names_));
}

std::optional<std::string> Journal::follow_link(const std::string& link) {
  const std::optional<kit::File> file = kit::File::open_if_present(link, kit::File::Mode::read);
  const std::vector<Record> records = decode(file ? file->read_all() : "");
  if (records.empty()) return std::nullopt;
  for (size_t i = 0; i + 1 < records.size(); ++i) {
    if (kit::status_of(records[i][0])) return records[i][0];
  }
  return records.back()[0];
}

void Journal::remove_made_folder(const std::string& folder, const std::string& transaction) {
  std::error_code in_use;
  if (!fs::is_directory(fs::symlink_status(folder, in_use))) return;
  const std::string private_path = private_folder(folder);
  // Whatever the transaction did in it came later, and so has been undone.
  remove_numbered(private_path, weir::format("{}.{}.", name_, transaction));
  fs::remove(own_name(private_path, claims_extension), in_use);
  const auto only_has = [](const std::string& within, const std::string& path) {
    const std::vector<kit::FolderEntry> entries = kit::list_folder(within);
    return entries.size() == 1 && entries[0].path == path;
  };
  if (only_has(folder, private_path) && only_has(private_path, own_name(private_path, link_extension)))
    fs::remove(own_name(private_path, link_extension));
  fs::remove(private_path, in_use);
  fs::remove(folder, in_use);
}

std::string Journal::claim_name(const std::string& path) const {
  return child_of(own_name(private_folder(parent_of(path)), claims_extension), name_of(path));
}

void Journal::release_orphans(const weir::Context& context, const std::string& private_path) {
  for (const kit::FolderEntry& entry : kit::list_folder(private_path)) {
    if (!entry.is_folder || !entry.name.ends_with(claims_extension)) continue;
    const auto beside = [&](std::string_view other) {
      return fs::path(entry.path).replace_extension(other).string();
    };
    if (!kit::status_of(beside(journal_extension)) && !follow_link(beside(link_extension)))
      release_claims(context, entry.path);
  }
}

void Journal::release_own_claims(const weir::Context& context) const {
  for (const std::string& folder : private_folders())
    release_claims(context, own_name(folder, claims_extension));
}

void Journal::undo_last(const weir::Context& context, const std::string& transaction,
                        std::vector<Change>& changes, bool durably) {
  const Change change = changes.back();
  switch (change.kind) {
    case Change::Kind::rename:
      // The links that a folder has gained go back with it. The journal is never among them.
      expect_links_to_move(change.path, is_claim(change.from) ? home_of_claim(change.from) : change.from);
      undo_rename(context, change, durably);
      break;
    case Change::Kind::append: undo_append(context, change, durably); break;
    case Change::Kind::make_folder: remove_made_folder(change.path, transaction); break;
    case Change::Kind::set_permissions: undo_set_permissions(change, durably); break;
  }
  write({"undone", transaction});
  changes.pop_back();
  if (durably) flush();
  // Only now may another run take the file, and move it to the same place.
  if (is_claim(change.from)) release_claim(context, change.from);
}

std::set<std::string> Journal::private_folders() const {
  std::set<std::string> folders = linked_;
  folders.insert(parent_of(path_));
  return folders;
}

void Journal::clear_folder(const std::string& private_path) const {
  kit::remove_all(own_name(private_path, link_extension));
  std::error_code in_use;
  if (is_private_folder(private_path)) fs::remove(private_path, in_use);
}

void Journal::remove(const weir::Context& context) {
  release_own_claims(context);
  for (const std::string& folder : private_folders()) remove_numbered(folder, name_ + '.');
  // The state folder's link goes last, so that the next run finds whatever a crash leaves here.
  for (const std::string& folder : linked_) {
    if (is_private_folder(folder)) clear_folder(folder);
  }
  kit::remove_all(path_);
  // The database's markers are deleted next, so the journal must not come back after a power cut.
  if (was_flushed_) kit::flush_path(parent_of(path_));
  clear_folder(parent_of(path_));
  for (const std::string& folder : linked_) {
    if (!is_private_folder(folder)) clear_folder(folder);
  }
}

}  // namespace file_system
