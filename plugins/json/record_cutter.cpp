#include "record_cutter.hpp"

#include <weir/kit/nested_source.hpp>
#include <weir/kit/utf8.hpp>

#include <simdjson.h>

namespace json {

namespace kit = weir::kit;
using weir::Error;

RecordCutter::RecordCutter(const kit::File& file, std::vector<std::string> path, bool null_is_empty)
    : file_(file), path_(std::move(path)), null_is_empty_(null_is_empty) {
  read_more();
  if (buffer_.starts_with(kit::byte_order_mark)) at_ = kit::byte_order_mark.size();
  if (const char first = peek(); at_ < buffer_.size() && first != '{' && first != '[')
    throw Error("it does not start with { or [").hint("it must be JSON in UTF-8, and not packed");
  is_by_line_ = has_a_record_on_each_line();
}

bool RecordCutter::has_a_record_on_each_line() {
  const std::string name = weir::ascii_lower(file_.path());
  const bool is_named_so = name.ends_with(".jsonl") || name.ends_with(".ndjson");
  if (at_ == buffer_.size() && !is_named_so)
    throw Error("it is empty").hint("for no records, it must have []");
  const size_t end = buffer_.find('\n', at_);
  if (!path_.empty() || peek() != '{' || end == std::string::npos) return false;
  simdjson::dom::parser parser;
  return is_named_so || parser.parse(buffer_.data() + at_, end - at_).error() == simdjson::SUCCESS;
}

// Drops what lies before `at_`.
bool RecordCutter::read_more() {
  constexpr size_t block = 256 << 10;
  buffer_.erase(0, std::exchange(at_, 0));
  const size_t kept = buffer_.size();
  if (kept > kit::most_record_bytes)
    throw Error("line {}: the record is longer than 64 MiB", record_line_)
        .hint("if it holds the records, set 'rows' to their path");
  buffer_.resize(kept + block);
  const size_t size = file_.read_at(file_offset_, &buffer_[kept], block);
  file_offset_ += size;
  buffer_.resize(kept + size);
  return size > 0;
}

char RecordCutter::peek() {
  for (; at_ < buffer_.size() || read_more(); ++at_) {
    const char c = buffer_[at_];
    if (c != ' ' && c != '\n' && c != '\r' && c != '\t') return c;
    line_ += c == '\n' ? 1 : 0;
  }
  return '\0';
}

bool RecordCutter::take(char wanted) {
  const bool is_there = peek() == wanted;
  at_ += is_there ? 1 : 0;
  return is_there;
}

void RecordCutter::expect(char wanted) {
  if (!take(wanted)) fail(weir::format("'{}'", wanted));
}

void RecordCutter::fail(std::string_view what) const {
  if (at_ == buffer_.size())
    throw Error("it ends at line {}, before its JSON does", line_).hint("it may have been cut short");
  throw Error("line {}: expected {}, and found {}", line_, what,
              kit::in_quotes(std::string_view(buffer_).substr(at_, 1)))
      .hint("correct its JSON");
}

std::string_view RecordCutter::line() {
  size_t size = 0;
  while (true) {
    const size_t end = buffer_.find('\n', at_ + size);
    size = std::min(end, buffer_.size()) - at_;
    if (end != std::string::npos || !read_more()) break;
  }
  return {&buffer_[std::exchange(at_, at_ + size)], size};
}

// Brackets are only counted. The parser judges a record, and what is skipped does not matter.
std::string_view RecordCutter::value(bool keeps) {
  if (std::string_view(",:]}\0", 5).contains(peek())) fail("a value");
  static constexpr std::array<bool, 256> matters = [] {
    std::array<bool, 256> table{};
    for (const char c : std::string_view("\"\\[]{},\n")) table[static_cast<unsigned char>(c)] = true;
    return table;
  }();
  size_t depth = 0;
  bool is_in_string = false;
  for (size_t size = 0;;) {
    const auto* text = reinterpret_cast<const unsigned char*>(&buffer_[at_]);
    const size_t limit = buffer_.size() - at_;
    for (; size < limit; ++size) {
      const unsigned char c = text[size];
      if (!matters[c]) continue;
      if (!is_in_string && depth == 0 && size > 0) return {&buffer_[std::exchange(at_, at_ + size)], size};
      if (c == '"') {
        is_in_string = !is_in_string;
      } else if (is_in_string) {
        size += c == '\\' ? 1 : 0;
      } else {
        depth += static_cast<size_t>(c == '{' || c == '[') - static_cast<size_t>(c == '}' || c == ']');
        line_ += c == '\n' ? 1 : 0;
      }
      if (!is_in_string && depth == 0) return {&buffer_[std::exchange(at_, at_ + size + 1)], size + 1};
    }
    // One byte stays, so that the value is known to have begun.
    if (!keeps) {
      at_ += limit - 1;
      size -= limit - 1;
    }
    if (!read_more()) {
      at_ = buffer_.size();
      fail("");
    }
  }
}

bool RecordCutter::find_key(const std::string& name) {
  while (peek() != '}') {
    if (!std::exchange(is_first_, false)) expect(',');
    if (peek() != '"') fail("a key");
    const std::string_view quoted = value(true);
    simdjson::dom::parser parser;
    std::string_view key;
    if (parser.parse(quoted.data(), quoted.size()).get(key) != simdjson::SUCCESS) fail("a key");
    expect(':');
    if (key.starts_with('@') == name.starts_with('@') && kit::loose_key(key) == kit::loose_key(name))
      return true;
    has_other_keys_ = true;
    value(false);
  }
  return false;
}

void RecordCutter::enter_document() {
  is_null_ = has_other_keys_ = false;
  for (depth_ = 0; depth_ < path_.size() && !is_null_; ++depth_) {
    is_first_ = true;
    if (!take('{') || !find_key(path_[depth_]))
      throw Error("line {}: it has no '{}' where 'rows' looks for it", line_, path_[depth_])
          .hint("check the path in 'rows'");
    is_null_ = peek() == 'n';
  }
  if (is_null_ && weir::trim(value(true)) != "null") fail("a list");
  is_in_document_ = true;
  is_first_ = !is_null_;
  is_in_list_ = !is_null_ && take('[');
}

void RecordCutter::leave_document() {
  for (size_t step = depth_; step-- > 0;) {
    is_first_ = false;
    if (find_key(path_[step]))
      throw Error("line {}: it has '{}' twice", line_, path_[step]).hint("correct its JSON");
    expect('}');
  }
  is_in_document_ = false;
  // A service that fails often answers with null for its data, and the reason beside it.
  if (is_null_ && has_other_keys_ && !null_is_empty_)
    throw Error("line {}: '{}' is null, and its other keys may tell of an error", record_line_,
                path_[depth_ - 1])
        .hint("if that means no records, set null_is_empty: true");
}

// A file may hold one document after another.
std::optional<std::string_view> RecordCutter::next_record() {
  while (true) {
    peek();
    record_line_ = line_;
    if (!is_in_document_ && at_ == buffer_.size()) return std::nullopt;
    if (is_by_line_) return line();
    if (!is_in_document_) enter_document();
    const bool is_first = std::exchange(is_first_, false);
    if (is_in_list_ ? take(']') : !is_first) {
      leave_document();
      continue;
    }
    if (!is_first) expect(',');
    peek();
    record_line_ = line_;
    return value(true);
  }
}

Records RecordCutter::next(size_t size) {
  Records records;
  records.text.reserve(size + size / 8);
  while (records.text.size() < size) {
    const std::optional<std::string_view> record = next_record();
    if (!record) break;
    records.spans.push_back({records.text.size(), record->size(), record_line_});
    records.text += *record;
  }
  records.text.append(simdjson::SIMDJSON_PADDING, ' ');
  return records;
}

}  // namespace json
