cmake_minimum_required(VERSION 4.4)
project(weir VERSION 0.1.0 LANGUAGES C CXX)

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "weir needs GCC 16, and ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}. "
    "Name a newer one in CC and CXX, and configure a new folder.")
endif()

option(WEIR_TESTS "Build the tests" ON)
option(WEIR_WARNINGS_AS_ERRORS "Fail the build on any warning" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 23)
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${WEIR_WARNINGS_AS_ERRORS})

# -O3 doubles the compile time, and pays only in the loops over rows, which ask for it.
set(CMAKE_CXX_FLAGS_RELEASE "-O1 -DNDEBUG")
# In those, packing scalars into vectors one by one measures slower than storing them.
set(WEIR_HOT $<$<CONFIG:Release>:-O3> -fno-tree-slp-vectorize)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow)

# The program finds its plugins in ../lib/weir/plugins, both here and when installed.
set(WEIR_PLUGIN_FOLDER ${CMAKE_BINARY_DIR}/lib/weir/plugins)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME program)

add_subdirectory(sdk)
target_compile_options(weir_kit PRIVATE ${WEIR_HOT})
add_subdirectory(core)
add_subdirectory(plugins)
add_subdirectory(packaging)
if(WEIR_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
