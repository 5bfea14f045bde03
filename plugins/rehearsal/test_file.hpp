// A package's own tests. docs/testing.md gives their format.
#pragma once

#include "flow_trial.hpp"

namespace rehearsal {

struct TestResult {
  std::string name;
  std::string failure;  // empty if it passed
  double seconds = 0;
};

// Throws if the file itself is at fault.
std::vector<TestResult> run_tests(const std::string& file, const PackageChoice& package);

}  // namespace rehearsal
