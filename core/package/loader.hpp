// From YAML to the model.
#pragma once

#include "core/package/settings.hpp"

namespace weir::core {

struct LoadRequest {
  std::string package{};  // if empty, one with no tasks, in which to evaluate expressions
  std::string environment{};
  std::vector<std::string> parameters{};  // each NAME=VALUE
  const YamlNode* arguments = nullptr;    // the parameters that its caller will set
  bool offline = false;                   // a required parameter or a secret may be missing
  bool needs_parameters = true;           // if not, a required one may be missing
  std::vector<std::string> only{};        // the paths of the tasks to run; empty for all
  std::string from{};                     // the path of the task to start at
  std::string timezone = "UTC";           // this and the next are for the package with no tasks
  std::string collation{};
  std::string execution_id{};  // by default, a new one
};

// Reports every fault to the package's own list. After one, it may be incomplete or have no tasks.
void load_package(const LoadRequest& request, Registry& registry, Package& package);

}  // namespace weir::core
