# Built-in plugins are built as anyone's are: against the SDK, with no sight of the core.
function(add_builtin_plugin name)
  weir_add_plugin(${name} FOLDER ${WEIR_PLUGIN_FOLDER} ${ARGN})
  target_compile_definitions(${name} PRIVATE WEIR_VERSION="${PROJECT_VERSION}")
  install(TARGETS ${name} LIBRARY DESTINATION lib/weir/plugins)
  install(FILES ${WEIR_PLUGIN_FOLDER}/${name}.manifest DESTINATION lib/weir/plugins)
endfunction()

foreach(plugin
    # Tasks.
    control execute_process execute_sql file_system foreach ledger sequence wait_for_file
    # The data flow and its components.
    aggregate data_flow database dimension flat_file lookup ordering transforms variable_rows
    # The expression language's functions, and its collation.
    collation formats functions hashes json_functions regex time_zones
    # Connectors.
    mysql odbc postgres sqlite
    # Commands.
    authoring catalog rehearsal ui)
  add_subdirectory(${plugin})
endforeach()
