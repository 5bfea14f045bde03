#pragma once

#include <weir/plugin.hpp>

namespace json {

weir::Declarations declare_destination();

}  // namespace json
