find_package(PostgreSQL QUIET)
if(NOT PostgreSQL_FOUND)
  message(STATUS "libpq was not found, so the postgres connector is left out")
  return()
endif()
find_package(Threads REQUIRED)
add_builtin_plugin(postgres PACKAGE postgres
  SOURCES address.cpp binary.cpp commits.cpp connector.cpp errors.cpp link.cpp reading.cpp rows.cpp slices.cpp
          statements.cpp tables.cpp types.cpp writing.cpp
  LIBRARIES Weir::kit PostgreSQL::PostgreSQL Threads::Threads)
set_source_files_properties(binary.cpp rows.cpp PROPERTIES COMPILE_OPTIONS "${WEIR_HOT}")
