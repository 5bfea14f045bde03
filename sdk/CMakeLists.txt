# All that a plugin may see. It builds and installs without the rest of weir.
cmake_minimum_required(VERSION 4.4)
project(WeirSdk VERSION 0.1.0 LANGUAGES CXX)

add_library(weir_sdk INTERFACE)
target_include_directories(weir_sdk INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_compile_features(weir_sdk INTERFACE cxx_std_23)

find_package(dragonbox REQUIRED)
find_package(FastFloat REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)

add_library(weir_kit STATIC
  kit/built_sql.cpp
  kit/builder.cpp kit/cancel_watch.cpp kit/conversion.cpp kit/csv_encoder.cpp kit/date_format.cpp kit/file_selection.cpp
  kit/functions.cpp kit/key_index.cpp kit/keys.cpp kit/marker_table.cpp kit/mysql_sql.cpp kit/number_format.cpp
  kit/os_posix.cpp kit/packed_rows.cpp kit/parse.cpp kit/print.cpp kit/records.cpp kit/row_errors.cpp
  kit/scan_number.cpp kit/scan_temporal.cpp kit/server_rounding.cpp kit/server_rows.cpp kit/server_sql.cpp
  kit/server_text.cpp kit/sorter.cpp kit/spelling.cpp kit/spool.cpp kit/sql_changes.cpp kit/sql_text.cpp
  kit/process_posix.cpp kit/sqlite_sql.cpp kit/tape.cpp kit/trial.cpp
  kit/arrow_export.cpp kit/arrow_import.cpp kit/file_target.cpp kit/header.cpp kit/nested_source.cpp
  kit/text_destination.cpp kit/text_source.cpp kit/utf8.cpp)
target_include_directories(weir_kit SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(weir_kit PUBLIC weir_sdk
  PRIVATE $<BUILD_INTERFACE:dragonbox::dragonbox> $<BUILD_INTERFACE:FastFloat::fast_float>
          $<BUILD_INTERFACE:${UTF8PROC_LIBRARY}> $<INSTALL_INTERFACE:utf8proc>)
set_target_properties(weir_kit PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

add_executable(weir_manifest tools/manifest.cpp)
target_link_libraries(weir_manifest PRIVATE weir_sdk ${CMAKE_DL_LIBS})
set_target_properties(weir_manifest PROPERTIES OUTPUT_NAME weir-manifest)

add_library(Weir::sdk ALIAS weir_sdk)
add_library(Weir::kit ALIAS weir_kit)
add_executable(Weir::manifest ALIAS weir_manifest)
foreach(part sdk kit manifest)
  set_target_properties(weir_${part} PROPERTIES EXPORT_NAME ${part})
endforeach()
include(cmake/WeirPlugin.cmake)

# A project that fetches the SDK builds only what it links, and installs none of it.
if(NOT PROJECT_IS_TOP_LEVEL AND NOT CMAKE_PROJECT_NAME STREQUAL "weir")
  set_target_properties(weir_kit PROPERTIES EXCLUDE_FROM_ALL ON)
  return()
endif()

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME sdk)
include(CMakePackageConfigHelpers)
write_basic_package_version_file(WeirConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(TARGETS weir_sdk weir_kit weir_manifest EXPORT WeirTargets
  ARCHIVE DESTINATION lib RUNTIME DESTINATION libexec/weir)
install(DIRECTORY include/weir DESTINATION include)
install(EXPORT WeirTargets NAMESPACE Weir:: DESTINATION lib/cmake/Weir)
install(FILES cmake/WeirConfig.cmake cmake/WeirPlugin.cmake cmake/plugin.map
  ${CMAKE_CURRENT_BINARY_DIR}/WeirConfigVersion.cmake DESTINATION lib/cmake/Weir)
