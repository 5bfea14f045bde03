find_package(CURL 7.85 QUIET)
if(NOT CURL_FOUND)
  message(STATUS "libcurl was not found, so the network tasks are left out")
  return()
endif()
find_library(NETTLE_LIBRARY nettle REQUIRED)
find_package(ZLIB REQUIRED)

add_builtin_plugin(network PACKAGE network
  SOURCES call.cpp decoder.cpp download.cpp http.cpp mail.cpp masking.cpp remote_folder.cpp transfer.cpp url.cpp
  LIBRARIES Weir::kit CURL::libcurl ${NETTLE_LIBRARY} ZLIB::ZLIB)
