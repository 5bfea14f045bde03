#include "encoding.hpp"

#include <weir/error.hpp>
#include <weir/kit/utf8.hpp>

#include "utf8_check.hpp"

#include <cerrno>
#include <numeric>

namespace flat_file {

namespace {

namespace kit = weir::kit;

// Starts a unit that could not be decoded. Each half of its bytes follows as a continuation byte, so that it
// counts as one character.
constexpr char undecoded = '\xF8';

weir::Error unknown_encoding(std::string_view name) {
  return weir::Error("there is no encoding {}", kit::in_quotes(name))
      .hint("use a name that `iconv -l` lists, such as UTF-16, windows-1252 or ISO-8859-1");
}

iconv_t open_converter(const std::string& from, const std::string& to) {
  iconv_t handle = iconv_open(to.c_str(), from.c_str());
  if (reinterpret_cast<intptr_t>(handle) == -1) throw unknown_encoding(from == "UTF-8" ? to : from);
  return handle;
}

}  // namespace

Encoding::Encoding(std::string_view given) {
  const std::string lower = weir::ascii_lower(given);
  if (lower == "utf-8" || lower == "utf8") return;
  // To iconv, no name is the host's locale, and //IGNORE or //TRANSLIT is leave to lose characters.
  const auto is_plain = [](char c) { return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9'); };
  if (lower.empty() || !is_plain(lower[0]) || lower.contains('/')) throw unknown_encoding(given);
  // Python and pandas spell latin1 with a hyphen, which iconv does not know.
  name = lower.starts_with("latin-") ? "latin" + lower.substr(6) : std::string(given);
  const auto encoded = [this](std::string_view text) {
    std::string out;
    Converter("UTF-8", name).convert(text, out);
    return out;
  };
  const std::string one = encoded("a");
  unit = std::max<size_t>(encoded("aa").size() - one.size(), 1);
  mark = one.substr(0, one.size() - unit);
}

Converter::Converter(const std::string& from, const std::string& to)
    : handle_(open_converter(from, to), iconv_close) {}

int Converter::convert(std::string_view& text, std::string& out) {
  int failure = E2BIG;
  while (failure == E2BIG && !text.empty()) {
    size_t room = 2 * text.size() + 16;
    out.resize(out.size() + room);
    char* from = const_cast<char*>(text.data());
    char* to = out.data() + out.size() - room;
    size_t left = text.size();
    failure = iconv(handle_.get(), &from, &left, &to, &room) == SIZE_MAX ? errno : 0;
    out.resize(out.size() - room);
    text.remove_prefix(text.size() - left);
  }
  return text.empty() ? 0 : failure;
}

void Converter::finish(std::string& out) {
  std::array<char, 32> held{};
  char* to = held.data();
  size_t room = held.size();
  iconv(handle_.get(), nullptr, nullptr, &to, &room);
  out.append(held.data(), to);
}

void Decoder::decode(std::string& bytes, bool is_last, std::string& out) {
  std::string_view rest = bytes;
  while (const int failure = converter_.convert(rest, out)) {
    if (failure == EINVAL && !is_last) break;
    out += undecoded;
    for (const char byte : rest.substr(0, unit_)) {
      out += static_cast<char>(0x80 | (byte >> 4 & 15));
      out += static_cast<char>(0x80 | (byte & 15));
    }
    rest.remove_prefix(std::min(unit_, rest.size()));
  }
  if (is_last) converter_.finish(out);
  bytes.erase(0, bytes.size() - rest.size());
}

std::string spell_bad_bytes(std::string_view text, const Encoding& encoding) {
  std::string spelt;
  for (size_t at = 0; !encoding.is_utf8() && (at = text.find(undecoded)) != std::string_view::npos;) {
    spelt += text.substr(0, at);
    text.remove_prefix(at + 1);
    for (; text.size() >= 2 && !kit::starts_character(text[0]); text.remove_prefix(2)) {
      constexpr std::string_view digits = "0123456789ABCDEF";
      spelt += {'\\', 'x', digits[text[0] & 15], digits[text[1] & 15]};
    }
  }
  return kit::escape_invalid(spelt.append(text));
}

Encoder::Encoder(const Encoding& encoding)
    : mark_(encoding.mark),
      converter_("UTF-8", encoding.name),
      back_(encoding.name, "UTF-8"),
      holds_all_(weir::ascii_lower(encoding.name).starts_with("utf")) {
  std::string ascii(128, '\0');
  std::ranges::iota(ascii, '\0');
  holds_ascii_ = first_lost(ascii).empty();
}

std::string_view Encoder::first_lost(std::string_view text) {
  if (holds_all_ || (holds_ascii_ && is_ascii(text))) return {};
  encoded_ = mark_;
  decoded_.clear();
  encode(text, encoded_);
  std::string_view bytes = encoded_;
  back_.convert(bytes, decoded_);
  back_.finish(decoded_);
  auto same = static_cast<size_t>(std::ranges::mismatch(text, decoded_).in1 - text.begin());
  while (same > 0 && same < text.size() && !kit::starts_character(text[same])) --same;
  return kit::first_characters(text.substr(same), 1);
}

std::string_view Encoder::encode(std::string_view text, std::string& out) {
  const size_t start = out.size();
  converter_.convert(text, out);
  converter_.finish(out);
  if (std::string_view(out).substr(start).starts_with(mark_)) out.erase(start, mark_.size());
  return kit::first_characters(text, 1);
}

}  // namespace flat_file
