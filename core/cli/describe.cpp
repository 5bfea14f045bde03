// weir describe: declarations, for a terminal or as the reference manual.
#include <weir/kit/spelling.hpp>

#include "core/cli/commands.hpp"
#include "core/runtime/execution.hpp"

namespace weir::core {

namespace {

std::string describe_value(const weir_property& property) {
  constexpr std::array<std::string_view, 18> names{
      "text",       "true or false",  "integer",  "path",       "type",     "value",
      "expression", "row expression", "SQL",      "connection", "tasks",    "list",
      "one of",     "duration",       "variable", "settings",   "variable", "SQL for each row"};
  std::string one(property.holds < names.size() ? names[property.holds] : "value");
  if (property.choices.size > 0) one = join(split(from_abi(property.choices), ' '), " | ");
  if (property.extension_kind.size > 0)
    return format("{}: {}", one, join(registry().types(from_abi(property.extension_kind))));
  if (property.holds == WEIR_HOLDS_SETTINGS) return one;
  std::vector<std::string> shapes;
  if ((property.shapes & WEIR_SHAPE_ONE) != 0) shapes.push_back(one);
  if ((property.shapes & WEIR_SHAPE_LIST) != 0) shapes.push_back(format("[{}, ...]", one));
  if ((property.shapes & WEIR_SHAPE_MAP) != 0) shapes.push_back(format("{NAME: {}, ...}", one));
  return join(shapes, " or ");
}

struct Setting {
  std::string name;
  std::string facts;
  std::string_view purpose;
};

void list_settings(PropertyList properties, const std::string& prefix, bool are_options,
                   std::vector<Setting>& settings) {
  for (const weir_property* property : properties) {
    std::string facts = describe_value(*property);
    if (has_flag(*property, WEIR_PROPERTY_REQUIRED)) facts += " (required)";
    if (has_flag(*property, WEIR_PROPERTY_SECRET)) facts += " (secret)";
    if (property->fallback.data != nullptr) facts += format(" (default: {})", from_abi(property->fallback));
    const std::string name =
        are_options ? option_name(*property) : prefix + std::string(from_abi(property->name));
    settings.push_back({name, facts, from_abi(property->description)});
    list_settings(shared_keys_of(*property), name + (property->holds == WEIR_HOLDS_SETTINGS ? "." : "[]."),
                  false, settings);
  }
}

std::vector<Setting> settings_of(PropertyList properties, bool are_options = false) {
  std::vector<Setting> settings;
  list_settings(properties, "", are_options, settings);
  return settings;
}

std::string_view describe_transactions(const weir_extension& extension) {
  if ((extension.flags & WEIR_EXTENSION_ATOMIC) != 0)
    return "transactional, and all or nothing even outside a transaction";
  if ((extension.flags & WEIR_EXTENSION_NEEDS_TRANSACTION) != 0) return "starts a transaction, or joins one";
  if ((extension.flags & WEIR_EXTENSION_ONE_WRITER) != 0) return "local, one at a time";
  switch (extension.transactions) {
    case WEIR_NO_SIDE_EFFECTS: return "no side effects";
    case WEIR_TRANSACTIONAL: return "transactional";
    case WEIR_TWO_PHASE: return "two-phase";
    default: return "not transactional";
  }
}

std::string describe_validation(const weir_extension& extension) {
  std::vector<std::string> checks;
  if (extension.check != nullptr) checks.emplace_back("its structure, on load");
  if (extension.validate != nullptr || from_abi(extension.kind) == "connector")
    checks.emplace_back("the outside world, before the run and again before use");
  return checks.empty() ? "only its declared settings" : join(checks, "; ");
}

std::string as_text(std::string_view heading, const std::vector<Setting>& settings) {
  std::string text = settings.empty() ? "" : format("\n{}:\n", heading);
  for (const Setting& setting : settings)
    text += format("  {}\n      {}\n", trim(padded(setting.name, 24) + setting.facts), setting.purpose);
  return text;
}

std::string as_text(const weir_extension& extension, const weir_plugin& plugin) {
  const std::string_view kind = from_abi(extension.kind);
  return format("{} ({}, from {} {})\n  {}\n\nValidates: {}\nTransactions: {}\n", from_abi(extension.type),
                kind, from_abi(plugin.name), from_abi(plugin.version), from_abi(extension.summary),
                describe_validation(extension), describe_transactions(extension)) +
         as_text(kind == "observer" ? "Options of weir run" : "Settings",
                 settings_of(properties_of(extension), kind == "observer")) +
         as_text(format("Settings of every {}", kind),
                 settings_of(keys_of(kind == "connector" ? "connection" : kind)));
}

// Code spans stay as they are, except for the bar that would end a table's cell.
std::string escaped(std::string_view text) {
  std::string result;
  bool is_code = false;
  for (const char c : text) {
    is_code = is_code != (c == '`');
    if (c == '|' || (!is_code && (c == '*' || c == '<' || c == '\\'))) result += '\\';
    result += c;
  }
  return result;
}

std::string as_markdown(const weir_extension& extension) {
  const std::string_view kind = from_abi(extension.kind);
  std::string text =
      format("\n### {}\n\n{}\n", from_abi(extension.type), escaped(from_abi(extension.summary)));
  if (kind == "task" || kind == "component" || kind == "connector")
    text += format("\n- Validates: {}.\n- Transactions: {}.\n", describe_validation(extension),
                   describe_transactions(extension));
  if (extension.property_count > 0) text += "\n| Setting | Holds | Means |\n|---|---|---|\n";
  for (const Setting& setting : settings_of(properties_of(extension), kind == "observer"))
    text +=
        format("| `{}` | {} | {} |\n", setting.name, escaped(trim(setting.facts)), escaped(setting.purpose));
  return text;
}

std::string reference() {
  std::string text =
      "# Reference\n\n`weir describe` prints this page from the declarations of the core and its "
      "plugins.\n\n## Common keys\n";
  for (const weir_extension& keys : core_keys()) text += as_markdown(keys);

  std::map<std::string_view, std::map<std::string_view, const weir_extension*>> by_kind;
  for (const Registry::Library& library : registry().load_all()) {
    for (const weir_extension* extension : library.extensions())
      by_kind[from_abi(extension->kind)][from_abi(extension->type)] = extension;
  }
  for (const auto& [kind, extensions] : by_kind) {
    std::string heading =
        format("{}{}{}", ascii_upper(kind.substr(0, 1)), kind.substr(1), kind.ends_with('s') ? "" : "s");
    std::ranges::replace(heading, '_', ' ');
    text += format("\n## {}\n", heading);
    const bool has_settings =
        std::ranges::any_of(extensions, [](const auto& entry) { return entry.second->property_count > 0; });
    if (!has_settings) text += "\n| Name | Does |\n|---|---|\n";
    for (const auto& [type, extension] : extensions)
      text += has_settings ? as_markdown(*extension)
                           : format("| `{}` | {} |\n", type, escaped(from_abi(extension->summary)));
  }
  return text;
}

}  // namespace

uint32_t describe_command(const std::string& type) {
  std::vector<std::string> descriptions;
  std::vector<std::string> known;
  for (const Registry::Library& library : registry().load_all()) {
    for (const weir_extension* extension : library.extensions()) {
      known.emplace_back(from_abi(extension->type));
      if (ascii_lower(known.back()) == ascii_lower(type))
        descriptions.push_back(as_text(*extension, *library.plugin));
    }
  }
  if (type.empty()) descriptions.push_back(reference());
  if (descriptions.empty())
    throw Error("no plugin provides '{}'", type).hint("{}", kit::suggest(type, known, "types"));
  print_result(join(descriptions, "\n"));
  return WEIR_SUCCEEDED;
}

}  // namespace weir::core
