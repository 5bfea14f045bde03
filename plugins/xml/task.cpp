#include <weir/kit/file_target.hpp>

#include "declarations.hpp"
#include "xpath.hpp"

#include <libexslt/exslt.h>
#include <libxml/xmlschemas.h>
#include <libxslt/documents.h>
#include <libxslt/security.h>
#include <libxslt/transform.h>
#include <libxslt/variables.h>
#include <libxslt/xsltutils.h>

#include <mutex>

namespace xml {

namespace {

namespace kit = weir::kit;
using weir::Error;
using File = weir::Located<weir::Path>;

// By itself, document() takes a file that it cannot read for an empty one.
void require_documents() {
  static const xsltDocLoaderFunc load = xsltDocDefaultLoader;
  xsltSetLoaderFunc([](const xmlChar* uri, xmlDictPtr names, int options, void* user, xsltLoadType type) {
    xmlDoc* document = load(uri, names, options, user, type);
    if (document == nullptr && type == XSLT_LOAD_DOCUMENT) {
      auto* work = static_cast<xsltTransformContext*>(user);
      xsltTransformError(work, nullptr, work->inst, "document() cannot read %s; check its path and its XML\n",
                         uri);
      work->state = XSLT_STATE_STOPPED;
    }
    return document;
  });
}

struct Task {
  File path;
  File schema;
  std::vector<weir::Named<std::string>> into;
  Namespaces namespaces;
  File stylesheet;
  std::vector<weir::Named<std::string>> parameters;
  File destination;
  std::string if_exists;

  static void describe(weir::Spec<Task>& spec) {
    spec.type("xml")
        .summary("Validates an XML file, reads values from it, and transforms it, in that order.")
        .atomic();
    spec.field("path", &Task::path).required().doc("A file of up to 256 MiB. It must be well formed.");
    spec.field("schema", &Task::schema).doc("An XSD 1.0 file that it must satisfy.");
    spec.field("into", &Task::into)
        .keys_are_assigned()
        .doc("VARIABLE: XPATH. One that finds no node gives NULL.");
    spec.field("namespaces", &Task::namespaces).doc("PREFIX: URI, beside those of the root.");
    spec.field("stylesheet", &Task::stylesheet).doc("An XSLT 1.0 file to transform it with.");
    spec.field("parameters", &Task::parameters).doc("NAME: TEXT, for the stylesheet.");
    spec.field("destination", &Task::destination).doc("The file for the stylesheet's output.");
    kit::describe_if_exists(spec, &Task::if_exists);
  }

  void check(weir::Context& /*context*/) const {
    if ((stylesheet.node == nullptr) != (destination.node == nullptr))
      throw Error("'stylesheet' and 'destination' go together").hint("give both, or neither");
  }

  void validate(weir::Context& /*context*/) const {
    for (const File* file : {&path, &schema, &stylesheet}) {
      try {
        if (file->node) kit::require_file(file->value.text);
      } catch (Error& error) {
        throw error.at(file->node);
      }
    }
    if (destination.node) std::ignore = kit::FileTarget(destination, if_exists);
  }

  void run(weir::Context& context) const {
    const Document document = read_document(path);
    if (schema.node) require_valid(*document);
    const XPath finder(*document, namespaces);
    for (const auto& [variable, xpath, node] : into)
      context.set_variable(variable, finder.value(xpath, node, nullptr));
    if (!stylesheet.node) return;
    kit::FileTarget target(destination, if_exists);
    kit::File draft = target.stage(context);
    draft.write(transform(*document));
    draft.close();
    target.publish(context);
  }

  void require_valid(xmlDoc& document) const {
    const Document source = read_document(schema, Trust::code);
    const Complaints complaints;
    const Owned<xmlSchemaParserCtxt, xmlSchemaFreeParserCtxt> parser(xmlSchemaNewDocParserCtxt(source.get()));
    const Owned<xmlSchema, xmlSchemaFree> rules(xmlSchemaParse(parser.get()));
    if (!rules)
      throw Error("{}: {}", schema.value, complaints.text()).at(schema.node).hint("correct the schema");
    const Owned<xmlSchemaValidCtxt, xmlSchemaFreeValidCtxt> validator(xmlSchemaNewValidCtxt(rules.get()));
    if (xmlSchemaValidateDoc(validator.get(), &document) == 0) return;
    throw Error("{} does not satisfy its schema: {}", path.value, complaints.text())
        .of_kind(WEIR_PROBLEM_DATA)
        .hint("correct the file");
  }

  std::string transform(xmlDoc& document) const {
    Document source = read_document(stylesheet, Trust::code);
    // libxslt has one handler of errors for the whole process.
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    exsltRegisterAll();
    require_documents();
    Complaints complaints;
    xsltSetGenericErrorFunc(&complaints, Complaints::print);
    const auto failure = [&] {
      return Error("{}: {}", stylesheet.value, complaints.text()).at(stylesheet.node);
    };
    const Owned<xsltStylesheet, xsltFreeStylesheet> sheet(xsltParseStylesheetDoc(source.get()));
    if (!sheet) throw failure();
    std::ignore = source.release();

    // Nothing that it wrote by itself could be rolled back.
    const Owned<xsltSecurityPrefs, xsltFreeSecurityPrefs> limits(xsltNewSecurityPrefs());
    for (const auto option : {XSLT_SECPREF_WRITE_FILE, XSLT_SECPREF_CREATE_DIRECTORY,
                              XSLT_SECPREF_READ_NETWORK, XSLT_SECPREF_WRITE_NETWORK})
      xsltSetSecurityPrefs(limits.get(), option, xsltSecurityForbid);
    const Owned<xsltTransformContext, xsltFreeTransformContext> work(
        xsltNewTransformContext(sheet.get(), &document));
    xsltSetCtxtSecurityPrefs(limits.get(), work.get());
    for (const auto& [name, text, node] : parameters)
      xsltQuoteOneUserParam(work.get(), lend(name), lend(text));
    const Document result(
        xsltApplyStylesheetUser(sheet.get(), &document, nullptr, nullptr, nullptr, work.get()));
    xmlChar* bytes = nullptr;
    int size = 0;
    if (!result || work->state != XSLT_STATE_OK ||
        xsltSaveResultToString(&bytes, &size, result.get(), sheet.get()) != 0)
      throw failure();
    const std::unique_ptr<xmlChar, xmlFreeFunc> owned(bytes, xmlFree);
    return {reinterpret_cast<const char*>(bytes), static_cast<size_t>(size)};
  }
};

}  // namespace

weir::Declarations declare_task() { return weir::declare_all<Task>(); }

}  // namespace xml
