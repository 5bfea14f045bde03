#include "types.hpp"

#include <weir/kit/decimal.hpp>

#include <utility>

namespace postgres {

namespace {

using weir::Type;

struct Pair {
  int id;
  Counterpart counterpart;
};

constexpr std::array<Pair, 14> pairs{{{WEIR_BOOL, {16, "boolean"}},
                                      {WEIR_BYTES, {17, "bytea"}},
                                      {WEIR_INT64, {20, "bigint"}},
                                      {WEIR_INT16, {21, "smallint"}},
                                      {WEIR_INT32, {23, "integer"}},
                                      {WEIR_FLOAT32, {700, "real"}},
                                      {WEIR_FLOAT64, {701, "double precision"}},
                                      {WEIR_DATE, {1082, "date"}},
                                      {WEIR_TIME, {1083, "time"}},
                                      {WEIR_TIMESTAMP, {1114, "timestamp"}},
                                      {WEIR_TIMESTAMPTZ, {1184, "timestamptz"}},
                                      {WEIR_DECIMAL, {numeric_oid, "numeric"}},
                                      {WEIR_UUID, {2950, "uuid"}},
                                      {WEIR_STRING, {text_oid, "text"}}}};

constexpr Oid char_oid = 1042;
constexpr Oid varchar_oid = 1043;
// The modifier of a length or of digits counts a header of this size too.
constexpr int modifier_offset = 4;

Type widened(Type type) {
  switch (type.id) {
    case WEIR_INT8:
    case WEIR_UINT8: return WEIR_INT16;
    case WEIR_UINT16: return WEIR_INT32;
    case WEIR_UINT32: return WEIR_INT64;
    case WEIR_UINT64: return Type::decimal(20, 0);
    default: return type;
  }
}

}  // namespace

std::optional<Type> ServerType::native() const {
  const int size = std::max(modifier - modifier_offset, 0);
  if (oid == char_oid || oid == varchar_oid) return Type::text(static_cast<uint32_t>(size));
  if (oid == numeric_oid) {
    const int precision = size >> 16;
    const int scale = size & 0xFFFF;  // a negative one looks large
    if (precision == 0 || precision > weir::kit::max_precision || scale > precision) return std::nullopt;
    return Type::decimal(precision, scale);
  }
  for (const Pair& pair : pairs) {
    if (pair.counterpart.oid == oid) return pair.id;
  }
  return std::nullopt;
}

Counterpart counterpart_of(Type type) {
  for (const Pair& pair : pairs) {
    if (std::cmp_equal(pair.id, widened(type).id)) return pair.counterpart;
  }
  return pairs.back().counterpart;
}

std::string declaration_for(Type type) {
  constexpr uint32_t longest_varchar = 10 << 20;
  type = widened(type);
  if (type.id == WEIR_DECIMAL) return weir::format("numeric({},{})", type.precision, type.scale);
  if (type.length > 0 && type.length <= longest_varchar) return weir::format("varchar({})", type.length);
  return std::string(counterpart_of(type).name);
}

}  // namespace postgres
