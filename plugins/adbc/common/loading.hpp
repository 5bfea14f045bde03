// Tables, and rows on their way into them.
#pragma once

#include <weir/connector.hpp>

#include "connection.hpp"

namespace adbc {

// A column of a type that weir lacks is a string.
Layout layout_of_table(Connection& connection, std::string_view table);

// With `stages`, rows go by way of a temporary table, as they always do for an upsert.
std::unique_ptr<weir::Bulk> open_bulk(Connection& connection, const weir::Table& table, bool stages);

Error no_way_back(const Error& refusal);

}  // namespace adbc
