// XPath on a document in memory.
#pragma once

#include "document.hpp"

#include <libxml/xpath.h>

#include <map>

namespace xml {

using Namespaces = std::vector<weir::Named<std::string>>;

class XPath {
 public:
  // The root's own prefixes need not be given.
  XPath(xmlDoc& document, const Namespaces& namespaces);

  std::vector<xmlNode*> nodes(const weir::Located<std::string>& path) const;
  // NULL if it finds no node. Several are an error.
  weir::Value value(const std::string& path, weir::Node setting, xmlNode* from) const;

 private:
  // How the document's elements of one name are written.
  struct NameUse {
    std::string_view uri;           // a namespace that some are in
    bool has_no_namespace = false;  // some others
    bool is_overlooked = false;     // some have no prefix in the file, and none in the package
  };

  Owned<xmlXPathObject, xmlXPathFreeObject> evaluate(const std::string& path, weir::Node setting,
                                                     xmlNode* from) const;
  void note_names(xmlNode& element, const Namespaces& namespaces);
  void require_prefixes(const std::string& path, weir::Node setting) const;

  Owned<xmlXPathContext, xmlXPathFreeContext> context_;
  std::map<std::string_view, NameUse> names_;
};

}  // namespace xml
