find_package(CLI11 REQUIRED)
find_package(pugixml REQUIRED)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)
add_builtin_plugin(rehearsal SOURCES commands.cpp flow_trial.cpp test_file.cpp
  LIBRARIES Weir::kit CLI11::CLI11 pugixml::pugixml ${UTF8PROC_LIBRARY})
