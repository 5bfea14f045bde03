#include "input.hpp"

namespace flat_file {

Input::Input(const std::string& path, Compression compression, const Encoding& encoding, size_t footer_lines)
    : file_(path, weir::kit::File::Mode::read), footer_lines_(footer_lines) {
  if (!encoding.is_utf8()) decoder_.emplace(encoding);
  if (compression != Compression::none || decoder_ || footer_lines > 0)
    unpacker_ = Unpacker::make(compression, file_);
}

size_t Input::read_at(uint64_t offset, char* out, size_t size) {
  if (!unpacker_) return file_.read_at(offset, out, size);
  size_t start = offset - window_offset_;
  if (2 * start > window_.size()) {
    window_.erase(0, std::exchange(start, 0));
    window_offset_ = offset;
  }
  while (!has_ended_ && window_.size() < start + size) read_more();
  size_t end = footer_start();
  for (; !has_ended_ && end < start + size; end = footer_start()) {
    const size_t held_back = window_.size() - end;
    if (held_back > max_row_size) {
      throw weir::Error("{}: its footer would be longer than {} MiB", path(), max_row_size >> 20)
          .of_kind(WEIR_PROBLEM_DATA)
          .hint("check 'skip_footer'");
    }
    // Doubling it keeps a long line from being searched again and again.
    while (!has_ended_ && window_.size() - end <= 2 * held_back) read_more();
  }
  return end <= start ? 0 : window_.copy(out, std::min(size, end - start), start);
}

void Input::read_more() {
  has_ended_ = !unpacker_->read(decoder_ ? undecoded_ : window_);
  if (decoder_) decoder_->decode(undecoded_, has_ended_, window_);
}

// Where it would start if the file ended with the window. More text can only move that on.
size_t Input::footer_start() const {
  size_t start = window_.size();
  for (size_t lines = 0; lines < footer_lines_ && start > 0; ++lines) {
    // A row of bare delimiters is no more a line of the footer than an empty one is.
    const size_t last = window_.find_last_not_of(" \t\r\n,;|", start - 1);
    start = last == std::string::npos ? 0 : window_.find_last_of("\r\n", last) + 1;
  }
  return start;
}

}  // namespace flat_file
