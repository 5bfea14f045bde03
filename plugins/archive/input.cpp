#include "input.hpp"

#include "archive.hpp"

namespace archives {

Input::Input(const std::string& path)
    : file_(path, weir::kit::File::Mode::read), stored_(block_size, '\0'), inflated_(block_size, '\0') {
  file_.read_at(0, start_.data(), start_.size());
  constexpr int gzip_header = 16;
  if (inflateInit2(&stream_, MAX_WBITS + gzip_header) != Z_OK) throw std::bad_alloc();
}

std::string_view Input::read() {
  const std::string_view bytes = is_gzip() ? read_inflated() : read_stored();
  if (const size_t last = bytes.find_last_not_of('\0'); last != std::string_view::npos)
    size_without_final_zeros_ = size_ + last + 1;
  size_ += bytes.size();
  return bytes;
}

std::string_view Input::read_stored() {
  const size_t size = file_.read_at(offset_, stored_.data(), stored_.size());
  offset_ += size;
  return {stored_.data(), size};
}

std::string_view Input::read_inflated() {
  for (;;) {
    if (unread_.empty()) unread_ = read_stored();
    if (is_between_parts_) {
      if (unread_.empty()) return {};
      // Zeros are padding.
      unread_.remove_prefix(std::min(unread_.size(), unread_.find_first_not_of('\0')));
      if (unread_.empty()) continue;
      inflateReset(&stream_);
    }
    stream_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(unread_.data()));
    stream_.avail_in = static_cast<uInt>(unread_.size());
    stream_.next_out = reinterpret_cast<Bytef*>(inflated_.data());
    stream_.avail_out = block_size;
    const int code = inflate(&stream_, Z_NO_FLUSH);
    if (code != Z_OK && code != Z_STREAM_END)
      throw damaged(code == Z_BUF_ERROR ? "it ends early" : "its contents are damaged");
    is_between_parts_ = code == Z_STREAM_END;
    unread_.remove_prefix(unread_.size() - stream_.avail_in);
    if (stream_.avail_out < block_size) return {inflated_.data(), block_size - stream_.avail_out};
  }
}

}  // namespace archives
