#include "core/checkpoint/history.hpp"

#include <weir/kit/parse.hpp>
#include <weir/kit/print.hpp>

#include "core/output/secrets.hpp"

#include <xxhash.h>

#include <utility>

namespace weir::core {

namespace {

constexpr size_t fields_of_value = 3;

std::optional<Value> value_at(const kit::Record& record, size_t name) {
  if (record.at(name + 1).empty()) return std::nullopt;
  const Type type = record[name + 1] == "rows" ? Type(WEIR_ROWS) : kit::parse_type(record[name + 1]);
  const std::string& text = record.at(name + 2);
  if (text.empty()) return Value(type);
  return Value::from_bytes(type, text.size() == 1 ? "" : kit::parse_value(text.substr(1), WEIR_BYTES).text());
}

StepKey key_at(const kit::Record& record, size_t field) { return std::stoull(record.at(field)); }

}  // namespace

StepKey step_within(StepKey outer, std::string_view name) {
  return outer == 0 ? 0 : XXH3_64bits_withSeed(name.data(), name.size(), outer) | 1U;
}

bool add_value(kit::Record& record, std::string_view name, const Value& value) {
  const std::string text = value.type().has_views() ? value.text() : kit::to_text(value);
  const bool is_safe = value.is_null() || mask(text) == text;
  const std::string bytes =
      value.is_null() || !is_safe ? "" : "x" + kit::to_text(Value::from_bytes(WEIR_BYTES, value.bytes()));
  record.insert(record.end(), {std::string(name), is_safe ? value.type().string() : "", bytes});
  return is_safe;
}

History::History(const std::vector<kit::Record>& records) {
  std::vector<kit::Record> facts;  // they count only once a record closes their group
  for (const kit::Record& record : records) {
    const std::string& kind = record[0];
    if (kind == "run") {
      facts.clear();
      repeated.clear();
      unflushed_since_boot = record.at(2);
    } else if (kind == "file") {
      fingerprints[record.at(1)] = record.at(2);
    } else if (kind == "keep") {
      apply(std::exchange(facts, {}));
      repeated.clear();
      repeated_elsewhere.clear();
    } else if (kind == "commit") {
      open_commits[record.at(1)] = {record.at(2), record.at(3), std::exchange(facts, {})};
    } else if (kind == "committed" || kind == "rolled_back") {
      settle(record.at(1), kind == "committed");
    } else if (kind == "held") {
      repeated.push_back(record.at(1));
      if (record.at(2) == "other") repeated_elsewhere = record[1];
    } else if (kind == "forbid") {
      forbidden = record.at(1);
    } else if (kind == "stopped" || kind == "succeeded") {
      unflushed_since_boot.clear();
      has_succeeded = kind == "succeeded";
    } else {
      facts.push_back(record);
    }
  }
}

void History::settle(const std::string& transaction, bool has_committed) {
  const auto open = open_commits.extract(transaction);
  if (open && has_committed) apply(open.mapped().facts);
}

void History::apply(const std::vector<kit::Record>& facts) {
  for (const kit::Record& fact : facts) {
    if (fact[0] == "settled") {
      open_commits.erase(fact.at(1));
      continue;
    }
    const StepKey key = key_at(fact, 1);
    if (fact[0] == "done") results[key] = fact;
    if (fact[0] == "position") positions[key] = key_at(fact, 2);
    if (fact[0] == "set") values[key][fact.at(2)] = value_at(fact, 2);
    if (fact[0] != "pass") continue;
    Pass& pass = passes[key].emplace_back(Pass{key_at(fact, 2), static_cast<uint32_t>(key_at(fact, 3)), {}});
    for (size_t name = 4; name < fact.size(); name += fields_of_value) {
      const std::optional<Value> value = value_at(fact, name);
      pass.is_whole = pass.is_whole && value;
      pass.variables.emplace_back(fact[name], value.value_or(Value()));
    }
  }
}

}  // namespace weir::core
