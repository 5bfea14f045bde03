add_builtin_plugin(data_flow LIBRARIES Weir::kit
  SOURCES counts.cpp graph.cpp pipelines.cpp rehearsal.cpp tap.cpp tap_options.cpp taps.cpp task.cpp)
