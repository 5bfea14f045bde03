// Text for a PostgreSQL column, which the server is asked about before it can round or cut it.
#pragma once

#include "statement.hpp"

namespace odbc {

struct PostgresTextColumn {
  size_t position;  // among the targets
  std::string name;
  std::string rounding_query;

  // Throws if the column would change one of these.
  void require_kept(Connection& connection, const std::string& elements) const;
};

// Those of the targets that could change some text.
std::vector<PostgresTextColumn> postgres_text_columns(Connection& connection, std::string_view table,
                                                      const std::vector<ColumnFacts>& targets);

// Adds the values that are not NULL to the elements of an array, each after a comma.
void add_array_elements(const weir::Column& text, std::string& elements);

}  // namespace odbc
