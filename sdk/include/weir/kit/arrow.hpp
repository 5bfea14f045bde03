// Batches to and from other libraries, by the Arrow C Data Interface.
#pragma once

#include <weir/kit/builder.hpp>

// Other headers define this only together with Arrow's other two structures, which the SDK has defined.
#ifndef ARROW_C_STREAM_INTERFACE
#define ARROW_C_STREAM_INTERFACE
struct ArrowArrayStream {
  int (*get_schema)(ArrowArrayStream*, ArrowSchema*);
  int (*get_next)(ArrowArrayStream*, ArrowArray*);
  const char* (*get_last_error)(ArrowArrayStream*);
  void (*release)(ArrowArrayStream*);
  void* private_data;
};
#endif

namespace weir::kit {

// Arrow's name for the layout that a type has in weir.
std::string arrow_format(Type type);

// Each is a copy, which its receiver owns and releases. `formats` may give each column another layout: u or z
// for views, u for a uuid, and another unit for a time. A value that its unit lacks is an error.
void export_schema(const Schema& schema, ArrowSchema& out, std::span<const std::string> formats = {});
void export_batch(const Batch& batch, ArrowArray& out, std::span<const std::string> formats = {});

// The name of the type that a column's layout only carries, or empty if it is what it looks like.
std::string_view arrow_extension(const ArrowSchema& column);

// The type that holds a column's values. The second throws if there is none.
std::optional<Type> find_type_of_arrow(const ArrowSchema& column);
Type type_of_arrow(const ArrowSchema& column);

// Adds the rows of a struct array's child to `out`, which has that type. A time is a fault where `out` would
// cut it.
void import_column(const ArrowSchema& column, const ArrowArray& batch, size_t child, ColumnBuilder& out,
                   Faults& faults);

}  // namespace weir::kit
