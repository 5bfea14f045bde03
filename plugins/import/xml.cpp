#include "xml.hpp"

#include "connection_string.hpp"

#include <pugixml.hpp>

#include <charconv>
#include <sstream>

namespace ssis {

namespace {

std::string local_name(std::string_view name) { return std::string(name.substr(name.rfind(':') + 1)); }

bool is_list(const std::string& tag) {
  static const std::set<std::string> lists{"CacheColumns",
                                           "Configurations",
                                           "ConnectionManagers",
                                           "EventHandlers",
                                           "Executables",
                                           "FlatFileColumns",
                                           "ForEachVariableMappings",
                                           "LogProviders",
                                           "PackageParameters",
                                           "Packages",
                                           "PrecedenceConstraints",
                                           "Properties",
                                           "Variables",
                                           "components",
                                           "connections",
                                           "externalMetadataColumns",
                                           "inputColumns",
                                           "inputs",
                                           "outputColumns",
                                           "outputs",
                                           "paths",
                                           "properties"};
  return lists.contains(tag);
}

Element convert(pugi::xml_node node, const std::shared_ptr<const pugi::xml_document>& document, int depth);

void adopt_children(Element& parent, pugi::xml_node node, int depth) {
  if (depth > 200) throw Error("its elements nest more than 200 deep").hint("check that SSIS wrote it");
  for (const pugi::xml_node child : node.children()) {
    if (child.type() != pugi::node_element) {
      if (node.internal_object() == parent.node) parent.text += child.value();
      continue;
    }
    if (is_list(local_name(child.name()))) {
      adopt_children(parent, child, depth + 1);
      continue;
    }
    Element made = convert(child, parent.document, depth + 1);
    const std::string name = made.get(made.tag == "property" ? "name" : "Name");
    if (made.tag == "PropertyExpression") {
      parent.expressions[name] = made.text;
    } else if (same_name(made.tag, "Property")) {
      // Only someone else's key could open it.
      const bool is_encrypted = made.is("Encrypted") || !made.get("Salt").empty() || !made.children.empty();
      parent.attributes[name] = is_encrypted ? "" : made.text;
    } else {
      parent.children.push_back(std::move(made));
    }
  }
}

Element convert(pugi::xml_node node, const std::shared_ptr<const pugi::xml_document>& document, int depth) {
  Element element;
  element.tag = local_name(node.name());
  element.document = document;
  element.node = node.internal_object();
  for (const pugi::xml_attribute attribute : node.attributes()) {
    if (!std::string_view(attribute.name()).starts_with("xmlns"))
      element.attributes[local_name(attribute.name())] = attribute.value();
  }
  adopt_children(element, node, depth);
  return element;
}

bool tells_of_secret(std::string_view text) {
  const std::string lower = weir::ascii_lower(text);
  return has(lower, "password") || has(lower, "pwd") || has(lower, "secret") || has(lower, "accountkey");
}

void scrub(pugi::xml_node node) {
  const std::string tag = local_name(node.name());
  bool is_secret = tells_of_secret(tag);
  bool is_compiled = tag == "BinaryItem";
  for (const pugi::xml_attribute attribute : node.attributes()) {
    const std::string name = weir::ascii_lower(local_name(attribute.name()));
    is_secret = is_secret || name == "sensitive" || (name == "name" && tells_of_secret(attribute.value()));
    is_compiled = is_compiled || std::string_view(attribute.value()) == "BinaryCode";
  }
  for (pugi::xml_attribute attribute : node.attributes()) {
    const bool is_value = same_name(local_name(attribute.name()), "Value");
    if ((is_secret && is_value) || tells_of_secret(attribute.name()) ||
        (has(attribute.value(), "=") && tells_of_secret(attribute.value())))
      attribute.set_value("***");
  }
  const bool only_names_one = tag == "PropertyExpression" && !has(node.child_value(), "\"");
  if (is_compiled || (is_secret && !only_names_one) || holds_password(node.child_value()))
    node.remove_children();
  for (const pugi::xml_node child : node.children()) scrub(child);
}

}  // namespace

std::string Element::get(const std::string& attribute, std::string_view otherwise) const {
  asked.insert(attribute);
  const auto found = attributes.find(attribute);
  return found == attributes.end() ? std::string(otherwise) : found->second;
}

bool Element::is(const std::string& attribute, bool otherwise) const {
  const std::string value = get(attribute);
  return value.empty() ? otherwise : value != "0" && !same_name(value, "false");
}

int64_t Element::number(const std::string& attribute, int64_t otherwise) const {
  const std::string value = get(attribute);
  std::from_chars(value.data(), value.data() + value.size(), otherwise);
  return otherwise;
}

std::string Element::decoded(const std::string& attribute) const {
  std::string value = get(attribute);
  for (size_t at = 0; (at = value.find("_x", at)) != std::string::npos && at + 7 <= value.size(); ++at) {
    unsigned code = 0;
    if (std::from_chars(&value[at + 2], &value[at + 6], code, 16).ptr == &value[at + 6] &&
        value[at + 6] == '_')
      value.replace(at, 7, pugi::as_utf8(std::wstring(1, static_cast<wchar_t>(code))));
  }
  return value;
}

std::vector<const Element*> Element::all(std::string_view child_tag) const {
  std::vector<const Element*> found;
  for (const Element& child : children) {
    if (child.tag == child_tag) found.push_back(&child);
  }
  return found;
}

const Element& Element::first(std::string_view child_tag) const {
  static const Element none;
  const std::vector<const Element*> found = all(child_tag);
  return found.empty() ? none : *found[0];
}

const Element& Element::data() const {
  const Element& holder = first("ObjectData");
  return holder.children.empty() ? holder : holder.children[0];
}

std::string Element::source() const {
  pugi::xml_document copy;
  scrub(copy.append_copy(pugi::xml_node(static_cast<pugi::xml_node_struct*>(node))));
  std::ostringstream out;
  copy.print(out, "  ");
  return out.str();
}

Element parse_xml(std::string_view bytes) {
  const auto document = std::make_shared<pugi::xml_document>();
  // SSIS relies on line breaks in attributes, and a value may be one space.
  constexpr unsigned options =
      (pugi::parse_default & ~pugi::parse_wconv_attribute) | pugi::parse_ws_pcdata_single;
  const pugi::xml_parse_result result = document->load_buffer(bytes.data(), bytes.size(), options);
  if (!result) {
    throw Error("it is not whole, well-formed XML: {} at byte {}", weir::ascii_lower(result.description()),
                result.offset)
        .hint("check that it is an SSIS file, and that all of it was copied");
  }
  return convert(document->document_element(), document, 0);
}

bool has(std::string_view text, std::string_view part) { return text.contains(part); }

bool same_name(std::string_view a, std::string_view b) {
  return weir::ascii_lower(a) == weir::ascii_lower(b);
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

}  // namespace ssis
