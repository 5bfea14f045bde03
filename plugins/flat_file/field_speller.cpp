#include "field_speller.hpp"

#include <weir/kit/utf8.hpp>

namespace flat_file {

namespace {

namespace kit = weir::kit;

constexpr std::string_view reads_as_null = "would read back as NULL; set 'null_value' to something else";

bool has(std::string_view text, std::string_view part) { return text.contains(part); }

bool has_line_break(std::string_view text) { return text.contains('\n') || text.contains('\r'); }

// Numbers stand on the right.
void add_padded(std::string_view text, size_t padding, weir::Type type, std::string& out) {
  type.is_number() ? out.append(padding, ' ').append(text) : out.append(text).append(padding, ' ');
}

}  // namespace

FieldSpeller::FieldSpeller(Dialect dialect, bool quotes_all, bool empty_is_null)
    : dialect_(std::move(dialect)), quotes_all_(quotes_all), empty_is_null_(empty_is_null) {
  for (size_t c = 1; c < is_special_.size(); ++c)
    is_special_[c] = dialect_.can_be_escaped(static_cast<char>(c));
}

void FieldSpeller::add(std::optional<std::string_view> text, size_t index, const ColumnFormat& format,
                       size_t row, std::string& out, weir::Faults& faults) const {
  const std::string_view null_text = format.null_values.empty() ? std::string_view() : format.null_values[0];
  const bool is_string = format.type.id == WEIR_STRING;
  const auto refuse = [&](std::string_view reason) {
    faults.push_back(
        {row, WEIR_FAULT_ERROR, weir::format("{} {}", kit::in_quotes(text.value_or("")), reason)});
    text.reset();
  };
  if (empty_is_null_ && text && (dialect_.is_fixed() ? weir::trim(*text) : *text).empty()) text.reset();
  // Quotes tell a marker from a value only in a string column.
  if (text && !is_string && !null_text.empty() && *text == null_text) refuse(reads_as_null);
  if (!dialect_.is_fixed()) {
    const std::string_view obstacle = text ? add_delimited(*text, null_text, out) : "";
    if (!obstacle.empty()) refuse(obstacle);
    if (!text) out += null_text;
    return;
  }

  if (text && has_line_break(*text)) refuse("has a line break, which a field of fixed width cannot hold");
  if (text && text->starts_with(null_text) && weir::trim(text->substr(null_text.size())).empty())
    refuse(reads_as_null);
  std::string_view field = text.value_or(null_text);
  if (index == dialect_.widths.size()) return void(out += field);
  const size_t width = dialect_.widths[index];
  size_t length = kit::count_characters(field);
  if (length > width) {
    // Part of a number or of a date is another one.
    faults.push_back(
        {row, is_string ? WEIR_FAULT_TRUNCATION : WEIR_FAULT_ERROR,
         weir::format("{} has {} characters, and its width is {}", kit::in_quotes(field), length, width)});
    field = kit::first_characters(is_string ? field : null_text, width);
    length = kit::count_characters(field);
  }
  add_padded(field, width - length, format.type, out);
}

std::string_view FieldSpeller::add_delimited(std::string_view text, std::string_view null_text,
                                             std::string& out) const {
  const std::string_view quote = dialect_.quote;
  const bool has_special = this->has_special(text);
  if (!quote.empty()) {
    const bool has_quote =
        has_special && (dialect_.escape == Escape::none ? text.starts_with(quote) : has(text, quote));
    if (quotes_all_ || text.empty() || text == null_text || has_quote || (has_special && would_split(text)))
      return add_quoted(text, out);
  }
  const size_t start = out.size();
  if (has_special && dialect_.escape == Escape::character) {
    add_escaped(text, out);
  } else if (has_special && would_split(text)) {
    return "has the delimiter or a line break in it; set 'quote' or 'escape'";
  } else {
    out += text;
  }
  if (std::string_view(out).substr(start) != null_text) return "";
  out.resize(start);
  return reads_as_null;
}

std::string_view FieldSpeller::add_quoted(std::string_view text, std::string& out) const {
  const std::string& quote = dialect_.quote;
  if (dialect_.escape == Escape::none && has(text, quote) &&
      (has_line_break(text) || has(text, quote + dialect_.delimiter)))
    return "has a quote that would end its field; set 'escape'";
  out += quote;
  size_t written = 0;
  for (size_t at = 0; dialect_.escape != Escape::none && at < text.size(); ++at) {
    if (!dialect_.is_escape(text[at]) && !(text[at] == quote[0] && text.substr(at).starts_with(quote)))
      continue;
    out += text.substr(written, at - written);
    dialect_.escape == Escape::doubling ? out += quote : out += dialect_.escape_character;
    written = at;
  }
  out.append(text.substr(written)) += quote;
  return "";
}

void FieldSpeller::add_escaped(std::string_view text, std::string& out) const {
  for (const char c : text) {
    if (is_special_[static_cast<uint8_t>(c)]) out += dialect_.escape_character;
    out += c;
  }
}

bool FieldSpeller::would_split(std::string_view text) const {
  const std::string_view delimiter = dialect_.delimiter;
  if (has_line_break(text) || has(text, delimiter)) return true;
  // The delimiter that follows could be found too early, as || is after a|.
  for (size_t part = 1; part < delimiter.size(); ++part) {
    if (text.ends_with(delimiter.substr(0, part)) && delimiter.starts_with(delimiter.substr(part)))
      return true;
  }
  return false;
}

}  // namespace flat_file
