// All of the command that differs by operating system. Failures are weir::Error.
#pragma once

#include <weir/abi/plugin.h>

#include <string>
#include <vector>

namespace plugin_tools {

// Loads the library for good.
weir_entry& entry_point_of(const std::string& library);

// Of a library that has loaded.
std::vector<std::string> exported_symbols(const std::string& library);

}  // namespace plugin_tools
