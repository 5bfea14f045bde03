#include "credentials.hpp"

#include <weir/text.hpp>

#include <algorithm>
#include <vector>

namespace adbc {

namespace {

void add_parameter(std::string& uri, std::string_view name, std::string_view value) {
  if (value.empty()) return;
  if (!uri.contains("://")) {
    uri += weir::format(" {}='", name);
    for (const char letter : value) uri.append(letter == '\'' || letter == '\\' ? "\\" : "") += letter;
    uri += '\'';
    return;
  }
  constexpr std::string_view digits = "0123456789abcdef";
  uri += weir::format("{}{}=", !uri.contains('?') ? "?" : "&", name);
  for (const unsigned char byte : value) uri += {'%', digits[byte / 16], digits[byte % 16]};
}

std::vector<std::string> passwords_in(const std::string& uri) {
  std::vector<std::string> found;
  const size_t scheme_end = uri.find("://");
  const size_t colon = uri.find(':', scheme_end == std::string::npos ? 0 : scheme_end + 1);
  if (const size_t at = uri.rfind('@'); at != std::string::npos && colon < at)
    found.push_back(uri.substr(colon + 1, at - colon - 1));
  const std::string lower = weir::ascii_lower(uri);
  for (const std::string_view key : {"password", "pwd", "token", "secret"}) {
    const size_t equals = lower.find('=', lower.find(key));
    if (equals == std::string::npos) continue;
    found.push_back(uri.substr(equals + 1, uri.find_first_of("&;", equals) - equals - 1));
  }
  return found;
}

}  // namespace

std::string with_credentials(std::string uri, const std::string& username, const std::string& password) {
  add_parameter(uri, "user", username);
  add_parameter(uri, "password", password);
  return uri;
}

std::string without_passwords(std::string message, const std::string& uri) {
  // A driver may split a password where it looks like the end of one, and show a part.
  for (const std::string& password : passwords_in(uri)) {
    for (size_t start = 0, end = 0; start < password.size(); start = end + 1) {
      end = std::min(password.find_first_of("@/:?#&=,' ", start), password.size());
      const std::string part = password.substr(start, end - start);
      for (size_t at = message.find(part); !part.empty() && at != std::string::npos;
           at = message.find(part, at + 3))
        message.replace(at, part.size(), "***");
    }
  }
  return message;
}

}  // namespace adbc
