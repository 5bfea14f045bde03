// Finds a table's columns by name, and adds rows to it.
#pragma once

#include <weir/database.hpp>
#include <weir/kit/conversion.hpp>
#include <weir/kit/spelling.hpp>

#include <deque>

namespace weir::kit {

inline Schema require_table(const Database& database, const Located<std::string>& table) {
  std::optional<Schema> columns = database.describe_table(table.value);
  if (!columns)
    throw Error("there is no table '{}'", table.value)
        .at(table.node)
        .hint("check its name")
        .may_appear_later();
  return std::move(*columns);
}

// Exactly, or else in another letter case.
inline const Field& column_in(const std::string& table, const Schema& columns, const std::string& name,
                              Node where) {
  if (const std::optional<size_t> position = find_column(columns, name)) return columns[*position];
  for (const Field& column : columns) {
    if (ascii_lower(column.name) == ascii_lower(name)) return column;
  }
  throw Error("the table '{}' has no column '{}'", table, name)
      .at(where)
      .hint("{}", suggest(name, names_of(columns), "table's columns"))
      .may_appear_later();
}

// Adds one batch, whose columns have the table's names. `columns` is what `require_table` gave.
inline void insert_rows(const Database& database, const Located<std::string>& table, const Schema& columns,
                        const Batch& batch) {
  Table target{table.value, {}};
  std::deque<Conversion> conversions;
  ColumnList converted;
  for (size_t i = 0; i < batch.width(); ++i) {
    Field& column =
        target.columns.emplace_back(column_in(table.value, columns, batch.schema()[i].name, table.node));
    if (database.has_loose_types()) column.type = batch[i].type();
    Faults faults;
    converted.add(conversions.emplace_back(batch.schema(), i, column.type).apply(batch, faults));
    if (!faults.empty())
      throw Error("column '{}' of '{}': {}", column.name, table.value, faults[0].message)
          .of_kind(WEIR_PROBLEM_DATA)
          .hint("correct the data, or widen the column");
  }
  Database::Writer writer(database, target);
  {
    Database::Writer::Chunk chunk(writer);
    chunk.add(converted.batch(batch.rows()));
    chunk.send();
  }
  writer.finish();
}

}  // namespace weir::kit
