find_package(SQLite3 3.37 REQUIRED)
add_builtin_plugin(sqlite SOURCES connector.cpp handle.cpp reading.cpp script.cpp writing.cpp
                   LIBRARIES Weir::kit SQLite3::SQLite3)
set_source_files_properties(reading.cpp writing.cpp PROPERTIES COMPILE_OPTIONS "${WEIR_HOT}")
