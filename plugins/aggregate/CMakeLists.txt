add_builtin_plugin(aggregate SOURCES aggregate.cpp groups.cpp measures.cpp LIBRARIES Weir::kit)
set_source_files_properties(measures.cpp PROPERTIES COMPILE_OPTIONS "${WEIR_HOT}")
