// Works out how a file is laid out from its first rows. What is ambiguous is an error.
#pragma once

#include "block.hpp"

namespace flat_file {

using Names = std::vector<std::string>;

struct LayoutRequest {
  Dialect dialect;
  bool knows_delimiter = false;
  bool knows_newline = false;
  bool has_header = true;
  Names columns;      // empty: all that the file has
  Names fixed_names;  // of the fields that have widths
  bool allows_missing_columns = false;
  std::optional<size_t> lines_to_skip;
  size_t lines_to_skip_after_header = 0;
};

// The start of a line.
struct Place {
  uint64_t offset = 0;
  uint64_t line = 1;
};

struct Layout {
  static constexpr size_t absent = SIZE_MAX;

  Dialect dialect;
  Place data;
  size_t lines_above_header = 0;
  size_t named_fields = 0;  // any field after these must be empty
  size_t field_count = 0;
  Names columns;
  std::vector<size_t> fields;  // of each column, or `absent`
  Names new_columns;           // that the file has, and were not asked for
};

Layout find_layout(Input& input, const LayoutRequest& request);

}  // namespace flat_file
