#include <weir/error.hpp>
#include <weir/kit/arrow.hpp>
#include <weir/kit/calendar.hpp>
#include <weir/kit/print.hpp>

#include "arrow_formats.hpp"

namespace weir::kit {

namespace {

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

struct Buffers {
  ColumnBuilder values;  // or offsets
  Buffer text;
  std::array<const void*, 3> with_offsets{};
};

ArrowArray copy_as_it_is(const Column& column, ColumnBuilder& out) {
  out.reset(column.type(), 0);
  out.append(column);
  // What lies under a NULL is arbitrary, and others may read it.
  const std::string zero(column.type().has_views() ? 0 : column.type().width(), '\0');
  for (size_t row = 0; column.validity() != nullptr && row < column.size(); ++row) {
    if (column.is_null(row)) out.set_bytes(row, zero);
  }
  return *out.finish().array();
}

ArrowArray copy_with_offsets(const Column& column, Buffers& out) {
  size_t size = 0;
  for (size_t row = 0; row < column.size(); ++row) size += column.is_null(row) ? 0 : column.text(row).size();
  if (size > INT32_MAX) throw Error("one batch has more than 2 GiB of it").hint("lower WEIR_BATCH_ROWS");
  out.text.reserve(size);
  // The last offset goes in the buffer's slack.
  out.values.reset(WEIR_INT32, column.size());
  out.values.inherit_nulls(column);
  auto* offsets = out.values.values<int32_t>();
  offsets[0] = 0;
  for (size_t row = 0; row < column.size(); ++row) {
    const std::string_view text = column.is_null(row) ? "" : column.text(row);
    offsets[row + 1] = offsets[row] + static_cast<int32_t>(text.copy(out.text.data() + offsets[row], size));
  }
  ArrowArray array = *out.values.finish().array();
  out.with_offsets = {array.buffers[0], offsets, out.text.data()};
  array.n_buffers = 3;
  array.buffers = out.with_offsets.data();
  return array;
}

ArrowArray copy_in_unit(const Column& column, std::string_view format, ColumnBuilder& out) {
  const int64_t given = ticks_per_second(column.type());
  const int64_t wanted = ticks_per_second_of(format);
  if (given == wanted) return copy_as_it_is(column, out);
  const bool is_narrow = has_32_bits(format);
  out.reset(is_narrow ? WEIR_INT32 : WEIR_INT64, column.size());
  out.inherit_nulls(column);
  for (size_t row = 0; row < column.size(); ++row) {
    int64_t ticks = 0;
    if (!column.is_null(row) && !change_unit(column.values<int64_t>()[row], given, wanted, ticks)) {
      throw Error("{} {}", to_text(column.value(row)),
                  given < wanted ? "is not in the years 1678 to 2261, which nanoseconds can count"
                                 : "has more decimals than are kept there")
          .hint("convert it to another type first");
    }
    if (is_narrow) out.values<int32_t>()[row] = static_cast<int32_t>(ticks);
    if (!is_narrow) out.values<int64_t>()[row] = ticks;
  }
  return *out.finish().array();
}

ArrowArray copy_as(const Column& column, std::string_view format, Buffers& out) {
  if (is_moment(format)) return copy_in_unit(column, format, out.values);
  if (format != "u" && format != "z") return copy_as_it_is(column, out.values);
  if (column.type().has_views()) return copy_with_offsets(column, out);
  ColumnBuilder printed;
  print_column(column, printed);
  return copy_with_offsets(printed.finish(), out);
}

}  // namespace

std::string arrow_format(Type type) {
  return type.id == WEIR_DECIMAL ? format("d:{},{}", type.precision, type.scale)
                                 : std::string(arrow_formats.at(type.id));
}

void export_schema(const Schema& schema, ArrowSchema& out, std::span<const std::string> formats) {
  SchemaOwner& owner = describe("+s", "", schema.size(), out);
  for (size_t i = 0; i < schema.size(); ++i)
    describe(formats.empty() ? arrow_format(schema[i].type) : formats[i], schema[i].name, 0,
             owner.children[i]);
}

void export_batch(const Batch& batch, ArrowArray& out, std::span<const std::string> formats) {
  auto& whole = *new Owner<ArrowArray, const void*>(batch.width());
  whole.contents = nullptr;
  out = {};
  out.length = static_cast<int64_t>(batch.rows());
  out.n_buffers = 1;
  out.buffers = &whole.contents;
  whole.hand_to(out);
  for (size_t i = 0; i < batch.width(); ++i) {
    auto column = std::make_unique<Owner<ArrowArray, Buffers>>(0);
    try {
      whole.children[i] = copy_as(batch[i], formats.empty() ? "" : formats[i], column->contents);
    } catch (Error& error) {
      out.release(&out);
      throw error.within(format("column '{}'", batch.schema()[i].name)).of_kind(WEIR_PROBLEM_DATA);
    }
    column.release()->hand_to(whole.children[i]);
  }
}

}  // namespace weir::kit
