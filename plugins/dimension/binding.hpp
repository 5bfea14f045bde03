// How a dimension's settings, its input and its table fit together.
#pragma once

#include <weir/database.hpp>

#include "member.hpp"
#include "settings.hpp"

namespace dimension {

struct Target {
  Target(const weir::Database& database, const Settings::Name& name);
  const weir::Field& column(const std::string& name, weir::Node where) const;

  Settings::Name table;
  weir::Schema columns;
  std::vector<std::string> primary_key;
  bool has_loose_types;
};

struct Binding {
  // With no `target`, it only checks the settings against the input.
  Binding(const weir::Context& context, const Settings& settings, const weir::Schema& input,
          const Target* target);

  // The business key, in rows whose columns of the layout start at `first`.
  kit::KeyColumns key_at(size_t first) const;

  Layout layout;
  std::vector<size_t> positions;  // in the input, of the layout's first columns
  weir::Schema identity;          // the columns by which the table finds a row
  weir::Type as_of_type;
  weir::Value default_as_of;
  // What incoming rows are packed with: the input's columns, the layout's first, `as_of`, and that as the
  // table has it.
  weir::Schema incoming;

 private:
  size_t add_columns(const kit::ColumnChoice& choice, const weir::Schema& input, const Target* target);
  std::optional<size_t> add_optional(const Settings::Name& name, std::optional<weir::Type> type,
                                     const Target& target);
  void bind_times(const weir::Context& context, const Settings& settings, const Target& target);
};

}  // namespace dimension
