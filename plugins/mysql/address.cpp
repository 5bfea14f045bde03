#include "address.hpp"

#include <weir/kit/sql_text.hpp>

#include <charconv>

namespace mysql {

namespace {

using weir::Error;
constexpr size_t npos = std::string_view::npos;

Error faulty(std::string_view what) {
  return Error("the url {}", what)
      .hint("write mysql://USER@HOST:PORT/DATABASE, and give the password under 'password'");
}

// Takes off all up to the separator, and the separator too.
std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

bool read_number(std::string_view text, unsigned& number, int base) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base);
  return error == std::errc() && end == text.data() + text.size();
}

std::string decode(std::string_view text) {
  std::string decoded;
  for (size_t i = 0; i < text.size(); ++i) {
    unsigned byte = static_cast<unsigned char>(text[i]);
    if (text[i] == '%') {
      if (i + 2 >= text.size() || !read_number(text.substr(i + 1, 2), byte, 16))
        throw faulty("has a % without two hexadecimal digits; write %25 for the sign itself");
      i += 2;
    }
    if (byte == 0) throw faulty("has a NUL character");
    decoded += static_cast<char>(byte);
  }
  return decoded;
}

}  // namespace

Address::Address(std::string_view url) {
  if (!url.starts_with("mysql://") && !url.starts_with("mariadb://"))
    throw faulty("does not start with mysql://");
  url.remove_prefix(url.find('/') + 2);
  const size_t at = url.rfind('@');
  if (at == npos || at == 0 || url.starts_with(':')) throw faulty("names no user");
  std::string_view credentials = url.substr(0, at);
  if (credentials.find_first_of("/?") != npos)
    throw faulty("has a / or ? before its last @; write %2F, %3F and %40 for these signs");
  user = decode(take_until(credentials, ':'));
  password = decode(credentials);

  std::string_view options = url.substr(at + 1);
  std::string_view path = take_until(options, '?');
  read_host(take_until(path, '/'));
  database = decode(path);
  while (!options.empty()) read_option(take_until(options, '&'));
  if (host.empty() && socket.empty()) throw faulty("names no host");
  if (database.empty()) throw faulty("names no database");
  if (!weir::kit::is_among(ssl_mode, {"disabled", "preferred", "verify_identity"}))
    throw Error("the url's ssl_mode is unknown").hint("write disabled, preferred or verify_identity");
}

void Address::read_host(std::string_view text) {
  if (text.starts_with('[')) {
    text.remove_prefix(1);
    host = take_until(text, ']');
    take_until(text, ':');
  } else {
    host = weir::ascii_lower(take_until(text, ':'));
  }
  if (!text.empty() && (!read_number(text, port, 10) || port == 0 || port > UINT16_MAX))
    throw faulty("has a port that is not a number from 1 to 65535");
}

void Address::read_option(std::string_view text) {
  const std::string_view name = take_until(text, '=');
  const std::array<std::pair<std::string_view, std::string*>, 5> known{{{"socket", &socket},
                                                                        {"ssl_mode", &ssl_mode},
                                                                        {"ssl_ca", &ssl_ca},
                                                                        {"ssl_cert", &ssl_cert},
                                                                        {"ssl_key", &ssl_key}}};
  const auto* found =
      std::ranges::find_if(known, [name](const auto& option) { return option.first == name; });
  if (found == known.end())
    throw Error("the url has an unknown option")
        .hint("the options are: socket, ssl_mode, ssl_ca, ssl_cert, ssl_key");
  *found->second = decode(text);
  // Whoever names an authority means the server to be checked against it.
  if (name == "ssl_ca" && ssl_mode == "preferred") ssl_mode = "verify_identity";
}

std::string Address::identity() const {
  if (!socket.empty()) return weir::format("mysql://{}@/{}?socket={}", user, database, socket);
  return weir::format("mysql://{}@{}:{}/{}", user, !host.contains(':') ? host : "[" + host + "]", port,
                      database);
}

}  // namespace mysql
