// Keeps a DuckDB file to one writer. DuckDB's own lock belongs to the process, so it lets this process open
// the file twice, and is lost when any descriptor of the file is closed.
#pragma once

#include "connection.hpp"

namespace adbc {

// Calls `open`, and adds a lock that lasts as long as the database. Waits for others that have the file.
std::unique_ptr<Database> open_duckdb_alone(const weir::Context& context, int64_t seconds_to_wait,
                                            const std::function<std::unique_ptr<Database>()>& open);

}  // namespace adbc
