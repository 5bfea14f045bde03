// The versions of one member of a dimension, and what an incoming row does to them.
#pragma once

#include <weir/rows.hpp>

namespace dimension {

// A version has the key's columns, those with a history, those that are overwritten, and then those of the
// optional ones that the table has.
struct Layout {
  weir::Schema columns;
  size_t key_end = 0;
  size_t history_end = 0;
  size_t overwritten_end = 0;
  std::optional<size_t> from;
  std::optional<size_t> to;
  std::optional<size_t> current;
  std::optional<size_t> inferred;

  weir::Value open_end;                   // `to` of a current version
  std::optional<weir::Value> first_from;  // `from` of a member's first version
  bool ignores_trailing_spaces = false;

  bool are_same(const weir::Value& a, const weir::Value& b) const;
};

struct Version {
  weir::Row values;
  weir::Row stored{};    // as the table has it; empty if it is new
  weir::Row identity{};  // by which the table finds it
};

bool same(const weir::Value& a, const weir::Value& b);

class Member {
 public:
  // In the order of the component's outputs.
  enum class Outcome : uint8_t { added, changed, overwritten, unchanged };

  explicit Member(const Layout& layout) : layout_(layout) {}

  // `row` ends with the overwritten columns. Throws, and changes nothing, if it has no place in the history.
  Outcome apply(const weir::Row& row, const weir::Value& time);

  // Null if there is none. Throws if there are two.
  Version* find_current();

  std::vector<Version> versions;

 private:
  void fill_in(Version& inferred, const weir::Row& row) const;
  Outcome apply_late(const weir::Row& row, const weir::Value& time) const;
  bool has_history_of(const Version& version, const weir::Row& row) const;
  bool overwrite(const weir::Row& row);
  void add_version(const weir::Row& row, const weir::Value& from);
  void set_flag(Version& version, std::optional<size_t> column, bool is_set) const;

  const Layout& layout_;
};

}  // namespace dimension
