// OLE DB's and ADO.NET's connection strings, and their ODBC equals.
#pragma once

#include "xml.hpp"

namespace ssis {

class ConnectionString {
 public:
  explicit ConnectionString(std::string_view text);

  // The last value among these keys, which are in lower case.
  std::string get(std::initializer_list<std::string_view> keys) const;
  void add(std::string key, std::string value) { entries_.emplace_back(std::move(key), std::move(value)); }
  // Removes it.
  std::string take_password();

  // Without a Provider, it is taken for ADO.NET's, unless it is ODBC's already.
  bool has_odbc_equal() const;
  std::string for_odbc() const;
  std::string text() const;

 private:
  bool is_odbc() const;

  std::vector<std::pair<std::string, std::string>> entries_;
};

// Whether a value looks like one with a password in it.
bool holds_password(std::string_view value);
// Or whether its name says that it is one.
bool seems_secret(const std::string& name, const std::string& value);

}  // namespace ssis
