// For a test that weir_add_plugin_test builds: the real weir, with your plugin, in a folder of the test's
// own.
#pragma once

#include <weir/abi/host.h>
#include <weir/kit/trial.hpp>

namespace weir {

using kit::Outcome;

class TestHost : public kit::Trial {
 public:
  TestHost() : Trial(WEIR_TEST_PROGRAM, WEIR_TEST_PLUGINS) {}

  // Each takes a package's YAML without the line `weir: 1`. The exit code is WEIR_SUCCEEDED, WEIR_RUN_FAILED
  // or WEIR_REFUSED.
  Outcome run(std::string_view package) const { return with_package("run", package); }
  Outcome validate(std::string_view package) const { return with_package("validate", package); }

  Outcome eval(const std::string& expression) const { return weir({"eval", "--", expression}); }

 private:
  Outcome with_package(const char* command, std::string_view package) const {
    write("package.yaml", std::string("weir: 1\n").append(package));
    return weir({command, "package.yaml"});
  }
};

}  // namespace weir
