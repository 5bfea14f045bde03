// Moves the rows of a bound graph.
//
// A pipeline starts at a source. Each thread claims a chunk of it, carries the chunk's batches through
// every component downstream, and then waits for its turn to flush; so no queue stands between
// components, and rows keep their order on any number of threads. Pipelines run one after another. Rows
// for an input whose turn has not come, as where split paths rejoin, wait in a spool.
#pragma once

#include "graph.hpp"

namespace data_flow {

// Throws the fault of the earliest chunk that has one.
// `goes_on` is asked before each chunk, by one thread at a time, and must not throw.
void move_rows(const weir::Context& context, const Graph& graph, std::function<bool()> goes_on);

}  // namespace data_flow
