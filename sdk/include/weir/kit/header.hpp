// Matches the columns that a package names to the names in a row.
#pragma once

#include <string>
#include <vector>

namespace weir::kit {

// Order ID, order_id and OrderId are one name.
std::string loosened(std::string_view name);

// Such as Total or "Grand total:".
bool is_word_for_totals(std::string_view label);

class Header {
 public:
  using Names = std::vector<std::string>;

  // Drops empty names at the end, and calls any other column_N.
  explicit Header(Names fields);

  const Names& names() const { return names_; }
  // Where one of `columns` is: by its exact name, or else loosely, among the names that no other has exactly.
  std::vector<size_t> positions_of(const std::string& column, const Names& columns);
  Names absent_among(const Names& columns);

 private:
  Names names_;
  Names loose_names_;  // made when they are first needed
};

}  // namespace weir::kit
