add_builtin_plugin(ordering SOURCES merge_join.cpp pivot.cpp sort.cpp LIBRARIES Weir::kit)
