#include "core/output/secrets.hpp"

#include <weir/kit/utf8.hpp>
#include <weir/text.hpp>

#include <bitset>
#include <cctype>
#include <map>
#include <mutex>
#include <set>
#include <shared_mutex>

namespace weir::core {

namespace {

constexpr size_t telling_size = 8;

std::shared_mutex mutex;
std::map<size_t, std::set<std::string, std::less<>>> pieces_by_size;  // guarded by mutex
// Whether a piece may start with these bytes. Taps ask about every byte of their rows, so most must end here.
std::bitset<1 << 16> openings;  // guarded by mutex

// Of three bytes in any letter case, or of as many as there are.
size_t opening_of(std::string_view text) {
  uint32_t bytes = 0x202020;
  for (size_t i = 0; i < std::min<size_t>(text.size(), 3); ++i)
    bytes |= uint32_t{static_cast<uint8_t>(text[i])} << (8 * i);
  return bytes * 0x9E3779B1U >> 16;
}

bool continues_character(char byte) { return (byte & 0xC0) == 0x80; }

std::string as_in_a_url(std::string_view text) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string escaped;
  for (const char letter : ascii_lower(text)) {
    const auto byte = static_cast<uint8_t>(letter);
    const bool is_plain = std::isalnum(byte) != 0 || std::string_view("-._~").contains(letter);
    escaped += is_plain ? std::string{letter} : std::string{'%', digits[byte >> 4], digits[byte & 15]};
  }
  return escaped;
}

}  // namespace

void add_secret(std::string_view secret) {
  std::vector<std::string> spellings{ascii_lower(trim(secret)), ascii_lower(kit::printable(trim(secret))),
                                     as_in_a_url(trim(secret))};
  // A program's output is logged line by line. A line that is only a bracket tells nothing.
  for (const std::string& line : split(secret, '\n')) {
    if (trim(line).size() > 3) spellings.push_back(ascii_lower(trim(line)));
  }
  const std::scoped_lock lock(mutex);
  for (const std::string& spelling : spellings) {
    const size_t size = std::min(spelling.size(), telling_size);
    for (size_t start = 0; size > 0 && start + size <= spelling.size(); ++start) {
      pieces_by_size[size].insert(spelling.substr(start, size));
      size < 3 ? openings.set() : openings.set(opening_of(spelling.substr(start, size)));
    }
  }
}

std::string mask(std::string_view text) {
  const std::shared_lock lock(mutex);
  if (pieces_by_size.empty()) return std::string(text);
  std::string shown;
  size_t hidden_until = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if (at >= hidden_until) {
      const size_t start = at;
      while (at + 3 < text.size() && !openings[opening_of({text.data() + at, 3})]) ++at;
      shown += text.substr(start, at - start);
    }
    const std::string lower = ascii_lower(text.substr(at, telling_size));
    for (const auto& [size, pieces] : pieces_by_size) {
      if (!pieces.contains(std::string_view(lower).substr(0, size))) continue;
      if (at >= hidden_until) {
        // Half a character would not be UTF-8.
        for (size_t back = at; back > hidden_until && continues_character(text[back]); --back)
          shown.pop_back();
        if (!shown.ends_with("***")) shown += "***";
      }
      hidden_until = std::max(hidden_until, at + size);
      while (hidden_until < text.size() && continues_character(text[hidden_until])) ++hidden_until;
    }
    if (at >= hidden_until) shown += text[at];
  }
  return shown;
}

}  // namespace weir::core
