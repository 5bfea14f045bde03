// Help for a name that was not found.
#pragma once

#include <weir/spec.hpp>

namespace weir::kit {

// The known name that `name` is probably a slip for.
std::optional<std::string> closest(std::string_view name, const std::vector<std::string>& known);

// "did you mean 'x'?", or else "the PLURAL are: a, b".
std::string suggest(std::string_view name, const std::vector<std::string>& known, std::string_view plural);

// The position of a column that a database named, in any letter case. #1 is the first.
size_t require_name(const std::vector<std::string>& columns, std::string_view name, const weir_node* where);

// A column's position, or an error at `where` that suggests a spelling.
size_t require_column(const Schema& schema, std::string_view name, const weir_node* where);

// Fails if the schema has that name already.
void add_column(Schema& schema, Field field, const weir_node* where);

// A setting that is a list of columns, or a map from new names to columns.
using ColumnChoice = std::vector<Named<std::string>>;

struct ChosenColumns {
  Schema schema;
  std::vector<size_t> positions;

  // With no choice made, every column.
  ChosenColumns(const Schema& input, const ColumnChoice& choice);
  ChosenColumns() = default;
};

}  // namespace weir::kit
