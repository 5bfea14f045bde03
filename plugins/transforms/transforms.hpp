// The components that need no more than the batch at hand.
#pragma once

#include <weir/plugin.hpp>

weir::Declarations declare_conditions();
weir::Declarations declare_data_conversion();
weir::Declarations declare_passing();
weir::Declarations declare_sample();
weir::Declarations declare_union_all();
weir::Declarations declare_unpivot();
