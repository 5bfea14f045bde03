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

// The named columns of a table, a record batch or a data frame, each in its own type.
std::vector<Imported> from_arrow(py::handle table, const std::vector<std::string>& names);

}  // namespace script
