#include <weir/kit/utf8.hpp>

#include <utf8proc.h>

#include <algorithm>
#include <memory>

namespace weir::kit {

namespace {

// The length of the first character, or 0 if it is not valid.
size_t valid_length(std::string_view bytes) {
  utf8proc_int32_t code_point = 0;
  const auto length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(bytes.data()),
                                       static_cast<utf8proc_ssize_t>(bytes.size()), &code_point);
  return length < 0 ? 0 : static_cast<size_t>(length);
}

std::string escape(char byte) {
  constexpr std::string_view digits = "0123456789ABCDEF";
  const auto value = static_cast<unsigned char>(byte);
  return {'\\', 'x', digits[value >> 4], digits[value & 15]};
}

}  // namespace

size_t count_characters(std::string_view text) {
  size_t count = 0;
  for (const char byte : text) count += starts_character(byte) ? 1 : 0;
  return count;
}

std::string_view first_characters(std::string_view text, size_t count) {
  for (size_t i = 0; i < text.size(); ++i) {
    if (starts_character(text[i]) && count-- == 0) return text.substr(0, i);
  }
  return text;
}

std::string encode_character(char32_t code_point) {
  std::string bytes(4, '\0');
  bytes.resize(static_cast<size_t>(utf8proc_encode_char(static_cast<utf8proc_int32_t>(code_point),
                                                        reinterpret_cast<utf8proc_uint8_t*>(bytes.data()))));
  return bytes;
}

std::string fold_case(std::string_view text) {
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> folded(
      utf8proc_NFKC_Casefold(reinterpret_cast<const utf8proc_uint8_t*>(std::string(text).c_str())),
      std::free);
  return folded ? reinterpret_cast<const char*>(folded.get()) : std::string(text);
}

bool is_utf8(std::string_view bytes) {
  while (!bytes.empty()) {
    const size_t length = (bytes[0] & 0x80) == 0 ? 1 : valid_length(bytes);
    if (length == 0) return false;
    bytes.remove_prefix(length);
  }
  return true;
}

std::string escape_invalid(std::string_view bytes) {
  std::string result;
  while (!bytes.empty()) {
    const size_t length = valid_length(bytes);
    result += length == 0 ? escape(bytes[0]) : std::string(bytes.substr(0, length));
    bytes.remove_prefix(length == 0 ? 1 : length);
  }
  return result;
}

std::string printable(std::string_view bytes) {
  if (std::ranges::all_of(bytes, [](char byte) { return byte >= ' ' && byte <= '~'; }))
    return std::string(bytes);
  std::string result;
  for (const char byte : escape_invalid(bytes)) {
    if (static_cast<unsigned char>(byte) >= ' ') {
      result += byte;
    } else {
      result += byte == '\n' ? "\\n" : escape(byte);
    }
  }
  return result;
}

std::string in_quotes(std::string_view bytes) {
  constexpr size_t most_characters = 80;
  const std::string_view shown = first_characters(bytes.substr(0, 4 * most_characters), most_characters);
  return "'" + printable(shown) + (shown.size() < bytes.size() ? "...'" : "'");
}

}  // namespace weir::kit
