// PostgreSQL's types beside weir's.
#pragma once

#include <weir/value.hpp>

#include <libpq-fe.h>

namespace postgres {

inline constexpr Oid text_oid = 25;
inline constexpr Oid money_oid = 790;
inline constexpr Oid numeric_oid = 1700;

struct ServerType {
  Oid oid;
  int modifier;  // such as a length; -1 for none

  // None for a type that weir lacks, which travels as text.
  std::optional<weir::Type> native() const;
};

// The type that holds each value of one of weir's.
struct Counterpart {
  Oid oid;
  std::string_view name;
};
Counterpart counterpart_of(weir::Type type);

// The same with its length or its digits.
std::string declaration_for(weir::Type type);

}  // namespace postgres
