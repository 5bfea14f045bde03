find_package(ODBC QUIET)
find_library(ODBCINST_LIBRARY odbcinst)
if(NOT ODBC_FOUND OR NOT ODBCINST_LIBRARY)
  message(STATUS "unixODBC was not found, so the odbc connector is left out")
  return()
endif()
find_library(XXHASH_LIBRARY xxhash REQUIRED)
add_builtin_plugin(odbc PACKAGE odbc
  SOURCES catalog.cpp connection.cpp connection_string.cpp connector.cpp loading.cpp parameters.cpp postgres_text.cpp
          product.cpp results.cpp session.cpp sqlite_rows.cpp statement.cpp transcoder.cpp types.cpp
  LIBRARIES Weir::kit ODBC::ODBC ${ODBCINST_LIBRARY} ${XXHASH_LIBRARY})
set_source_files_properties(parameters.cpp results.cpp sqlite_rows.cpp PROPERTIES COMPILE_OPTIONS "${WEIR_HOT}")
