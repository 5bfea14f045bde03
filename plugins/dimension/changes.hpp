// Writes what has changed in many members with few statements.
#pragma once

#include <weir/database.hpp>
#include <weir/kit/held_rows.hpp>

#include "member.hpp"

#include <map>

namespace dimension {

struct Target {
  weir::Located<std::string> table;
  weir::Schema columns;
  weir::Schema identity;
  bool has_primary_key = false;
};

class Changes {
 public:
  Changes(const Target& target, const Layout& layout)
      : target_(target), layout_(layout), added_(layout.columns) {}

  // Takes the member's versions away.
  void take(Member& member);
  // Versions are ended before their successors are added, as a unique index on the current ones needs.
  void write(const weir::Database& database);

 private:
  using Columns = std::vector<size_t>;

  void update(const weir::Database& database, const Columns& columns,
              std::span<const Version> versions) const;
  void add_test(weir::Sql& sql, const Version& version) const;

  const Target& target_;
  const Layout& layout_;
  weir::kit::HeldRows added_;
  std::map<Columns, std::vector<Version>> updated_;  // by the columns that have changed
};

}  // namespace dimension
