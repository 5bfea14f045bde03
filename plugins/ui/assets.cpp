#include "assets.hpp"

namespace ui {

namespace {

using namespace std::string_view_literals;

struct Entry {
  std::string_view name;
  std::string_view bytes;
};

constexpr Entry entries[] = {
#include "page.inc"
};

const char* media_type_of(std::string_view name) {
  if (name.ends_with(".html")) return "text/html; charset=utf-8";
  if (name.ends_with(".css")) return "text/css; charset=utf-8";
  if (name.ends_with(".svg")) return "image/svg+xml";
  return "application/javascript; charset=utf-8";
}

}  // namespace

std::optional<Asset> find_asset(std::string_view name) {
  for (const Entry& entry : entries) {
    if (entry.name == name) return Asset{entry.bytes, media_type_of(name)};
  }
  return std::nullopt;
}

}  // namespace ui
