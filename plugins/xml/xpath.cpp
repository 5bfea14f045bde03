#include "xpath.hpp"

#include <weir/kit/utf8.hpp>

#include "name_tests.hpp"

#include <libxml/xpathInternals.h>

#include <charconv>
#include <cmath>

namespace xml {

namespace kit = weir::kit;
using weir::Error;

namespace {

// The library would write 3000000001 with an exponent.
std::string plain_digits(double number) {
  constexpr int sure_digits = 15;
  std::array<char, 400> text{};
  // It is binary, so 0.1 + 0.2 is a little over 0.3.
  if (number != std::trunc(number))
    std::from_chars(
        text.data(),
        std::to_chars(text.begin(), text.end(), number, std::chars_format::general, sure_digits).ptr, number);
  return {text.data(),
          std::to_chars(text.begin(), text.end(), number == 0 ? 0 : number, std::chars_format::fixed).ptr};
}

// How many texts it holds that are not blank, and that tags keep apart.
size_t count_texts(const xmlNode& element) {
  size_t count = 0;
  bool is_in_text = false;
  for (const xmlNode* child = element.children; child != nullptr; child = child->next) {
    if (child->type == XML_ELEMENT_NODE) {
      count += count_texts(*child);
      is_in_text = false;
    } else if (child->type == XML_TEXT_NODE && xmlIsBlankNode(child) == 0) {
      count += std::exchange(is_in_text, true) ? 0 : 1;
    }
  }
  return count;
}

}  // namespace

XPath::XPath(xmlDoc& document, const Namespaces& namespaces) : context_(xmlXPathNewContext(&document)) {
  for (const xmlNs* known = xmlDocGetRootElement(&document)->nsDef; known != nullptr; known = known->next) {
    if (known->prefix != nullptr) xmlXPathRegisterNs(context_.get(), known->prefix, known->href);
  }
  for (const auto& [prefix, uri, node] : namespaces)
    xmlXPathRegisterNs(context_.get(), lend(prefix), lend(uri));
  note_names(*xmlDocGetRootElement(&document), namespaces);
  std::erase_if(names_,
                [](const auto& name) { return name.second.has_no_namespace && !name.second.is_overlooked; });
}

void XPath::note_names(xmlNode& element, const Namespaces& namespaces) {
  NameUse& use = names_[text_of(element.name)];
  if (element.ns == nullptr) {
    use.has_no_namespace = true;
  } else if (!use.is_overlooked) {
    use.uri = text_of(element.ns->href);
    use.is_overlooked =
        element.ns->prefix == nullptr &&
        std::ranges::none_of(namespaces, [&](const auto& given) { return given.value == use.uri; });
  }
  for (xmlNode* child = xmlFirstElementChild(&element); child != nullptr;
       child = xmlNextElementSibling(child))
    note_names(*child, namespaces);
}

Owned<xmlXPathObject, xmlXPathFreeObject> XPath::evaluate(const std::string& path, weir::Node setting,
                                                          xmlNode* from) const {
  require_prefixes(path, setting);
  const Complaints complaints;
  context_->node = from == nullptr ? reinterpret_cast<xmlNode*>(context_->doc) : from;
  Owned<xmlXPathObject, xmlXPathFreeObject> result(xmlXPathEval(lend(path), context_.get()));
  if (!result)
    throw Error("{}: {}", kit::in_quotes(path), complaints.text())
        .at(setting)
        .hint("write it in XPath 1.0, and give its prefixes in 'namespaces'");
  return result;
}

// A plain name finds no element that is in a namespace, and that would pass for an empty list.
void XPath::require_prefixes(const std::string& path, weir::Node setting) const {
  if (names_.empty()) return;
  for (const std::string_view name : plain_element_names(path)) {
    const auto use = names_.find(name);
    if (use == names_.end()) continue;
    throw Error("<{}> is in a namespace, so {} would not find it", name, kit::in_quotes(path))
        .at(setting)
        .hint("set namespaces: {x: '{}'}, and write x:{}", kit::printable(use->second.uri), name);
  }
}

std::vector<xmlNode*> XPath::nodes(const weir::Located<std::string>& path) const {
  const auto result = evaluate(path.value, path.node, nullptr);
  if (result->type != XPATH_NODESET)
    throw Error("it gives a value, and not nodes").at(path.node).hint("write a path such as //order");
  const xmlNodeSet* set = result->nodesetval;
  std::vector<xmlNode*> found;
  for (int i = 0; set != nullptr && i < set->nodeNr; ++i) {
    // These are copies, which go with the result.
    if (set->nodeTab[i]->type == XML_NAMESPACE_DECL)
      throw Error("it cannot loop over namespaces").at(path.node);
    found.push_back(set->nodeTab[i]);
  }
  return found;
}

weir::Value XPath::value(const std::string& path, weir::Node setting, xmlNode* from) const {
  const auto result = evaluate(path, setting, from);
  const int count = result->type != XPATH_NODESET ? 1 : xmlXPathNodeSetGetLength(result->nodesetval);
  if (count == 0) return weir::Value(WEIR_STRING);
  if (count > 1) {
    throw Error("{} finds {} nodes", kit::in_quotes(path), count)
        .at(setting)
        .of_kind(WEIR_PROBLEM_DATA)
        .hint("for the first, write (PATH)[1]");
  }
  if (result->type == XPATH_NUMBER && std::isfinite(result->floatval)) {
    constexpr double first_inexact = 0x1p53;
    if (std::abs(result->floatval) < first_inexact)
      return weir::Value::of_text(plain_digits(result->floatval));
    throw Error("{} gives a number too large for XPath to keep its last digits", kit::in_quotes(path))
        .at(setting)
        .of_kind(WEIR_PROBLEM_DATA)
        .hint("select the node itself, or add the numbers up in a data flow");
  }
  const xmlNode* node = result->type == XPATH_NODESET ? result->nodesetval->nodeTab[0] : nullptr;
  if (node != nullptr && node->type == XML_ELEMENT_NODE && count_texts(*node) > 1) {
    throw Error("{} finds <{}>, whose texts would run together", kit::in_quotes(path), text_of(node->name))
        .at(setting)
        .of_kind(WEIR_PROBLEM_DATA)
        .hint(
            "select one of them, as with PATH/text(), or all with string(PATH); a loop does so in 'columns'");
  }
  const std::unique_ptr<xmlChar, xmlFreeFunc> text(xmlXPathCastToString(result.get()), xmlFree);
  return weir::Value::of_text(text_of(text.get()));
}

}  // namespace xml
