// Each row of a group has a line of its own with room to spare. The lines are filled a column at a
// time, so that each loop handles one type, and are then packed together.
#include <weir/kit/cpu.hpp>
#include <weir/kit/csv_encoder.hpp>

#include "print.hpp"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace weir::kit {

namespace {

using Quotes = CsvStyle::Quotes;

// Few enough that the lines stay in the first-level cache, and that a word has a bit for each.
constexpr size_t group_rows = 64;
constexpr size_t most_group_bytes = 1 << 20;
constexpr size_t step = 16;

// Copies `step` bytes but for the first `Skipped`, and sets a bit for each that needs quotes.
template <int Skipped = 0>
uint32_t copy_and_test(char* out, const char* text, char delimiter) {
#ifdef __SSE2__
  // Every x86-64 has SSE2, so this needs no choice at run time.
  const __m128i loaded = _mm_loadu_si128(reinterpret_cast<const __m128i*>(text));
  const __m128i bytes = Skipped > 0 ? _mm_srli_si128(loaded, Skipped) : loaded;
  _mm_storeu_si128(reinterpret_cast<__m128i*>(out), bytes);
  const auto is = [bytes](char c) { return _mm_cmpeq_epi8(bytes, _mm_set1_epi8(c)); };
  return static_cast<uint32_t>(_mm_movemask_epi8(
      _mm_or_si128(_mm_or_si128(is(delimiter), is('"')), _mm_or_si128(is('\n'), is('\r')))));
#else
  uint32_t special = 0;
  for (size_t i = 0; i < step - Skipped; ++i) {
    const char c = out[i] = text[i + Skipped];
    special |= (c == delimiter || c == '"' || c == '\n' || c == '\r' ? 1U : 0U) << i;
  }
  return special;
#endif
}

char* print_quoted(char* out, std::string_view text) {
  *out++ = '"';
  for (size_t quote = text.find('"'); quote != std::string_view::npos; quote = text.find('"')) {
    out = print_text(out, text.substr(0, quote + 1));
    *out++ = '"';
    text.remove_prefix(quote + 1);
  }
  out = print_text(out, text);
  *out++ = '"';
  return out;
}

// For a text that is empty, or has a special character.
[[gnu::noinline]] char* print_special(char* out, std::string_view text, const CsvStyle& style) {
  const bool stays_bare = style.quotes == Quotes::never || (text.empty() && style.empty_is_null);
  return stays_bare ? print_text(out, text) : print_quoted(out, text);
}

[[gnu::noinline]] char* print_field(char* out, std::string_view text, const CsvStyle& style) {
  const auto is_special = [&style](char c) {
    return c == style.delimiter || c == '"' || c == '\n' || c == '\r';
  };
  const bool is_plain =
      !text.empty() && style.quotes != Quotes::always && std::ranges::none_of(text, is_special);
  return is_plain ? print_text(out, text) : print_special(out, text, style);
}

// Turns the LF before `end` into CRLF.
char* add_return(char* end) {
  end[-1] = '\r';
  *end = '\n';
  return end + 1;
}

// A bit for each of up to 64 rows that is not NULL.
uint64_t valid_rows(const Column& column, size_t first, size_t rows) {
  const uint64_t all = ~uint64_t{0} >> (64 - rows);
  if (column.validity() == nullptr) return all;
  Uint128 bits = 0;
  const size_t size = (first + rows + 7) / 8 - first / 8;
  size == 8 ? std::memcpy(&bits, column.validity() + first / 8, 8)
            : std::memcpy(&bits, column.validity() + first / 8, size);
  return static_cast<uint64_t>(bits >> (first % 8)) & all;
}

// With no branch that depends on which rows they are.
template <class Use>
void for_each_bit(uint64_t bits, Use use) {
  for (; bits != 0; bits &= bits - 1) use(static_cast<size_t>(std::countr_zero(bits)));
}

size_t longest_text(const Column& column, size_t first, size_t rows) {
  const TextView* views = column.values<TextView>() + first;
  uint32_t longest = 0;
  if (column.validity() == nullptr) {
    for (size_t i = 0; i < rows; ++i) longest = std::max(longest, views[i].size);
  } else {
    for_each_bit(valid_rows(column, first, rows),
                 [&](size_t i) { longest = std::max(longest, views[i].size); });
  }
  return longest;
}

template <bool QuotesAll>
class StringPrinter {
 public:
  StringPrinter(const Column& column, const CsvStyle& style)
      : views_(column.values<TextView>()),
        views_end_(reinterpret_cast<const char*>(views_ + column.size())),
        buffers_(column.array()->buffers + 2),
        sizes_(static_cast<const int64_t*>(column.array()->buffers[column.array()->n_buffers - 1])),
        style_(&style),
        delimiter_(style.delimiter) {}

  // For a value that is within its view.
  char* print_short(char* out, size_t row) const {
    const char* view = reinterpret_cast<const char*>(views_ + row);
    const uint32_t size = views_[row].size;
    const uint32_t special = copy_and_test<4>(out + QuotesAll, view, delimiter_) & ((1U << size) - 1);
    if (special != 0 || size == 0) [[unlikely]]
      return print_special(out, {view + 4, size}, *style_);
    return close(out, size);
  }

