// The profile as a table, with its bottleneck below it.
#pragma once

#include <weir/engine.hpp>

#include "accounts.hpp"

namespace profile {

std::string report(const std::vector<weir::TaskInfo>& tasks, const Accounts& accounts);

}  // namespace profile
