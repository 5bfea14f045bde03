// What comes before a file's table: a byte order mark, lines to skip, and Excel's sep= line.
#pragma once

#include "layout.hpp"

namespace flat_file {

// How much of a file decides its layout.
inline constexpr size_t probe_size = 16 << 10;

struct Opening {
  Place table;
  char newline = '\n';
  std::string delimiter;  // if the file names it
};

Opening read_opening(Input& input, const LayoutRequest& request);

// Stops at the end of the file.
Place skip_lines(Input& input, Place from, size_t count, char newline);

}  // namespace flat_file
