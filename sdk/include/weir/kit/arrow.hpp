// Batches to and from other libraries, by the Arrow C Data Interface.
#pragma once

#include <weir/kit/builder.hpp>

namespace weir::kit {

// Each is a copy, which its receiver owns and releases.
void export_schema(const Schema& schema, ArrowSchema& out);
void export_batch(const Batch& batch, ArrowArray& out);

// The type that holds a column's values. Throws if there is none.
Type type_of_arrow(const ArrowSchema& column);

// Adds the rows of a struct array's child to `out`, which has that type. A time is a fault where `out` would
// cut it.
void import_column(const ArrowSchema& column, const ArrowArray& batch, size_t child, ColumnBuilder& out,
                   Faults& faults);

}  // namespace weir::kit
