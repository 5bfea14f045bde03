#include "records.hpp"

#include <algorithm>
#include <array>

namespace file_system {

namespace {

constexpr std::array<std::string_view, 4> change_names{"rename", "append", "make_folder", "set_permissions"};

}  // namespace

Record Change::record(const std::string& transaction) const {
  return {std::string(change_names[static_cast<size_t>(kind)]),
          transaction,
          from,
          path,
          std::to_string(stamp.inode),
          std::to_string(stamp.size),
          std::to_string(stamp.modified_ns),
          std::to_string(number)};
}

std::optional<Change> Change::from_record(const Record& record) {
  const auto* name = std::ranges::find(change_names, record[0]);
  if (name == change_names.end()) return std::nullopt;
  return Change{static_cast<Kind>(name - change_names.begin()),
                record.at(2),
                record.at(3),
                {std::stoull(record.at(4)), std::stoull(record.at(5)), std::stoll(record.at(6))},
                std::stoull(record.at(7))};
}

}  // namespace file_system
