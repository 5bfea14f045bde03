// Copying an example's folder, and telling whether anything in the copy has changed.
#pragma once

#include <map>
#include <string>

namespace plugin_tools {

// Leaves out hidden folders and build folders.
void copy_example_folder(const std::string& from, const std::string& to);

// A digest of each file and folder, by its name.
using Snapshot = std::map<std::string, std::string>;

// Of a trial's folder, and of what is beside it but the state folder.
Snapshot snapshot_of(const std::string& folder);

// Such as "'a.csv' was made". Empty if there is none.
std::string first_change(const Snapshot& before, const Snapshot& after);

}  // namespace plugin_tools
