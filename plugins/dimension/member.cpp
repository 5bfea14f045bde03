#include "member.hpp"

#include <weir/error.hpp>
#include <weir/kit/parse.hpp>
#include <weir/kit/print.hpp>

namespace dimension {

namespace kit = weir::kit;
using weir::Error;
using weir::Value;

namespace {

// Of a date, a timestamp or an integer. NULL is before all.
int64_t moment(const Value& time) {
  if (time.is_null()) return INT64_MIN;
  return time.type().width() == sizeof(int32_t) ? time.as<int32_t>() : time.as<int64_t>();
}

}  // namespace

bool same(const Value& a, const Value& b) {
  return a.is_null() == b.is_null() && (a.is_null() || a.bytes() == b.bytes());
}

bool Layout::are_same(const Value& a, const Value& b) const {
  if (!ignores_trailing_spaces || a.type().id != WEIR_STRING || a.is_null() || b.is_null()) return same(a, b);
  const auto trimmed = [](std::string_view text) { return text.substr(0, text.find_last_not_of(' ') + 1); };
  return trimmed(a.text()) == trimmed(b.text());
}

Version* Member::find_current() {
  Version* current = nullptr;
  for (Version& version : versions) {
    if (layout_.to && !version.values[*layout_.to].is_null() &&
        !same(version.values[*layout_.to], layout_.open_end))
      continue;
    if (current != nullptr) throw Error("the table has two current rows with its key");
    current = &version;
  }
  return current;
}

bool Member::has_history_of(const Version& version, const weir::Row& row) const {
  return std::equal(row.data() + layout_.key_end, row.data() + layout_.history_end,
                    version.values.data() + layout_.key_end,
                    [this](const Value& a, const Value& b) { return layout_.are_same(a, b); });
}

void Member::set_flag(Version& version, std::optional<size_t> column, bool is_set) const {
  if (column) version.values[*column] = kit::parse_value(is_set ? "1" : "0", layout_.columns[*column].type);
}

// In every version. Returns whether any has changed.
bool Member::overwrite(const weir::Row& row) {
  bool has_changed = false;
  for (Version& version : versions) {
    for (size_t i = layout_.history_end; i < layout_.overwritten_end; ++i) {
      if (layout_.are_same(version.values[i], row[i])) continue;
      version.values[i] = row[i];
      has_changed = true;
    }
  }
  return has_changed;
}

void Member::add_version(const weir::Row& row, const Value& from) {
  Version& version = versions.emplace_back(Version{row});
  version.values.resize(layout_.columns.size());
  if (layout_.from) version.values[*layout_.from] = from;
  if (layout_.to) version.values[*layout_.to] = layout_.open_end;
  set_flag(version, layout_.current, true);
  set_flag(version, layout_.inferred, false);
}

void Member::fill_in(Version& inferred, const weir::Row& row) const {
  std::copy(row.data() + layout_.key_end, row.data() + row.size(), inferred.values.data() + layout_.key_end);
  if (layout_.from && layout_.first_from && inferred.values[*layout_.from].is_null())
    inferred.values[*layout_.from] = *layout_.first_from;
  if (layout_.to) inferred.values[*layout_.to] = layout_.open_end;
  set_flag(inferred, layout_.inferred, false);
  set_flag(inferred, layout_.current, true);
}

// A row from the past may only repeat what the history says, as it does when a load runs again.
Member::Outcome Member::apply_late(const weir::Row& row, const Value& time) const {
  for (const Version& version : versions) {
    const Value& to = version.values[layout_.to.value()];
    if (moment(version.values[layout_.from.value()]) <= moment(time) &&
        (to.is_null() || moment(time) < moment(to)) && has_history_of(version, row))
      return Outcome::unchanged;
  }
  throw Error("it is as of {}, which would change the member's past", kit::to_text(time));
}

Member::Outcome Member::apply(const weir::Row& row, const Value& time) {
  if (versions.empty()) {
    add_version(row, layout_.first_from.value_or(time));
    return Outcome::added;
  }
  Version* current = find_current();
  if (current == nullptr) {
    for (const Version& version : versions) {
      const Value& to = version.values[layout_.to.value()];
      if (moment(to) > moment(time))
        throw Error(
            "its last version ends at {}, which is later; if that marks a current row, give it as 'open_end'",
            kit::to_text(to));
    }
  } else if (layout_.inferred && !current->values[*layout_.inferred].is_null() &&
             current->values[*layout_.inferred].as<int64_t>() != 0) {
    fill_in(*current, row);
    return Outcome::overwritten;
  } else if (layout_.from && moment(time) < moment(current->values[*layout_.from])) {
    return apply_late(row, time);
  }
  const bool has_overwritten = overwrite(row);
  if (current != nullptr && has_history_of(*current, row))
    return has_overwritten ? Outcome::overwritten : Outcome::unchanged;
  if (current != nullptr) {
    current->values[layout_.to.value()] = time;
    set_flag(*current, layout_.current, false);
  }
  add_version(row, time);
  return Outcome::changed;
}

}  // namespace dimension
