// Versions of a folder's packages and SQL, kept in the catalog.
#pragma once

#include "catalog.hpp"

namespace catalog {

// Returns its version, which is the newest already if nothing has changed.
int64_t deploy(Catalog& catalog, const std::string& folder, const std::string& project);

struct ProjectVersion {
  int64_t version;
  std::string folder;  // that it was deployed from, where its relative paths start
  std::string copy;    // of its files, on this machine
};

// From now on, this process takes the project's files from that version; 0 is the newest.
ProjectVersion use_version(Catalog& catalog, const std::string& project, int64_t version);

}  // namespace catalog
