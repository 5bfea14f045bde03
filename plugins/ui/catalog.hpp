// What the page may ask of `weir graph` and `weir execution`. A refusal is a weir::Error.
#pragma once

#include "packages.hpp"
#include "program.hpp"

#include <nlohmann/json.hpp>

namespace ui {

using Json = nlohmann::json;

class Catalog {
 public:
  Catalog(Program& program, std::string tap_folder) : program_(program), tap_folder_(std::move(tap_folder)) {}

  Json graph(const Package& package) const;
  Json executions(const Package& package) const;
  // Refuses an execution of another package, as do all that take an id.
  Json execution(const Package& package, const std::string& id) const;

  // Each tap has `task`, `output`, `max_rows` and perhaps `filter`. Returns the execution's id.
  std::string start(const Package& package, const Json& taps) const;
  void stop(const Package& package, const std::string& id) const;
  void add_tap(const Package& package, const std::string& id, const Json& tap) const;

  // The start of a tap's file as `csv`, and whether it `is_cut`.
  Json tapped_rows(const Package& package, const std::string& id, size_t tap) const;

 private:
  Arguments tap_options(const Json& tap) const;
  void request_tap(const std::string& id, Arguments options) const;

  Program& program_;
  std::string tap_folder_;
};

}  // namespace ui
