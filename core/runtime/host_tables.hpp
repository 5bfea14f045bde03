// The core as plugins see it.
#pragma once

#include <weir/abi/engine.h>

#include <functional>
#include <string>
#include <vector>

namespace weir::core {

extern const weir_host host;
extern const weir_engine_table engine_table;

// The program sets it to what it does with its arguments, and with the id for a run.
extern std::function<uint32_t(std::vector<std::string>, const std::string&)> program_main;

}  // namespace weir::core
