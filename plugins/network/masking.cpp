#include "masking.hpp"

namespace network {

namespace {

bool is_escaped_secret(const weir::Context& context, std::string word) {
  const auto has_secret = [&](const std::string& text) { return context.mask(text) != text; };
  // A URL within another's query is escaped twice.
  for (int round = 0; round < 2 && word.find_first_of("%+") != std::string::npos; ++round) {
    std::string as_in_a_form = word;
    std::ranges::replace(as_in_a_form, '+', ' ');
    word = unescaped(word);
    if (has_secret(word) || has_secret(unescaped(as_in_a_form))) return true;
  }
  return false;
}

}  // namespace

std::string masked(const weir::Context& context, const Login& login, std::string text) {
  constexpr size_t most_shown = 4096;
  text.resize(std::min(text.size(), most_shown));
  if (login.password.node) {
    const std::string basic = base64(login.user.value + ":" + login.password.value);
    for (size_t at = 0; (at = text.find(basic, at)) != std::string::npos;)
      text.replace(at, basic.size(), "***");
  }
  std::string shown;
  for (size_t start = 0; start < text.size();) {
    const size_t end = std::min(text.find_first_of(" \t\r\n&?\"<>", start), text.size());
    const std::string word = text.substr(start, end - start);
    shown += (is_escaped_secret(context, word) ? "***" : word) + text.substr(end, 1);
    start = end + 1;
  }
  return context.mask(shown);
}

}  // namespace network
