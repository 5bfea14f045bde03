#include "document.hpp"

#include <weir/kit/os.hpp>
#include <weir/kit/utf8.hpp>

#include <libxml/parserInternals.h>

#include <cstdarg>
#include <mutex>

namespace xml {

namespace kit = weir::kit;
using weir::Error;

void start_libxml() {
  static std::once_flag once;
  std::call_once(once, [] {
    xmlInitParser();
    xmlSetExternalEntityLoader(xmlNoNetExternalEntityLoader);
  });
}

Error described(const xmlError& error) {
  const std::string words = kit::printable(weir::trim(error.message == nullptr ? "" : error.message));
  return error.line > 0 ? Error("line {}: {}", error.line, words) : Error("{}", words);
}

Error entity_refusal(std::string_view name) {
  return Error("it declares the entity {}, and those are never expanded", kit::in_quotes(name))
      .hint("if you trust the file, expand them first with xmllint --noent --dropdtd");
}

Complaints::Complaints() {
  start_libxml();
  xmlSetGenericErrorFunc(this, print);
  xmlSetStructuredErrorFunc(this, [](void* self, xmlErrorPtr error) {
    constexpr size_t most_lines = 5;
    std::vector<std::string>& lines = static_cast<Complaints*>(self)->lines_;
    if (error->level >= XML_ERR_ERROR && lines.size() < most_lines)
      lines.push_back(described(*error).message());
  });
}

Complaints::~Complaints() {
  xmlSetGenericErrorFunc(nullptr, nullptr);
  xmlSetStructuredErrorFunc(nullptr, nullptr);
}

// NOLINTNEXTLINE(modernize-avoid-variadic-functions): libxml2 calls it
void Complaints::print(void* self, const char* pattern, ...) {
  std::array<char, 512> text{};
  va_list values;
  va_start(values, pattern);
  std::vsnprintf(text.data(), text.size(), pattern, values);
  va_end(values);
  std::string& printed = static_cast<Complaints*>(self)->printed_;
  if (printed.size() < 2 * text.size()) printed += text.data();
}

std::string Complaints::text() const {
  std::vector<std::string> all = lines_;
  for (const std::string& line : weir::split(printed_, '\n')) all.push_back(kit::printable(line));
  return weir::join(all, "; ");
}

Document read_document(const weir::Located<weir::Path>& path, Trust trust) {
  constexpr uint64_t most_bytes = uint64_t{256} << 20;
  const kit::File file(path.value.text, kit::File::Mode::read);
  if (file.status().stamp.size > most_bytes)
    throw Error("'{}' is larger than 256 MiB", path.value)
        .at(path.node)
        .hint("read it with xml_source, which streams");
  const std::string bytes = file.read_all();
  const Complaints complaints;
  Document document(xmlReadMemory(bytes.data(), static_cast<int>(bytes.size()), path.value.text.c_str(),
                                  nullptr,
                                  XML_PARSE_NONET | XML_PARSE_BIG_LINES | XML_PARSE_NOCDATA |
                                      (trust == Trust::code ? XML_PARSE_NOENT : 0)));
  if (!document || !complaints.is_empty()) {
    throw Error("{}: {}", path.value, bytes.empty() ? "it is empty" : complaints.text())
        .at(path.node)
        .of_kind(WEIR_PROBLEM_DATA)
        .hint("it must be whole, well-formed XML");
  }
  for (xmlNode* node = document->intSubset == nullptr ? nullptr : document->intSubset->children;
       node != nullptr; node = node->next) {
    if (trust == Trust::data && node->type == XML_ENTITY_DECL)
      throw entity_refusal(text_of(node->name))
          .within(path.value.text)
          .at(path.node)
          .of_kind(WEIR_PROBLEM_DATA);
  }
  return document;
}

}  // namespace xml
