// A file's bytes, without gzip's packing if it has that. libarchive would not test gzip's checksum, and
// gzread would take a later part that is damaged for the end.
#pragma once

#include <weir/kit/os.hpp>

#include <zlib.h>

namespace archives {

class Input {
 public:
  explicit Input(const std::string& path);
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;
  ~Input() { inflateEnd(&stream_); }

  const weir::kit::File& file() const { return file_; }
  bool is_gzip() const { return start_.starts_with("\x1f\x8b"); }
  bool is_zip() const { return start_ == "PK\3\4" || start_ == "PK\5\6"; }

  // Empty at the end.
  std::string_view read();

  // Of what has been read.
  uint64_t size() const { return size_; }
  uint64_t size_without_final_zeros() const { return size_without_final_zeros_; }

 private:
  std::string_view read_stored();
  std::string_view read_inflated();

  weir::kit::File file_;
  std::string start_ = std::string(4, '\0');
  uint64_t offset_ = 0;
  std::string stored_;
  std::string inflated_;
  std::string_view unread_;
  z_stream stream_{};
  bool is_between_parts_ = false;
  uint64_t size_ = 0;
  uint64_t size_without_final_zeros_ = 0;
};

}  // namespace archives
