add_builtin_plugin(execute_sql SOURCES effects.cpp execute_sql.cpp LIBRARIES Weir::kit)
