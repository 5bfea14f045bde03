// An execution's taps, and how a flow takes up those that are on it.
#pragma once

#include "graph.hpp"

namespace data_flow {

class TapList;

// One run of one flow.
class FlowTaps {
 public:
  FlowTaps(const weir::Context& context, Graph& graph);

  // Those that have been added since the last call. One thread at a time, also while rows move.
  void take_up();

 private:
  weir::Context context_;
  Graph& graph_;
  TapList& list_;
  size_t seen_ = 0;
  std::vector<std::unique_ptr<Watcher>> watchers_;
};

weir::Declarations declare_taps();
weir::Declarations declare_tap_options();

}  // namespace data_flow
