#include <weir/files.hpp>
#include <weir/kit/utf8.hpp>
#include <weir/resource.hpp>

#include "archive.hpp"

#include <archive_entry.h>
#include <zlib.h>

#include <filesystem>
#include <set>

namespace archives {

namespace {

namespace fs = std::filesystem;
namespace kit = weir::kit;
using weir::Error;

constexpr size_t most_entries = 100'000;

Error damaged(std::string_view why) {
  return Error("{}", why)
      .of_kind(WEIR_PROBLEM_DATA)
      .hint("it must be a whole zip, tar or gzip file, with no password");
}

// libarchive would not test a gzip file's checksum.
class Gunzip {
 public:
  explicit Gunzip(const std::string& path) : file_(gzopen(path.c_str(), "rbe"), gzclose) {
    if (!file_) throw Error("it cannot be opened");
    gzbuffer(file_.get(), block_size);
  }

  bool is_gzip() const { return gzdirect(file_.get()) == 0; }

  // Empty at the end.
  std::string_view read() {
    const int size = gzread(file_.get(), block_.data(), block_size);
    int code = Z_OK;
    gzerror(file_.get(), &code);
    if (size < 0 || code != Z_OK)
      throw damaged(code == Z_BUF_ERROR ? "it ends early" : "its contents are damaged");
    return {block_.data(), static_cast<size_t>(size)};
  }

 private:
  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
  std::string block_ = std::string(block_size, '\0');
};

class Unpacker {
 public:
  Unpacker(const weir::Context& context, const Unpacking& request)
      : context_(context),
        files_(context),
        request_(request),
        folder_(kit::real_path(request.folder)),
        gunzip_(request.archive) {}

  void run() {
    const fs::path name = fs::path(request_.archive).filename();
    const std::string lower = weir::ascii_lower(name.string());
    if (gunzip_.is_gzip() && !lower.ends_with(".tar.gz") && !lower.ends_with(".tgz")) {
      add_file(place_for(name.stem().string()), [this] { return gunzip_.read(); });
    } else {
      add_entries();
    }
    files_.make_folder(folder_.string());
    for (const std::string& folder : folders_) files_.make_folder(folder);
    files_.place_each(drafts_, targets_, request_.replaces);
    context_.count("files", targets_.size());
  }

 private:
  void add_entries() {
    const Utf8Names names;
    const std::unique_ptr<archive, int (*)(archive*)> owner(archive_read_new(), archive_read_free);
    archive* reader = owner.get();
    const auto require = [&](bool has_worked) {
      if (failure_) throw Error(*failure_);
      if (!has_worked) throw damaged(kit::printable(reason_of(reader)));
    };
    // Read as a stream, a zip file that was cut between two entries would look whole.
    archive_read_support_format_zip_seekable(reader);
    archive_read_support_format_tar(reader);
    require((gunzip_.is_gzip()
                 ? archive_read_open(reader, this, nullptr, supply, nullptr)
                 : archive_read_open_filename(reader, request_.archive.c_str(), block_size)) == ARCHIVE_OK);
    std::string block(block_size, '\0');
    archive_entry* entry = nullptr;
    for (int status = 0; (status = archive_read_next_header(reader, &entry)) != ARCHIVE_EOF;) {
      require(status == ARCHIVE_OK && archive_entry_pathname(entry) != nullptr);
      const std::string name = archive_entry_pathname(entry);
      const bool is_file =
          archive_entry_filetype(entry) == AE_IFREG && archive_entry_hardlink(entry) == nullptr;
      if (!is_file && archive_entry_filetype(entry) != AE_IFDIR)
        throw Error("its entry {} is a link or a device", kit::in_quotes(name))
            .hint("pack only files and folders");
      // What macOS adds beside each file.
      if (name.starts_with("__MACOSX/")) continue;
      if (!is_file) {
        folders_.push_back(place_for(name));
        continue;
      }
      add_file(place_for(name), [&] {
        const la_ssize_t size = archive_read_data(reader, block.data(), block.size());
        require(size >= 0);
        return std::string_view(block.data(), static_cast<size_t>(size));
      });
    }
    // Its checksum is at its very end.
    while (gunzip_.is_gzip() && count(gunzip_.read()) > 0) {
    }
  }

  static la_ssize_t supply(archive* /*reader*/, void* self, const void** bytes) {
    auto& unpacker = *static_cast<Unpacker*>(self);
    try {
      unpacker.context_.stop_if_cancelled();
      const std::string_view block = unpacker.gunzip_.read();
      *bytes = block.data();
      return static_cast<la_ssize_t>(block.size());
    } catch (...) {
      unpacker.failure_ = Error::current();
      return -1;
    }
  }

  std::string place_for(std::string name) const {
    if (targets_.size() + folders_.size() >= most_entries)
      throw Error("it has more than 100,000 entries").hint("split it");
    if (!kit::is_utf8(name))
      throw Error("the name {} is not UTF-8", kit::in_quotes(name)).hint("pack it again with UTF-8 names");
    std::replace(name.begin(), name.end(), '\\', '/');
    // Links that are in the folder already are followed too.
    const fs::path inner = fs::path(kit::real_path(folder_ / name)).lexically_relative(folder_);
    if (inner.empty() || *inner.begin() == ".." ||
        std::count(inner.begin(), inner.end(), weir::journal_folder) > 0)
      throw Error("its entry {} would lie outside the destination", kit::in_quotes(name))
          .hint("ask its sender for another");
    std::string path = (folder_ / inner).lexically_normal();
    if (path.ends_with('/')) path.pop_back();
    return path;
  }

  size_t count(std::string_view bytes) {
    context_.stop_if_cancelled();
    if ((bytes_ += bytes.size()) > request_.most_bytes)
      throw Error("it holds more than {} bytes", request_.most_bytes)
          .hint("if that is as it should be, raise 'max_size'");
    return bytes.size();
  }

  template <class Read>
  void add_file(const std::string& target, Read read) {
    if (!seen_.insert(target).second)
      throw Error("it has '{}' twice", kit::printable(target)).hint("ask its sender for another");
    kit::File draft(drafts_.emplace_back(files_.stage(target)), kit::File::Mode::update);
    targets_.push_back(target);
    for (std::string_view bytes; count(bytes = read()) > 0;) draft.write(bytes);
    draft.close();
  }

  weir::Context context_;
  weir::Files files_;
  const Unpacking& request_;
  fs::path folder_;
  Gunzip gunzip_;
  std::optional<Error> failure_;
  uint64_t bytes_ = 0;
  std::set<std::string> seen_;
  std::vector<std::string> folders_;
  std::vector<std::string> drafts_;
  std::vector<std::string> targets_;
};

}  // namespace

void unpack(const weir::Context& context, const Unpacking& request) {
  const weir_file_stamp stamp = kit::require_file(request.archive).stamp;
  if (weir::in_transaction(context)) weir::Files(context).note_read(request.archive, stamp);
  try {
    Unpacker(context, request).run();
    if (!kit::same_stamp(kit::require_file(request.archive).stamp, stamp))
      throw Error("it changed while it was being read").hint("run again once it is complete");
  } catch (Error& error) {
    throw error.within(request.archive);
  }
}

}  // namespace archives
