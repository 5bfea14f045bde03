#pragma once

#include <weir/plugin.hpp>

namespace network {

weir::Declarations declare_mail();
weir::Declarations declare_transfer();

}  // namespace network
