#pragma once

#include <weir/kit/text_destination.hpp>

namespace weir::kit {

// How many bytes the character at the start has, if XML 1.0 cannot hold it; otherwise 0.
inline size_t unfit_for_xml(std::string_view text) {
  const auto first = static_cast<unsigned char>(text[0]);
  if (first < ' ') return first == '\t' || first == '\n' || first == '\r' ? 0 : 1;
  return first == 0xEF && (text.starts_with("\xEF\xBF\xBE") || text.starts_with("\xEF\xBF\xBF")) ? 3 : 0;
}

// As an element's content. `special(rest)` may write something else for what starts there, and return its
// size.
template <class Special>
void add_xml_text(std::string_view text, TextBuffer& out, Special special) {
  size_t done = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (static_cast<unsigned char>(c) >= ' ' && c != '&' && c != '<' && c != '>' && c != '_' && c != '\xEF')
      continue;
    out.add(text.substr(done, at - done));
    // A bare carriage return would be read as a line feed.
    const std::string_view entity = c == '&'    ? "&amp;"
                                    : c == '<'  ? "&lt;"
                                    : c == '>'  ? "&gt;"
                                    : c == '\r' ? "&#13;"
                                                : "";
    out.add(entity);
    done = at + (entity.empty() ? special(text.substr(at)) : 1);
    at = std::max(at + 1, done) - 1;
  }
  out.add(text.substr(done));
}

}  // namespace weir::kit
