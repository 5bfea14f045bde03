// How a file marks its fields and rows.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace flat_file {

enum class Escape : uint8_t { doubling, character, none };

struct Dialect {
  std::string delimiter = ",";  // empty if the fields have widths
  std::string quote = "\"";     // empty if there is none
  Escape escape = Escape::doubling;
  char escape_character = 0;
  char newline = '\n';     // CRLF counts as LF; 0 if rows have no line ends
  bool is_padded = false;  // a space after a delimiter is part of the delimiter

  std::vector<size_t> widths;  // in characters
  bool is_ragged = false;      // one more field runs to the end of the line

  bool is_fixed() const { return delimiter.empty(); }
  // Whether the vectorised tokenizer can read it.
  bool is_plain() const { return delimiter.size() == 1 && quote.size() <= 1 && escape == Escape::doubling; }
  bool is_escape(char c) const { return escape == Escape::character && c == escape_character; }
  // Before any other character, the escape stands for itself.
  bool can_be_escaped(char c) const {
    return c == escape_character || c == '\n' || c == '\r' || delimiter.starts_with(c) ||
           quote.starts_with(c);
  }

  // These take a setting's text. Set the quote, then the escape, then the delimiter.
  void set_quote(std::string_view text);
  void set_escape(std::string_view text);
  void set_delimiter(std::string_view text);

  bool clashes_with(std::string_view other_delimiter) const;
  // How to mend a quote that is not closed.
  std::string quote_advice() const;
};

}  // namespace flat_file
