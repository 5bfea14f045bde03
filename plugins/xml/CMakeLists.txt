find_package(LibXml2 QUIET)
find_package(LibXslt QUIET)
if(NOT LibXml2_FOUND OR NOT LibXslt_FOUND)
  message(STATUS "libxml2 or libxslt was not found, so XML is left out")
  return()
endif()

add_builtin_plugin(xml PACKAGE formats SOURCES destination.cpp document.cpp nodes.cpp source.cpp task.cpp
  LIBRARIES Weir::kit LibXml2::LibXml2 LibXslt::LibXslt LibXslt::LibExslt)
set_source_files_properties(destination.cpp source.cpp PROPERTIES COMPILE_OPTIONS "${WEIR_HOT}")
