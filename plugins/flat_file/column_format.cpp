#include "column_format.hpp"

#include <weir/kit/format_text.hpp>
#include <weir/kit/spelling.hpp>

#include "file_settings.hpp"

namespace flat_file {

namespace {

namespace kit = weir::kit;
using weir::Error;
using Entry = weir::Named<std::string>;

bool is_for_all(const Entry& entry) { return entry.name.empty() || entry.name == "*"; }

// The column's own entry; or else the one for all, if that suits it.
const Entry* entry_for(const std::vector<Entry>& setting, const weir::Field& column, bool suits) {
  const Entry* for_all = nullptr;
  for (const Entry& entry : setting) {
    if (entry.name == column.name) return &entry;
    if (is_for_all(entry) && suits) for_all = &entry;
  }
  return for_all;
}

Error unsuited(const Entry& entry, const weir::Field& column, std::string_view setting) {
  return Error("'{}' does not apply to '{}', whose type is {}", setting, column.name, column.type)
      .at(entry.node)
      .hint("use the format setting for that type, or give the column another type");
}

}  // namespace

std::vector<ColumnFormat> FormatSettings::formats_for(const weir::Schema& schema) const {
  for (const PerColumn* setting : {&date_format_, &time_format_, &timestamp_format_, &number_format_,
                                   &decimal_mark_, &date_order_, &null_values_}) {
    for (const Entry& entry : *setting) {
      if (!is_for_all(entry)) kit::require_column(schema, entry.name, entry.node);
      if (entry.name.empty() && &entry != &setting->front() && setting != &null_values_)
        throw Error("this takes one value, not a list")
            .at(entry.node)
            .hint("for each column, write NAME: VALUE");
    }
  }
  std::vector<ColumnFormat> formats;
  for (const weir::Field& column : schema) {
    ColumnFormat& format = formats.emplace_back(ColumnFormat{column.type});
    if (const Entry* mark = entry_for(decimal_mark_, column, true)) format.text.decimal_mark = mark->value[0];
    if (const Entry* order = entry_for(date_order_, column, true))
      format.text.date_order =
          order->value == "dmy" ? kit::DateOrder::day_first : kit::DateOrder::month_first;
    const Entry* chosen = entry_for(null_values_, column, true);
    for (const Entry& marker : null_values_) {
      if (&marker == chosen || marker.name.empty()) format.null_values.push_back(marker.value);
    }
    read_date_format(column, format);
    read_number_format(column, format);
  }
  return formats;
}

void FormatSettings::read_date_format(const weir::Field& column, ColumnFormat& format) const {
  const weir::Type type = column.type;
  const auto read = [&](const PerColumn& setting, std::string_view name, bool suits) {
    const Entry* entry = entry_for(setting, column, suits);
    if (entry == nullptr) return;
    if (!suits) throw unsuited(*entry, column, name);
    const kit::DateFormat date = at_setting(entry->node, [&] { return kit::DateFormat(entry->value); });
    const bool has_offset = type.id == WEIR_TIMESTAMPTZ;
    const std::string_view objection = date.shows_offset() != has_offset
                                           ? (has_offset ? "there is no zzz" : "there is an offset")
                                       : type.id == WEIR_TIME && date.shows_date() ? "there is a date"
                                                                                   : date.cannot_give(type);
    if (!objection.empty()) {
      throw kit::bad_format(entry->value, objection)
          .at(entry->node)
          .hint("it must suit '{}', whose type is {}; to give a column its own, write NAME: FORMAT",
                column.name, type);
    }
    format.date = date;
    format.pattern = entry->value;
  };
  read(date_format_, "date_format", type.id == WEIR_DATE);
  read(time_format_, "time_format", type.id == WEIR_TIME);
  read(timestamp_format_, "timestamp_format", type.is_timestamp());
}

void FormatSettings::read_number_format(const weir::Field& column, ColumnFormat& format) const {
  const Entry* entry =
      entry_for(number_format_, column, column.type.is_number() && !column.type.is_integer());
  if (entry == nullptr) return;
  if (!column.type.is_number()) throw unsuited(*entry, column, "number_format");
  format.number = at_setting(entry->node, [&] { return kit::NumberFormat(entry->value); });
  format.pattern = entry->value;
  if (format.text.decimal_mark == 0) format.text.decimal_mark = '.';
}

}  // namespace flat_file
