find_package(LibArchive QUIET)
if(NOT LibArchive_FOUND)
  message(STATUS "libarchive was not found, so the archive task is left out")
  return()
endif()
find_package(ZLIB REQUIRED)

add_builtin_plugin(archive PACKAGE formats SOURCES input.cpp packing.cpp task.cpp unpacking.cpp zip_end.cpp
  LIBRARIES Weir::kit LibArchive::LibArchive ZLIB::ZLIB)
