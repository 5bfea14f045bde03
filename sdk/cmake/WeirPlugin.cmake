# weir_add_plugin(NAME SOURCES file... [LIBRARIES target...] [FOLDER dir])
#
# Builds the target NAME as NAME.so, exporting only the entry point, with NAME.manifest beside it.
function(weir_add_plugin name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "FOLDER" "SOURCES;LIBRARIES")
  add_library(${name} MODULE ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE Weir::sdk ${arg_LIBRARIES})
  set_target_properties(${name} PROPERTIES
    PREFIX "" C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  if(arg_FOLDER)
    set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${arg_FOLDER}")
  endif()
  # The version script also hides the standard library's templates, which visibility alone does not.
  target_link_options(${name} PRIVATE
    "LINKER:--version-script=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/plugin.map"
    "LINKER:--no-undefined" "LINKER:--as-needed")
  add_custom_command(TARGET ${name} POST_BUILD VERBATIM
    COMMAND Weir::manifest "$<TARGET_FILE:${name}>"
            "$<TARGET_FILE_DIR:${name}>/$<TARGET_FILE_BASE_NAME:${name}>.manifest")
endfunction()

# weir_install_plugin(NAME [COMPONENT name])
#
# Installs it where a weir of the same prefix finds it.
function(weir_install_plugin name)
  install(TARGETS ${name} LIBRARY DESTINATION lib/weir/plugins ${ARGN})
  install(FILES "$<TARGET_FILE_DIR:${name}>/$<TARGET_FILE_BASE_NAME:${name}>.manifest"
    DESTINATION lib/weir/plugins ${ARGN})
endfunction()

# weir_add_plugin_test(NAME [SOURCES file...])
#
# Adds two tests of the plugin NAME: `weir plugin check` on the example.yaml beside it, and the sources, which
# use GoogleTest and <weir/test_host.hpp>. Set WEIR_PROGRAM to choose the weir that they run.
function(weir_add_plugin_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES")
  find_program(WEIR_PROGRAM weir HINTS "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../../bin")
  if(NOT WEIR_PROGRAM)
    message(WARNING "The program weir was not found, so ${name} has no tests. Set WEIR_PROGRAM.")
    return()
  endif()
  add_test(NAME ${name}_conforms COMMAND ${WEIR_PROGRAM} plugin check $<TARGET_FILE:${name}>
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  if(NOT arg_SOURCES)
    return()
  endif()
  find_package(GTest QUIET)
  if(NOT GTest_FOUND)
    message(WARNING "GoogleTest was not found, so ${name}_test is left out.")
    return()
  endif()
  add_executable(${name}_test ${arg_SOURCES})
  add_dependencies(${name}_test ${name})
  target_link_libraries(${name}_test PRIVATE Weir::kit GTest::gtest_main)
  target_compile_definitions(${name}_test PRIVATE
    WEIR_TEST_PROGRAM="${WEIR_PROGRAM}" WEIR_TEST_PLUGINS="$<TARGET_FILE_DIR:${name}>")
  add_test(NAME ${name}_test COMMAND ${name}_test)
endfunction()
