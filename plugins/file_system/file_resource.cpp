// The resource "files": the table that tasks call, and its part in a commit.
#include "file_resource.hpp"

#include <weir/resource.hpp>

#include "operation.hpp"
#include "paths.hpp"
#include "recovery.hpp"
#include "transfer.hpp"

#include <mutex>

namespace file_system {

namespace {

namespace kit = weir::kit;
using weir::Context;
using weir::Error;
using weir::from_abi;

// Resolves each folder once.
std::vector<std::string> all_canonical(const weir_str* paths, uint64_t count) {
  std::vector<std::string> result;
  std::map<std::string, std::string> real_folders;
  for (uint64_t i = 0; i < count; ++i) {
    const std::string path = without_end_slash(from_abi(paths[i]));
    const auto [folder, is_new] = real_folders.try_emplace(parent_of(path));
    if (is_new) folder->second = kit::real_path(folder->first);
    result.push_back(child_of(folder->second, name_of(path)));
  }
  return result;
}

class FileResource : public weir::Resource {
 public:
  static void describe(weir::Spec<FileResource>& spec) {
    spec.type("files").summary("Makes changes to files part of a transaction.").two_phase();
  }

  static const void* table(std::string_view id) {
    static constexpr weir_files_table files{
        .size = sizeof files,
        .stage =
            [](void* self, weir_context* context, weir_str destination, const weir_text_sink* sink,
               const weir_report* report) {
              return operate(self, context, report, [&](Operation operation, Work&) {
                sink->put(sink->self, weir::to_abi(operation.stage(canonical(from_abi(destination)))));
              });
            },
        .place =
            [](void* self, weir_context* context, const weir_str* staged, const weir_str* destinations,
               uint64_t count, int32_t replace, const weir_report* report) {
              return operate(self, context, report, [&](Operation operation, Work&) {
                if (count > 0)
                  operation.place(all_canonical(staged, count), all_canonical(destinations, count),
                                  replace != 0);
              });
            },
        .append = append,
        .move = move,
        .remove =
            [](void* self, weir_context* context, const weir_str* paths, uint64_t count,
               const weir_report* report) {
              return operate(self, context, report, [&](Operation operation, Work&) {
                if (count > 0) operation.park(all_canonical(paths, count));
              });
            },
        .make_folder = on_path<&Operation::make_folder>,
        .note_read =
            [](void* self, weir_context* context, weir_str path, const weir_file_stamp* stamp,
               const weir_report* report) {
              return operate(self, context, report, [&](Operation, Work& work) {
                work.loaded.try_emplace(canonical(from_abi(path)), *stamp);
              });
            },
        .note_skipped =
            [](void* self, weir_context* context, weir_str path, const weir_report* report) {
              return operate(self, context, report, [&](Operation, Work& work) {
                work.require_not_loaded(canonical(from_abi(path)));
              });
            },
        .recover_folder =
            [](void* /*self*/, weir_context* context, weir_str folder, const weir_report* report) {
              return weir::guard(report, [&] {
                recover_from(Context(context), private_folder(std::string(from_abi(folder))), true);
              });
            },
        .remove_empty_folder = on_path<&Operation::park_empty_folder>,
        .set_permissions =
            [](void* self, weir_context* context, weir_str path, uint32_t permissions,
               const weir_report* report) {
              return operate(self, context, report, [&](Operation operation, Work&) {
                operation.set_permissions(kit::real_path(std::string(from_abi(path))), permissions);
              });
            },
        .note_swept =
            [](void* self, weir_context* context, const weir_str* paths, uint64_t count,
               const weir_report* report) {
              return operate(self, context, report, [&](Operation, Work& work) {
                if (!work.loaded.empty() || !work.listings.empty())
                  work.require_none_overlooked(all_canonical(paths, count));
              });
            },
        .note_listed =
            [](void* self, weir_context* context, weir_str folder, weir_str pattern, const weir_str* paths,
               uint64_t count, const weir_report* report) {
              return operate(self, context, report, [&](Operation, Work& work) {
                work.listings.emplace(kit::real_path(std::string(from_abi(folder))), from_abi(pattern));
                for (std::string& path : all_canonical(paths, count)) work.listed.insert(std::move(path));
              });
            },
        .tidy =
            [](void* self, weir_context* context, const weir_report* report) {
              return weir::guard(report, [&] {
                const std::scoped_lock lock(from(self).mutex_);
                from(self).tidy(Context(context));
              });
            }};
    return id == WEIR_FILES_TABLE ? &files : Resource::table(id);
  }

  bool prepare(const Context& /*context*/, const weir::Transaction& transaction) override {
    const std::scoped_lock lock(mutex_);
    Work& work = ledger_.works[transaction.id];
    work.require_renamed_as_loaded();
    if (work.changes.empty()) return false;

    Journal& journal = ledger_.journal.value();
    if (work.is_durable) work.flush_changes();
    if (transaction.decider.empty()) {
      work.has_commit_record = true;
      journal.write({"commit", work.id});
    } else if (transaction.decider != work.journalled_decider) {
      journal.write({"decider", work.id, transaction.decider});
    } else {
      return true;
    }
    if (work.is_durable) journal.flush();
    return true;
  }

