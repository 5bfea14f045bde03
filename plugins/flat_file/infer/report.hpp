// What a survey found, as the settings of a flat_file_source.
#pragma once

#include "survey.hpp"

namespace flat_file {

// A scalar, in quotes if YAML needs them.
std::string as_yaml(std::string_view text);

// `columns`, and before it whatever reading those values needs.
std::string value_settings(const Survey& found);

}  // namespace flat_file
