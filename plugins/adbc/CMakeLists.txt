# Debian has neither library, so these name where they are.
set(WEIR_ADBC "" CACHE PATH "The prefix of ADBC's driver manager")
set(WEIR_DUCKDB "" CACHE PATH "The folder with libduckdb.so")
if(NOT EXISTS "${WEIR_ADBC}/include/arrow-adbc/adbc_driver_manager.h")
  message(STATUS "WEIR_ADBC is not set, so ADBC, DuckDB and Parquet are left out")
  return()
endif()

# Plugins link a copy in a folder of its own, so that no other library of that prefix is loaded.
function(bring_library file component result)
  get_filename_component(name ${file} NAME)
  set(copy ${CMAKE_BINARY_DIR}/lib/weir/adbc/${name})
  configure_file(${file} ${copy} COPYONLY)
  install(FILES ${copy} DESTINATION lib/weir/adbc COMPONENT ${component})
  set(${result} ${copy} PARENT_SCOPE)
endfunction()
set(CMAKE_INSTALL_RPATH "$ORIGIN/../adbc")
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)

add_library(adbc_common STATIC common/connection.cpp common/duckdb_file.cpp common/loading.cpp common/postgres_checks.cpp
  common/reading.cpp common/session.cpp common/streams.cpp)
target_include_directories(adbc_common PUBLIC common)
target_include_directories(adbc_common SYSTEM PUBLIC ${WEIR_ADBC}/include)
target_link_libraries(adbc_common PUBLIC Weir::kit)
set_target_properties(adbc_common PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

file(GLOB manager ${WEIR_ADBC}/lib/libadbc_driver_manager.so.???)
bring_library(${manager} adbc manager)
find_library(XXHASH_LIBRARY xxhash REQUIRED)
add_builtin_plugin(adbc PACKAGE adbc SOURCES connector.cpp credentials.cpp LIBRARIES adbc_common ${manager} ${XXHASH_LIBRARY})

if(NOT EXISTS "${WEIR_DUCKDB}/libduckdb.so")
  message(STATUS "WEIR_DUCKDB is not set, so DuckDB and Parquet are left out")
  return()
endif()
bring_library(${WEIR_DUCKDB}/libduckdb.so duckdb library)
install(FILES ${WEIR_DUCKDB}/LICENSE DESTINATION share/doc/weir/licences RENAME duckdb COMPONENT duckdb OPTIONAL)
add_builtin_plugin(duckdb PACKAGE duckdb
  SOURCES duckdb/connector.cpp duckdb/engine.cpp duckdb/parquet_destination.cpp duckdb/parquet_source.cpp duckdb/spill_folder.cpp
    duckdb/sql.cpp
  LIBRARIES adbc_common ${library})
