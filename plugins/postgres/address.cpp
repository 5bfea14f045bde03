#include "address.hpp"

#include <weir/error.hpp>

#include <libpq-fe.h>

#include <memory>

namespace postgres {

namespace {

using Options = std::map<std::string, std::string>;

Options take_options(PQconninfoOption* list) {
  const std::unique_ptr<PQconninfoOption, void (*)(PQconninfoOption*)> owner(list, PQconninfoFree);
  Options options;
  for (; list != nullptr && list->keyword != nullptr; ++list) {
    if (list->val != nullptr && list->val[0] != '\0') options[list->keyword] = list->val;
  }
  return options;
}

std::string percent_encoded(std::string_view text) {
  constexpr std::string_view digits = "0123456789ABCDEF";
  std::string encoded;
  for (const char c : text) {
    const auto byte = static_cast<uint8_t>(c);
    if (byte > ' ' && !std::string_view("%/:?@&=[]").contains(c)) {
      encoded += c;
    } else {
      encoded += {'%', digits[byte >> 4], digits[byte & 15]};
    }
  }
  return encoded;
}

// libpq would take the rest of such a password for the host or the database, and name those in its errors.
bool has_stray_at(std::string_view after_scheme) {
  const size_t at = after_scheme.rfind('@');
  return at != std::string_view::npos && after_scheme.find_first_of("@/") < at;
}

}  // namespace

Address::Address(const std::string& url) {
  const bool has_scheme = url.starts_with("postgres://") || url.starts_with("postgresql://");
  PQconninfoOption* parsed = has_scheme ? PQconninfoParse(url.c_str(), nullptr) : nullptr;
  const bool is_parsed = parsed != nullptr;
  options = take_options(parsed);
  const bool has_bad_port =
      options.contains("port") && options["port"].find_first_not_of("0123456789,") != std::string::npos;
  if (!is_parsed || has_bad_port || has_stray_at(std::string_view(url).substr(url.find("//") + 2))) {
    throw weir::Error("the url is not a PostgreSQL URL, or has a parameter that libpq does not know")
        .hint(
            "write postgresql://USER@HOST:PORT/DATABASE; within a part, write @ as %40, / as %2F and % as "
            "%25");
  }
  options.merge(Options{{"fallback_application_name", "weir"},
                        {"keepalives_idle", "30"},
                        {"keepalives_interval", "10"},
                        {"keepalives_count", "3"}});
  options["client_encoding"] = "UTF8";
}

std::string Address::identity() const {
  Options known = options;
  // A service's file outranks the environment.
  if (!known.contains("service")) known.merge(take_options(PQconndefaults()));
  const auto part = [&known](const char* keyword) { return percent_encoded(known[keyword]); };
  std::string identity = weir::format("postgresql://{}@{}:{}/{}", part("user"), part("host"), part("port"),
                                      part(known["dbname"].empty() ? "user" : "dbname"));
  // `options` may set the search path, and sessions that differ in that cannot be shared.
  char separator = '?';
  for (const char* keyword : {"hostaddr", "service", "options"}) {
    if (!known[keyword].empty())
      identity += weir::format("{}{}={}", std::exchange(separator, '&'), keyword, part(keyword));
  }
  return identity;
}

}  // namespace postgres
