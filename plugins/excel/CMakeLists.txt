find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(LIBZIP QUIET IMPORTED_TARGET libzip libarchive)
endif()
if(NOT LIBZIP_FOUND)
  message(STATUS "libzip or libarchive was not found, so Excel is left out")
  return()
endif()
find_package(pugixml REQUIRED)

add_builtin_plugin(excel PACKAGE formats
  SOURCES address.cpp cells.cpp destination.cpp formula.cpp parts.cpp sheet_cutter.cpp sheet_piece.cpp source.cpp
    summary_watch.cpp workbook.cpp zip_writer.cpp
  LIBRARIES Weir::kit PkgConfig::LIBZIP pugixml::pugixml)
set_source_files_properties(address.cpp cells.cpp destination.cpp formula.cpp sheet_piece.cpp summary_watch.cpp
  PROPERTIES COMPILE_OPTIONS "${WEIR_HOT}")
