#include "guard.hpp"

namespace ui {

namespace {

// Takes as long wherever the first difference is.
bool starts_with_secret(std::string_view text, std::string_view secret) {
  if (text.size() < secret.size()) return false;
  int differences = 0;
  for (size_t i = 0; i < secret.size(); ++i) differences |= text[i] ^ secret[i];
  return differences == 0;
}

}  // namespace

std::optional<std::string> Guard::objection_to(const Visit& visit) const {
  constexpr int implied_port = 80;
  const std::string suffix = port == implied_port ? "" : ":" + std::to_string(port);
  if (visit.host != "127.0.0.1" + suffix && visit.host != "localhost" + suffix)
    return "The Host header does not name this server.";
  if (visit.origin ? *visit.origin != "http://" + visit.host : !visit.only_reads)
    return "The Origin header does not name this server.";
  if (!starts_with_secret(visit.path, root()))
    return "The token is missing or wrong. Open the address that weir ui printed.";
  return std::nullopt;
}

}  // namespace ui
