add_builtin_plugin(dimension SOURCES changes.cpp dimension.cpp member.cpp LIBRARIES Weir::kit)
