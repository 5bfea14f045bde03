// Values from configurations and command lines, set as if the package had been saved with them.
#pragma once

#include "project.hpp"

namespace ssis {

// `path` is such as \Package\Load.Variables[User::N].Properties[Value]. Returns false if it leads nowhere.
bool set_property(Project& project, Element& package, std::string_view path, const std::string& value);

// Returns those paths of a .dtsConfig that lead nowhere, as one file may serve many packages.
Texts apply_configuration_file(Project& project, Element& package, const std::string& path);

}  // namespace ssis
