#include "address.hpp"

namespace excel {

std::optional<Address> Address::parse(std::string_view text) {
  Address address;
  for (const char c : text) {
    const auto letter = static_cast<uint32_t>((c | ' ') - 'a');
    const auto digit = static_cast<uint32_t>(c - '0');
    if (digit < 10) {
      address.row = address.row * 10 + digit;
    } else if (letter < 26 && address.row == 0) {
      address.column = address.column * 26 + letter + 1;
    } else if (c != '$') {
      return std::nullopt;
    }
    if (address.column > most_columns || address.row > 100 * most_rows) return std::nullopt;
  }
  return address;
}

std::string Address::string() const {
  std::string letters;
  for (uint32_t rest = column; rest > 0; rest = (rest - 1) / 26)
    letters.insert(0, 1, static_cast<char>('A' + (rest - 1) % 26));
  return letters + std::to_string(row);
}

Range::Range(const weir::Located<std::string>& setting) {
  const std::string_view text = setting.value;
  const size_t colon = std::min(text.find(':'), text.size());
  const std::optional<Address> from = Address::parse(text.substr(0, colon));
  const std::optional<Address> to = Address::parse(text.substr(std::min(colon + 1, text.size())));
  if (from && to) {
    first = {std::max(from->column, 1U), std::max(from->row, 1U)};
    last = {to->column != 0 ? to->column : last.column, to->row != 0 ? to->row : last.row};
  }
  if (!from || !to || last.column < first.column || last.row < first.row)
    throw weir::Error("'{}' is not a range of cells", text)
        .at(setting.node)
        .hint("write it as B3:F100, B3:F or B3");
}

}  // namespace excel
