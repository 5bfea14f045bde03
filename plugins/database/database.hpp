// A data flow's ends in any SQL database.
#pragma once

#include <weir/plugin.hpp>

weir::Declarations declare_command();
weir::Declarations declare_destination();
