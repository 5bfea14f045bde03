// The page and its API, over HTTP on the loopback address.
#pragma once

#include "packages.hpp"

#include <functional>

namespace ui {

struct Site {
  std::vector<Package> packages;
  std::string tap_folder;
  int port = 0;  // any that is free
};

// Serves until Ctrl-C or SIGTERM. `announce` is given the page's address.
void serve(const Site& site, const std::function<void(const std::string& url)>& announce);

}  // namespace ui
