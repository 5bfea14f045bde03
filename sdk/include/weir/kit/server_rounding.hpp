// Finds text that PostgreSQL would round or cut as it reads it into a column, by whichever driver it comes.
#pragma once

#include <weir/error.hpp>

#include <functional>

namespace weir::kit {

// Each `text` here is an SQL expression. The session's time zone must be UTC.
class PostgresRounding {
 public:
  using Rows = std::vector<std::vector<std::string>>;

  // `ask` runs a query on the catalog.
  explicit PostgresRounding(std::function<Rows(const std::string&)> ask) : ask_(std::move(ask)) {}

  // A condition that holds if the type would not keep the text's value; empty if it keeps any.
  std::string condition(const std::string& oid, const std::string& modifier, const std::string& text) const {
    return for_type(oid, modifier, text, 0);
  }

  // A plain number must not be read by the server's locale.
  static std::string as_money(const std::string& text);
  static Error refusal(std::string_view column, std::string_view value);

 private:
  // The types that one is made of, each with its modifier.
  Rows parts_of(const std::string& kind, const std::string& oid, const std::string& modifier) const;
  std::string for_type(const std::string& oid, const std::string& modifier, const std::string& text,
                       int depth) const;

  std::function<Rows(const std::string&)> ask_;
};

}  // namespace weir::kit
