add_builtin_plugin(data_flow SOURCES counts.cpp graph.cpp pipelines.cpp rehearsal.cpp taps.cpp task.cpp LIBRARIES Weir::kit)
