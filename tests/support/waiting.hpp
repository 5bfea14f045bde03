// For tests of a run that is still going.
#pragma once

#include "support/sandbox.hpp"

#include <thread>

namespace testing_weir {

// False only after a minute, which is far longer than a loaded machine needs.
template <class Condition>
bool eventually(Condition holds) {
  for (int waits = 0; waits < 6000; ++waits) {
    if (holds()) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return false;
}

inline bool eventually_logs(const Sandbox::Process& process, const std::string& text) {
  return eventually([&] { return read_file(process.output_stem + ".log").contains(text); });
}

}  // namespace testing_weir
