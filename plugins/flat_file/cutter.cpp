#include "cutter.hpp"

#include <weir/kit/utf8.hpp>

#include <algorithm>
#include <array>

namespace flat_file {

namespace {

constexpr size_t nowhere = std::string_view::npos;

class Cutter {
 public:
  Cutter(std::string_view text, const Dialect& dialect, Tokens& tokens)
      : text_(text), dialect_(dialect), tokens_(tokens) {
    tokens.stray.clear();
    tokens.rows = 0;
    tokens.separators[0] = UINT32_MAX;
    tokens.row_ends[0] = 0;
  }

  size_t whole_size() const { return whole_size_; }

  void cut_delimited() {
    const std::string_view delimiter = dialect_.delimiter;
    const Stops unquoted = stops_at({dialect_.newline, delimiter[0]});
    const Stops quoted = stops_at({dialect_.quote[0]});
    for (size_t at = 0; at < text_.size();) {
      if (has_at(at, dialect_.quote)) at = end_of_quoted(at + dialect_.quote.size(), quoted);
      while ((at = next_stop(at, unquoted)) < text_.size() && text_[at] != dialect_.newline &&
             !has_at(at, delimiter))
        ++at;
      if (at >= text_.size()) return;
      if (text_[at] == dialect_.newline) {
        end_row(at++);
      } else {
        at += delimiter.size();
        end_field(at - 1);
        if (dialect_.is_padded && has_at(at, " ")) ++at;
      }
    }
  }

  void cut_lines() {
    for (size_t end = 0; (end = text_.find(dialect_.newline, whole_size_)) != nowhere; end_row(end)) {
      std::string_view line = text_.substr(whole_size_, end - whole_size_);
      while (line.ends_with('\r')) line.remove_suffix(1);
      cut_widths(line);
    }
  }

  void cut_records(bool is_last) {
    while (whole_size_ < text_.size()) {
      const size_t size = cut_widths(text_.substr(whole_size_));
      // The last character may lack some of its bytes.
      if (!is_last && (size == nowhere || whole_size_ + size == text_.size())) return;
      end_row(size == nowhere ? text_.size() - 1 : whole_size_ + size - 1);
    }
  }

 private:
  using Stops = std::array<bool, 256>;

  Stops stops_at(std::initializer_list<char> characters) const {
    Stops stops{};
    for (const char c : characters) stops[static_cast<uint8_t>(c)] = true;
    if (dialect_.escape == Escape::character) stops[static_cast<uint8_t>(dialect_.escape_character)] = true;
    return stops;
  }

  // Passes over what is escaped.
  size_t next_stop(size_t at, const Stops& stops) const {
    for (;; at += 2) {
      while (at < text_.size() && !stops[static_cast<uint8_t>(text_[at])]) ++at;
      if (at >= text_.size() || !dialect_.is_escape(text_[at])) return at;
    }
  }

  bool has_at(size_t at, std::string_view mark) const {
    if (mark.empty() || at + mark.size() > text_.size()) return false;
    for (const char c : mark) {
      if (text_[at++] != c) return false;
    }
    return true;
  }

  bool ends_field(size_t at) const {
    if (has_at(at, dialect_.delimiter) || has_at(at, {&dialect_.newline, 1})) return true;
    while (has_at(at, "\r")) ++at;
    return has_at(at, {&dialect_.newline, 1});
  }

  size_t end_of_quoted(size_t start, const Stops& stops) {
    const std::string_view quote = dialect_.quote;
    bool has_loose_quote = false;
    for (size_t at = start; (at = next_stop(at, stops)) < text_.size();) {
      const bool is_quote = has_at(at, quote);
      at += is_quote ? quote.size() : 1;
      if (!is_quote) continue;
      if (dialect_.escape == Escape::doubling && has_at(at, quote)) {
        at += quote.size();
      } else if (dialect_.escape == Escape::none && !ends_field(at)) {
        has_loose_quote = true;
      } else {
        // Over several lines, a loose quote may well be another row's opening one.
        const bool is_doubtful =
            has_loose_quote && text_.substr(start, at - start).find(dialect_.newline) != nowhere;
        if (is_doubtful || !ends_field(at)) tokens_.stray.push_back(static_cast<uint32_t>(at));
        return at;
      }
    }
    return text_.size();
  }

  // Ends each field that the row has room for. Returns the bytes that they take, if that is all of them.
  size_t cut_widths(std::string_view row) {
    size_t at = 0;
    for (const size_t width : dialect_.widths) {
      // A byte for each character, until the count of characters shows that it is more.
      for (size_t lacking = width; lacking > 0;) {
        if (lacking > row.size() - at) return nowhere;
        const char* piece = row.data() + at;
        at += lacking;
        lacking = static_cast<size_t>(
            std::count_if(piece, piece + lacking, [](char c) { return !weir::kit::starts_character(c); }));
      }
      while (at < row.size() && !weir::kit::starts_character(row[at])) ++at;
      end_field(whole_size_ + at - 1);
    }
    return at;
  }

  void end_field(size_t offset) { tokens_.separators[++separators_] = static_cast<uint32_t>(offset); }
  void end_row(size_t offset) {
    end_field(offset);
    tokens_.row_ends[++tokens_.rows] = static_cast<uint32_t>(separators_);
    whole_size_ = offset + 1;
  }

  std::string_view text_;
  const Dialect& dialect_;
  Tokens& tokens_;
  size_t separators_ = 0;
  size_t whole_size_ = 0;
};

}  // namespace

WholeRows cut_rows(std::string_view text, bool is_last, const Dialect& dialect, Tokens& tokens) {
  Cutter cutter(text, dialect, tokens);
  if (dialect.is_fixed()) {
    dialect.newline == 0 ? cutter.cut_records(is_last) : cutter.cut_lines();
    return {cutter.whole_size(), tokens.rows};
  }
  cutter.cut_delimited();
  return {cutter.whole_size(), count_of(text.substr(0, cutter.whole_size()), dialect.newline)};
}

size_t count_of(std::string_view text, char wanted) {
  size_t total = 0;
  // A narrow count lets the compiler compare many bytes at once.
  for (size_t start = 0; start < text.size(); start += UINT8_MAX) {
    uint8_t count = 0;
    for (const char c : text.substr(start, UINT8_MAX))
      count = static_cast<uint8_t>(count + (c == wanted ? 1 : 0));
    total += count;
  }
  return total;
}

}  // namespace flat_file
