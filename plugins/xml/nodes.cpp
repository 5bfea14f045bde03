#include <weir/enumerator.hpp>
#include <weir/kit/os.hpp>
#include <weir/rows.hpp>

#include "declarations.hpp"
#include "xpath.hpp"

namespace xml {

namespace {

struct Nodes : weir::Enumerator {
  weir::Located<weir::Path> path;
  weir::Located<std::string> xpath;
  std::vector<weir::Named<std::string>> columns;
  Namespaces namespaces;

  static void describe(weir::Spec<Nodes>& spec) {
    spec.type("nodes").summary("The text of each node that an XPath finds.").no_side_effects();
    spec.field("path", &Nodes::path).required().doc("An XML file of up to 256 MiB.");
    spec.field("xpath", &Nodes::xpath).required().doc("In XPath 1.0.");
    spec.field("columns", &Nodes::columns).doc("NAME: XPATH from the node, for items that have columns.");
    spec.field("namespaces", &Nodes::namespaces).doc("PREFIX: URI, beside those of the root.");
  }

  void validate(weir::Context& /*context*/) const { weir::kit::require_file(path.value.text); }

  std::vector<weir::Value> list(weir::Context& /*context*/) override {
    const Document document = read_document(path);
    const XPath finder(*document, namespaces);
    auto wanted = columns;
    if (wanted.empty()) wanted.push_back({"text", ".", xpath.node});
    std::vector<std::string> names;
    for (const auto& column : wanted) names.push_back(column.name);
    weir::RowsWriter rows(names);
    for (xmlNode* node : finder.nodes(xpath)) {
      weir::Row row;
      for (const auto& column : wanted) row.push_back(finder.value(column.value, column.node, node));
      rows.add(row);
    }
    return {rows.value()};
  }
};

}  // namespace

weir::Declarations declare_nodes() { return weir::declare_all<Nodes>(); }

}  // namespace xml
