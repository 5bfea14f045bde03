#include "output.hpp"

namespace execute_process {

namespace {

constexpr size_t most_captured_mib = 16;
constexpr size_t longest_logged_line = 1 << 20;
constexpr size_t longest_kept_line = 2000;
constexpr size_t kept_lines = 10;

}  // namespace

void Output::add(std::string_view bytes) {
  if (variable_) {
    if (captured_.size() + bytes.size() > most_captured_mib << 20) {
      throw weir::Error("the program wrote more than the {} MiB that '{}' can take", most_captured_mib,
                        variable_.key())
          .at(variable_)
          .hint("have it write to a file");
    }
    captured_ += bytes;
  }
  while (!bytes.empty()) {
    const std::string_view part(bytes.begin(),
                                std::ranges::find_if(bytes, [](char c) { return c == '\n' || c == '\r'; }));
    line_size_ += part.size();
    if (line_size_ <= longest_logged_line) line_ += part;
    if (part.size() == bytes.size()) return;
    end_line();
    bytes.remove_prefix(part.size() + 1);
  }
}

void Output::end_line() {
  if (line_size_ == 0) return;
  // A line is shown whole or not at all, as a secret that is cut in two would not be masked.
  const auto within = [this](size_t limit) {
    return line_size_ <= limit ? line_ : weir::format("(a line of {} bytes)", line_size_);
  };
  if (!variable_) context_.info("{}{}", log_prefix_, within(longest_logged_line));
  last_lines_.push_back(within(longest_kept_line));
  if (last_lines_.size() > kept_lines) last_lines_.pop_front();
  line_.clear();
  line_size_ = 0;
}

std::string_view Output::captured() const {
  return std::string_view(captured_).substr(0, captured_.find_last_not_of("\r\n") + 1);
}

}  // namespace execute_process
