# Each shared library slows the start of every run.
set(Boost_USE_STATIC_LIBS ON)
find_library(XXHASH_ARCHIVE NAMES libxxhash.a xxhash REQUIRED)
find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS filesystem)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(spdlog REQUIRED)
find_package(Threads REQUIRED)
find_package(yaml-cpp REQUIRED)

set(kernels expression/arithmetic.cpp expression/cast.cpp expression/cast_text.cpp expression/logic.cpp)
set_source_files_properties(${kernels} output/secrets.cpp PROPERTIES COMPILE_OPTIONS "${WEIR_HOT}")

add_library(weir_core STATIC
  ${kernels} expression/parser.cpp expression/program.cpp expression/steps.cpp
  expression/template.cpp expression/typing.cpp
  checkpoint/checkpoint.cpp checkpoint/history.cpp checkpoint/step.cpp
  output/console.cpp output/log.cpp output/secrets.cpp
  package/diagnostics.cpp package/keys.cpp package/loader.cpp package/overlay.cpp package/parameters.cpp
  package/selection.cpp package/settings.cpp package/tasks.cpp package/variables.cpp package/yaml.cpp
  platform/posix.cpp
  registry/fitting.cpp registry/library.cpp registry/registry.cpp registry/table_defaults.cpp
  runtime/calls.cpp runtime/context.cpp runtime/engine_table.cpp runtime/events.cpp runtime/execution.cpp
  runtime/frame.cpp runtime/host_tables.cpp runtime/pass.cpp runtime/plan.cpp runtime/run_lock.cpp runtime/runner.cpp
  runtime/system_variables.cpp runtime/values.cpp runtime/workers.cpp
  transaction/prepared_log.cpp transaction/record_file.cpp transaction/sessions.cpp transaction/transaction.cpp
  validation/conflicts.cpp validation/structure.cpp validation/world.cpp)
target_include_directories(weir_core PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(weir_core
  PUBLIC Weir::kit
  PRIVATE Boost::filesystem nlohmann_json::nlohmann_json spdlog::spdlog yaml-cpp Threads::Threads ${XXHASH_ARCHIVE}
          ${CMAKE_DL_LIBS})

add_executable(weir cli/describe.cpp cli/inspect.cpp cli/live_tree.cpp cli/main.cpp cli/run.cpp)
target_compile_definitions(weir PRIVATE WEIR_VERSION="${PROJECT_VERSION}")
target_link_libraries(weir PRIVATE weir_core CLI11::CLI11 nlohmann_json::nlohmann_json)
target_link_options(weir PRIVATE "LINKER:--as-needed")
# An installation brings libraries with it. Only the older kind of path serves the plugins too.
target_link_options(weir PRIVATE "LINKER:--disable-new-dtags")
set_target_properties(weir PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin
  INSTALL_RPATH "$ORIGIN/../lib/weir/libraries" BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS weir RUNTIME DESTINATION bin)
