// What the operating system knows of this process's memory.
#pragma once

#include <cstdint>

namespace profile {

int64_t resident_bytes();

// Grows whenever the calling thread touches memory that is new to the process.
int64_t pages_touched_by_this_thread();

}  // namespace profile
