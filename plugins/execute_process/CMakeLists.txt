add_builtin_plugin(execute_process SOURCES output.cpp task.cpp LIBRARIES Weir::kit)
