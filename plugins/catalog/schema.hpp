// The catalog's tables and views. docs/catalog.md documents the views; the tables may change with the format.
#pragma once

#include "store.hpp"

namespace catalog {

inline constexpr std::string_view format_version = "1";

// Each is a row for one of the tables that a run writes, after the table's short name.
using Change = Row;

std::vector<std::string> statements_to_create(bool is_postgres);
// For a Change's values. It may be applied twice.
const std::string& statement_to_apply(const Change& change);
// Those whose rows go with their execution.
std::vector<std::string> tables_of_executions();

}  // namespace catalog
