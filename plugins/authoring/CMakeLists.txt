find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

# weir init writes the daily load example, so that what it writes is tested.
embed_texts(example.inc ${PROJECT_SOURCE_DIR}/configs/daily_load
  package.yaml production.env.yaml inbox/sales_20260302.csv inbox/sales_20260303.csv)

add_builtin_plugin(authoring SOURCES commands.cpp graph.cpp graph_json.cpp schema.cpp
  LIBRARIES Weir::kit CLI11::CLI11 nlohmann_json::nlohmann_json)
target_include_directories(authoring PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
