// SQLite's declared types, by whichever driver it is reached.
#pragma once

#include <weir/error.hpp>
#include <weir/value.hpp>

namespace weir::kit {

// SQLite has no decimals. A double gives back any 15 digits exactly.
inline constexpr int double_digits = 15;

// The type that a column's declaration stands for, if it settles one.
std::optional<Type> sqlite_type_of(const char* declaration);

// One that is read back as the same type, if its affinity keeps every value.
std::string sqlite_declaration(Type type);

Error sqlite_lacks_nan();

}  // namespace weir::kit
