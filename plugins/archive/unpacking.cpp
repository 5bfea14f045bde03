#include <weir/files.hpp>
#include <weir/kit/utf8.hpp>
#include <weir/resource.hpp>

#include "archive.hpp"
#include "input.hpp"

#include <archive_entry.h>

#include <filesystem>
#include <set>

namespace archives {

namespace {

namespace fs = std::filesystem;
namespace kit = weir::kit;
using weir::Error;

constexpr size_t most_entries = 100'000;

class Unpacker {
 public:
  Unpacker(const weir::Context& context, const Unpacking& request)
      : context_(context),
        files_(context),
        request_(request),
        folder_(kit::real_path(request.folder)),
        input_(request.archive) {}

  void run() {
    const fs::path name = fs::path(request_.archive).filename();
    const std::string lower = weir::ascii_lower(name.string());
    const bool is_named_tar = lower.ends_with(".tar.gz") || lower.ends_with(".tgz");
    if (input_.is_gzip() && !is_named_tar) {
      add_file(place_for(name.stem().string()), [this] { return input_.read(); });
    } else if (input_.is_zip() || (!input_.is_gzip() && lower.ends_with(".zip"))) {
      if (zip_has_entries(input_.file())) add_entries(Format::zip);
    } else {
      require_tar_end(add_entries(Format::tar), is_named_tar || lower.ends_with(".tar"));
    }
    files_.make_folder(folder_.string());
    for (const std::string& folder : folders_) files_.make_folder(folder);
    files_.place_each(drafts_, targets_, request_.replaces);
    context_.count("files", targets_.size());
  }

 private:
  // Returns where the last one ends.
  uint64_t add_entries(Format format) {
    const Utf8Names names;
    const std::unique_ptr<archive, int (*)(archive*)> owner(archive_read_new(), archive_read_free);
    archive* reader = owner.get();
    const auto require = [&](bool has_worked) {
      if (failure_) throw Error(*failure_);
      if (!has_worked) throw damaged(kit::printable(reason_of(reader)));
    };
    if (format == Format::zip) {
      // Read as a stream, a zip file that was cut between two entries would look whole.
      archive_read_support_format_zip_seekable(reader);
      require(archive_read_open_filename(reader, request_.archive.c_str(), block_size) == ARCHIVE_OK);
    } else {
      archive_read_support_format_tar(reader);
      require(archive_read_open(reader, this, nullptr, supply, nullptr) == ARCHIVE_OK);
    }
    std::string block(block_size, '\0');
    archive_entry* entry = nullptr;
    for (int status = 0; (status = archive_read_next_header(reader, &entry)) != ARCHIVE_EOF;) {
      require(status == ARCHIVE_OK && archive_entry_pathname(entry) != nullptr);
      const std::string name = archive_entry_pathname(entry);
      const bool is_file =
          archive_entry_filetype(entry) == AE_IFREG && archive_entry_hardlink(entry) == nullptr;
      if (!is_file && archive_entry_filetype(entry) != AE_IFDIR)
        throw Error("its entry {} is a link or a device", kit::in_quotes(name))
            .of_kind(WEIR_PROBLEM_DATA)
            .hint("pack only files and folders");
      // What macOS adds beside each file.
      if (name.starts_with("__MACOSX/")) continue;
      if (!is_file) {
        folders_.push_back(place_for(name));
        continue;
      }
      la_int64_t left = archive_entry_size(entry);
      add_file(place_for(name), [&] {
        la_ssize_t size = archive_read_data(reader, block.data(), block.size());
        require(size >= 0);
        if (format == Format::tar) {
          // libarchive may stop before the hole at a sparse file's end, and give it if it is asked again.
          if (size == 0 && left > 0) size = std::fill_n(block.begin(), block_size, '\0') - block.begin();
          size = std::min<la_int64_t>(size, left);
          left -= size;
        }
        return std::string_view(block.data(), static_cast<size_t>(size));
      });
    }
    return static_cast<uint64_t>(archive_read_header_position(reader));
  }

  // libarchive stops without a word where a file ends between two entries, and at any block of zeros.
  void require_tar_end(uint64_t entries_end, bool is_named_tar) {
    constexpr uint64_t tar_block = 512;
    constexpr uint64_t longest_empty_tar = 20 * tar_block;
    while (count(input_.read()) > 0) {
    }
    if (input_.size() < entries_end + tar_block)
      throw damaged("it ends early, without a tar file's end mark");
    if (input_.size_without_final_zeros() > entries_end)
      throw damaged("it has a gap or an end mark, with more after that");
    if (entries_end == 0 && (!is_named_tar || input_.size() > longest_empty_tar))
      throw damaged("it holds only zeros");
  }

  static la_ssize_t supply(archive* /*reader*/, void* self, const void** bytes) {
    auto& unpacker = *static_cast<Unpacker*>(self);
    try {
      unpacker.context_.stop_if_cancelled();
      const std::string_view block = unpacker.input_.read();
      *bytes = block.data();
      return static_cast<la_ssize_t>(block.size());
    } catch (...) {
      unpacker.failure_ = Error::current();
      return -1;
    }
  }

  std::string place_for(std::string name) const {
    if (targets_.size() + folders_.size() >= most_entries)
      throw Error("it has more than 100,000 entries").of_kind(WEIR_PROBLEM_DATA).hint("split it");
    if (!kit::is_utf8(name))
      throw Error("the name {} is not UTF-8", kit::in_quotes(name))
          .of_kind(WEIR_PROBLEM_DATA)
          .hint("pack it again with UTF-8 names");
    std::ranges::replace(name, '\\', '/');
    // Links that are in the folder already are followed too.
    const fs::path inner = fs::path(kit::real_path(folder_ / name)).lexically_relative(folder_);
    if (inner.empty() || *inner.begin() == ".." ||
        std::count(inner.begin(), inner.end(), weir::journal_folder) > 0)
      throw Error("its entry {} would lie outside the destination", kit::in_quotes(name))
          .of_kind(WEIR_PROBLEM_DATA)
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
      throw Error("it has '{}' twice", kit::printable(target))
          .of_kind(WEIR_PROBLEM_DATA)
          .hint("ask its sender for another");
    kit::File draft(drafts_.emplace_back(files_.stage(target)), kit::File::Mode::update);
    targets_.push_back(target);
    for (std::string_view bytes; count(bytes = read()) > 0;) draft.write(bytes);
    draft.close();
  }

  weir::Context context_;
  weir::Files files_;
  const Unpacking& request_;
  fs::path folder_;
  Input input_;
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
