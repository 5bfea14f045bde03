// The one interpreter that all scripts share.
#pragma once

#include <weir/context.hpp>

#include <pybind11/pybind11.h>

#include <functional>

namespace script {

namespace py = pybind11;

// Calls `body` with the interpreter's lock. A cancel interrupts it, and what Python raises becomes a
// weir::Error that names its line in `code`.
void in_python(const weir::Context& context, const std::string& code, const std::function<void()>& body);

// Something of runtime.py's. Needs the lock.
py::object runtime(const char* name);

}  // namespace script
