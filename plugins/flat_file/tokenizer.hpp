// Finds the separators of CSV text, 64 bytes at a time, with the best instructions that the processor has.
//
// A quote opens a field only at its start; anywhere else in an unquoted field it is a character, as in 9"
// pan. The text starts at the start of a row, and is followed by at least 64 readable bytes.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace flat_file {

struct Marks {
  char delimiter = ',';
  char newline = '\n';     // CRLF counts as LF
  bool is_padded = false;  // a space after a delimiter is part of the delimiter
  bool has_quote = true;
  char quote = '"';
};

// The meaning of 64 bytes, with a bit for each.
struct Word {
  uint64_t separators;  // outside quotes
  uint64_t row_ends;
  uint64_t after_closing_quote;  // and neither a separator nor a quote
};

struct WholeRows {
  size_t size = 0;   // up to and including the last line end that is outside quotes
  size_t lines = 0;  // the line ends in that part, quoted or not
};

// The caller makes room: `separators` for the text's size plus 64, and `row_ends` for its lines plus 2.
struct Tokens {
  uint32_t* separators;  // offsets of delimiters and line ends; the first is -1
  uint32_t* row_ends;    // indexes of the line ends among those; the first is 0
  size_t rows = 0;
  std::vector<uint32_t> stray;  // offsets of text that runs on from a closing quote
};

// For one instruction set.
struct Tokenizer {
  // Fills a word for each 64 bytes, or part of that.
  WholeRows (*find_whole_rows)(std::string_view text, Marks marks, Word* words);
  // Takes those rows' text, and those words.
  void (*tokenize)(std::string_view text, const Word* words, Tokens& tokens);
};

// Those that this processor can run, the best first.
const std::vector<Tokenizer>& tokenizers();
inline const Tokenizer& tokenizer() { return tokenizers().front(); }

}  // namespace flat_file
