#pragma once

#include <weir/plugin.hpp>

namespace ssis {

// The functions and types that only imported packages use.
weir::Declarations declare_functions();
weir::Declarations declare_unconverted();

// The command dtexec, and the reader of .dtsx files.
weir::Declarations declare_runners();

}  // namespace ssis
