find_package(GTest REQUIRED)
find_package(hwy REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(yaml-cpp REQUIRED)
include(GoogleTest)

# Plugins that only tests load: `good` has those that work, and each broken one has a folder of its own.
set(fixtures ${CMAKE_CURRENT_BINARY_DIR}/fixtures)
weir_add_plugin(hello SOURCES fixtures/hello.cpp FOLDER ${fixtures}/good)
weir_add_plugin(probes SOURCES fixtures/probes.cpp FOLDER ${fixtures}/good)
weir_add_plugin(plain_c SOURCES fixtures/plain_c.c FOLDER ${fixtures}/good)
weir_add_plugin(future SOURCES fixtures/plain_c.c FOLDER ${fixtures}/future)
target_compile_definitions(future PRIVATE CLAIMED_ABI=99)
weir_add_plugin(shorter SOURCES fixtures/resized.c FOLDER ${fixtures}/shorter)
weir_add_plugin(longer SOURCES fixtures/resized.c FOLDER ${fixtures}/longer)
target_compile_definitions(longer PRIVATE LONGER)
weir_add_plugin(every_kind SOURCES fixtures/every_kind.c FOLDER ${fixtures}/every_kind)
# These are built as they were when the ABI was kept.
foreach(plugin plain_c shorter longer every_kind)
  target_include_directories(${plugin} BEFORE PRIVATE sdk/abi1)
endforeach()
# Without the helper, so that they have no manifest.
foreach(plugin faulty exporter)
  add_library(${plugin} MODULE fixtures/faulty.cpp)
  target_link_libraries(${plugin} PRIVATE Weir::sdk)
  set_target_properties(${plugin} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${fixtures}/${plugin})
endforeach()
target_link_options(faulty PRIVATE "LINKER:--version-script=${PROJECT_SOURCE_DIR}/sdk/cmake/plugin.map")
target_compile_definitions(exporter PRIVATE EXPORTS_MORE)
target_link_options(exporter PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/fixtures/exporter.map")
add_library(flush_hook MODULE fixtures/flush_hook.c)
set_target_properties(flush_hook PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${fixtures})
add_library(no_plugin MODULE fixtures/no_plugin.c)
set_target_properties(no_plugin PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${fixtures}/no_plugin)

add_executable(weir_tests
  faults/crash_test.cpp faults/folders_test.cpp faults/resume_test.cpp
  integration/batches_test.cpp integration/boundary_test.cpp integration/cases_test.cpp integration/collation_test.cpp
  integration/csv_test.cpp integration/expressions_test.cpp integration/files_test.cpp integration/output_test.cpp
  integration/process_test.cpp integration/programs_test.cpp integration/scheduler_test.cpp
  support/sandbox.cpp
  unit/plan_test.cpp unit/sql_text_test.cpp unit/values_test.cpp
  ../plugins/flat_file/tests/tokenizer_test.cpp ../plugins/flat_file/tokenizer.cpp)
target_include_directories(weir_tests PRIVATE . ../plugins/flat_file)
target_compile_options(weir_tests PRIVATE $<$<CONFIG:Release>:-O0>)
target_compile_definitions(weir_tests PRIVATE
  SOURCE_FOLDER="${PROJECT_SOURCE_DIR}" BUILD_FOLDER="${PROJECT_BINARY_DIR}")
target_link_libraries(weir_tests PRIVATE
  weir_core GTest::gmock_main $<COMPILE_ONLY:hwy::hwy> nlohmann_json::nlohmann_json SQLite3::SQLite3 yaml-cpp)
gtest_discover_tests(weir_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
# A new case file then relinks nothing, but is still discovered.
file(GLOB_RECURSE cases CONFIGURE_DEPENDS cases/*.yaml)
string(SHA1 case_names "${cases}")
set_source_files_properties(integration/cases_test.cpp PROPERTIES COMPILE_DEFINITIONS CASE_NAMES=${case_names})

add_test(NAME sdk_builds_and_installs_alone
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DWORK=${CMAKE_CURRENT_BINARY_DIR}/sdk_alone
          -DWEIR=$<TARGET_FILE:weir> -P ${CMAKE_CURRENT_SOURCE_DIR}/integration/sdk_alone.cmake)

find_program(WEIR_PYTHON python3 HINTS /usr/bin REQUIRED)
add_test(NAME schema_matches_the_loader
  COMMAND ${WEIR_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/integration/schema_test.py ${PROJECT_BINARY_DIR})

add_test(NAME random_flows_agree_with_sqlite
  COMMAND ${WEIR_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/integration/random_flows_test.py)
set_tests_properties(random_flows_agree_with_sqlite PROPERTIES ENVIRONMENT "WEIR_PROGRAM=$<TARGET_FILE:weir>")

add_test(NAME processors_agree COMMAND ${WEIR_PYTHON} -B -m unittest processors_test
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/integration)
set_tests_properties(processors_agree PROPERTIES ENVIRONMENT "WEIR_PROGRAM=$<TARGET_FILE:weir>;PYTHONPATH=../catalog")

foreach(part history profile taps)
  add_test(NAME catalog_${part} COMMAND ${WEIR_PYTHON} -B -m unittest ${part}_test
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/catalog)
  set_tests_properties(catalog_${part} PROPERTIES ENVIRONMENT "WEIR_PROGRAM=$<TARGET_FILE:weir>")
endforeach()

set(formats archive excel json script xml)
if(TARGET duckdb)
  list(APPEND formats parquet sql)
endif()
foreach(part ${formats})
  add_test(NAME format_${part} COMMAND ${WEIR_PYTHON} -B -m unittest ${part}_test
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/formats)
  set_tests_properties(format_${part} PROPERTIES ENVIRONMENT "WEIR_PROGRAM=$<TARGET_FILE:weir>;PYTHONPATH=../catalog")
endforeach()

foreach(part commands control_flow data_flow)
  add_test(NAME import_${part} COMMAND ${WEIR_PYTHON} -B -m unittest ${part}_test
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/import)
  set_tests_properties(import_${part} PROPERTIES ENVIRONMENT "WEIR_PROGRAM=$<TARGET_FILE:weir>;PYTHONPATH=../catalog")
endforeach()

foreach(part check compatibility)
  add_test(NAME plugin_${part} COMMAND ${WEIR_PYTHON} -B -m unittest ${part}_test
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/sdk)
  set_tests_properties(plugin_${part} PROPERTIES ENVIRONMENT "WEIR_PROGRAM=$<TARGET_FILE:weir>;PYTHONPATH=../catalog")
endforeach()

# The sdk lane builds these against an installation. They are here only so that clang-tidy sees them.
file(GLOB_RECURSE samples CONFIGURE_DEPENDS ../sdk/examples/*.c ../sdk/examples/*.cpp ../sdk/templates/*.cpp)
add_library(samples OBJECT EXCLUDE_FROM_ALL ${samples})
target_link_libraries(samples PRIVATE Weir::sdk)
target_compile_definitions(samples PRIVATE WEIR_TEST_PROGRAM="" WEIR_TEST_PLUGINS="")

foreach(part components loads scripts transactions types)
  add_test(NAME sqlite_conforms_in_${part} COMMAND ${WEIR_PYTHON} -B -m unittest ${part}_test
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/conformance)
  set_tests_properties(sqlite_conforms_in_${part} PROPERTIES ENVIRONMENT
    "WEIR_PROGRAM=$<TARGET_FILE:weir>;WEIR_CONFORMANCE=${PROJECT_SOURCE_DIR}/plugins/sqlite/tests/conformance.yaml")
endforeach()
