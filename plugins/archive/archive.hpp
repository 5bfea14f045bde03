// Packing and unpacking, as part of the task's transaction.
#pragma once

#include <weir/context.hpp>
#include <weir/kit/os.hpp>

#include <archive.h>

#include <clocale>
#include <memory>

namespace archives {

enum class Format : uint8_t { zip, tar, tar_gzip, gzip };

struct Member {
  std::string path;
  std::string name;  // in the archive
};

void pack(const weir::Context& context, const std::vector<Member>& members, Format format,
          const weir::kit::File& out);

struct Unpacking {
  std::string archive;
  std::string folder;
  uint64_t most_bytes;
  bool replaces;
};

void unpack(const weir::Context& context, const Unpacking& request);

inline weir::Error damaged(std::string_view why) {
  return weir::Error("{}", why)
      .of_kind(WEIR_PROBLEM_DATA)
      .hint("it must be a whole zip, tar or gzip file, with no password");
}

// Checks that a zip file ends with its own list of entries, and says whether that has any.
bool zip_has_entries(const weir::kit::File& file);

// libarchive spells names in its thread's locale.
class Utf8Names {
 public:
  Utf8Names() : own_(newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr)), before_(uselocale(own_)) {}
  Utf8Names(const Utf8Names&) = delete;
  Utf8Names& operator=(const Utf8Names&) = delete;
  ~Utf8Names() {
    uselocale(before_);
    if (own_ != nullptr) freelocale(own_);
  }

 private:
  locale_t own_;
  locale_t before_;
};

inline std::string reason_of(archive* failed) {
  const char* reason = archive_error_string(failed);
  return reason == nullptr ? "it is damaged" : reason;
}

inline constexpr size_t block_size = 256 << 10;

}  // namespace archives
