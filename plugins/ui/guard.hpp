// Who may use the server. Other users of the machine can reach its port, and so can any site in a browser.
#pragma once

#include <optional>
#include <string>

namespace ui {

struct Visit {
  std::string path;
  std::string host;
  std::optional<std::string> origin;
  bool only_reads;
};

struct Guard {
  int port;
  std::string token;

  // The token is the first part of every path. A cookie would be sent to the machine's other ports too.
  std::string root() const { return "/" + token + "/"; }

  // None if the visit is allowed.
  std::optional<std::string> objection_to(const Visit& visit) const;
};

}  // namespace ui
