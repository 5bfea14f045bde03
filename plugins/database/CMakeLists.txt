find_library(XXHASH_LIBRARY xxhash REQUIRED)
add_builtin_plugin(database SOURCES command.cpp destination.cpp source.cpp LIBRARIES Weir::kit ${XXHASH_LIBRARY})
