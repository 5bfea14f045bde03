#include "authoring.hpp"

#include <nlohmann/json.hpp>

namespace authoring {

namespace {

using Json = nlohmann::ordered_json;
using Properties = std::vector<const weir_property*>;
using weir::from_abi;

Properties properties_of(const weir_extension& type) {
  return {type.properties, type.properties + type.property_count};
}
Properties shared_of(const weir_property& property) {
  return {property.shared, property.shared + property.shared_count};
}
Properties operator+(Properties first, const Properties& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Json reference(std::string_view name) { return {{"$ref", weir::format("#/definitions/{}", name)}}; }
Json of_type(std::string_view type) { return {{"type", type}}; }
Json list_of(const Json& item) { return {{"type", "array"}, {"items", item}}; }
Json map_of(const Json& value) { return {{"type", {"object", "null"}}, {"additionalProperties", value}}; }
Json any_of(const std::vector<Json>& choices) {
  return choices.size() == 1 ? choices[0] : Json{{"anyOf", choices}};
}
Json scalar() { return {{"type", {"string", "number", "boolean"}}}; }

// As YAML would read it.
Json literal(std::string_view text) {
  const Json value = Json::parse(text, nullptr, false);
  return value.is_number() || value.is_boolean() ? value : Json(text);
}

class SchemaWriter {
 public:
  explicit SchemaWriter(const weir::Declarations& declarations) : declarations_(declarations) {}

  Json write() {
    definitions_["secret"] = object(keys("secret"));
    definitions_["secret"]["minProperties"] = definitions_["secret"]["maxProperties"] = 1;
    Json tasks = typed("task", keys("task"));
    definitions_["task"] = std::move(tasks);
    Json schema{{"$schema", "http://json-schema.org/draft-07/schema#"}, {"title", "A weir package"}};
    schema.update(object(keys("package")));
    schema["definitions"] = definitions_;
    return schema;
  }

 private:
  weir::Declarations of_kind(std::string_view kind) const {
    weir::Declarations found = declarations_;
    std::erase_if(found, [kind](const weir_extension* type) { return from_abi(type->kind) != kind; });
    return found;
  }

  Properties keys(std::string_view name) const {
    for (const weir_extension* type : of_kind("keys")) {
      if (from_abi(type->type) == name) return properties_of(*type);
    }
    return {};
  }

  // An object whose other keys depend on its `type`.
  Json typed(std::string_view kind, const Properties& common) const {
    Json schema = object(common);
    schema.erase("additionalProperties");
    schema["required"].push_back("type");
    Json& type_key = schema["properties"]["type"] = {{"enum", Json::array()}};
    Json cases = Json::array();
    for (const weir_extension* type : of_kind(kind)) {
      type_key["enum"].push_back(from_abi(type->type));
      type_key["enumDescriptions"].push_back(from_abi(type->summary));
      Json own = object(properties_of(*type));
      for (const weir_property* key : common)
        own["properties"].emplace(std::string(from_abi(key->name)), true);
      cases.push_back(
          {{"if", {{"properties", {{"type", {{"const", from_abi(type->type)}}}}}, {"required", {"type"}}}},
           {"then", own}});
    }
    if (!cases.empty()) schema["allOf"] = cases;
    return schema;
  }

  Json object(const Properties& properties) const {
    Json schema{{"type", "object"}, {"properties", Json::object()}, {"additionalProperties", false}};
    for (const weir_property* property : properties) {
      const std::string name(from_abi(property->name));
      const bool is_required = (property->flags & WEIR_PROPERTY_REQUIRED) != 0;
      if (property->holds == WEIR_HOLDS_NAMED_EXTENSION) {
        for (const weir_extension* type : of_kind(from_abi(property->extension_kind))) {
          const std::string key(from_abi(type->type));
          (schema["properties"][key] = group(properties_of(*type)))["description"] = from_abi(type->summary);
          if (is_required) schema["oneOf"].push_back({{"required", {key}}});
        }
        continue;
      }
      Json& entry = schema["properties"][name] = property->shapes == 0 ? free_form(name) : setting(*property);
      entry["description"] = from_abi(property->description);
      if (property->fallback.data != nullptr) entry["default"] = literal(from_abi(property->fallback));
      if (is_required) schema["required"].push_back(name);
    }
    return schema;
  }

  Json group(const Properties& properties) const {
    std::vector<Json> forms{object(properties)};
    for (const weir_property* property : properties) {
      if ((property->flags & WEIR_PROPERTY_SHORTHAND) != 0) forms.push_back(setting(*property));
    }
    return any_of(forms);
  }

  // The host's keys that declare no shape.
  Json free_form(std::string_view name) const {
    if (name == "parameters") return map_of(object(keys("parameter")));
    if (name == "connections") return map_of(typed("connector", keys("connection")));
    const Json value = any_of({scalar(), of_type("null")});
    if (name == "variables") return map_of(any_of({value, object(keys("variable"))}));
    if (name != "after") return any_of({value, reference("secret")});
    const Json constraint = any_of({scalar(), object(keys("constraint"))});
    return any_of({constraint, list_of(constraint)});
  }

  Json one_value(const weir_property& property) const {
    std::vector<Json> forms{property.holds == WEIR_HOLDS_BOOL      ? of_type("boolean")
                            : property.holds == WEIR_HOLDS_INTEGER ? of_type("integer")
                                                                   : scalar()};
    if (property.choices.size > 0) {
      forms[0] = {{"enum", Json::array()}};
      for (const std::string& choice : weir::split(from_abi(property.choices), ' '))
        forms[0]["enum"].push_back(literal(choice));
    }
    if (forms[0] != scalar() && (property.flags & WEIR_PROPERTY_FIXED) == 0)
      forms.push_back({{"type", "string"}, {"pattern", R"(\$\{\{)"}});
    if ((property.flags & WEIR_PROPERTY_SECRET) != 0) forms.push_back(reference("secret"));
    return any_of(forms);
  }

  Json setting(const weir_property& property) const {
    if (property.holds == WEIR_HOLDS_TASKS) return list_of(reference("task"));
    if (property.holds == WEIR_HOLDS_SETTINGS) return group(shared_of(property));
    if (property.holds == WEIR_HOLDS_EXTENSIONS)
      return list_of(typed(from_abi(property.extension_kind), keys("listed") + shared_of(property)));
    const Json one = one_value(property);
    const bool takes_assignment =
        property.holds == WEIR_HOLDS_EXPRESSION && (property.flags & WEIR_PROPERTY_KEYS_ASSIGNED) != 0;
    std::vector<Json> forms;
    if ((property.shapes & (WEIR_SHAPE_ONE | WEIR_SHAPE_LIST)) != 0 || takes_assignment) forms.push_back(one);
    if ((property.shapes & WEIR_SHAPE_LIST) != 0)
      forms.push_back(
          list_of((property.flags & WEIR_PROPERTY_RECORDS) != 0 ? any_of({one, map_of(one)}) : one));
    if ((property.shapes & WEIR_SHAPE_MAP) != 0) forms.push_back(map_of(one));
    return any_of(forms);
  }

  const weir::Declarations& declarations_;
  Json definitions_;
};

}  // namespace

std::string package_schema(const weir::Declarations& declarations) {
  return SchemaWriter(declarations).write().dump(1) + "\n";
}

}  // namespace authoring
