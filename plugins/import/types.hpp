// SSIS's types and locales, in weir's terms.
#pragma once

#include <weir/value.hpp>

#include "xml.hpp"

namespace ssis {

// Of a column in a data flow, or in a connection manager.
weir::Type type_of_column(const Element& column);

// By the code that a variable or a package's parameter has, and that which a project's parameter has.
weir::Type type_of_variable(int64_t code);
weir::Type type_of_project_parameter(int64_t code);

// Such as DT_NUMERIC,10,2.
std::string cast_name(weir::Type type);
// For Transact-SQL's DECLARE.
std::string sql_server_name(weir::Type type);

// A value as weir reads it.
std::string respell(const std::string& value, weir::Type type);

bool has_decimal_comma(int64_t locale);
bool has_month_first(int64_t locale);
std::string encoding_of(int64_t code_page);

}  // namespace ssis
