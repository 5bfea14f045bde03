add_builtin_plugin(lookup SOURCES lookup.cpp query.cpp reference.cpp LIBRARIES Weir::kit)
set_source_files_properties(lookup.cpp reference.cpp PROPERTIES COMPILE_OPTIONS "${WEIR_HOT}")
