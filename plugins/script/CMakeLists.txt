# The system's own Python, whatever else is on the PATH.
find_program(Python3_EXECUTABLE python3 HINTS /usr/bin)
find_package(Python3 3.11 QUIET COMPONENTS Interpreter Development.Embed)
find_path(PYBIND11_INCLUDE_DIR pybind11/pybind11.h)
if(NOT Python3_FOUND OR NOT PYBIND11_INCLUDE_DIR)
  message(STATUS "Python 3.11 or pybind11 was not found, so scripts are left out")
  return()
endif()

embed_texts(runtime.inc ${CMAKE_CURRENT_SOURCE_DIR} runtime.py)
add_builtin_plugin(script PACKAGE script SOURCES arrow_capsules.cpp component.cpp python.cpp script.cpp task.cpp values.cpp
  LIBRARIES Weir::kit Python3::Python ${CMAKE_DL_LIBS})
target_include_directories(script SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR} ${PYBIND11_INCLUDE_DIR})
target_compile_definitions(script PRIVATE PYTHON_PROGRAM="${Python3_EXECUTABLE}")
