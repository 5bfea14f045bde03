// A file's text as UTF-8: unpacked, decoded, and without its footer.
#pragma once

#include "compression.hpp"
#include "encoding.hpp"

namespace flat_file {

// A quote that is never closed would otherwise take in all the rest of the file.
inline constexpr size_t max_row_size = 64 << 20;

class Input {
 public:
  Input(const std::string& path, Compression compression, const Encoding& encoding, size_t footer_lines = 0);
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;

  const weir::kit::File& file() const { return file_; }
  const std::string& path() const { return file_.path(); }

  // Returns less than `size` only at the end. No later call may have a lower offset.
  size_t read_at(uint64_t offset, char* out, size_t size);
  // About how much of the file gave the text up to there.
  uint64_t file_offset(uint64_t offset) const { return unpacker_ ? unpacker_->bytes_read() : offset; }

 private:
  void read_more();
  size_t footer_start() const;

  weir::kit::File file_;
  size_t footer_lines_;
  std::unique_ptr<Unpacker> unpacker_;  // null if the file is its own text
  std::optional<Decoder> decoder_;
  std::string undecoded_;
  std::string window_;
  uint64_t window_offset_ = 0;
  bool has_ended_ = false;
};

}  // namespace flat_file
