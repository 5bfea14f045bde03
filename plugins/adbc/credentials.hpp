// Passwords within a driver's uri.
#pragma once

#include <string>

namespace adbc {

// For PostgreSQL's driver, which takes them nowhere else. Either may be empty.
std::string with_credentials(std::string uri, const std::string& username, const std::string& password);

// A driver's message, less any part of a password that the uri holds.
std::string without_passwords(std::string message, const std::string& uri);

}  // namespace adbc
