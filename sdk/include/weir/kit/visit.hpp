// From a type known at run time to the C++ type that a column of it stores.
#pragma once

#include <weir/value.hpp>

namespace weir::kit {

// Calls `visitor(T{})` for an integer type.
template <class Visitor>
decltype(auto) visit_integer(Type type, Visitor&& visitor) {
  switch (type.id) {
    case WEIR_INT8: return visitor(int8_t{});
    case WEIR_INT16: return visitor(int16_t{});
    case WEIR_INT32: return visitor(int32_t{});
    case WEIR_UINT8: return visitor(uint8_t{});
    case WEIR_UINT16: return visitor(uint16_t{});
    case WEIR_UINT32: return visitor(uint32_t{});
    case WEIR_UINT64: return visitor(uint64_t{});
    default: return visitor(int64_t{});
  }
}

template <class Visitor>
decltype(auto) visit_float(Type type, Visitor&& visitor) {
  return type.id == WEIR_FLOAT32 ? visitor(float{}) : visitor(double{});
}

// Calls `visitor` with some type that is as wide as this one's values. Not for bool.
template <class Visitor>
void visit_width(Type type, Visitor visitor) {
  switch (type.width()) {
    case 1: return visitor(uint8_t{});
    case 2: return visitor(uint16_t{});
    case 4: return visitor(uint32_t{});
    case 8: return visitor(uint64_t{});
    default: return visitor(std::array<uint32_t, 4>{});
  }
}

}  // namespace weir::kit
