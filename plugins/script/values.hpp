// Values between weir and Python. All of these need the interpreter's lock.
#pragma once

#include <weir/kit/builder.hpp>
#include <weir/rows.hpp>

#include "python.hpp"

namespace script {

py::list to_python(const weir::Column& column);
// Rows are a list of dicts.
py::object to_python(const weir::Value& value);
py::dict to_python(const std::vector<std::string>& names, const weir::Row& row);

weir::Value from_python(py::handle value);
// Into a column that has its type and size. A value that it would change is a fault.
void from_python(py::handle values, weir::kit::ColumnBuilder& out, weir::Faults& faults);

}  // namespace script
