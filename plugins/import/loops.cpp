#include <weir/kit/sql_text.hpp>

#include "connections.hpp"
#include "tasks.hpp"

namespace ssis {

namespace {

bool mentions(const Element& part, const Texts& names) {
  bool is_named = false;
  part.each_text([&](const std::string& text) {
    const std::string lower = weir::ascii_lower(text);
    for (const std::string& name : names) is_named = is_named || has(lower, name);
  });
  return is_named;
}

// Each way to refer to the variable, or to a variable or connection manager that depends on it.
Texts carriers_of(const Element& root, const std::string& variable) {
  Texts names{weir::ascii_lower(variable), weir::ascii_lower('@' + variable.substr(variable.rfind(':') + 1))};
  std::set<const Element*> seen;
  for (size_t count = 0; count < names.size();) {
    count = names.size();
    root.walk([&](const Element& part) {
      const bool is_variable = part.tag == "Variable";
      const std::string own =
          is_variable ? part.get("Namespace") + "::" + part.name() : '[' + part.name() + ']';
      if (!(is_variable || part.tag == "ConnectionManager") || !(own == variable || mentions(part, names)) ||
          !seen.insert(&part).second)
        return;
      for (const std::string& name :
           {own, part.get("DTSID", own), is_variable ? '@' + part.name() : part.name()})
        names.push_back(weir::ascii_lower(name));
    });
  }
  return names;
}

// Whether a task outside the loop could see what the last pass left in one of these.
bool is_used_outside(const Element& part, const Element& loop, const Texts& names) {
  if (&part == &loop || kit::is_among(part.tag, {"Variable", "ConnectionManager", "DesignTimeProperties"}))
    return false;
  return mentions(part, names) || std::ranges::any_of(part.children, [&](const Element& child) {
           return is_used_outside(child, loop, names);
         });
}

// Returns how a full path becomes the item.
std::string add_files(Package& package, const Element& enumerator, Yaml& out) {
  Element saved;
  for (const Element& property : enumerator.data().children)
    saved.attributes.insert(property.attributes.begin(), property.attributes.end());
  Yaml& files = out["files"];
  files["folder"] = package.path(package.property(enumerator, "Directory", saved.get("Folder"))).setting();
  const Value pattern = package.property(enumerator, "FileSpec", saved.get("FileSpec", "*"));
  if (pattern.text != "*.*" && pattern.text != "*")
    files["pattern"] = pattern.is_expression ? pattern.setting() : replaced(pattern.text, "[", "[[]");
  if (saved.is("Recurse")) files["recurse"] = "true";
  const int64_t retrieval = saved.number("FileNameRetrievalType");
  if (retrieval != 0) return retrieval == 1 ? "FILE_NAME({})" : "FILE_STEM({})";
  return package.searches_for_backslashes ? R"(REPLACE({}, "/", "\\"))" : "{}";
}

Yaml items_of(const Element& enumerator) {
  Yaml items = Texts();
  enumerator.walk([&items](const Element& row) {
    if (row.tag != "FEIEItem") return;
    Yaml& item = items.push();
    for (const Element& cell : row.children)
      item[format("column_{}", item.entries().size() + 1)] = Value{cell.get("Value")}.setting();
  });
  return items;
}

Yaml nodes_of(Package& package, const Element& list) {
  const std::string source = list.get("OuterXPathSourceType", "DirectInput");
  if (list.get("EnumerationType") != "NodeText" || list.get("SourceType") != "FileConnection" ||
      source == "FileConnection")
    throw Error("it loops over XML nodes, and not over the text of those in a file")
        .hint("use foreach with nodes");
  Yaml nodes;
  nodes["path"] =
      package.path(path_of(package, require_manager(package, list.get("SourceDocument"), "FILE"))).setting();
  const std::string xpath = list.get("OuterXPathString");
  nodes["xpath"] = (source == "Variable" ? package.read(xpath) : Value{xpath}).setting();
  return nodes;
}

}  // namespace

Yaml convert_for(Package& package, const Element& loop) {
  Yaml out;
  out["type"] = "for";
  if (!weir::trim(loop.get("InitExpression")).empty())
    out["init"] = package.assignment(loop.get("InitExpression"));
  out["while"] = package.expression(loop.get("EvalExpression"));
  if (!weir::trim(loop.get("AssignExpression")).empty())
    out["next"] = package.assignment(loop.get("AssignExpression"));
  return out;
}

Yaml convert_foreach(Package& package, const Element& loop, Yaml& first) {
  const Element& enumerator = loop.first("ForEachEnumerator");
  const std::string kind = enumerator.get("CreationName");
  Yaml out;
  out["type"] = "foreach";
  const bool is_of_files = has(kind, "ForEachFileEnumerator");
  std::string shaping = "{}";
  if (is_of_files) {
    shaping = add_files(package, enumerator, out);
  } else if (has(kind, "ForEachItemEnumerator")) {
    out["items"] = items_of(enumerator);
  } else if (has(kind, "ForEachADOEnumerator") && enumerator.data().get("EnumType") != "EnumerateTables") {
    out["rows"] = package.variable(enumerator.data().get("VarName"));
  } else if (has(kind, "ForEachNodeListEnumerator")) {
    out["nodes"] = nodes_of(package, enumerator.data());
  } else {
    throw Error("it loops over {}", kind.empty() ? "nothing" : kind.substr(0, kind.find(',')))
        .hint("use foreach with items, rows or nodes");
  }
  Package::require_all_used(enumerator);

  const std::vector<const Element*> mappings = loop.all("ForEachVariableMapping");
  const bool is_direct =
      shaping == "{}" && (!is_of_files || mappings.size() == 1) &&
      std::ranges::none_of(mappings, [&](const Element* mapping) {
        return is_used_outside(package.root, loop, carriers_of(package.root, mapping->get("VariableName")));
      });
  if (mappings.empty() || is_of_files)
    out["as"] = is_direct && is_of_files ? package.variable(mappings[0]->get("VariableName"))
                                         : package.new_name(is_of_files ? "file" : "item");
  if (mappings.empty() && !is_of_files) out["as"] = Yaml::of_names({{out["as"].text(), "#1"}});
  for (const Element* mapping : mappings) {
    const std::string reference = mapping->get("VariableName");
    const std::string variable = package.variable(reference);
    const std::string own = is_direct     ? variable
                            : is_of_files ? out["as"].text()
                                          : package.new_name(variable + "_of_pass");
    if (!is_of_files) out["as"][own] = format("#{}", mapping->number("ValueIndex") + 1);
    if (is_direct) continue;
    if (!is_of_files) out["variables"][own]["type"] = package.type_of(reference).string();
    first["name"] = "Take the item";
    first["type"] = "expression";
    first["set"][variable] = replaced(shaping, "{}", '@' + own);
  }
  return out;
}

}  // namespace ssis
