// Reads a large table on several connections that share one snapshot, in the order of its pages.
#pragma once

#include "rows.hpp"

namespace postgres {

// Null unless the query is of a whole table, and other sessions would see just what `link` does.
std::unique_ptr<weir::Cursor> read_in_slices(Link& link, const Query& query, const weir::Schema& columns);

}  // namespace postgres
