// An execution that is made first and started later. Whatever it is given is checked against its package at
// once.
#pragma once

#include <weir/taps.hpp>

#include "views.hpp"

namespace catalog {

using Texts = std::vector<std::string>;

struct Plan {
  std::string path;  // of the package; within its project, if it has one
  std::string environment;
  Texts parameters;  // each NAME=VALUE
  std::string project;
  int64_t version = 0;  // the newest
  Texts secrets{};      // the names of parameters that must be given at the start
};

// What an execution was given.
Plan plan_of(const Json& execution);

// Returns its id.
std::string create_execution(Catalog& catalog, Plan plan);
void set_parameters(Catalog& catalog, const std::string& id, const Texts& assignments);
void add_tap(Catalog& catalog, const std::string& id, weir::TapInfo tap);
// `options` are those of weir run. Returns its exit code.
uint32_t start_execution(Catalog& catalog, const std::string& id, const std::string& tap_folder,
                         const Texts& options);
// Returns once it has ended.
void stop_execution(Catalog& catalog, const std::string& id);

}  // namespace catalog
