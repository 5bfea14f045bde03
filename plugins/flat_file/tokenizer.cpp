#include "tokenizer.hpp"

#include <bit>
#include <cstring>

#define HWY_DISABLED_TARGETS (HWY_SSE4 | HWY_AVX3 | HWY_AVX3_DL)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tokenizer.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace flat_file::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// A bit for each of 64 bytes that is `wanted`.
HWY_INLINE uint64_t match(const char* text, char wanted) {
  const hn::CappedTag<uint8_t, 64> tag;
  uint64_t bits = 0;
  for (size_t i = 0; i < 64; i += hn::Lanes(tag)) {
    const auto bytes = hn::LoadU(tag, reinterpret_cast<const uint8_t*>(text) + i);
    uint64_t found = 0;
    hn::StoreMaskBits(tag, hn::Eq(bytes, hn::Set(tag, static_cast<uint8_t>(wanted))),
                      reinterpret_cast<uint8_t*>(&found));
    bits |= found << i;
  }
  return bits;
}

// Each bit becomes the parity of the bits up to and including it.
HWY_INLINE uint64_t running_parity(uint64_t bits) {
#if HWY_TARGET == HWY_AVX2
  const hn::Full128<uint64_t> tag;
  return hn::GetLane(hn::CLMulLower(hn::Set(tag, bits), hn::Set(tag, UINT64_MAX)));
#else
  for (int shift = 1; shift < 64; shift *= 2) bits ^= bits << shift;
  return bits;
#endif
}

class Classifier {
 public:
  explicit Classifier(Marks marks) : marks_(marks), quotes_count_(marks.has_quote ? ~uint64_t{0} : 0) {}

  HWY_INLINE Word next(const char* text, size_t remaining, size_t& line_count) {
    const uint64_t present = remaining >= 64 ? ~uint64_t{0} : (uint64_t{1} << remaining) - 1;
    const uint64_t lines = match(text, marks_.newline) & present;
    const uint64_t delimiters = match(text, marks_.delimiter) & present;
    const uint64_t breaks = lines | delimiters;
    const uint64_t padding = marks_.is_padded ? match(text, ' ') & (delimiters << 1 | was_delimiter_) : 0;
    const uint64_t field_starts = (breaks | padding) << 1 | starts_field_;
    uint64_t quotes = match(text, marks_.quote) & present & quotes_count_;

    uint64_t inside = 0;
    uint64_t after_closing = 0;
    while (true) {
      inside = running_parity(quotes) ^ was_inside_;
      after_closing = (quotes & ~inside) << 1 | was_closing_;
      // The second quote of "" opens again. Any other that opens in mid-field is just a character.
      const uint64_t literal = quotes & inside & ~(field_starts | after_closing);
      if (HWY_LIKELY(literal == 0)) break;
      quotes ^= literal & (0 - literal);
    }
    was_inside_ = 0 - (inside >> 63);
    was_closing_ = (quotes & ~inside) >> 63;
    was_delimiter_ = delimiters >> 63;
    starts_field_ = (breaks | padding) >> 63;
    line_count += hwy::PopCount(lines);
    return {breaks & ~inside, lines & ~inside, after_closing & ~breaks & ~quotes & present};
  }

 private:
  Marks marks_;
  uint64_t quotes_count_;    // all ones or all zeros
  uint64_t was_inside_ = 0;  // all ones or all zeros
  uint64_t was_closing_ = 0;
  uint64_t was_delimiter_ = 0;
  uint64_t starts_field_ = 1;
};

WholeRows find_whole_rows(std::string_view text, Marks marks, Word* words) {
  Classifier classifier(marks);
  size_t lines = 0;
  size_t count = 0;
  for (size_t offset = 0; offset < text.size(); offset += 64)
    words[count++] = classifier.next(text.data() + offset, text.size() - offset, lines);
  while (count > 0 && words[count - 1].row_ends == 0) --count;
  if (count == 0) return {};
  Word& last = words[count - 1];
  const int taken = std::bit_width(last.row_ends);
  last.separators &= ~uint64_t{0} >> (64 - taken);
  last.after_closing_quote &= ~uint64_t{0} >> (64 - taken);
  const size_t size = (count - 1) * 64 + static_cast<size_t>(taken);
  for (const char c : text.substr(size)) lines -= c == marks.newline ? 1 : 0;
  return {size, lines};
}

void tokenize(std::string_view text, const Word* words, Tokens& tokens) {
  tokens.stray.clear();
  uint32_t* separators = tokens.separators;
  uint32_t* row_ends = tokens.row_ends;
  *separators++ = UINT32_MAX;
  *row_ends++ = 0;
  for (uint32_t offset = 0; offset < text.size(); offset += 64) {
    const Word word = *words++;
    const auto before = static_cast<uint32_t>(separators - tokens.separators);
    const auto index_of_first = [&](uint64_t ends) {
      return before + static_cast<uint32_t>(hwy::PopCount(word.separators & (ends ^ (ends - 1)) >> 1));
    };
    // Writing a fixed number, and then keeping as many as there are, saves branches that cannot be predicted.
    *row_ends = index_of_first(word.row_ends);
    row_ends += word.row_ends != 0 ? 1 : 0;
    for (uint64_t ends = word.row_ends & (word.row_ends - 1); ends != 0; ends &= ends - 1)
      *row_ends++ = index_of_first(ends);

    uint64_t bits = word.separators;
    uint32_t* out = separators;
    separators += hwy::PopCount(bits);
    do {
      for (int i = 0; i < 12; ++i, bits &= bits - 1)
        *out++ = offset + static_cast<uint32_t>(std::countr_zero(bits));
    } while (bits != 0);

    for (uint64_t stray = word.after_closing_quote; stray != 0; stray &= stray - 1) {
      const uint32_t at = offset + static_cast<uint32_t>(std::countr_zero(stray));
      size_t next = at;
      while (next < text.size() && text[next] == '\r') ++next;
      if (next == text.size() || text[next] != '\n') tokens.stray.push_back(at);
    }
  }
  tokens.rows = static_cast<size_t>(row_ends - tokens.row_ends) - 1;
}

}  // namespace flat_file::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace flat_file {

// Highway's own choice is in its library, which in Debian's version takes 5 ms to load.
const std::vector<Tokenizer>& tokenizers() {
  static const std::vector<Tokenizer> usable = [] {
    std::vector<Tokenizer> found;
#if HWY_TARGETS & HWY_AVX2
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("pclmul"))
      found.push_back({N_AVX2::find_whole_rows, N_AVX2::tokenize});
#endif
#if HWY_TARGETS & HWY_SSSE3
    if (__builtin_cpu_supports("ssse3")) found.push_back({N_SSSE3::find_whole_rows, N_SSSE3::tokenize});
#endif
    found.push_back({HWY_STATIC_DISPATCH(find_whole_rows), HWY_STATIC_DISPATCH(tokenize)});
    return found;
  }();
  return usable;
}

}  // namespace flat_file
#endif
