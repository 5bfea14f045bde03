#include "dialect.hpp"

#include <weir/error.hpp>
#include <weir/kit/format_text.hpp>

namespace flat_file {

namespace kit = weir::kit;
using weir::Error;

namespace {

bool is_one_sign(std::string_view text) {
  return kit::count_characters(text) == 1 && !weir::trim(text).empty() && !kit::is_letter(text[0]) &&
         !kit::is_digit(text[0]);
}

}  // namespace

void Dialect::set_quote(std::string_view text) {
  if (text != "none" && !is_one_sign(text))
    throw Error("{} cannot be the quote", kit::in_quotes(text))
        .hint("use one sign, such as \" or ', or none");
  quote = text == "none" ? "" : text;
}

void Dialect::set_escape(std::string_view text) {
  if (text == "double" || text == quote || (text == "none" && quote.empty())) {
    escape = Escape::doubling;
  } else if (text == "none") {
    escape = Escape::none;
  } else if (text.size() == 1 && is_one_sign(text)) {
    escape = Escape::character;
    escape_character = text[0];
  } else {
    throw Error("{} cannot be the escape", kit::in_quotes(text))
        .hint("use double, none, or one ASCII sign such as \\");
  }
}

void Dialect::set_delimiter(std::string_view text) {
  delimiter = text == "tab" || text == "\\t" ? "\t" : text == "space" ? " " : text;
  // A word such as comma is a name for a sign that we do not know, and would never be found.
  const bool is_word = delimiter.size() > 1 && std::ranges::all_of(delimiter, kit::is_letter);
  if (delimiter.empty() || is_word || delimiter.find_first_of("\r\n") != std::string::npos) {
    throw Error("{} cannot be the delimiter", kit::in_quotes(text))
        .hint("use tab, space, or the characters themselves, such as ';' or '||', with no line break");
  }
  if (clashes_with(delimiter)) {
    throw Error("the delimiter {} has the quote or the escape in it", kit::in_quotes(text))
        .hint("set another 'quote' or 'escape', or none");
  }
}

bool Dialect::clashes_with(std::string_view other_delimiter) const {
  return (!quote.empty() && other_delimiter.contains(quote)) ||
         std::ranges::any_of(other_delimiter, [this](char c) { return is_escape(c); });
}

std::string Dialect::quote_advice() const {
  if (escape == Escape::none) return "a quoted field ends at a quote before the delimiter or the line end";
  return weir::format("a quote within quotes is written {}{}",
                      escape == Escape::doubling ? quote : std::string(1, escape_character), quote);
}

}  // namespace flat_file
