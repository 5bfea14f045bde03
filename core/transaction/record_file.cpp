#include "core/transaction/record_file.hpp"

#include <weir/kit/print.hpp>

#include <xxhash.h>

#include <filesystem>

namespace weir::core {

namespace fs = std::filesystem;

std::optional<RecordFile> RecordFile::hold(const std::string& path) {
  std::error_code shows_below;
  fs::create_directories(fs::path(path).parent_path(), shows_below);
  while (true) {
    std::optional<kit::File> file = kit::File::create_new(path);
    if (!file) file = kit::File::open_if_present(path, kit::File::Mode::update);
    if (!file) continue;
    if (!file->try_lock()) return std::nullopt;
    // Its last holder may have removed it meanwhile.
    const std::optional<kit::FileStatus> named = kit::status_of(path);
    if (named && named->stamp.inode == file->status().stamp.inode) return RecordFile(std::move(*file));
  }
}

std::vector<kit::Record> RecordFile::read(std::string_view format_name, std::string_view version) {
  std::vector<kit::Record> records = kit::decode(file_.read_all());
  if (!records.empty() && (records[0].size() < 2 || records[0][0] != format_name || records[0][1] != version))
    throw Error("'{}' is not in a format that this weir can read", path()).hint("use the weir that wrote it");
  size_ = 0;
  for (const kit::Record& record : records) size_ += kit::encode(record).size();
  file_.truncate(size_);
  if (!records.empty()) records.erase(records.begin());
  return records;
}

void RecordFile::write(std::string_view lines) {
  file_.write_whole(lines);
  size_ += lines.size();
}

void RecordFile::clear() { file_.truncate(size_ = 0); }

void RecordFile::flush() {
  file_.flush();
  if (is_name_flushed_) return;
  // The state folder may be new too.
  fs::path folder = path();
  for (int level = 0; level < 4; ++level) kit::flush_path(folder = folder.parent_path());
  is_name_flushed_ = true;
}

void RecordFile::remove() {
  std::error_code stays;
  fs::remove(path(), stays);
}

std::string fingerprint(std::string_view text) {
  XXH128_canonical_t bytes;
  XXH128_canonicalFromHash(&bytes, XXH3_128bits(text.data(), text.size()));
  return kit::to_text(Value::of(WEIR_BYTES, bytes));
}

}  // namespace weir::core
