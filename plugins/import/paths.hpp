// Windows paths, and where they are on this machine.
#pragma once

#include "xml.hpp"

namespace ssis {

class PathMap {
 public:
  // Each entry is WINDOWS=LOCAL. Those in WEIR_PATH_MAP, with ; between them, are added.
  explicit PathMap(Texts entries = {});

  // None if no entry covers it.
  std::optional<std::string> find(std::string_view path) const;
  // With / between its parts. None if it names a drive or a server that no entry covers.
  std::optional<std::string> localise(std::string_view path) const;

 private:
  std::map<std::string, std::string> local_by_prefix_;
};

// Of a path from either system.
std::string file_name_of(std::string_view path);
std::string stem_of(std::string_view path);

}  // namespace ssis
