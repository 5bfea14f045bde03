find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PostgreSQL QUIET)
find_package(SQLite3 3.37 REQUIRED)
find_package(Threads REQUIRED)
find_library(XXHASH_LIBRARY xxhash REQUIRED)

add_library(catalog_shared STATIC catalog.cpp outbox.cpp schema.cpp)
target_link_libraries(catalog_shared PUBLIC Weir::kit ${XXHASH_LIBRARY})
set_target_properties(catalog_shared PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

# Every run loads the first, so it has no more in it than a run needs.
add_builtin_plugin(catalog SOURCES recorder.cpp sqlite_store.cpp LIBRARIES catalog_shared SQLite3::SQLite3 Threads::Threads)
add_builtin_plugin(catalog_commands SOURCES commands.cpp planning.cpp projects.cpp report.cpp views.cpp
  LIBRARIES catalog_shared CLI11::CLI11 nlohmann_json::nlohmann_json)
if(PostgreSQL_FOUND)
  add_builtin_plugin(catalog_postgres PACKAGE postgres SOURCES postgres_store.cpp LIBRARIES PostgreSQL::PostgreSQL)
endif()
