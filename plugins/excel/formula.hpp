// Tells a formula that sums up other rows from one that belongs to its own.
#pragma once

#include "address.hpp"

namespace excel {

enum class Summing : uint8_t { no, perhaps, yes };

// Yes for SUM(C2:C9) or C2+C3 in C10. No for a running total, which takes in its own row.
Summing sums_other_rows(std::string_view formula, Address cell);

}  // namespace excel
