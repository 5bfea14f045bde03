// Notices a last row such as Total,,1204, which would count every amount twice if it were read as data.
#pragma once

#include "layout.hpp"

namespace flat_file {

class TotalsWatch {
 public:
  // Takes each block of a file's data in turn, with the number of the line that follows it.
  void add(std::string_view text, uint64_t next_line, const Layout& layout);

  // Of the last row so far, if it reads as totals; otherwise 0.
  uint64_t line() const { return line_; }

 private:
  uint64_t line_ = 0;
};

}  // namespace flat_file
