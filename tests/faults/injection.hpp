// Kills a run, or fails it, at a chosen system call. strace injects the faults.
#pragma once

#include <gmock/gmock.h>
#include <weir/text.hpp>

#include "support/sandbox.hpp"

namespace testing_weir {

inline const std::vector<std::string> changing_calls{"write", "pwrite64", "fdatasync", "renameat2", "unlink",
                                                     "mkdir", "rmdir",    "unlinkat",  "chmod"};

// Returns whether the run came as far as that call.
inline bool run_with_fault(Sandbox& sandbox, const std::string& call, const std::string& fault, int nth) {
  const std::string trace = sandbox.state_folder() + ".trace";
  // The catalog has a test of its own, and would double the steps of each other.
  const Outcome outcome =
      sandbox.run({"env", "WEIR_CATALOG=off", "strace", "-o", trace, "-e", "trace=" + call, "-e",
                   weir::format("inject={}:{}:when={}", call, fault, nth), weir_program, "run",
                   "package.yaml", "--quiet", "--threads", "1"});
  EXPECT_THAT(outcome.exit_code, testing::AnyOf(0, 1, 2, 137)) << outcome.log;
  EXPECT_THAT(outcome.log, testing::Not(testing::HasSubstr("strace:")));
  return outcome.exit_code == 137 || read_file(trace).contains("INJECTED");
}

// Calls `attempt(call, nth)` for each call, until the run no longer comes that far.
template <class Attempt>
void at_every_step(Attempt attempt) {
  int steps = 0;
  for (const std::string& call : changing_calls) {
    for (int nth = 1; !testing::Test::HasFailure(); ++nth, ++steps) {
      SCOPED_TRACE(weir::format("at {} number {}", call, nth));
      if (!attempt(call, nth)) break;
    }
  }
  EXPECT_GT(steps, 20);
}

}  // namespace testing_weir
