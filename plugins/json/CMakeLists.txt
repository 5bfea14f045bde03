find_package(simdjson REQUIRED)

add_builtin_plugin(json SOURCES destination.cpp record_cutter.cpp source.cpp LIBRARIES Weir::kit simdjson::simdjson)
target_compile_options(json PRIVATE ${WEIR_HOT})
