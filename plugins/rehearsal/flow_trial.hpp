// Tries a part of one data flow, and keeps the rows on chosen outputs. Nothing that it does lasts.
#pragma once

#include <weir/abi/component.h>
#include <weir/engine.hpp>
#include <weir/kit/held_rows.hpp>
#include <weir/rows.hpp>

#include <deque>

namespace rehearsal {

struct PackageChoice {
  std::string path;
  std::string environment;
  std::vector<std::string> parameters;  // each NAME=VALUE
};

struct Rows {
  weir::Schema columns;
  std::vector<weir::Row> values;
};

class FlowTrial {
 public:
  // With no task named, the package's only flow.
  FlowTrial(const PackageChoice& package, std::string task);

  // `texts` take the `types`, or if that is empty the source's own.
  void give(const std::string& source, const weir::Schema& types, const Rows& texts);
  // Filled by `run`, with at least `enough` rows if there are that many.
  const Rows& watch(const std::string& output, uint64_t enough);
  // Each variable is NAME=VALUE. Returns an exit code.
  uint32_t run(const std::vector<std::string>& variables);
  // Empty unless the flow failed while its rows moved.
  std::string failure() const;
  std::string mask(std::string_view text) const { return execution_.context().mask(text); }

 private:
  std::deque<weir::kit::HeldRows> given_;
  std::deque<Rows> watched_;
  weir::Execution execution_;
  std::string task_;
  weir::Shared flow_;
  const weir_rehearsal_table& table_;
};

}  // namespace rehearsal
