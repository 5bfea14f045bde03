#pragma once

#include <weir/plugin.hpp>

namespace xml {

weir::Declarations declare_destination();
weir::Declarations declare_nodes();
weir::Declarations declare_task();

}  // namespace xml
