// Reads one value in any of its ordinary spellings. parse.cpp tries the commonest spelling first.
#pragma once

#include <weir/kit/decimal.hpp>
#include <weir/kit/format_text.hpp>
#include <weir/kit/parse.hpp>

namespace weir::kit {

struct Verdict {
  enum Kind : uint8_t { whole, cut, wrong };
  Kind kind = whole;
  std::string_view reason;  // follows "'VALUE' is not a valid TYPE: "; may be empty

  static Verdict invalid(std::string_view reason = {}) { return {wrong, reason}; }
};

// An integer or a decimal, as a count of units of its type. The caller checks the range.
Verdict scan_exact(std::string_view text, Type type, const TextFormat& format, Int128& result);

template <class Float>
Verdict scan_float(std::string_view text, const TextFormat& format, Float& result);

// A date in days, or a time or timestamp in its ticks.
Verdict scan_temporal(std::string_view text, Type type, const TextFormat& format, int64_t& result);

}  // namespace weir::kit
