// A plugin's structs and tables are as long as they were in its SDK. Everything else sees them fitted to
// ours.
#pragma once

#include <weir/abi/plugin.h>

namespace weir::core {

// A copy that lasts for ever, with defaults for what the plugin leaves out. Throws weir::Error if it leaves
// out what has no default.
const weir_plugin& fitted(const weir_plugin& given);

}  // namespace weir::core
