// Reads a whole file as the source would, to learn what its columns hold.
#pragma once

#include "layout.hpp"
#include "type_finder.hpp"

namespace flat_file {

struct Survey {
  Layout layout;
  std::vector<Finding> findings;  // of each column
  uint64_t first_short_line = 0;  // 0 if there is none
  uint64_t totals_line = 0;       // the same
};

// Throws for a row that no type or padding could read whole.
Survey survey(Input& input, const Encoding& encoding, const LayoutRequest& request,
              const weir::kit::TextFormat& known);

}  // namespace flat_file
