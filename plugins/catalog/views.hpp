// Reads executions from the catalog, and shows them.
#pragma once

#include <nlohmann/json.hpp>

#include "catalog.hpp"

namespace catalog {

using Json = nlohmann::ordered_json;

struct Selection {
  std::string path;
  std::string status;
  size_t limit = 20;
};

// The newest first.
Json list_executions(Catalog& catalog, const Selection& selection);
// These two throw if there is none.
Json find_execution(Catalog& catalog, const std::string& id);
// With its parameters, tasks, messages and taps.
Json read_execution(Catalog& catalog, const std::string& id);
Json list_versions(Catalog& catalog);

// A NULL is empty, and a duration is spelt for people.
std::string shown(const Json& object, const std::string& key);
std::string as_table(const Json& objects, const std::vector<std::string>& keys);
std::string as_text(const Json& execution);
// One page that needs nothing else.
std::string as_html(const Json& execution);

}  // namespace catalog
