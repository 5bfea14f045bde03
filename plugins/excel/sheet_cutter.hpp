// Finds a workbook's sheet and its header, and cuts the rows below into pieces.
#pragma once

#include "sheet_piece.hpp"

namespace excel {

// With no name, it is the first sheet that is not hidden, or else the only one, that has any of the columns.
std::unique_ptr<weir::kit::PieceCutter> cut_sheet(const weir::Context& context, const SheetSettings& settings,
                                                  const weir::Located<std::string>& name, size_t piece_size);

}  // namespace excel
