// The page's files, which are built into the plugin.
#pragma once

#include <optional>
#include <string_view>

namespace ui {

struct Asset {
  std::string_view bytes;
  const char* media_type;
};

std::optional<Asset> find_asset(std::string_view name);

}  // namespace ui
