// A whole XML document in memory.
#pragma once

#include <weir/spec.hpp>

#include <libxml/parser.h>

namespace xml {

template <auto Free>
struct Freeing {
  void operator()(auto* pointer) const { Free(pointer); }
};
template <class T, auto Free>
using Owned = std::unique_ptr<T, Freeing<Free>>;

using Document = Owned<xmlDoc, xmlFreeDoc>;

inline std::string_view text_of(const xmlChar* text) {
  return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}
inline const xmlChar* lend(const std::string& text) { return reinterpret_cast<const xmlChar*>(text.c_str()); }

// Before any other use of the library. From then on it fetches nothing from a network.
void start_libxml();

weir::Error described(const xmlError& error);
weir::Error entity_refusal(std::string_view name);

// While one lives, it takes what the library would print on this thread.
class Complaints {
 public:
  Complaints();
  Complaints(const Complaints&) = delete;
  Complaints& operator=(const Complaints&) = delete;
  ~Complaints();

  // For the older interfaces, whose context is the Complaints.
  static void print(void* self, const char* pattern, ...);

  bool is_empty() const { return lines_.empty() && printed_.empty(); }
  // The first few.
  std::string text() const;

 private:
  std::vector<std::string> lines_;
  std::string printed_;
};

// A file that declares entities is refused, unless it is the package author's own.
enum class Trust : uint8_t { data, code };
Document read_document(const weir::Located<weir::Path>& path, Trust trust = Trust::data);

}  // namespace xml