  // For any value of a column that has a long one.
  char* print(char* out, size_t row) const {
    const TextView& view = views_[row];
    const size_t size = view.size;
    // Short and long values come in no order, so this selects without a branch.
    const uintptr_t is_long = uintptr_t{0} - (size > TextView::inline_size ? 1U : 0U);
    const size_t buffer = view.buffer & is_long;
    const auto select = [is_long](uintptr_t if_long, uintptr_t if_short) {
      return if_short ^ ((if_long ^ if_short) & is_long);
    };
    const auto base = reinterpret_cast<uintptr_t>(buffers_[buffer]);
    const uintptr_t start = select(base + view.offset, reinterpret_cast<uintptr_t>(&view) + 4);
    const uintptr_t end =
        select(base + static_cast<uintptr_t>(sizes_[buffer]), reinterpret_cast<uintptr_t>(views_end_));
    const char* text = reinterpret_cast<const char*>(start);  // NOLINT(performance-no-int-to-ptr)
    if (size == 0 || start + size + 2 * step > end) [[unlikely]]
      return print_field(out, {text, size}, *style_);

    const auto copy = [&](size_t at) -> uint64_t {
      return copy_and_test(out + QuotesAll + at, text + at, delimiter_) |
             copy_and_test(out + QuotesAll + at + step, text + at + step, delimiter_) << step;
    };
    uint64_t special = 0;
    size_t done = 0;
    for (; size - done > 2 * step; done += 2 * step) special |= copy(done);
    special |= copy(done) << (64 - (size - done));
    return special == 0 ? close(out, size) : print_special(out, {text, size}, *style_);
  }

 private:
  static char* close(char* out, size_t size) {
    if constexpr (QuotesAll) out[0] = out[size + 1] = '"';
    return out + size + (QuotesAll ? 2 : 0);
  }

  const TextView* views_;
  const char* views_end_;
  const void* const* buffers_;
  const int64_t* sizes_;
  const CsvStyle* style_;
  char delimiter_;
};

// Adds one column's field, and what comes after it, to the end of each line.
template <bool QuotesAll>
void fill_column(const Column& column, size_t first_row, std::span<char*> lines, bool is_short, char after,
                 const CsvStyle& style) {
  const uint64_t valid = valid_rows(column, first_row, lines.size());
  // Copies, which the compiler can keep in registers while it stores characters.
  const auto fill = [ends = lines.data(), valid, first_row, after](auto print) {
    for_each_bit(valid, [=](size_t i) {
      char* end = print(ends[i], first_row + i);
      *end = after;
      ends[i] = end + 1;
    });
  };
  const auto fill_bare = [&fill](auto print) {
    fill([print](char* out, size_t row) {
      if constexpr (QuotesAll) *out++ = '"';
      out = print(out, row);
      if constexpr (QuotesAll) *out++ = '"';
      return out;
    });
  };
  if (column.type().id == WEIR_STRING) {
    const StringPrinter<QuotesAll> strings(column, style);
    is_short ? fill([strings](char* out, size_t row) { return strings.print_short(out, row); })
             : fill([strings](char* out, size_t row) { return strings.print(out, row); });
  } else if (column.type().id == WEIR_BYTES) {
    fill([&](char* out, size_t row) {
      if (column.text(row).empty()) return print_special(out, {}, style);
      char* end = print_hex(out + QuotesAll, column.text(row));
      if constexpr (QuotesAll) *out = *end++ = '"';
      return end;
    });
  } else {
    with_printer(column, fill_bare);
  }
  for_each_bit(~valid & ~uint64_t{0} >> (64 - lines.size()), [&](size_t i) { *lines[i]++ = after; });
}

WEIR_FOR_EACH_CPU void fill_lines(const Column& column, size_t first_row, std::span<char*> lines,
                                  bool is_short, char after, const CsvStyle& style) {
  style.quotes == Quotes::always ? fill_column<true>(column, first_row, lines, is_short, after, style)
                                 : fill_column<false>(column, first_row, lines, is_short, after, style);
}

}  // namespace

void CsvEncoder::add_header(const Schema& schema) {
  for (const Field& field : schema) {
    text_.reserve(size_ + 2 * field.name.size() + 4);
    char* end = print_field(text_.data() + size_, field.name, style_);
    *end++ = &field == &schema.back() ? '\n' : style_.delimiter;
    if (style_.ends_in_crlf && &field == &schema.back()) end = add_return(end);
    size_ = static_cast<size_t>(end - text_.data());
  }
}

void CsvEncoder::add(std::span<const Column> columns, size_t first_row, size_t end_row) {
  longest_.resize(columns.size());
  for (size_t row = first_row; row < end_row;)
    row += add_group(columns, row, std::min(group_rows, end_row - row));
}

size_t CsvEncoder::add_group(std::span<const Column> columns, size_t first_row, size_t rows) {
  size_t room = 4 * step;
  for (size_t i = 0; i < columns.size(); ++i) {
    longest_[i] = columns[i].type().has_views() ? longest_text(columns[i], first_row, rows) : 0;
    room += 3 + (columns[i].type().has_views() ? 2 * longest_[i] : widest_fixed_text);
  }
  // An odd number of cache lines, so that the lines do not all fall in the same few sets.
  room = (room + 63) / 64 * 64 | 64;
  rows = std::clamp<size_t>(most_group_bytes / room, 1, rows);
  lines_.reserve(rows * room);
  text_.reserve(size_ + rows * room);

  std::array<char*, group_rows> ends{};
  char* const lines = lines_.data();
  for (size_t i = 0; i < rows; ++i) ends[i] = lines + i * room;
  for (size_t i = 0; i < columns.size(); ++i) {
    fill_lines(columns[i], first_row, {ends.data(), rows}, longest_[i] <= TextView::inline_size,
               i + 1 == columns.size() ? '\n' : style_.delimiter, style_);
  }

  char* out = text_.data() + size_;
  for (size_t i = 0; style_.ends_in_crlf && i < rows; ++i) ends[i] = add_return(ends[i]);
  for (size_t i = 0; i < rows; ++i) out = print_text(out, {lines + i * room, ends[i]});
  size_ = static_cast<size_t>(out - text_.data());
  return rows;
}

}  // namespace weir::kit
