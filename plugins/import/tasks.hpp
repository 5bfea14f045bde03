// Each gives a task's `type` and its own settings, or throws the reason why it cannot.
#pragma once

#include "package.hpp"

namespace ssis {

Yaml convert_task(Package& package, const Element& task);
Yaml convert_sql_task(Package& package, const Element& task);
Yaml convert_bulk_insert(Package& package, const Element& task);
Yaml convert_flow(Package& package, const Element& task);

// These lack their `tasks`. `first` is set to one that each pass must start with, if there is one.
Yaml convert_for(Package& package, const Element& loop);
Yaml convert_foreach(Package& package, const Element& loop, Yaml& first);

// The keys that a package has in common with a task, and its `tasks`.
Yaml convert_control_flow(Package& package, Yaml first_tasks);

// Such as ExecuteSQLTask, however the file spells it.
std::string kind_of(const Element& task);

// The last word of such as DTSAdapter.OLEDBSource.3, or of a .NET type's full name.
std::string class_name(const std::string& given);

// The name of the parameter by which a caller passes one of its variables.
std::string parent_parameter(const Element& configuration);
bool is_from_parent(const Element& configuration);

// `sql`, or `sql_expression` with `arguments`, for text with a ? for each of these expressions.
Yaml bind_marks(const Value& sql, const Texts& arguments);

}  // namespace ssis
