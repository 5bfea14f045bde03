// Batches to and from Python's data libraries, by the Arrow PyCapsule interface. These need the interpreter's
// lock.
#pragma once

#include <weir/kit/builder.hpp>

#include "python.hpp"

namespace script {

// A copy, which the script may keep.
py::object to_arrow(const weir::Batch& batch);

struct Imported {
  weir::kit::ColumnBuilder column;
  weir::Faults faults;
};

// The named columns of a table, a record batch or a data frame, each in its own type. One that is a
// timestamp(7) in `given` may come back as the count that it went as.
std::vector<Imported> from_arrow(py::handle table, const weir::Schema& wanted, const weir::Schema& given);

}  // namespace script
