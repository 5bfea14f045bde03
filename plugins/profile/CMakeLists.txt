find_package(nlohmann_json REQUIRED)
add_builtin_plugin(profile SOURCES accounts.cpp observer.cpp report.cpp trace.cpp usage_posix.cpp
  LIBRARIES Weir::kit nlohmann_json::nlohmann_json)
