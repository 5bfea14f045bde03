// What PostgreSQL or its driver would change without a word.
#pragma once

#include "connection.hpp"

namespace adbc {

// The driver gives an oid as a signed number, and does not say that it was one.
void require_no_oids(Connection& connection, const kit::SqlStatement& query);

// The server rounds a time to its column's decimals.
void require_times_fit(Connection& connection, std::string_view staged, std::string_view table,
                       const Layout& layout);

}  // namespace adbc
