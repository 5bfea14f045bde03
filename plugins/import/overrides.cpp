#include "overrides.hpp"

namespace ssis {

namespace {

Element* child_named(Element& parent, std::string_view tag, std::string_view name) {
  for (Element& child : parent.children) {
    const std::string own = child.tag == "Parameter" ? child.get("Name") : child.name();
    if (child.tag == tag && (own == name || child.get("Namespace") + "::" + own == name)) return &child;
  }
  return nullptr;
}

// Takes "Collection[name]" off the start, if it is there.
std::optional<std::string> take_entry(std::string_view& path, std::string_view collection) {
  if (!same_name(path.substr(0, collection.size() + 1), format("{}[", collection))) return std::nullopt;
  const size_t end = path.ends_with(']') && collection == "Properties" ? path.size() - 1 : path.find("].");
  std::string name(
      path.substr(collection.size() + 1, std::min(end, path.size() - 1) - collection.size() - 1));
  path.remove_prefix(std::min(path.size(), std::min(end, path.size()) + 2));
  return name;
}

std::string property_in(std::string_view path) {
  return take_entry(path, "Properties").value_or(std::string(path));
}

bool set_value(Project& project, Element& package, Element& owner, const std::string& name,
               const std::string& value) {
  Element* parameter =
      name.starts_with("$Project::")   ? child_named(project.parameters, "Parameter", name.substr(10))
      : name.starts_with("$Package::") ? child_named(package, "PackageParameter", name.substr(10))
                                       : nullptr;
  if (parameter != nullptr) {
    parameter->attributes[parameter->tag == "Parameter" ? "Value" : "ParameterValue"] = value;
    return true;
  }
  Element* variable = child_named(owner, "Variable", name);
  Element* holder = variable == nullptr ? nullptr : child_named(*variable, "VariableValue", "");
  if (holder != nullptr) holder->text = value;
  return holder != nullptr;
}

bool set_connection(Project& project, Element& package, const std::string& name, const std::string& property,
                    const std::string& value) {
  auto* manager = const_cast<Element*>(find_connection(project, package, name));
  if (manager == nullptr || manager->data().tag.empty()) return false;
  auto& attributes = const_cast<Element&>(manager->data()).attributes;
  const std::map<std::string, std::string> keys{{"ServerName", "Data Source"},
                                                {"InitialCatalog", "Initial Catalog"},
                                                {"UserName", "User ID"},
                                                {"Password", "Password"}};
  if (property == "ConnectionString" || attributes.contains(property)) {
    attributes[property] = value;
  } else if (keys.contains(property)) {
    attributes["ConnectionString"] += format(";{}=\"{}\"", keys.at(property), replaced(value, "\"", "\"\""));
  } else if (property == "RetainSameConnection") {
    attributes["Retain"] = value;
  } else {
    return property == "Name" || property == "Description" || property == "ProtectionLevel";
  }
  return true;
}

}  // namespace

bool set_property(Project& project, Element& package, std::string_view path, const std::string& value) {
  if (path.starts_with('\\')) path.remove_prefix(1);
  if (!same_name(path.substr(0, 7), "Package")) return false;
  path.remove_prefix(7);
  Element* owner = &package;
  while (owner != nullptr && path.starts_with('\\')) {
    const size_t end = std::min(path.find_first_of("\\.", 1), path.size());
    owner = child_named(*owner, "Executable", path.substr(1, end - 1));
    path.remove_prefix(end);
  }
  if (owner == nullptr || !path.starts_with('.')) return false;
  path.remove_prefix(1);
  if (const auto name = take_entry(path, "Variables"))
    return (path.empty() || same_name(property_in(path), "Value")) &&
           set_value(project, package, *owner, *name, value);
  if (const auto name = take_entry(path, "Connections"))
    return set_connection(project, package, *name, property_in(path), value);
  const std::map<std::string, std::string> own{{"Disable", "Disabled"},
                                               {"DelayValidation", "DelayValidation"},
                                               {"MaximumErrorCount", "MaxErrorCount"},
                                               {"MaxConcurrentExecutables", "MaxConcurrentExecutables"}};
  const std::string property = property_in(path);
  auto& data = const_cast<Element&>(owner->data());
  if (own.contains(property)) owner->attributes[own.at(property)] = value;
  if (data.attributes.contains(property)) data.attributes[property] = value;
  return own.contains(property) || data.attributes.contains(property);
}

Texts apply_configuration_file(Project& project, Element& package, const std::string& path) {
  const Element file = read_xml(path);
  if (file.tag != "DTSConfiguration")
    throw Error("'{}' is not an SSIS configuration", path).hint("name a .dtsConfig file");
  Texts unused;
  for (const Element* entry : file.all("Configuration")) {
    if (!set_property(project, package, entry->get("Path"), entry->first("ConfiguredValue").text))
      unused.push_back(entry->get("Path"));
  }
  return unused;
}

}  // namespace ssis
