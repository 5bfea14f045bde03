// weir plugin new.
#pragma once

#include <set>
#include <string>

namespace plugin_tools {

std::set<std::string> kinds_to_scaffold();

// Makes the folder `name`, and returns what to tell the user.
std::string scaffold(const std::string& name, const std::string& kind);

}  // namespace plugin_tools
