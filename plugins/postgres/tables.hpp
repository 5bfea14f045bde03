// What the catalog says of a table. Asking takes no lock on it, and never spoils a transaction.
#pragma once

#include "link.hpp"
#include "types.hpp"

namespace postgres {

struct TableColumn {
  std::string name;
  ServerType type;  // for a domain, the type beneath
  std::string type_name;
};

struct TableShape {
  std::vector<TableColumn> columns;  // none if there is no such table
  // COPY refuses views and tables with row security, and passes rules by.
  bool takes_copy = false;
};

TableShape shape_of_table(Link& link, std::string_view table);
std::vector<std::string> primary_key_of(Link& link, std::string_view table);
void create_table(Link& link, const weir::Table& table);

}  // namespace postgres
