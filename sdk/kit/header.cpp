#include <weir/kit/header.hpp>
#include <weir/kit/utf8.hpp>
#include <weir/text.hpp>

namespace weir::kit {

std::string loosened(std::string_view name) {
  const bool is_ascii = std::ranges::all_of(name, [](char c) { return (c & 0x80) == 0; });
  std::string loose = is_ascii ? ascii_lower(name) : fold_case(name);
  std::erase_if(loose, [](char c) { return c == '_' || c == '-' || weir::trim({&c, 1}).empty(); });
  return loose;
}

bool is_word_for_totals(std::string_view label) {
  constexpr size_t longest = 40;
  if (label.size() > longest) return false;
  std::string word = ascii_lower(label);
  std::erase_if(word, [](char c) { return (c & 0x80) == 0 && std::isalnum(c) == 0; });
  return word == "total" || word == "totals" || word == "grandtotal" || word == "sum";
}

Header::Header(Names fields) : names_(std::move(fields)) {
  while (names_.size() > 1 && names_.back().empty()) names_.pop_back();
  for (size_t i = 0; i < names_.size(); ++i) {
    if (names_[i].empty()) names_[i] = weir::format("column_{}", i + 1);
  }
}

std::vector<size_t> Header::positions_of(const std::string& column, const Names& columns) {
  std::vector<size_t> found;
  for (size_t i = 0; i < names_.size(); ++i) {
    if (names_[i] == column) found.push_back(i);
  }
  if (!found.empty()) return found;
  if (loose_names_.empty()) std::ranges::transform(names_, std::back_inserter(loose_names_), loosened);
  const std::string loose = loosened(column);
  for (size_t i = 0; i < names_.size(); ++i) {
    if (loose_names_[i] == loose && std::count(columns.begin(), columns.end(), names_[i]) == 0)
      found.push_back(i);
  }
  return found;
}

Header::Names Header::absent_among(const Names& columns) {
  Names absent;
  std::ranges::copy_if(columns, std::back_inserter(absent),
                       [&](const std::string& column) { return positions_of(column, columns).empty(); });
  return absent;
}

}  // namespace weir::kit
