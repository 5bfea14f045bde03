// Finds the separators in the dialects that the tokenizer cannot read, a character at a time.
#pragma once

#include "dialect.hpp"
#include "tokenizer.hpp"

namespace flat_file {

// A separator is the offset of a delimiter's last byte. For fixed widths it is that of the field's last byte,
// and a row that is long enough has one more field, with whatever is left of the line.
//
// The caller makes room: `separators` for twice the text's size plus 2, and `row_ends` for its size plus 2.
// `is_last` says that no text follows.
WholeRows cut_rows(std::string_view text, bool is_last, const Dialect& dialect, Tokens& tokens);

size_t count_of(std::string_view text, char wanted);

}  // namespace flat_file
