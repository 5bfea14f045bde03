#include "core/package/settings.hpp"

#include <weir/kit/decimal.hpp>
#include <weir/kit/os.hpp>
#include <weir/kit/parse.hpp>
#include <weir/kit/print.hpp>
#include <weir/kit/spelling.hpp>
#include <weir/kit/utf8.hpp>

#include "core/output/secrets.hpp"

#include <charconv>
#include <cmath>
#include <filesystem>

namespace weir::core {

namespace {

using Kind = YamlNode::Kind;

constexpr uint64_t max_secret_size = 64 << 10;

std::string_view name_of(const weir_property& property) { return from_abi(property.name); }

// Makes the node a list or map that holds what it was.
void wrap(YamlNode& node, Kind kind, std::string_view inner_key) {
  YamlNode outer;
  outer.kind = kind;
  outer.place = node.place;
  outer.key_place = node.key_place;
  outer.key = std::exchange(node.key, inner_key);
  outer.children.push_back(std::move(node));
  node = std::move(outer);
}

std::string describe_shapes(uint32_t shapes) {
  std::vector<std::string> names;
  if ((shapes & WEIR_SHAPE_ONE) != 0) names.emplace_back("one value");
  if ((shapes & WEIR_SHAPE_LIST) != 0) names.emplace_back("a list");
  if ((shapes & WEIR_SHAPE_MAP) != 0) names.emplace_back("a map of NAME: VALUE");
  return join(names, " or ");
}

std::string_view purpose_of(const weir_property& property) {
  return property.description.size > 0 ? from_abi(property.description) : "give it a value, or remove it";
}

// SSIS's `@i = @i + 1`, as a map of one entry.
void split_assignment(YamlNode& node) {
  const size_t equals = node.text.find('=');
  if (equals == std::string::npos || node.text[equals + 1] == '=') return;
  const Ast target = parse_expression(node.text.substr(0, equals));
  if (target.kind != Ast::Kind::name && target.kind != Ast::Kind::variable) return;
  node.text = std::string(trim(std::string_view(node.text).substr(equals + 1)));
  wrap(node, Kind::map, target.text);
}

void fit_shape(YamlNode& node, const weir_property& property) {
  if (node.kind == Kind::scalar && property.holds == WEIR_HOLDS_EXPRESSION &&
      has_flag(property, WEIR_PROPERTY_KEYS_ASSIGNED))
    split_assignment(node);
  if (node.kind == Kind::scalar && (property.shapes & WEIR_SHAPE_LIST) != 0) wrap(node, Kind::list, "");
  const uint32_t shape = node.kind == Kind::scalar ? WEIR_SHAPE_ONE
                         : node.kind == Kind::list ? WEIR_SHAPE_LIST
                                                   : WEIR_SHAPE_MAP;
  if (node.kind == Kind::empty || (property.shapes & shape) == 0) {
    throw Error("'{}' needs {}", node.key, describe_shapes(property.shapes))
        .at(&node)
        .hint("{}", purpose_of(property));
  }
  // An empty choice of columns, say, would otherwise read as no choice made.
  if (node.kind != Kind::scalar && node.children.empty() && property.holds != WEIR_HOLDS_VALUE) {
    throw Error("'{}' is empty", node.key).at(&node).hint("{}", purpose_of(property));
  }
}

// YAML takes the quotes off "2026-01-01", and leaves a subtraction.
void refuse_text_read_as_number(const std::string& text) {
  std::string shape = text;
  std::ranges::replace_if(shape, [](char c) { return c >= '0' && c <= '9'; }, '9');
  const bool has_leading_zero =
      text.size() > 1 && text[0] == '0' && shape.find_first_not_of('9') == std::string::npos;
  if (shape != "9999-99-99" && !has_leading_zero) return;
  throw Error("as an expression, {} is a number", text).hint(R"(for text, write '"{}"')", text);
}

int64_t parse_duration(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, double>, 5> units{
      {{"ms", 1}, {"s", 1e3}, {"m", 6e4}, {"h", 3.6e6}, {"d", 8.64e7}}};
  constexpr double a_year = 366 * 8.64e7;
  double total = 0;
  std::string_view rest = trim(text);
  while (text != "0") {
    double count = 0;
    const auto [end, problem] =
        std::from_chars(rest.data(), rest.data() + rest.size(), count, std::chars_format::fixed);
    rest = trim(rest.substr(static_cast<size_t>(end - rest.data())));
    const auto* unit =
        std::ranges::find_if(units, [rest](const auto& known) { return rest.starts_with(known.first); });
    if (problem != std::errc() || unit == units.end() ||
        !(count >= 0 && (total += count * unit->second) <= a_year)) {
      throw Error("{} is not a length of time of up to a year", kit::in_quotes(text))
          .hint("write it with its unit, as in 500ms, 90s, 10m, 1h30m or 2d");
    }
    rest = trim(rest.substr(unit->first.size()));
    if (rest.empty()) break;
  }
  return std::llround(total);
}

Template parse_as_expression(std::string_view text) {
  if (trim(text).starts_with("${{")) {
    Template wrapped = parse_template(trim(text), false);
    if (wrapped.size() == 1) return wrapped;
  }
  Template parts(1);
  parts[0].expression = parse_expression(text);
  return parts;
}

}  // namespace

void require_kind(const YamlNode& node, Kind kind, std::string_view what) {
  if (node.kind == kind) return;
  const bool is_map = kind == Kind::map;
  throw Error("{} must be {}", what,
              describe_shapes(is_map               ? WEIR_SHAPE_MAP
                              : kind == Kind::list ? WEIR_SHAPE_LIST
                                                   : WEIR_SHAPE_ONE))
      .at(&node)
      .hint("{}", is_map ? "write each as key: value, with a space after the colon"
                  : kind == Kind::list
                      ? "start each entry with '- '"
                      : "if it starts with [ or {, or has ': ' in it, put it in single quotes");
}

std::string absolute_path(std::string_view path, std::string_view folder) {
  if (path.empty() || path.contains('\0'))
    throw Error("{} is not a path", kit::in_quotes(path)).hint("name a file or folder");
  return (std::filesystem::path(folder) / path).lexically_normal();
}

Value literal_value(const YamlNode& node) {
  const std::string& text = node.text;
  if (node.is_quoted) return Value::of_text(text);
  if (ascii_lower(text) == "true" || ascii_lower(text) == "false") return kit::parse_value(text, WEIR_BOOL);

  const std::vector<std::string> parts =
      split(std::string_view(text).substr(text.starts_with('-') ? 1 : 0), '.');
  const auto is_digits = [](const std::string& part) {
    return !part.empty() && part.find_first_not_of("0123456789") == std::string::npos;
  };
  // 007 stays text, as its zeros would be lost.
  const bool is_number = !parts.empty() && parts.size() <= 2 && !text.ends_with('.') &&
                         text.size() <= kit::max_precision && std::ranges::all_of(parts, is_digits) &&
                         (parts[0] == "0" || parts[0][0] != '0');
  if (!is_number) return Value::of_text(text);
  constexpr int int64_digits = 18;
  const int scale = parts.size() == 2 ? static_cast<int>(parts[1].size()) : 0;
  const int digits = static_cast<int>(parts[0].size()) + scale;
  return kit::parse_value(text, scale == 0 && digits <= int64_digits
                                    ? Type(WEIR_INT64)
                                    : Type::decimal(std::max(digits, int64_digits), scale));
}

Value setting_value(const YamlNode& node, const Value& given) {
  const weir_property& property = *node.property;
  if (property.holds == WEIR_HOLDS_VALUE) return node.is_constant ? literal_value(node) : given;
  const std::string text = kit::to_text(given);
  switch (property.holds) {
    case WEIR_HOLDS_BOOL: return kit::parse_value(text, WEIR_BOOL);
    case WEIR_HOLDS_INTEGER: return kit::parse_value(text, WEIR_INT64);
    case WEIR_HOLDS_DURATION: return Value::of(WEIR_INT64, parse_duration(text));
    case WEIR_HOLDS_TYPE: return Value(kit::parse_type(text));
    case WEIR_HOLDS_PATH: return Value::of_text(absolute_path(text, node.place.document->folder));
    default: break;
  }
  const std::vector<std::string> choices = split(from_abi(property.choices), ' ');
  if (!choices.empty() && !std::ranges::contains(choices, text)) {
    throw Error("'{}' cannot be {}", name_of(property), kit::in_quotes(text))
        .hint("{}", kit::suggest(text, choices, "choices"));
  }
  return Value::of_text(text);
}

bool flag(const YamlNode& map, std::string_view key) {
  try {
    return kit::parse_value(text_of(map, key), WEIR_BOOL).as<bool>();
  } catch (const Error&) {
    return false;  // the loader has reported it
  }
}

std::string read_secret(const YamlNode& source) {
  const YamlNode& where = source.children.at(0);
  try {
    if (where.key == "from_env") {
      const char* text = std::getenv(where.text.c_str());
      // Schedulers set a secret that they lack to nothing.
      if (text == nullptr || *text == '\0')
        throw Error("the environment variable {} is {}", where.text, text == nullptr ? "not set" : "empty")
            .hint("set it for this run");
      return text;
    }
    const std::string path = absolute_path(where.text, where.place.document->folder);
    if (kit::require_file(path).stamp.size > max_secret_size)
      throw Error("'{}' is larger than {} KiB", path, max_secret_size >> 10)
          .hint("check that it holds only the secret");
    std::string text = kit::File(path, kit::File::Mode::read).read_all();
    if (text.starts_with(kit::byte_order_mark)) text.erase(0, kit::byte_order_mark.size());
    text.erase(text.find_last_not_of("\r\n") + 1);
    if (text.empty()) throw Error("'{}' is empty", path).hint("put the secret in it");
    return text;
  } catch (Error& error) {
    throw error.at(&where);
  }
}

bool SettingsLoader::has_kind(const YamlNode& node, Kind kind, std::string_view what) {
  return diagnostics_.attempt({}, [&] { require_kind(node, kind, what); });
}

std::span<YamlNode> SettingsLoader::entries_of(YamlNode* map) {
  if (map == nullptr || map->kind == Kind::empty || !has_kind(*map, Kind::map, format("'{}'", map->key)))
    return {};
  return map->children;
}

void SettingsLoader::load_secret_source(YamlNode& map) {
  const std::string_view key = map.children.size() == 1 ? std::string_view(map.children[0].key) : "";
  for (const weir_property* property : keys_of("secret")) {
    if (name_of(*property) == key) return load_scalar(map.children[0], *property);
  }
  throw Error("'{}' must be one value, or say where a secret is kept", map.key)
      .at(&map)
      .hint("write {from_env: NAME} or {from_file: PATH}");
}

const weir_extension* SettingsLoader::resolve_type(YamlNode& map, std::string_view kind,
                                                   const std::string& subject) {
  const YamlNode* type = map.find("type");
  try {
    if (type == nullptr || type->kind != Kind::scalar) {
      throw Error("it has no 'type'").at(&map).hint("{}", kit::suggest("", registry_.types(kind), "types"));
    }
    map.extension = &registry_.require(kind, type->text);
  } catch (Error& error) {
    diagnostics_.error(error.at(type).within(subject));
  }
  return map.extension;
}

void SettingsLoader::report_unknown(const YamlNode& node, const std::vector<const weir_property*>& known,
                                    const std::string& subject) {
  std::vector<std::string> names;
  for (const weir_property* property : known) {
    if (property->holds != WEIR_HOLDS_NAMED_EXTENSION) {
      names.emplace_back(name_of(*property));
      continue;
    }
    for (const std::string& type : registry_.types(from_abi(property->extension_kind))) names.push_back(type);
  }
  diagnostics_.error(Error("{} has no setting '{}'", subject, node.key)
                         .hint("{}", kit::suggest(node.key, names, "settings")),
                     node.key_place);
}

bool SettingsLoader::load(YamlNode& map, PropertyList own, PropertyList common, const std::string& subject) {
  const size_t earlier_errors = diagnostics_.error_count();
  std::vector<const weir_property*> known(own.begin(), own.end());
  known.insert(known.end(), common.begin(), common.end());
  const auto takes = [this](const weir_property& property, const std::string& key) {
    return property.holds == WEIR_HOLDS_NAMED_EXTENSION
               ? registry_.has(from_abi(property.extension_kind), key)
               : name_of(property) == key;
  };

  std::vector<std::string> unknown;
  for (const YamlNode& child : map.children) {
    if (std::ranges::any_of(known,
                            [&](const weir_property* property) { return takes(*property, child.key); }))
      continue;
    report_unknown(child, known, subject);
    unknown.push_back(child.key);
  }
  for (const weir_property* property : known) {
    const auto is_given = [&](const YamlNode& child) { return takes(*property, child.key); };
    auto given = std::ranges::find_if(map.children, is_given);
    if (given == map.children.end() && property->fallback.data != nullptr) {
      YamlNode fallback;
      fallback.kind = Kind::scalar;
      fallback.place = map.place;
      fallback.key = name_of(*property);
      fallback.text = from_abi(property->fallback);
      given = map.children.insert(given, std::move(fallback));
    }
    if (given != map.children.end()) {
      const auto second = std::find_if(std::next(given), map.children.end(), is_given);
      if (second != map.children.end()) {
        diagnostics_.error(
            Error("{} has both '{}' and '{}'", subject, given->key, second->key).hint("keep one"),
            second->key_place);
      }
      load_value(*given, *property, subject);
      map.is_constant = map.is_constant && given->is_constant;
    } else if (has_flag(*property, WEIR_PROPERTY_REQUIRED) && !kit::closest(name_of(*property), unknown)) {
      const bool is_choice = property->holds == WEIR_HOLDS_NAMED_EXTENSION;
      const std::string wanted = is_choice
                                     ? "one of " + join(registry_.types(from_abi(property->extension_kind)))
                                     : format("'{}'", name_of(*property));
      diagnostics_.error(Error("{} needs {}", subject, wanted).hint("{}", from_abi(property->description)),
                         map.place);
    }
  }
  return diagnostics_.error_count() == earlier_errors;
}

void SettingsLoader::load_value(YamlNode& node, const weir_property& property, const std::string& subject) {
  const auto attempt = [&](const YamlNode& where, const auto& step) {
    try {
      step();
    } catch (Error& error) {
      diagnostics_.error(error.at(&where).within(subject));
    }
  };
  attempt(node, [&] {
    if (property.holds == WEIR_HOLDS_TASKS || property.shapes == 0) return;
    if (property.holds == WEIR_HOLDS_EXTENSIONS) return load_extensions(node, property, subject);
    if (property.holds == WEIR_HOLDS_NAMED_EXTENSION) {
      const weir_extension& extension = registry_.require(from_abi(property.extension_kind), node.key);
      load_group(node, properties_of(extension), subject);
      node.extension = &extension;
      return;
    }
    if (property.holds == WEIR_HOLDS_SETTINGS) return load_group(node, shared_keys_of(property), subject);
    if (has_flag(property, WEIR_PROPERTY_SECRET) && node.kind == Kind::map) {
      node.is_constant = false;
      load_secret_source(node);
      try {
        add_secret(read_secret(node));
      } catch (const Error&) {
        // Only a task that needs it fails.
      }
      return;
    }
    fit_shape(node, property);
    if (node.kind == Kind::scalar) return load_scalar(node, property);
    for (YamlNode& item : node.children) {
      attempt(item, [&] { load_entry(item, property); });
      node.is_constant = node.is_constant && item.is_constant;
    }
  });
  node.property = &property;
}

void SettingsLoader::load_entry(YamlNode& entry, const weir_property& property) const {
  if (entry.kind != Kind::map || !has_flag(property, WEIR_PROPERTY_RECORDS))
    return load_scalar(entry, property);
  for (YamlNode& field : entry.children) {
    load_scalar(field, property);
    entry.is_constant = entry.is_constant && field.is_constant;
  }
}

void SettingsLoader::load_scalar(YamlNode& node, const weir_property& property) const {
  require_kind(node, Kind::scalar,
               node.key.empty() ? format("each entry of '{}'", name_of(property)) : format("'{}'", node.key));
  node.property = &property;
  if (has_flag(property, WEIR_PROPERTY_SECRET) && !has_template(node.text)) add_secret(node.text);
  if (property.holds == WEIR_HOLDS_EXPRESSION || property.holds == WEIR_HOLDS_ROW_EXPRESSION ||
      property.holds == WEIR_HOLDS_ROWS) {
    refuse_text_read_as_number(node.text);
    node.parts = std::make_shared<Template>(parse_as_expression(node.text));
  } else if (has_template(node.text)) {
    if (has_flag(property, WEIR_PROPERTY_FIXED) || property.holds == WEIR_HOLDS_CONNECTION ||
        property.holds == WEIR_HOLDS_VARIABLE) {
      throw Error("'{}' is needed before anything runs, so it cannot hold ${{ }}", name_of(property))
          .hint("write the value itself");
    }
    node.parts = std::make_shared<Template>(
        parse_template(node.text, property.holds == WEIR_HOLDS_SQL || property.holds == WEIR_HOLDS_ROW_SQL));
    node.is_constant = false;
  } else if (property.holds == WEIR_HOLDS_CONNECTION && package_.find_connection(node.text) == nullptr) {
    std::vector<std::string> names;
    for (const auto& entry : package_.connections) names.push_back(entry.first);
    throw Error("there is no connection '{}'", node.text)
        .hint("{}", kit::suggest(node.text, names, "connections"));
  } else {
    setting_value(node, Value::of_text(node.text));
  }
}

void SettingsLoader::load_group(YamlNode& node, PropertyList keys, const std::string& subject) {
  for (const weir_property* key : keys) {
    if (node.kind != Kind::map && has_flag(*key, WEIR_PROPERTY_SHORTHAND))
      wrap(node, Kind::map, name_of(*key));
  }
  require_kind(node, Kind::map, format("'{}'", node.key));
  load(node, keys, {}, format("{}: '{}'", subject, node.key));
}

void SettingsLoader::load_extensions(YamlNode& list, const weir_property& property,
                                     const std::string& subject) {
  const PropertyList listed = keys_of("listed");
  std::vector<const weir_property*> common(listed.begin(), listed.end());
  common.insert(common.end(), property.shared, property.shared + property.shared_count);

  const std::string_view kind = from_abi(property.extension_kind);
  require_kind(list, Kind::list, format("'{}'", list.key));
  for (YamlNode& item : list.children) {
    require_kind(item, Kind::map, format("each {}", kind));
    const std::string title = format("{}: {} '{}'", subject, kind, text_of(item, "name"));
    if (const weir_extension* extension = resolve_type(item, kind, title)) {
      load(item, properties_of(*extension), common, format("{} ({})", title, from_abi(extension->type)));
    }
  }
}

}  // namespace weir::core
