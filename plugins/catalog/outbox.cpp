#include "outbox.hpp"

#include <weir/kit/records.hpp>

#include <thread>

namespace catalog {

namespace kit = weir::kit;

namespace {

const kit::Record heading{"weir-outbox", std::string(format_version)};

// One for each catalog.
std::string outbox_folder() {
  return weir::format("{}/outbox/{}", weir::host::fact("state_folder"), digest_of(Catalog::address()));
}

// A NULL is an empty field, and any other starts with =.
std::string encode(const std::vector<Change>& changes) {
  std::string text;
  for (const Change& change : changes) {
    kit::Record record;
    for (const Cell& cell : change) record.push_back(cell ? "=" + *cell : "");
    text += kit::encode(record);
  }
  return text;
}

Change decode(const kit::Record& record) {
  Change change;
  for (const std::string& field : record) change.push_back(field.empty() ? Cell() : field.substr(1));
  return change;
}

void deliver(Catalog& catalog, const std::string& execution_id, const std::vector<kit::Record>& records) {
  catalog.transaction([&] {
    for (size_t i = 1; i < records.size(); ++i) catalog.apply({decode(records[i])});
    for (const char* table : {"executions", "tasks"})
      catalog.run(
          weir::format(
              "update weir_stored_{} set status = 'died' where execution_id = $1 and status = 'running'",
              table),
          {execution_id});
  });
}

}  // namespace

Outbox::Outbox(const std::string& execution_id, const std::vector<Change>& first) {
  const std::string folder = outbox_folder();
  make_private_folder(folder);
  std::optional<kit::File> created = kit::File::create_new(folder + "/" + execution_id);
  if (!created) throw weir::Error("the execution {} has been started before", execution_id);
  file_ = std::move(*created);
  // Another process may have it for a moment, and leaves it alone while it is empty.
  while (!file_.try_lock()) std::this_thread::yield();
  const std::string text = kit::encode(heading) + encode(first);
  file_.write_whole(text);
  first_size_ = text.size();
}

void Outbox::add(const std::vector<Change>& changes) const { file_.write_whole(encode(changes)); }

void Outbox::deliver_others(Catalog& catalog, size_t most) {
  catalog.connect();
  size_t failures = 0;
  for (const kit::FolderEntry& entry : kit::list_folder(outbox_folder())) {
    const std::optional<kit::File> file = kit::File::open_if_present(entry.path, kit::File::Mode::update);
    if (!file || !file->try_lock()) continue;
    const std::vector<kit::Record> records = kit::decode(file->read_all());
    if (records.empty() || records[0] != heading || !kit::status_of(entry.path)) continue;
    if (most-- == 0) return;
    try {
      deliver(catalog, entry.name, records);
      kit::remove_all(entry.path);
    } catch (const weir::Error&) {
      // It stays for the next time. One that is always refused must not keep the others back, or the caller.
      constexpr size_t most_failures = 3;
      if (++failures == most_failures) return;
    }
  }
}

}  // namespace catalog
