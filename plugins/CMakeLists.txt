# Built-in plugins are built as anyone's are: against the SDK, with no sight of the core.
# One with large dependencies names the PACKAGE that it is shipped in.
function(add_builtin_plugin name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "PACKAGE" "")
  weir_add_plugin(${name} FOLDER ${WEIR_PLUGIN_FOLDER} ${arg_UNPARSED_ARGUMENTS})
  target_compile_definitions(${name} PRIVATE WEIR_VERSION="${PROJECT_VERSION}")
  set_property(TARGET weir APPEND PROPERTY WEIR_PLUGINS ${name})
  if(NOT arg_PACKAGE)
    set(arg_PACKAGE program)
  endif()
  weir_install_plugin(${name} COMPONENT ${arg_PACKAGE})
endfunction()

# Writes an initialiser of {name, text} for each of a folder's files that is named.
function(embed_texts output folder)
  set(entries "")
  foreach(name ${ARGN})
    file(READ ${folder}/${name} text)
    string(APPEND entries "{\"${name}\", R\"weir(${text})weir\"},\n")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/${name})
  endforeach()
  file(CONFIGURE OUTPUT ${output} CONTENT "@entries@" @ONLY)
endfunction()

foreach(plugin
    # Tasks.
    archive control execute_process execute_sql file_system foreach ledger network script sequence wait_for_file
    # The data flow and its components.
    aggregate data_flow database dimension flat_file lookup ordering transforms variable_rows
    # Formats.
    excel json xml
    # The expression language's functions, and its collation.
    collation formats functions hashes json_functions regex time_zones
    # Connectors.
    adbc mysql odbc postgres sqlite
    # Commands.
    authoring catalog import plugin_tools profile rehearsal ui)
  add_subdirectory(${plugin})
endforeach()
