#pragma once

#include <weir/plugin.hpp>

namespace excel {

weir::Declarations declare_destination();

}  // namespace excel
