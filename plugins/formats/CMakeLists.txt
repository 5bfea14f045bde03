add_builtin_plugin(formats SOURCES formats.cpp LIBRARIES Weir::kit)
target_compile_options(formats PRIVATE ${WEIR_HOT})
