find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(HTTPLIB QUIET IMPORTED_TARGET cpp-httplib)
endif()
find_file(DAGRE_SCRIPT dagre.min.js PATHS /usr/share/nodejs/dagre/dist)
if(NOT HTTPLIB_FOUND OR NOT DAGRE_SCRIPT)
  message(STATUS "cpp-httplib or dagre was not found, so the ui command is left out")
  return()
endif()
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

# The page is built in, so that the server reads no file for it.
file(GLOB page CONFIGURE_DEPENDS page/*.css page/*.html page/*.js page/*.svg)
set(entries "")
foreach(path ${page} ${DAGRE_SCRIPT})
  cmake_path(GET path FILENAME name)
  file(READ ${path} hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${hex}")
  string(APPEND entries "{\"${name}\", \"${bytes}\"sv},\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
endforeach()
file(CONFIGURE OUTPUT page.inc CONTENT "@entries@" @ONLY)

add_builtin_plugin(ui PACKAGE ui
  SOURCES assets.cpp catalog.cpp command.cpp guard.cpp packages.cpp program.cpp server.cpp system_posix.cpp
  LIBRARIES Weir::kit CLI11::CLI11 nlohmann_json::nlohmann_json PkgConfig::HTTPLIB)
target_include_directories(ui PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
set_source_files_properties(assets.cpp PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)
