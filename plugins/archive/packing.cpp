#include <weir/files.hpp>
#include <weir/resource.hpp>

#include "archive.hpp"

#include <archive_entry.h>

namespace archives {

namespace {

namespace kit = weir::kit;
using weir::Error;

class Packer {
 public:
  Packer(const weir::Context& context, Format format, const kit::File& out)
      : context_(context), out_(out), writer_(archive_write_new(), archive_write_free) {
    archive* writer = writer_.get();
    require(format == Format::zip    ? archive_write_set_format_zip(writer)
            : format == Format::gzip ? archive_write_set_format_raw(writer)
                                     : archive_write_set_format_pax_restricted(writer));
    if (format == Format::gzip || format == Format::tar_gzip) require(archive_write_add_filter_gzip(writer));
    archive_write_set_bytes_in_last_block(writer, 1);
    require(archive_write_open(writer, this, nullptr, store, nullptr));
  }

  void add(const Member& member) {
    const kit::FileStatus status = kit::status_of(member.path, kit::Links::keep).value_or(kit::FileStatus{});
    if (!status.is_regular && !status.is_folder)
      throw Error("'{}' is not a file or a folder", member.path).hint("links are not packed; move it away");
    constexpr int64_t nanoseconds = 1'000'000'000;
    const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                         archive_entry_free);
    archive_entry_set_pathname(entry.get(), member.name.c_str());
    archive_entry_set_mode(entry.get(), (status.is_folder ? AE_IFDIR : AE_IFREG) | status.permissions);
    archive_entry_set_size(entry.get(), status.is_folder ? 0 : static_cast<la_int64_t>(status.stamp.size));
    archive_entry_set_mtime(entry.get(), status.stamp.modified_ns / nanoseconds, 0);
    require(archive_write_header(writer_.get(), entry.get()));
    if (status.is_regular) add_contents(member.path, status.stamp);
  }

  void close() { require(archive_write_close(writer_.get())); }

 private:
  void add_contents(const std::string& path, const weir_file_stamp& stamp) {
    weir::require_no_session(context_, path);
    if (weir::in_transaction(context_)) weir::Files(context_).note_read(path, stamp);
    const kit::File file(path, kit::File::Mode::read);
    uint64_t offset = 0;
    while (const size_t size = file.read_at(offset, block_.data(), block_.size())) {
      context_.stop_if_cancelled();
      require(archive_write_data(writer_.get(), block_.data(), size) < 0 ? ARCHIVE_FATAL : ARCHIVE_OK);
      offset += size;
    }
    if (!kit::same_stamp(file.status().stamp, stamp))
      throw Error("'{}' changed while it was being read", path).hint("run again once it is complete");
    context_.count("files", 1);
  }

  static la_ssize_t store(archive* /*writer*/, void* self, const void* bytes, size_t size) {
    auto& packer = *static_cast<Packer*>(self);
    try {
      packer.out_.write({static_cast<const char*>(bytes), size});
      return static_cast<la_ssize_t>(size);
    } catch (...) {
      packer.failure_ = Error::current();
      return -1;
    }
  }

  void require(int status) const {
    if (failure_) throw Error(*failure_);
    if (status != ARCHIVE_OK) throw Error("cannot pack it: {}", reason_of(writer_.get()));
  }

  weir::Context context_;
  const kit::File& out_;
  Utf8Names names_;
  std::optional<Error> failure_;
  std::string block_ = std::string(block_size, '\0');
  std::unique_ptr<archive, int (*)(archive*)> writer_;
};

}  // namespace

void pack(const weir::Context& context, const std::vector<Member>& members, Format format,
          const kit::File& out) {
  Packer packer(context, format, out);
  for (const Member& member : members) packer.add(member);
  packer.close();
}

}  // namespace archives
