find_package(CLI11 REQUIRED)
find_package(hwy REQUIRED)
find_package(simdjson REQUIRED)
find_package(ZLIB REQUIRED)
find_library(ZSTD_LIBRARY zstd REQUIRED)

# From a file's bytes to its fields, for the source and for weir infer.
add_library(flat_file_reading STATIC block.cpp cutter.cpp dialect.cpp encoding.cpp input.cpp layout.cpp
  opening.cpp probe.cpp row_shape.cpp tokenizer.cpp totals_watch.cpp unpacker.cpp utf8_check.cpp)
target_link_libraries(flat_file_reading PUBLIC Weir::kit $<COMPILE_ONLY:hwy::hwy> simdjson::simdjson ZLIB::ZLIB ${ZSTD_LIBRARY})
# Highway includes tokenizer.cpp again for each instruction set.
target_include_directories(flat_file_reading PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
set_target_properties(flat_file_reading PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

add_builtin_plugin(flat_file
  SOURCES column_format.cpp column_parser.cpp column_printer.cpp destination.cpp field_speller.cpp file_settings.cpp
          packer.cpp row_reader.cpp row_writer.cpp source.cpp
  LIBRARIES flat_file_reading)
# A library of its own, so that a run does not load CLI11.
add_builtin_plugin(infer SOURCES infer/command.cpp infer/report.cpp infer/survey.cpp infer/type_finder.cpp
  LIBRARIES flat_file_reading CLI11::CLI11)
set_source_files_properties(block.cpp column_parser.cpp column_printer.cpp cutter.cpp field_speller.cpp row_reader.cpp
  row_writer.cpp tokenizer.cpp infer/type_finder.cpp PROPERTIES COMPILE_OPTIONS "${WEIR_HOT}")
