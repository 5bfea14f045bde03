#pragma once

#include <weir/engine.hpp>

namespace authoring {

// A JSON Schema for packages, from what the host and its plugins declare.
std::string package_schema(const weir::Declarations& declarations);

// The tasks with their constraints, and the parts within each.
std::string as_mermaid(const std::vector<weir::TaskInfo>& tasks);
std::string as_dot(const std::vector<weir::TaskInfo>& tasks);
// With the faults that have been found so far.
std::string as_json(const weir::Execution& execution);

}  // namespace authoring
