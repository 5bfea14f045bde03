// Each row of a group has a line of its own with room to spare. The lines are filled a column at a
// time, so that each loop handles one type, and are then packed together.
#include <weir/kit/csv_encoder.hpp>

#include "print.hpp"

#include <utility>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace weir::kit {

namespace {

// Few enough that the lines stay in the first-level cache.
constexpr size_t group_rows = 64;
constexpr size_t step = 32;

// Copies `step` bytes, and sets a bit for each that needs quotes.
inline uint32_t copy_and_test(char* out, const char* text, char delimiter) {
  uint32_t special = 0;
#ifdef __SSE2__
  // Every x86-64 has SSE2, so this needs no choice at run time.
  for (size_t half = 0; half < step; half += 16) {
    const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(text + half));
    _mm_storeu_si128(reinterpret_cast<__m128i*>(out + half), bytes);
    const auto is = [bytes](char c) { return _mm_cmpeq_epi8(bytes, _mm_set1_epi8(c)); };
    const __m128i found =
        _mm_or_si128(_mm_or_si128(is(delimiter), is('"')), _mm_or_si128(is('\n'), is('\r')));
    special |= static_cast<uint32_t>(_mm_movemask_epi8(found)) << half;
  }
#else
  for (size_t i = 0; i < step; ++i) {
    const char c = out[i] = text[i];
    special |= (c == delimiter || c == '"' || c == '\n' || c == '\r' ? 1U : 0U) << i;
  }
#endif
  return special;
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

char* print_field(char* out, std::string_view text, char delimiter) {
  const auto is_special = [delimiter](char c) {
    return c == delimiter || c == '"' || c == '\n' || c == '\r';
  };
  return text.empty() || std::ranges::any_of(text, is_special) ? print_quoted(out, text)
                                                               : print_text(out, text);
}

// Turns the LF before `end` into CRLF.
char* add_return(char* end) {
  end[-1] = '\r';
  *end = '\n';
  return end + 1;
}

class StringPrinter {
 public:
  StringPrinter(const Column& column, char delimiter)
      : views_(column.values<TextView>()),
        views_end_(reinterpret_cast<const char*>(views_ + column.size())),
        buffers_(column.text_buffer_count() == 0 ? &no_buffer : column.array()->buffers + 2),
        sizes_(column.text_buffer_count() == 0
                   ? &no_size
                   : static_cast<const int64_t*>(column.array()->buffers[column.array()->n_buffers - 1])),
        delimiter_(delimiter) {}

  char* operator()(char* out, size_t row) const {
    const TextView& view = views_[row];
    const size_t size = view.size;
    // Short and long values come in no order, so this selects without a branch.
    const uintptr_t is_long = uintptr_t{0} - (size > TextView::inline_size ? 1U : 0U);
    const size_t buffer = view.buffer & is_long;
    const auto select = [is_long](uintptr_t if_long, uintptr_t if_short) {
      return (if_long & is_long) | (if_short & ~is_long);
    };
    const auto base = reinterpret_cast<uintptr_t>(buffers_[buffer]);
    const uintptr_t start = select(base + view.offset, reinterpret_cast<uintptr_t>(&view) + 4);
    const uintptr_t end =
        select(base + static_cast<uintptr_t>(sizes_[buffer]), reinterpret_cast<uintptr_t>(views_end_));
    const char* text = reinterpret_cast<const char*>(start);  // NOLINT(performance-no-int-to-ptr)
    if (size == 0 || start + size + step > end) [[unlikely]] {
      return print_field(out, {text, size}, delimiter_);
    }

    uint64_t special = 0;
    size_t done = 0;
    for (; size - done > step; done += step) special |= copy_and_test(out + done, text + done, delimiter_);
    special |= uint64_t{copy_and_test(out + done, text + done, delimiter_)} << (64 - (size - done));
    return special == 0 ? out + size : print_quoted(out, {text, size});
  }

 private:
  static constexpr const void* no_buffer = nullptr;
  static constexpr int64_t no_size = 0;

  const TextView* views_;
  const char* views_end_;
  const void* const* buffers_;
  const int64_t* sizes_;
  char delimiter_;
};

}  // namespace

void CsvEncoder::add_header(const Schema& schema) {
  for (const Field& field : schema) {
    text_.reserve(size_ + 2 * field.name.size() + 4);
    char* end = print_field(text_.data() + size_, field.name, delimiter_);
    *end++ = &field == &schema.back() ? '\n' : delimiter_;
    if (ends_in_crlf_ && &field == &schema.back()) end = add_return(end);
    size_ = static_cast<size_t>(end - text_.data());
  }
}

void CsvEncoder::add(std::span<const Column> columns, size_t first_row, size_t end_row) {
  for (size_t row = first_row; row < end_row; row += group_rows) {
    add_group(columns, row, std::min(group_rows, end_row - row));
  }
}

void CsvEncoder::add_group(std::span<const Column> columns, size_t first_row, size_t rows) {
  std::array<size_t, group_rows> text_sizes{};
  size_t fixed_room = 2 * step;
  for (const Column& column : columns) {
    fixed_room += column.type().has_views() ? 3 : widest_fixed_text + 1;
    if (!column.type().has_views()) continue;
    const TextView* views = column.values<TextView>() + first_row;
    for (size_t i = 0; i < rows; ++i)
      text_sizes[i] += views[i].size & (size_t{0} - !column.is_null(first_row + i));
  }
  size_t room = 0;
  for (size_t i = 0; i < rows; ++i) room += fixed_room + 2 * text_sizes[i];
  lines_.reserve(room);
  text_.reserve(size_ + room);

  std::array<char*, group_rows> starts{};
  char* next = lines_.data();
  for (size_t i = 0; i < rows; ++i) starts[i] = std::exchange(next, next + fixed_room + 2 * text_sizes[i]);
  std::array<char*, group_rows> ends = starts;

  for (const Column& given : columns) {
    // Copies, which the compiler can keep in registers while it stores characters.
    const auto fill = [&ends, column = given, first_row, rows,
                       after = &given == &columns.back() ? '\n' : delimiter_](auto print) {
      for (size_t i = 0; i < rows; ++i) {
        char* end = column.is_null(first_row + i) ? ends[i] : print(ends[i], first_row + i);
        *end = after;
        ends[i] = end + 1;
      }
    };
    if (given.type().id == WEIR_STRING) {
      fill(StringPrinter(given, delimiter_));
    } else if (given.type().id == WEIR_BYTES) {
      fill([&given](char* out, size_t row) {
        return given.text(row).empty() ? print_quoted(out, {}) : print_hex(out, given.text(row));
      });
    } else {
      with_printer(given, fill);
    }
  }

  char* out = text_.data() + size_;
  for (size_t i = 0; ends_in_crlf_ && i < rows; ++i) ends[i] = add_return(ends[i]);
  for (size_t i = 0; i < rows; ++i) out = print_text(out, {starts[i], ends[i]});
  size_ = static_cast<size_t>(out - text_.data());
}

}  // namespace weir::kit
