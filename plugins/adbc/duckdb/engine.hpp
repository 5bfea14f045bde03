// Opens DuckDB, on a file or for one component's own use.
#pragma once

#include <weir/component.hpp>

#include "connection.hpp"

namespace adbc {

std::unique_ptr<Database> open_duckdb(Options options);

// As a literal in SQL.
std::string quote_text(std::string_view text);

// DuckDB takes names that differ only in letter case for one, and would rename the second.
void require_distinct_names(const weir::Schema& columns, weir::Node where);

weir::Declarations declare_parquet_source();
weir::Declarations declare_parquet_destination();
weir::Declarations declare_sql();

}  // namespace adbc
