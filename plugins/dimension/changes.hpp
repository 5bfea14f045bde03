// Writes what has changed in many members with few statements.
#pragma once

#include <weir/kit/held_rows.hpp>

#include "binding.hpp"

#include <map>

namespace dimension {

class Changes {
 public:
  Changes(const weir::Context& context, const Settings& settings, const Target& target,
          const Binding& binding);

  // Takes the member's versions away.
  void take(Member& member);
  // Versions are ended before their successors are added, as a unique index on the current ones needs. The
  // current versions of the members that have changed go to `written`.
  void write(const weir::Database& database, kit::Tape& written);

 private:
  using Columns = std::vector<size_t>;

  void update(const weir::Database& database, const Columns& columns,
              std::span<const Version> versions) const;
  void add_test(weir::Sql& sql, const Version& version) const;

  const Target& target_;
  const Layout& layout_;
  const weir::Schema& identity_;
  kit::KeyEncoder encoder_;
  kit::HeldRows current_;
  kit::HeldRows added_;
  std::map<Columns, std::vector<Version>> updated_;  // by the columns that have changed
};

}  // namespace dimension
