#include <weir/error.hpp>
#include <weir/kit/arrow.hpp>
#include <weir/kit/calendar.hpp>

#include <cstdio>

namespace weir::kit {

namespace {

// By the type's id.
constexpr std::array<std::string_view, 21> formats{"",    "b",    "c", "s",       "i",    "l",  "C",
                                                   "S",   "I",    "L", "f",       "g",    "d",  "tdD",
                                                   "ttn", "tsu:", "l", "tsu:UTC", "w:16", "vu", "vz"};

// A receiver may move a child out, and release it later than its parent.
template <class Struct, class Contents>
struct Owner {
  Contents contents;
  std::vector<Struct> children;
  std::vector<Struct*> pointers;

  explicit Owner(size_t count) : children(count) {
    for (Struct& child : children) pointers.push_back(&child);
  }
  void hand_to(Struct& out) {
    out.n_children = static_cast<int64_t>(children.size());
    out.children = pointers.data();
    out.private_data = this;
    out.release = [](Struct* self) {
      const std::unique_ptr<Owner> owner(static_cast<Owner*>(self->private_data));
      for (Struct& child : owner->children) {
        if (child.release != nullptr) child.release(&child);
      }
      self->release = nullptr;
    };
  }
};

using SchemaOwner = Owner<ArrowSchema, std::pair<std::string, std::string>>;

SchemaOwner& describe(std::string format, std::string name, size_t children, ArrowSchema& out) {
  auto& owner = *new SchemaOwner(children);
  owner.contents = {std::move(format), std::move(name)};
  out = {};
  out.format = owner.contents.first.c_str();
  out.name = owner.contents.second.c_str();
  out.flags = ARROW_FLAG_NULLABLE;
  owner.hand_to(out);
  return owner;
}

bool bit(const void* bits, size_t index) {
  return ((static_cast<const uint8_t*>(bits)[index / 8] >> (index % 8)) & 1) != 0;
}

template <class Offset>
std::string_view text_between(const ArrowArray& array, size_t at) {
  const auto* offsets = static_cast<const Offset*>(array.buffers[1]);
  return {static_cast<const char*>(array.buffers[2]) + offsets[at],
          static_cast<size_t>(offsets[at + 1] - offsets[at])};
}

// Whether it was kept exactly.
bool import_moment(std::string_view format, const ArrowArray& array, size_t at, ColumnBuilder& out,
                   size_t row) {
  const int64_t given =
      std::array<int64_t, 4>{1, 1'000, 1'000'000, 1'000'000'000}.at(std::string_view("smun").find(format[2]));
  const int64_t wanted = ticks_per_second(out.type());
  const int64_t value = format == "tts" || format == "ttm"
                            ? static_cast<const int32_t*>(array.buffers[1])[at]
                            : static_cast<const int64_t*>(array.buffers[1])[at];
  int64_t& result = out.values<int64_t>()[row];
  if (given <= wanted) return !__builtin_mul_overflow(value, wanted / given, &result);
  result = value / (given / wanted);
  return value % (given / wanted) == 0;
}

// Another library's date or time may lie beyond ours.
bool is_in_range(const ColumnBuilder& out, size_t row) {
  const Type type = out.type();
  if (type.id == WEIR_TIME)
    return floor_divide(out.values<int64_t>()[row], ticks_per_second(type) * seconds_per_day) == 0;
  if (!type.has_date()) return true;
  const int64_t day = type.id == WEIR_DATE ? out.values<int32_t>()[row]
                                           : floor_divide(out.values<int64_t>()[row],
                                                          ticks_per_second(type) * seconds_per_day);
  return day >= day_number(1, 1, 1) && day <= day_number(9999, 12, 31);
}

}  // namespace

void export_schema(const Schema& schema, ArrowSchema& out) {
  SchemaOwner& owner = describe("+s", "", schema.size(), out);
  for (size_t i = 0; i < schema.size(); ++i) {
    const Type type = schema[i].type;
    describe(type.id == WEIR_DECIMAL ? format("d:{},{}", type.precision, type.scale)
                                     : std::string(formats.at(type.id)),
             schema[i].name, 0, owner.children[i]);
  }
}

void export_batch(const Batch& batch, ArrowArray& out) {
  auto& whole = *new Owner<ArrowArray, const void*>(batch.width());
  whole.contents = nullptr;
  out = {};
  out.length = static_cast<int64_t>(batch.rows());
  out.n_buffers = 1;
  out.buffers = &whole.contents;
  whole.hand_to(out);
  for (size_t i = 0; i < batch.width(); ++i) {
    auto& column = *new Owner<ArrowArray, ColumnBuilder>(0);
    column.contents.reset(batch[i].type(), batch.rows());
    // What lies under a NULL is arbitrary, and others may read it.
    const std::string zero(batch[i].type().has_views() ? 0 : batch[i].type().width(), '\0');
    for (size_t row = 0; row < batch.rows(); ++row) {
      column.contents.set_bytes(row, batch[i].is_null(row) ? zero : batch[i].bytes(row));
      if (batch[i].is_null(row)) column.contents.set_null(row);
    }
    whole.children[i] = *column.contents.finish().array();
    column.hand_to(whole.children[i]);
  }
}

Type type_of_arrow(const ArrowSchema& column) {
  const std::string_view format = column.format;
  int precision = 0;
  int scale = 0;
  int bits = 128;
  if (column.dictionary == nullptr) {
    if (std::sscanf(column.format, "d:%d,%d,%d", &precision, &scale, &bits) >= 2 && bits == 128 &&
        scale >= 0 && scale <= precision)
      return Type::decimal(precision, scale);
    if (format.starts_with("ts")) return format.size() > 4 ? WEIR_TIMESTAMPTZ : WEIR_TIMESTAMP;
    if (format.starts_with("tt")) return WEIR_TIME;
    if (format == "u" || format == "U" || format == "n") return WEIR_STRING;
    if (format == "z" || format == "Z") return WEIR_BYTES;
    if (const auto* known = std::find(formats.begin() + 1, formats.end(), format); known != formats.end())
      return static_cast<int>(known - formats.begin());
  }
  throw Error("the column '{}' has an Arrow type that weir lacks", column.name)
      .hint("cast it to a string, a number or a date");
}

void import_column(const ArrowSchema& column, const ArrowArray& batch, size_t child, ColumnBuilder& out,
                   Faults& faults) {
  const std::string_view format = column.format;
  const ArrowArray& array = *batch.children[child];
  const Type type = out.type();
  const size_t first = out.size();
  out.resize(first + static_cast<size_t>(batch.length));
  for (size_t row = first, at = static_cast<size_t>(batch.offset + array.offset); row < out.size();
       ++row, ++at) {
    if (format == "n" ||
        (array.null_count != 0 && array.buffers[0] != nullptr && !bit(array.buffers[0], at))) {
      out.set_null(row);
      continue;
    }
    bool is_exact = true;
    if (format.starts_with("ts") || format.starts_with("tt")) {
      is_exact = import_moment(format, array, at, out, row);
    } else if (format.size() == 1 && type.has_views()) {
      out.set_bytes(row,
                    format[0] >= 'a' ? text_between<int32_t>(array, at) : text_between<int64_t>(array, at));
    } else {
      out.set_bytes(row, Column(type, &array).bytes(at));
    }
    if (is_exact && is_in_range(out, row)) continue;
    out.set_null(row);
    faults.push_back({row, WEIR_FAULT_ERROR, weir::format("{} cannot hold it exactly", type)});
  }
}

}  // namespace weir::kit
