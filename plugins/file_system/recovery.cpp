#include "recovery.hpp"

#include <weir/resource.hpp>

#include "journal.hpp"
#include "paths.hpp"

#include <filesystem>
#include <ranges>
#include <thread>

namespace file_system {

namespace {

namespace kit = weir::kit;

struct Unfinished {
  std::string id;
  std::string decider;
  bool has_commit_record = false;
  std::vector<Change> changes;
};

// In the order in which they began.
std::vector<Unfinished> find_unfinished(const std::vector<Record>& records) {
  std::vector<Unfinished> found;
  for (size_t i = 1; i < records.size(); ++i) {
    const Record& record = records[i];
    if (record[0] == "link" || record[0] == "home") continue;
    auto entry =
        std::ranges::find_if(found, [&](const Unfinished& known) { return known.id == record.at(1); });
    if (entry == found.end()) entry = found.insert(entry, {record.at(1), "", false, {}});
    if (std::optional<Change> change = Change::from_record(record))
      entry->changes.push_back(std::move(*change));
    if (record[0] == "undone" && !entry->changes.empty()) entry->changes.pop_back();
    if (record[0] == "decider") entry->decider = record.at(2);
    if (record[0] == "commit" || record[0] == "abort") entry->has_commit_record = record[0] == "commit";
    if (record[0] == "end") found.erase(entry);
  }
  return found;
}

void settle(const weir::Context& context, const std::string& path, bool is_needed) {
  if (name_of(path).starts_with(weir::format("{}-", context.execution_id()))) return;
  // One run looks at a time, so that a journal that is locked is a live run's, and not half settled.
  const std::optional<kit::File> folder = kit::File::open_if_present(parent_of(path), kit::File::Mode::read);
  if (!folder) return;
  wait_for(context, "another run to settle " + path, [&] { return folder->try_lock(); });
  std::vector<Record> records;
  std::optional<Journal> journal = Journal::take_over(path, records);
  if (!journal) return;

  std::vector<Unfinished> unfinished = find_unfinished(records);
  const auto has_claim_in_use = [](const Unfinished& entry) {
    return !entry.changes.empty() && is_claim(entry.changes.back().from) &&
           kit::status_of(entry.changes.back().from, kit::Links::keep);
  };
  // A claim that no record names comes back first, as an earlier change may have made that file.
  if (std::ranges::none_of(unfinished, has_claim_in_use)) journal->release_own_claims(context);
  for (auto& entry : std::views::reverse(unfinished)) {
    const std::optional<bool> committed = entry.decider.empty()
                                              ? entry.has_commit_record
                                              : weir::has_committed(context, entry.decider, entry.id);
    if (!committed && !is_needed) return;
    if (!committed) {
      throw weir::Error("a run died while changing these files, and only {} knows whether it committed",
                        entry.decider)
          .hint("run a package that has a connection to that database, which settles '{}'", path);
    }
    while (!*committed && !entry.changes.empty()) journal->undo_last(context, entry.id, entry.changes, true);
    journal->write({"end", entry.id});
    journal->flush();
    context.warn("recovered transaction {} of a run that died: its changes to files were {}", entry.id,
                 *committed ? "kept" : "undone");
  }
  journal->remove(context);
}

}  // namespace

void recover_from(const weir::Context& context, const std::string& folder, bool is_needed) {
  for (const kit::FolderEntry& entry : kit::list_folder(folder)) {
    try {
      if (entry.name.ends_with(journal_extension)) settle(context, entry.path, is_needed);
      if (!entry.name.ends_with(link_extension)) continue;
      // A link that is still empty is being written, or was cut short before anything relied on it.
      const std::optional<std::string> journal = Journal::follow_link(entry.path);
      if (!journal || !journal->ends_with(journal_extension)) continue;
      settle(context, *journal, is_needed);
      std::error_code gone;
      // A live run may have moved its journal since the link was read.
      if (!kit::status_of(*journal) && Journal::follow_link(entry.path) == journal)
        std::filesystem::remove(entry.path, gone);
    } catch (const weir::Error& error) {
      // One package's trouble must not stop every other that shares the state folder.
      if (is_needed) throw;
      context.warn("could not settle what an earlier run left: {}", error.message());
    }
  }
  Journal::release_orphans(context, folder);
}

void wait_for(const weir::Context& context, const std::string& what, const std::function<bool()>& attempt) {
  using namespace std::chrono_literals;
  const auto deadline = std::chrono::steady_clock::now() + 60s;
  while (!attempt()) {
    context.stop_if_cancelled();
    if (std::chrono::steady_clock::now() > deadline)
      throw weir::Error("waited 60 s for {}", what)
          .hint("keep them from overlapping, or give each its own file");
    std::this_thread::sleep_for(5ms);
  }
}

}  // namespace file_system
