find_package(CLI11 REQUIRED)

set(templates ${PROJECT_SOURCE_DIR}/sdk/templates)
file(GLOB_RECURSE names CONFIGURE_DEPENDS RELATIVE ${templates} ${templates}/*)
embed_texts(templates.inc ${templates} ${names})

add_builtin_plugin(plugin_tools
  SOURCES behaviour.cpp cancelling.cpp check.cpp command.cpp declaration.cpp library_elf.cpp scaffold.cpp snapshot.cpp
  LIBRARIES Weir::kit CLI11::CLI11 ${CMAKE_DL_LIBS})
target_include_directories(plugin_tools PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
