#include "changes.hpp"

#include <weir/kit/print.hpp>
#include <weir/kit/table_columns.hpp>

namespace dimension {

using weir::Value;

namespace {

struct Affected : weir::Results {
  void affected(uint64_t rows) override { count += rows; }
  uint64_t count = 0;
};

}  // namespace

Changes::Changes(const weir::Context& context, const Settings& settings, const Target& target,
                 const Binding& binding)
    : target_(target),
      layout_(binding.layout),
      identity_(binding.identity),
      encoder_(context, layout_.columns, binding.key_at(0), settings, kit::KeyEncoder::Use::equality),
      current_(layout_.columns),
      added_(layout_.columns) {}

void Changes::take(Member& member) {
  const auto has_changed = [](const Version& version) {
    return !std::ranges::equal(version.values, version.stored, same);
  };
  if (std::ranges::any_of(member.versions, has_changed)) {
    if (const Version* current = member.find_current()) current_.add(current->values);
  }
  for (Version& version : member.versions) {
    if (version.stored.empty()) added_.add(version.values);
    Columns changed;
    for (size_t i = 0; i < version.stored.size(); ++i) {
      if (!same(version.stored[i], version.values[i])) changed.push_back(i);
    }
    if (!changed.empty()) updated_[changed].push_back(std::move(version));
  }
  member.versions.clear();
}

void Changes::add_test(weir::Sql& sql, const Version& version) const {
  for (size_t i = 0; i < version.identity.size(); ++i) {
    sql.code(i == 0 ? "(" : " and ").identifier(identity_[i].name);
    version.identity[i].is_null() ? sql.code(" is null") : sql.code(" = ").value(version.identity[i]);
  }
  sql.code(")");
}

// A CASE for each column is the one way to set many rows that every database has.
void Changes::update(const weir::Database& database, const Columns& columns,
                     std::span<const Version> versions) const {
  weir::Sql sql;
  sql.code("update ").table(target_.table.value);
  for (const size_t column : columns) {
    const std::string& name = layout_.columns[column].name;
    const bool is_text = !target_.has_loose_types && target_.column(name, {}).type.id == WEIR_STRING;
    const auto add_value = [&](const Version& version) {
      const Value& value = version.values[column];
      value.is_null() ? sql.code("null") : sql.value(is_text ? Value::of_text(kit::to_text(value)) : value);
    };
    sql.code(column == columns[0] ? " set " : ", ").identifier(name).code(" = ");
    const auto is_like_first = [&](const Version& version) {
      return same(version.values[column], versions[0].values[column]);
    };
    if (std::ranges::all_of(versions, is_like_first)) {
      add_value(versions[0]);
      continue;
    }
    sql.code("case");
    for (const Version& version : versions) {
      add_test(sql.code(" when "), version);
      sql.code(" then ");
      add_value(version);
    }
    sql.code(" else ").identifier(name).code(" end");
  }
  sql.code(" where ");
  if (!target_.primary_key.empty() && identity_.size() == 1) {
    sql.identifier(identity_[0].name);
    for (const Version& version : versions)
      sql.code(&version == versions.data() ? " in (" : ", ").value(version.identity[0]);
    sql.code(")");
  } else {
    for (const Version& version : versions)
      add_test(sql.code(&version == versions.data() ? "" : " or "), version);
  }
  Affected rows;
  database.execute(sql, rows);
  if (!target_.primary_key.empty() || rows.count == versions.size()) return;
  throw weir::Error("{} rows of '{}' were to change, and the database found {}", versions.size(),
                    target_.table.value, rows.count)
      .hint("give the table a primary key, by which its rows can be told apart");
}

void Changes::write(const weir::Database& database, kit::Tape& written) {
  constexpr size_t most_parameters = 2000;  // SQL Server takes 2,100
  constexpr size_t most_rows = 100;         // a CASE takes time with the square of its length
  for (const auto& [columns, versions] : updated_) {
    const size_t at_once =
        std::clamp<size_t>(most_parameters / ((columns.size() + 1) * (identity_.size() + 1)), 1, most_rows);
    for (size_t first = 0; first < versions.size(); first += at_once)
      update(database, columns, {versions.data() + first, std::min(at_once, versions.size() - first)});
  }
  if (added_.count() > 0) kit::insert_rows(database, target_.table, target_.columns, added_.batch());
  const weir::Batch versions = current_.batch();
  kit::PackedRows packed;
  packed.add(encoder_.encode(versions), versions);
  for (kit::PackedRow row = packed.first(); row; row = packed.after(row)) written.add(row);
  current_.clear();
  updated_.clear();
  added_.clear();
}

}  // namespace dimension
