// The packages that the page shows.
#pragma once

#include <string>
#include <vector>

namespace ui {

struct Package {
  std::string label;                    // as the user named it
  std::string path;                     // absolute, so that it is never taken for an option
  std::string environment;              // absolute, or empty
  std::vector<std::string> parameters;  // each NAME=VALUE

  // Changes whenever the package or its environment is saved.
  std::string version() const;
};

// The names of the YAML files in the current folder that have the key `weir`, in order.
std::vector<std::string> packages_in_current_folder();

}  // namespace ui
