// SSIS's files as one kind of tree, whatever their format version.
#pragma once

#include <weir/error.hpp>

#include <map>
#include <memory>
#include <set>

namespace pugi {
class xml_node;
class xml_document;
}  // namespace pugi

namespace weir::kit {}

namespace ssis {

namespace kit = weir::kit;
using weir::Error;
using weir::format;
using Texts = std::vector<std::string>;

// Prefixes are dropped, properties become attributes, and a list's entries belong to what holds the list.
struct Element {
  std::string tag;
  std::string text;
  std::map<std::string, std::string> attributes;
  std::map<std::string, std::string> expressions;  // by the property that each sets
  std::vector<Element> children;

  // What has been asked for, so that nothing is dropped unseen. An expression's name starts with =.
  mutable std::set<std::string> asked;

  std::string get(const std::string& attribute, std::string_view otherwise = "") const;
  bool is(const std::string& attribute, bool otherwise = false) const;
  int64_t number(const std::string& attribute, int64_t otherwise = 0) const;
  // With each _xHHHH_ decoded.
  std::string decoded(const std::string& attribute) const;
  std::string name() const { return get(attributes.contains("ObjectName") ? "ObjectName" : "name"); }
  // By which others in a data flow refer to it.
  std::string id() const { return get(attributes.contains("refId") ? "refId" : "id"); }

  std::vector<const Element*> all(std::string_view child_tag) const;
  // These give an empty element if there is none.
  const Element& first(std::string_view child_tag) const;
  // What is in its ObjectData.
  const Element& data() const;

  // Each of its own texts in which a variable could be named.
  template <class Visit>
  void each_text(const Visit& visit) const {
    visit(text);
    for (const auto& [key, value] : attributes) visit(value);
    for (const auto& [key, value] : expressions) visit(value);
  }

  // It and all within it.
  template <class Visit>
  void walk(const Visit& visit) const {
    visit(*this);
    for (const Element& child : children) child.walk(visit);
  }

  // As it was written, without secrets or compiled code.
  std::string source() const;

  std::shared_ptr<const pugi::xml_document> document;
  void* node = nullptr;
};

Element parse_xml(std::string_view bytes);

bool has(std::string_view text, std::string_view part);
bool same_name(std::string_view a, std::string_view b);
std::string replaced(std::string text, std::string_view from, std::string_view to);

}  // namespace ssis
