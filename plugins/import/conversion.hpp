// A project as weir's files, and what is left to do.
#pragma once

#include "paths.hpp"
#include "project.hpp"

namespace ssis {

struct Options {
  PathMap paths;
  std::string timezone;
  Texts configuration_files;
  // It is run at once, so relative paths start here, and secrets are kept for the environment.
  bool is_for_running = false;
};

struct Finding {
  std::string where;
  std::string what;
  std::string advice{};
  std::string source{};
  Texts variables{};
  Texts columns{};
};

struct Converted {
  std::string source;
  std::string file;  // empty if it was refused
  std::vector<Finding> unconverted{};
  std::vector<Finding> notes{};
  Texts calls{};  // the files of those that it calls
};

struct Conversion {
  std::vector<Converted> packages;
  std::map<std::string, std::string> files;    // the text of each, by its relative path
  std::map<std::string, std::string> secrets;  // by environment variable
};

// Sets the values of each package's configuration files. Those in the options take their place, for the
// package that is named or else for all.
void configure(Project& project, const Options& options, const Project::Package* named);

Conversion convert(const Project& project, const Options& options);

void write_files(const Conversion& conversion, const std::string& folder);

// This machine's, or empty for UTC.
std::string local_timezone();

}  // namespace ssis