  void commit(const Context& /*context*/, const weir::Transaction& transaction) override {
    const std::scoped_lock lock(mutex_);
    // Nothing will be undone now, so the next transaction need not wait even if the tidying fails.
    ledger_.works[transaction.id].appended.clear();
    end(transaction.id, false);
  }

  void rollback(const Context& context, const weir::Transaction& transaction) override {
    const std::scoped_lock lock(mutex_);
    Work& work = ledger_.works[transaction.id];
    if (work.has_commit_record) {
      ledger_.journal.value().write({"abort", work.id});
      if (work.is_durable) ledger_.journal.value().flush();
    }
    while (!work.changes.empty())
      ledger_.journal.value().undo_last(context, work.id, work.changes, work.is_durable);
    end(transaction.id, work.is_durable);
  }

  void recover(const Context& context) override {
    recover_from(context, Journal::links_folder(context), false);
  }

  void close(const Context& context) override {
    const std::scoped_lock lock(mutex_);
    if (!ledger_.journal) return;
    if (!ledger_.works.empty())
      throw Error("'{}' is kept for the next run to settle", ledger_.journal->path());
    ledger_.journal->remove(context);
  }

 private:
  static FileResource& from(void* self) { return *static_cast<FileResource*>(static_cast<Resource*>(self)); }

  template <class Body>
  void with_work(const Context& context, Body body) {
    const weir::Transaction transaction = weir::enlist(context, "files");
    const std::scoped_lock lock(mutex_);
    // Another program may have removed the folder that the journal was in.
    if (!ledger_.works.contains(transaction.id) && ledger_.journal &&
        !kit::status_of(ledger_.journal->path()))
      tidy(context);
    Work& work = ledger_.works[transaction.id];
    work.id = transaction.id;
    work.is_durable = transaction.durable;
    if (!transaction.decider.empty()) work.decider = transaction.decider;
    body(Operation(context, ledger_, work), work);
  }

  template <class Body>
  static weir_status operate(void* self, weir_context* context, const weir_report* report, Body body) {
    return weir::guard(report, [&] { from(self).with_work(Context(context), body); });
  }

  template <auto Member>
  static weir_status on_path(void* self, weir_context* context, weir_str path, const weir_report* report) {
    return operate(self, context, report,
                   [&](Operation operation, Work&) { (operation.*Member)(canonical(from_abi(path))); });
  }

  static weir_status append(void* self, weir_context* given, weir_str staged, uint64_t header_size,
                            weir_str destination, const weir_report* report) {
    return weir::guard(report, [&] {
      const Context context(given);
      const std::string path = canonical(from_abi(destination));
      wait_for(
          context,
          weir::format("another transaction, perhaps one around this task, to finish adding to '{}'", path),
          [&] {
            bool done = false;
            from(self).with_work(context, [&](Operation operation, Work&) { done = operation.lock(path); });
            if (!done) return false;
            // Whoever had the lock may have died, and its undo would cut off what is added now.
            recover_from(context, private_folder(parent_of(path)), true);
            from(self).with_work(context, [&](Operation operation, Work&) {
              done = operation.append(canonical(from_abi(staged)), header_size, path);
            });
            return done;
          });
    });
  }

  // Moving by a copy is slow, and so is done with the mutex free.
  static weir_status move(void* self, weir_context* given, weir_str source, weir_str destination,
                          int32_t replace, const weir_report* report) {
    return weir::guard(report, [&] {
      const Context context(given);
      const std::string old_path = canonical(from_abi(source));
      const std::string new_path = canonical(from_abi(destination));
      bool is_moved = false;
      from(self).with_work(context, [&](Operation operation, Work&) {
        is_moved = operation.move(old_path, new_path, replace != 0);
      });
      if (is_moved) return;
      Transfer transfer(context, Transfer::Kind::move, "fail");
      transfer.add_move_by_copy(old_path, new_path);
      transfer.finish();
    });
  }

  void tidy(const Context& context) {
    const auto is_idle = [](const auto& entry) { return entry.second.entered.empty(); };
    if (ledger_.journal && std::ranges::all_of(ledger_.works, is_idle))
      std::exchange(ledger_.journal, std::nullopt)->remove(context);
  }

  // The end is recorded before private files go, since an undo that is repeated looks for them.
  void end(const std::string& id, bool durably) {
    const Work& work = ledger_.works[id];
    if (work.has_records) {
      ledger_.journal.value().write({"end", id});
      if (durably) ledger_.journal.value().flush();
    }
    for (const std::string& path : work.private_files) kit::remove_all(path);
    ledger_.works.erase(id);
  }

  std::mutex mutex_;
  Ledger ledger_;  // guarded by mutex_
};

}  // namespace

weir::Declarations declare_file_resource() { return weir::declare_all<FileResource>(); }

}  // namespace file_system
