find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(ISPAC_ZIP QUIET IMPORTED_TARGET libzip)
endif()
if(NOT ISPAC_ZIP_FOUND)
  message(STATUS "libzip was not found, so the SSIS importer is left out")
  return()
endif()
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)
find_library(XXHASH_LIBRARY xxhash REQUIRED)

add_builtin_plugin(import PACKAGE import
  SOURCES command.cpp connection_string.cpp connections.cpp control_flow.cpp conversion.cpp database_components.cpp
          dtexec.cpp file_components.cpp flow.cpp keyed_components.cpp loops.cpp overrides.cpp package.cpp paths.cpp
          project.cpp report.cpp row_components.cpp run_time.cpp sql_task.cpp tasks.cpp types.cpp xml.cpp yaml.cpp
  LIBRARIES Weir::kit CLI11::CLI11 nlohmann_json::nlohmann_json pugixml::pugixml PkgConfig::ISPAC_ZIP ${XXHASH_LIBRARY})
