// Connection managers. Those of databases become connections; the others lend their settings to each user.
#pragma once

#include "package.hpp"

namespace ssis {

bool is_database(const Element& manager);

// Declares it in the package's `connections`.
void declare_database(Package& package, const Element& manager);

const Element& require_manager(Package& package, std::string_view reference, std::string_view kind);

// The name of a database's connection.
std::string database_name(Package& package, const std::string& reference);

// Of a FILE or FLATFILE manager, as Windows spells it.
Value path_of(Package& package, const Element& manager);

// [dbo].[Sales] as dbo.Sales.
Value table_name(const Value& given);

// The reference to a component's connection manager.
std::string manager_of(const Element& component);

}  // namespace ssis
