// A column's part of a key is a byte that is 0 for NULL, and then the value, highest byte first. Text ends in
// a zero byte, and has 1 1 and 1 2 in place of its own zeros and ones. A descending part is inverted.
#include <weir/abi/function.h>
#include <weir/kit/conversion.hpp>
#include <weir/kit/decimal.hpp>
#include <weir/kit/keys.hpp>
#include <weir/kit/row_errors.hpp>
#include <weir/kit/spelling.hpp>
#include <weir/kit/visit.hpp>

#include <utf8proc.h>

#include <bit>
#include <cmath>
#include <limits>

namespace weir::kit {

namespace {

constexpr int int64_digits = 18;

size_t fixed_size(Type type) {
  return type.id == WEIR_DECIMAL && type.precision <= int64_digits ? sizeof(int64_t) : type.width();
}

bool needs_escape(char byte) { return static_cast<uint8_t>(byte) <= 1; }

template <class T>
void put_number(char* out, T number) {
  if constexpr (std::is_floating_point_v<T>) {
    using Bits = std::conditional_t<sizeof(T) == 4, int32_t, int64_t>;
    // Adding zero makes minus zero equal to zero.
    const auto bits =
        std::bit_cast<Bits>(std::isnan(number) ? std::numeric_limits<T>::quiet_NaN() : number + 0);
    put_number<Bits>(out, bits < 0 ? bits ^ std::numeric_limits<Bits>::max() : bits);
  } else {
    constexpr uint64_t sign = std::is_signed_v<T> ? uint64_t{1} << 63 : 0;
    const uint64_t bits = std::byteswap((static_cast<uint64_t>(number) << (64 - 8 * sizeof(T))) ^ sign);
    std::memcpy(out, &bits, sizeof(T));
  }
}

char* put_text(char* out, std::string_view text) {
  out += text.copy(out, text.size());
  *out = 0;
  return out + 1;
}

char* put_escaped(char* out, std::string_view text) {
  for (const char byte : text) {
    if (needs_escape(byte)) *out++ = 1;
    *out++ = static_cast<char>(byte + (needs_escape(byte) ? 1 : 0));
  }
  *out = 0;
  return out + 1;
}

// `put` writes one value, and returns where it ends.
template <class Put>
void put_each(const Column& column, bool is_descending, std::span<char*> cursors, Put put) {
  for (size_t row = 0; row < cursors.size(); ++row) {
    char* start = cursors[row];
    const bool is_null = column.is_null(row);
    *start = is_null ? 0 : 1;
    char* end = cursors[row] = is_null ? start + 1 : put(start + 1, row);
    if (is_descending) std::for_each(start, end, [](char& byte) { byte = static_cast<char>(~byte); });
  }
}

void put_column(const Column& column, bool has_escapes, bool is_descending, std::span<char*> cursors) {
  const Type type = column.type();
  const auto each = [&](auto put) { put_each(column, is_descending, cursors, put); };
  const auto as_numbers = [&]<class T>(T) {
    each([values = column.values<T>()](char* out, size_t row) {
      put_number(out, values[row]);
      return out + sizeof(T);
    });
  };
  if (type.has_views() && has_escapes)
    return each([&](char* out, size_t row) { return put_escaped(out, column.text(row)); });
  if (type.has_views()) return each([&](char* out, size_t row) { return put_text(out, column.text(row)); });
  if (type.is_float()) return visit_float(type, as_numbers);
  if (type.id == WEIR_BOOL || type.id == WEIR_UUID)
    return each([&](char* out, size_t row) { return out + column.bytes(row).copy(out, type.width()); });
  if (type.id != WEIR_DECIMAL)
    return visit_integer(type.id == WEIR_DATE ? Type(WEIR_INT32) : type, as_numbers);
  each([values = column.values<Int128>(), size = fixed_size(type)](char* out, size_t row) {
    put_number(out, static_cast<int64_t>(size == sizeof(int64_t) ? values[row] : values[row] >> 64));
    if (size > sizeof(int64_t)) put_number(out + sizeof(int64_t), static_cast<uint64_t>(values[row]));
    return out + size;
  });
}

// Eight bytes at a time, since hardly any text has one.
size_t count_escapes(const Column& column, size_t row) {
  const auto escapes_in = [](const char* bytes) {
    uint64_t word = 0;
    std::memcpy(&word, bytes, sizeof word);
    return (word - 0x0202020202020202ULL) & ~word & 0x8080808080808080ULL;
  };
  const std::string_view text = column.text(row);
  if (text.size() <= TextView::inline_size) {
    // A view's twelve bytes can be read whatever its size. The lowest bit that is set is never a false one.
    const auto early = static_cast<size_t>(std::countr_zero(escapes_in(text.data()))) / 8;
    const auto late = static_cast<size_t>(std::countr_zero(escapes_in(text.data() + 4))) / 8 + 4;
    if ((early < 8 ? early : late) >= text.size()) return 0;
  } else {
    uint64_t found = escapes_in(&text.back() - 7);
    for (size_t at = 0; at + 8 < text.size(); at += 8) found |= escapes_in(text.data() + at);
    if (found == 0) return 0;
  }
  return static_cast<size_t>(std::ranges::count_if(text, needs_escape));
}

}  // namespace

std::string_view TextRule::compared(std::string_view text, std::string& room) const {
  if (ignore_trailing_spaces) text = text.substr(0, text.find_last_not_of(' ') + 1);
  if (!ignore_case) return text;
  room.clear();
  while (!text.empty()) {
    utf8proc_int32_t letter = 0;
    const utf8proc_ssize_t size = text[0] >= 0
                                      ? 1
                                      : utf8proc_iterate(reinterpret_cast<const uint8_t*>(text.data()),
                                                         static_cast<utf8proc_ssize_t>(text.size()), &letter);
    if (size <= 1) {
      room += text[0] >= 'A' && text[0] <= 'Z' ? static_cast<char>(text[0] + ('a' - 'A')) : text[0];
    } else {
      // Nothing else becomes ASCII, so a database's own lower() finds every match of an ASCII key.
      const utf8proc_int32_t lower = utf8proc_tolower(utf8proc_toupper(letter));
      std::array<uint8_t, 4> bytes{};
      room.append(bytes.begin(),
                  bytes.begin() + utf8proc_encode_char(lower < 0x80 ? letter : lower, bytes.data()));
    }
    text.remove_prefix(static_cast<size_t>(std::max<utf8proc_ssize_t>(size, 1)));
  }
  return room;
}

KeyColumns ordered_by(const Schema& schema, const std::vector<Located<std::string>>& columns) {
  KeyColumns key;
  for (const auto& [text, node] : columns) {
    const size_t space = find_column(schema, text) ? std::string::npos : text.rfind(' ');
    const std::string direction = space == std::string::npos ? "" : ascii_lower(text.substr(space + 1));
    const bool has_direction = direction == "asc" || direction == "desc";
    const size_t position =
        require_column(schema, has_direction ? trim(std::string_view(text).substr(0, space)) : text, node);
    key.push_back({position, schema[position].type, direction == "desc"});
  }
  return key;
}

KeyColumns keyed_by(const Schema& schema, const std::vector<Located<std::string>>& columns) {
  KeyColumns key;
  for (const auto& [name, node] : columns) {
    const size_t position = require_column(schema, name, node);
    key.push_back({position, schema[position].type});
  }
  return key;
}

std::array<KeyColumns, 2> paired_by(const Schema& left, const Schema& right,
                                    const std::vector<Named<std::string>>& pairs) {
  std::array<KeyColumns, 2> keys;
  for (const Named<std::string>& pair : pairs) {
    const size_t theirs = require_column(right, pair.value, pair.node);
    const size_t ours = require_column(left, pair.name.empty() ? pair.value : pair.name, pair.node);
    const std::optional<Type> common = type_for_both(left[ours].type, right[theirs].type);
    if (!common) {
      throw Error("'{}' is {}, and the other side's '{}' is {}", left[ours].name, left[ours].type, pair.value,
                  right[theirs].type)
          .at(pair.node)
          .hint("give them one type");
    }
    keys[0].push_back({ours, *common});
    keys[1].push_back({theirs, *common});
  }
  return keys;
}

std::string describe_key(const Batch& batch, size_t row, const KeyColumns& key) {
  std::vector<std::string> parts;
  for (const KeyColumn& column : key) parts.push_back(describe_value(batch, column.position, row));
  return join(parts);
}

void Keys::add(std::string_view key, bool has_null) {
  bytes_.reserve(starts_.back() + key.size());
  starts_.push_back(starts_.back() + key.copy(bytes_.data() + starts_.back(), key.size()));
  has_null_.push_back(has_null ? 1 : 0);
}

void Keys::clear() {
  starts_.resize(1);
  has_null_.clear();
}

KeyEncoder::KeyEncoder(const Context& context, const Schema& input, KeyColumns columns, const TextRule& rule,
                       Use use)
    : key_(std::move(columns)),
      rule_(rule),
      casts_(key_.size()),
      collations_(key_.size()),
      folded_(key_.size()) {
  for (size_t i = 0; i < key_.size(); ++i) {
    const Type type = key_[i].type;
    if (type.id != WEIR_STRING && type != input[key_[i].position].type)
      casts_[i].emplace(input, key_[i].position, type);
    if (type.id == WEIR_STRING && use == Use::order && !context.collation().empty())
      collations_[i].emplace(*context.shared("collation", context.collation()).extension, context.abi(),
                             nullptr);
  }
}

Column KeyEncoder::prepare(const Batch& batch, size_t index) {
  Column column = batch[key_[index].position];
  if (std::optional<Program>& cast = casts_[index]) {
    Faults faults;
    column = cast->evaluate(batch, faults);
    if (!faults.empty())
      throw Error("a key cannot be compared: {}", faults[0].message).hint("give both sides one type");
  }
  if (column.type().id == WEIR_STRING && (rule_.ignore_case || rule_.ignore_trailing_spaces)) {
    ColumnBuilder& folded = folded_[index];
    folded.reset(WEIR_STRING, column.size());
    folded.inherit_nulls(column);
    std::string room;
    for (size_t row = 0; row < column.size(); ++row)
      folded.set_bytes(row, column.is_null(row) ? "" : rule_.compared(column.text(row), room));
    column = folded.finish();
  }
  if (const std::optional<Instance>& collation = collations_[index]) {
    const ArrowArray* sort_keys = nullptr;
    call(collation->table<weir_collation_table>(WEIR_COLLATION_TABLE).sort_keys, collation->get(),
         column.array(), &sort_keys);
    column = {WEIR_BYTES, sort_keys};
  }
  return column;
}

void KeyEncoder::append(const Batch& batch, Keys& keys) {
  const size_t rows = batch.rows();
  const size_t first = keys.size();
  keys.starts_.resize(first + rows + 1);
  keys.has_null_.resize(first + rows);
  size_t* ends = keys.starts_.data() + first + 1;
  columns_.clear();
  bool has_escapes = false;
  for (size_t i = 0; i < key_.size(); ++i) {
    const Column column = columns_.emplace_back(prepare(batch, i));
    const size_t size = column.type().has_views() ? 0 : fixed_size(column.type());
    for (size_t row = 0; size > 0 && row < rows; ++row) ends[row] += 1 + (column.is_null(row) ? 0 : size);
    for (size_t row = 0; size == 0 && row < rows; ++row) {
      const size_t escapes = column.is_null(row) ? 0 : count_escapes(column, row);
      has_escapes |= escapes > 0;
      ends[row] += column.is_null(row) ? 1 : 2 + column.values<TextView>()[row].size + escapes;
    }
    for (size_t row = 0; column.validity() != nullptr && row < rows; ++row)
      keys.has_null_[first + row] |= column.is_null(row) ? 1 : 0;
  }
  for (size_t row = 0; row < rows; ++row) ends[row] += keys.starts_[first + row];
  keys.bytes_.reserve(keys.starts_.back());
  cursors_.resize(rows);
  for (size_t row = 0; row < rows; ++row) cursors_[row] = keys.bytes_.data() + keys.starts_[first + row];
  for (size_t i = 0; i < key_.size(); ++i)
    put_column(columns_[i], has_escapes, key_[i].is_descending, cursors_);
}

const Keys& KeyEncoder::encode(const Batch& batch) {
  keys_.clear();
  append(batch, keys_);
  return keys_;
}

}  // namespace weir::kit
