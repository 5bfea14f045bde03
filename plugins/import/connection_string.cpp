#include "connection_string.hpp"

namespace ssis {

namespace {

// Within quotes, the closing sign is doubled.
std::string take_value(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  std::string value;
  const bool is_quoted = !text.empty() && has("\"'{", text.substr(0, 1));
  if (is_quoted) {
    const char closing = text[0] == '{' ? '}' : text[0];
    for (text.remove_prefix(1); !text.empty(); text.remove_prefix(1)) {
      if (text[0] == closing) {
        text.remove_prefix(1);
        if (!text.starts_with(closing)) break;
      }
      value += text[0];
    }
  }
  const size_t end = std::min(text.find(';'), text.size());
  if (!is_quoted) value = weir::trim(text.substr(0, end));
  text.remove_prefix(std::min(end + 1, text.size()));
  return value;
}

bool is_true(const std::string& value) {
  return same_name(value, "true") || same_name(value, "yes") || same_name(value, "sspi") ||
         same_name(value, "mandatory");
}

}  // namespace

ConnectionString::ConnectionString(std::string_view text) {
  for (size_t sign = 0; (sign = text.find('=')) != std::string_view::npos;) {
    const std::string_view key = text.substr(0, sign);
    text.remove_prefix(sign + 1);
    add(std::string(weir::trim(key.substr(key.rfind(';') + 1))), take_value(text));
  }
}

std::string ConnectionString::get(std::initializer_list<std::string_view> keys) const {
  std::string found;
  for (const auto& [key, value] : entries_) {
    if (std::count(keys.begin(), keys.end(), weir::ascii_lower(key)) != 0) found = value;
  }
  return found;
}

std::string ConnectionString::take_password() {
  std::string password = get({"password", "pwd"});
  std::erase_if(entries_, [](const auto& entry) {
    return same_name(entry.first, "password") || same_name(entry.first, "pwd") ||
           holds_password(entry.second);
  });
  return password;
}

bool ConnectionString::is_odbc() const { return !get({"driver", "dsn"}).empty(); }

bool ConnectionString::has_odbc_equal() const {
  const std::string provider = weir::ascii_upper(get({"provider"}));
  return provider.empty() || provider.starts_with("SQLNCLI") || provider.starts_with("SQLOLEDB") ||
         provider.starts_with("MSOLEDBSQL");
}

std::string ConnectionString::for_odbc() const {
  if (is_odbc()) return text();
  if (!has_odbc_equal())
    throw Error("the provider '{}' has no known ODBC driver", get({"provider"})).hint("give an ODBC string");
  ConnectionString odbc("Driver=ODBC Driver 18 for SQL Server");
  const auto carry = [&](const char* key, const std::string& value) {
    if (!value.empty()) odbc.add(key, value);
  };
  const auto carry_switch = [&](const char* key, const std::string& value) {
    carry(key, value.empty() || same_name(value, "strict") ? value : is_true(value) ? "yes" : "no");
  };
  std::string server = get({"data source", "server", "address", "addr", "network address"});
  for (const std::string_view here : {".", "(local)"}) {
    if ((server + '\\').starts_with(format("{}\\", here))) server.replace(0, here.size(), "localhost");
  }
  carry("Server", server);
  carry("Database", get({"initial catalog", "database"}));
  if (is_true(get({"integrated security", "trusted_connection"}))) {
    carry("Trusted_Connection", "yes");
  } else {
    carry("UID", get({"user id", "uid", "user"}));
    carry("PWD", get({"password", "pwd"}));
  }
  carry("Authentication", replaced(get({"authentication"}), " ", ""));
  carry("ApplicationIntent", get({"application intent", "applicationintent"}));
  carry("Failover_Partner", get({"failover partner"}));
  carry("Language", get({"current language", "language"}));
  carry_switch("Encrypt", get({"encrypt", "use encryption for data"}));
  carry_switch("TrustServerCertificate", get({"trustservercertificate", "trust server certificate"}));
  carry_switch("MultiSubnetFailover", get({"multisubnetfailover"}));
  return odbc.text();
}

std::string ConnectionString::text() const {
  Texts parts;
  for (const auto& [key, value] : entries_) {
    const bool is_plain = value.find_first_of(";{}\"'") == std::string::npos && weir::trim(value) == value &&
                          !same_name(key, "driver");
    parts.push_back(key + '=' + (is_plain ? value : '{' + replaced(value, "}", "}}") + '}'));
  }
  return weir::join(parts, ";");
}

bool holds_password(std::string_view value) {
  const std::string text = ';' + replaced(replaced(weir::ascii_lower(value), " ", ""), "\"", ";");
  for (const std::string_view key : {";password=", ";pwd=", ";accountkey="}) {
    for (size_t at = 0; (at = text.find(key, at)) != std::string::npos; ++at) {
      // In an expression the value may be added later; a quoted one starts after the quote.
      const std::string rest = text.substr(at + key.size(), 2);
      const bool is_quoted = has(weir::ascii_lower(value), format("{}\"", key.substr(1))) &&
                             rest.size() == 2 && !has(";+", rest.substr(1));
      if (is_quoted || (!rest.empty() && rest[0] != ';' && rest != "'" && rest != "{")) return true;
    }
  }
  return false;
}

bool seems_secret(const std::string& name, const std::string& value) {
  const std::string lower = weir::ascii_lower(name);
  return holds_password(value) || (!value.empty() && (lower.ends_with("password") || lower.ends_with("pwd")));
}

}  // namespace ssis
