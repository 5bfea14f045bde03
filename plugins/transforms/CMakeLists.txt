add_builtin_plugin(transforms LIBRARIES Weir::kit
  SOURCES conditions.cpp data_conversion.cpp derived_column.cpp passing.cpp sample.cpp union_all.cpp unpivot.cpp)
set_source_files_properties(conditions.cpp PROPERTIES COMPILE_OPTIONS "${WEIR_HOT}")
