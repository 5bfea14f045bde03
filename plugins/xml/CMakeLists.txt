find_package(LibXml2 QUIET)
find_package(LibXslt QUIET)
if(NOT LibXml2_FOUND OR NOT LibXslt_FOUND)
  message(STATUS "libxml2 or libxslt was not found, so XML is left out")
  return()
endif()

add_builtin_plugin(xml PACKAGE formats
  SOURCES destination.cpp document.cpp name_tests.cpp nodes.cpp record_reader.cpp source.cpp task.cpp xpath.cpp
  LIBRARIES Weir::kit LibXml2::LibXml2 LibXslt::LibXslt LibXslt::LibExslt)
set_source_files_properties(destination.cpp record_reader.cpp source.cpp PROPERTIES COMPILE_OPTIONS "${WEIR_HOT}")
