#include "connection_string.hpp"

#include <weir/kit/sql_text.hpp>

#include <odbcinst.h>
#include <xxhash.h>

namespace odbc {

namespace {

using weir::ascii_lower;
using weir::Error;
constexpr size_t npos = std::string_view::npos;

Error faulty(std::string_view what) {
  return Error("the connection_string {}", what)
      .hint(
          "write KEY=VALUE;KEY=VALUE, with { } around a value that has a ; in it, and the password under "
          "'password'");
}

// The text starts with the opening brace. A doubled closer stands for itself.
std::string take_braced(std::string_view& text) {
  std::string value;
  for (size_t i = 1; i < text.size(); ++i) {
    if (text[i] == '}' && text.substr(++i, 1) != "}") {
      text = weir::trim(text.substr(i));
      if (!text.empty() && !text.starts_with(';')) throw faulty("has text after a closing brace");
      return value;
    }
    value += text[i];
  }
  throw faulty("has a brace that is not closed");
}

bool is_secret(std::string_view key) {
  const std::string lower = ascii_lower(key);
  for (const std::string_view part : {"pwd", "pass", "secret", "token", "key", "credential"}) {
    if (lower.contains(part)) return true;
  }
  return false;
}

std::string setting_in(const char* file, const std::string& section, const std::string& key) {
  std::array<char, 4096> value{};
  if (!section.empty())
    SQLGetPrivateProfileString(section.c_str(), key.c_str(), "", value.data(), value.size(), file);
  return value.data();
}

}  // namespace

ConnectionString::ConnectionString(std::string_view text) {
  if (text.contains('\0')) throw faulty("has a NUL character");
  while (!(text = weir::trim(text)).empty()) {
    if (text.starts_with(';')) {
      text.remove_prefix(1);
      continue;
    }
    const size_t sign = text.find_first_of("=;");
    if (sign == npos || text[sign] == ';') throw faulty("has a part without a = in it");
    Pair pair{std::string(weir::trim(text.substr(0, sign))), {}, false};
    text = weir::trim(text.substr(sign + 1));
    pair.is_braced = text.starts_with('{');
    const std::string_view plain = text.substr(0, text.find(';'));
    pair.value = pair.is_braced ? take_braced(text) : weir::trim(plain);
    if (!pair.is_braced) text.remove_prefix(plain.size());
    pairs_.push_back(std::move(pair));
  }
  if (find("driver").empty() && find("dsn").empty() && find("filedsn").empty())
    throw faulty("has neither Driver nor DSN");
}

std::string ConnectionString::find(std::string_view key) const {
  std::string dsn;
  for (const Pair& pair : pairs_) {
    if (ascii_lower(pair.key) == ascii_lower(key)) return pair.value;
    if (ascii_lower(pair.key) == "dsn") dsn = pair.value;
  }
  return setting_in("odbc.ini", dsn, std::string(key));
}

void ConnectionString::remove(std::string_view key) {
  std::erase_if(pairs_, [key](const Pair& pair) { return ascii_lower(pair.key) == ascii_lower(key); });
}

void ConnectionString::set(std::string_view key, std::string_view value) {
  remove(key);
  pairs_.push_back({std::string(key), std::string(value), value.find_first_of(";{}= ") != npos});
}

void ConnectionString::set_password(std::string_view password) {
  remove("password");
  set("PWD", password);
}

std::string ConnectionString::library() const {
  const std::string driver = find("driver");
  const std::string path = setting_in("odbcinst.ini", driver, "Driver");
  const std::string& chosen = path.empty() ? driver : path;
  return ascii_lower(chosen.substr(chosen.rfind('/') + 1));
}

// A key that is not known to be harmless may still choose the database, so it counts through a hash.
std::string ConnectionString::identity() const {
  std::vector<std::string> shown;
  std::vector<std::string> others;
  for (const Pair& pair : pairs_) {
    const std::string key = ascii_lower(pair.key);
    const bool is_harmless = weir::kit::is_among(key, {"database", "driver", "dsn", "host", "port", "server",
                                                       "servername", "uid", "user", "username"});
    if (!is_secret(key)) (is_harmless ? shown : others).push_back(key + "=" + pair.value);
  }
  std::ranges::sort(shown);
  std::ranges::sort(others);
  const std::string rest = weir::join(others, ";");
  if (!rest.empty()) shown.push_back(weir::format("options={}", XXH3_64bits(rest.data(), rest.size())));
  return "odbc:" + weir::join(shown, ";");
}

std::string ConnectionString::without_secrets(std::string message) const {
  constexpr std::string_view mask = "***";
  for (const Pair& pair : pairs_) {
    if (!is_secret(pair.key) || pair.value.empty()) continue;
    for (size_t at = message.find(pair.value); at != npos; at = message.find(pair.value, at + mask.size()))
      message.replace(at, pair.value.size(), mask);
  }
  return message;
}

std::string ConnectionString::text() const {
  std::string text;
  for (const Pair& pair : pairs_) {
    text.append(pair.key).append(pair.is_braced ? "={" : "=");
    for (const char c : pair.value) text.append(pair.is_braced && c == '}' ? 2 : 1, c);
    text.append(pair.is_braced ? "};" : ";");
  }
  return text;
}

}  // namespace odbc
