add_builtin_plugin(dimension SOURCES binding.cpp changes.cpp dimension.cpp member.cpp stored.cpp LIBRARIES Weir::kit)
