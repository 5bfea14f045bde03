add_builtin_plugin(variable_rows SOURCES variable_rows.cpp LIBRARIES Weir::kit)
