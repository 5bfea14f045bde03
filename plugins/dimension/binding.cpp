#include "binding.hpp"

#include <weir/engine.hpp>
#include <weir/kit/moment.hpp>
#include <weir/kit/table_columns.hpp>

namespace dimension {

using weir::Error;
using weir::Type;

namespace {

bool is_time(Type type) { return type.has_date() || type.id == WEIR_INT32 || type.id == WEIR_INT64; }

// In whole seconds, which every database's timestamps hold. A timestamp is a local time, and a timestamptz is
// not.
weir::Value start_of_run(const weir::Context& context, Type stored) {
  static const weir::Node start_time = weir::host::parse_expression("@[System::StartTime]");
  const weir::Schema none;
  weir::Faults faults;
  const bool is_instant = stored.id == WEIR_TIMESTAMPTZ;
  const int64_t microseconds = is_instant ? kit::microseconds_now()
                                          : weir::Program(context, start_time, none)
                                                .evaluate({none, weir::ColumnList().batch(1)}, faults)
                                                .values<int64_t>()[0];
  return weir::Value::of(is_instant ? stored : Type(WEIR_TIMESTAMP), microseconds - microseconds % 1'000'000);
}

}  // namespace

Target::Target(const weir::Database& database, const Settings::Name& name)
    : table(name),
      columns(kit::require_table(database, name)),
      primary_key(database.primary_key(name.value)),
      has_loose_types(database.has_loose_types()) {}

const weir::Field& Target::column(const std::string& name, weir::Node where) const {
  return kit::column_in(table.value, columns, name, where);
}

Binding::Binding(const weir::Context& context, const Settings& settings, const weir::Schema& input,
                 const Target* target)
    : as_of_type(settings.as_of ? weir::Program(context, settings.as_of, input).type()
                                : Type(WEIR_TIMESTAMP)),
      incoming(input) {
  if (!is_time(as_of_type))
    throw Error("'as_of' is {}", as_of_type).at(settings.as_of).hint("give it a date or a timestamp");
  layout.ignores_trailing_spaces = settings.ignore_trailing_spaces;
  layout.key_end = add_columns(settings.keys, input, target);
  layout.history_end = add_columns(settings.history, input, target);
  layout.overwritten_end = add_columns(settings.overwrite, input, target);
  if (target == nullptr) return;
  incoming.insert(incoming.end(), layout.columns.begin(), layout.columns.end());
  bind_times(context, settings, *target);
  layout.current = add_optional(settings.current, std::nullopt, *target);
  layout.inferred = add_optional(settings.inferred, std::nullopt, *target);

  for (const std::string& name : target->primary_key) identity.push_back(target->column(name, {}));
  for (size_t i = 0; target->primary_key.empty() && i < layout.columns.size(); ++i) {
    if (i < layout.key_end || i == layout.from) identity.push_back(layout.columns[i]);
  }
  // Where a date is kept as text, its row is found only by the spelling that it has there.
  for (weir::Field& column : identity) {
    if (target->has_loose_types &&
        (column.type.has_date() || column.type.id == WEIR_TIME || column.type.id == WEIR_UUID))
      column.type = WEIR_STRING;
  }
}

// Values are compared as the table will give them back. Returns how many columns there then are.
size_t Binding::add_columns(const kit::ColumnChoice& choice, const weir::Schema& input,
                            const Target* target) {
  const kit::ChosenColumns chosen = choice.empty() ? kit::ChosenColumns() : kit::ChosenColumns(input, choice);
  for (size_t i = 0; i < choice.size(); ++i) {
    const weir::Field& given = chosen.schema[i];
    weir::Field column = target == nullptr ? given : target->column(given.name, choice[i].node);
    if (target != nullptr && given.type.id != WEIR_STRING &&
        (target->has_loose_types || column.type.id == WEIR_STRING))
      column.type = given.type;
    kit::add_column(layout.columns, column, choice[i].node);
    positions.push_back(chosen.positions[i]);
  }
  return layout.columns.size();
}

// With no `type`, it is a flag.
std::optional<size_t> Binding::add_optional(const Settings::Name& name, std::optional<Type> type,
                                            const Target& target) {
  if (!name.node) return std::nullopt;
  weir::Field column = target.column(name.value, name.node);
  if (!type && column.type.id != WEIR_BOOL && !column.type.is_integer() && !target.has_loose_types)
    throw Error("the flag '{}' is {}", column.name, column.type)
        .at(name.node)
        .hint("use a column of booleans or integers");
  column.type = type.value_or(target.has_loose_types ? Type(WEIR_BOOL) : column.type);
  kit::add_column(layout.columns, column, name.node);
  return layout.columns.size() - 1;
}

void Binding::bind_times(const weir::Context& context, const Settings& settings, const Target& target) {
  const Settings::Name& from = settings.valid_from;
  const Type declared = from.node ? target.column(from.value, from.node).type : as_of_type;
  const Type time = is_time(declared) ? declared : as_of_type;
  if (time.has_date() != as_of_type.has_date())
    throw Error("'as_of' is {}, and '{}' is {}", as_of_type, from.value, time)
        .at(from.node)
        .hint("give them one type");
  if (!settings.as_of) as_of_type = (default_as_of = start_of_run(context, time)).type();
  incoming.insert(incoming.end(), {{"as_of", as_of_type}, {"time", time}});
  // MySQL assigns from left to right, and `from` may be what finds the row, so it comes after `to`.
  layout.to = add_optional(settings.valid_to, time, target);
  layout.from = add_optional(from, time, target);
  const auto parse = [time](const Settings::Name& setting) {
    try {
      return setting.node ? std::optional(kit::parse_value(setting.value, time)) : std::nullopt;
    } catch (Error& error) {
      throw error.at(setting.node);
    }
  };
  layout.open_end = parse(settings.open_end).value_or(weir::Value(time));
  layout.first_from = parse(settings.first_from);
}

kit::KeyColumns Binding::key_at(size_t first) const {
  kit::KeyColumns key;
  for (size_t i = 0; i < layout.key_end; ++i) key.push_back({first + i, layout.columns[i].type});
  return key;
}

}  // namespace dimension
