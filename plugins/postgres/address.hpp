// Where a database is, and how to log in to it.
#pragma once

#include <chrono>
#include <map>
#include <string>

namespace postgres {

struct Address {
  // No error quotes the URL, which may hold a password.
  explicit Address(const std::string& url);

  // A URL with no secret in it.
  std::string identity() const;

  std::map<std::string, std::string> options;  // by libpq's keywords
  std::chrono::seconds lock_timeout{30};
  size_t read_connections = 1;
};

}  // namespace postgres
