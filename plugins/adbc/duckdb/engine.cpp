#include "engine.hpp"

#include <set>

extern "C" AdbcStatusCode duckdb_adbc_init(int version, void* driver, AdbcError* error);

namespace adbc {

std::unique_ptr<Database> open_duckdb(Options options) {
  // A query must not download code, nor depend on the machine's time zone.
  options.emplace_back("autoinstall_known_extensions", "false");
  options.emplace_back("enable_external_file_cache", "false");
  options.emplace_back("TimeZone", "UTC");
  return std::make_unique<Database>(
      Make::duckdb,
      [](AdbcDriver* driver, AdbcError* error) {
        return duckdb_adbc_init(ADBC_VERSION_1_1_0, driver, error);
      },
      options);
}

std::string quote_text(std::string_view text) { return kit::quote_name(text, {.name_quotes = "''"}); }

void require_distinct_names(const weir::Schema& columns, weir::Node where) {
  std::set<std::string> seen;
  for (const weir::Field& column : columns) {
    if (seen.insert(weir::ascii_lower(column.name)).second) continue;
    throw Error("the column '{}' differs from another only in letter case, which DuckDB ignores", column.name)
        .at(where)
        .hint("rename one in a select");
  }
}

}  // namespace adbc
