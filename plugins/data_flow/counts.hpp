// What is done with the numbers of rows: the task's counters, `count_into` and `max_errors`.
#pragma once

#include "graph.hpp"

namespace data_flow {

// Checks those two settings, and has the outputs that they need built.
void prepare_counts(const weir::Context& context, const Graph& graph);

uint64_t rejects_of(const Stage& stage);
weir::Error too_many_rejects(const Stage& stage);
// Once all rows have moved.
std::optional<weir::Error> find_too_many_rejects(const weir::Context& context, const Graph& graph);

void store_counts(const weir::Context& context, const Graph& graph);
// Adds the rows that have moved since the last call to the task's counters.
void report_paths(const weir::Context& context, const Graph& graph);
// Once the flow has succeeded.
void report_destinations(const weir::Context& context, const Graph& graph);

}  // namespace data_flow
