// Finds the elements that an XPath names, which the library's compiled form does not tell.
#pragma once

#include <string_view>
#include <vector>

namespace xml {

// Those that have no prefix.
std::vector<std::string_view> plain_element_names(std::string_view path);

}  // namespace xml
