// Lets stored copies of a project's code stand in for it, while its data is found where it always is.
#pragma once

#include <string>

namespace weir::core {

// Before any thread starts.
void set_overlay(const std::string& folder, const std::string& copy);

// The copy of the file at this absolute path, if there is one; or else that path.
std::string stand_in_for(const std::string& path);
// The same, but a file within the folder must have a copy.
std::string require_stand_in(const std::string& path);
// The other way, for any path within the copy.
std::string original_of(const std::string& path);

}  // namespace weir::core
