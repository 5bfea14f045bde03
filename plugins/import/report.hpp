// Each package's state, and the work that is left across them.
#pragma once

#include "conversion.hpp"

namespace ssis {

std::string text_report(const Conversion& conversion);
// `folder` is where the files are.
std::string json_report(const Conversion& conversion, const std::string& folder);
std::string html_report(const Conversion& conversion);

}  // namespace ssis
