// Some rows of a sheet, and how their cells become values.
#pragma once

#include <weir/kit/text_source.hpp>

#include "summary_watch.hpp"

namespace excel {

struct SheetPiece : weir::kit::FilePiece {
  SheetPiece(const weir::Context& owner, std::shared_ptr<const Sheet> whole)
      : context(owner), sheet(std::move(whole)) {}

  void read(weir::kit::TextRows& rows) override;
  // What the next piece's `is_below_break` is. Mostly, the last row alone decides.
  bool ends_below_break() const;

  weir::Context context;
  std::shared_ptr<const Sheet> sheet;
  std::string run;
  size_t last_row_offset = 0;  // in the run
  uint32_t row_before = 0;
  uint32_t last_row = 0;
  bool is_below_break = false;
};

}  // namespace excel
