#include "zip_writer.hpp"

#include <archive_entry.h>

namespace excel {

using weir::Error;

ZipWriter::ZipWriter(const weir::kit::File& file)
    : file_(file), archive_(archive_write_new(), archive_write_free) {
  archive_write_set_format_zip(archive_.get());
  // Some spreadsheets cannot read the 64-bit form.
  require(archive_write_set_options(archive_.get(), "zip:compression-level=1,zip:!zip64") == ARCHIVE_OK);
  archive_write_set_bytes_in_last_block(archive_.get(), 1);
  const auto store = [](archive* /*writer*/, void* self, const void* bytes, size_t size) -> la_ssize_t {
    auto& writer = *static_cast<ZipWriter*>(self);
    try {
      writer.file_.write({static_cast<const char*>(bytes), size});
      return static_cast<la_ssize_t>(size);
    } catch (...) {
      writer.failure_ = Error::current();
      return -1;
    }
  };
  require(archive_write_open(archive_.get(), this, nullptr, store, nullptr) == ARCHIVE_OK);
}

void ZipWriter::require(bool has_worked) const {
  if (failure_) throw Error(*failure_);
  const char* reason = archive_error_string(archive_.get());
  if (!has_worked) throw Error("cannot pack the workbook: {}", reason == nullptr ? "" : reason);
}

void ZipWriter::start(const std::string& name) {
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                       archive_entry_free);
  archive_entry_set_pathname(entry.get(), name.c_str());
  archive_entry_set_mode(entry.get(), AE_IFREG | 0644);
  require(archive_write_header(archive_.get(), entry.get()) == ARCHIVE_OK);
}

void ZipWriter::write(std::string_view bytes) {
  if ((size_ += bytes.size()) >= UINT32_MAX)
    throw Error("the sheet would take more than 4 GiB").hint("split it, or write CSV");
  require(archive_write_data(archive_.get(), bytes.data(), bytes.size()) ==
          static_cast<la_ssize_t>(bytes.size()));
}

void ZipWriter::add(const std::string& name, std::string_view bytes) {
  start(name);
  write(bytes);
}

void ZipWriter::close() { require(archive_write_close(archive_.get()) == ARCHIVE_OK); }

}  // namespace excel
