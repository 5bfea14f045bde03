// Queries, and their rows as batches or as values.
#pragma once

#include <weir/connector.hpp>

#include "connection.hpp"

namespace adbc {

bool only_reads(const kit::SqlStatement& statement);
kit::SqlStatement one_query(const weir::Sql& sql, const kit::SqlDialect& dialect);

// A query's columns, with the declared types in place of the driver's.
weir::Schema describe_query(Connection& connection, const kit::SqlStatement& query,
                            const weir::Schema& declared);

std::unique_ptr<weir::Cursor> open_cursor(Connection& connection, const kit::SqlStatement& query,
                                          const weir::Schema& columns);

// Runs it, and reads to the end even if no more rows are wanted: an error may follow them.
void give_rows(Statement& statement, weir::Results& results);

}  // namespace adbc
