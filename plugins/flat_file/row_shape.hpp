// Whether a row has the fields that its file's layout gives it.
#pragma once

#include "layout.hpp"

namespace flat_file {

enum class Shape : uint8_t { sound, too_short, too_long, stray_quote };

// Throws if nobody can tell where the row ends, since passing over it could take good rows with it.
Shape shape_of(Block& block, size_t row, const Layout& layout, const std::string& path);

std::string describe(Shape shape, const Block& block, size_t row, const Layout& layout);

}  // namespace flat_file
