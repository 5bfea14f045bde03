// A workbook's parts, which are XML files in a zip archive.
#pragma once

#include <weir/error.hpp>

#include <zip.h>
#include <pugixml.hpp>

#include <cstring>
#include <memory>

namespace excel {

using Archive = std::shared_ptr<zip_t>;

Archive open_zip(const std::string& path);

class Part {
 public:
  Part(const Archive& archive, const std::string& name);
  static bool exists(const Archive& archive, const std::string& name);

  // Adds up to `size` bytes. Returns false at the end.
  bool read(std::string& text, size_t size);
  // For a small one.
  pugi::xml_document parse();

 private:
  Archive archive_;
  std::string name_;
  std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file_;
};

// Cuts the elements of a part's one long list into runs, which can then be parsed apart.
class ElementRuns {
 public:
  ElementRuns(Part part, std::string_view list, std::string_view element);

  // About `size` bytes of whole elements; empty at the end.
  std::string next(size_t size);
  bool has_ended() const { return has_ended_; }
  // With the prefix that this file gives it, such as <x:row.
  const std::string& opening() const { return opening_; }

 private:
  void read_more(size_t size);

  Part part_;
  std::string text_;
  std::string opening_;
  std::string closing_;
  std::string list_closing_;
  bool has_ended_ = false;
};

// The run's text must outlast the result.
pugi::xml_document parse_run(std::string& run);

// Some writers give every name a prefix.
inline std::string_view local_name(const char* name) {
  const char* colon = std::strchr(name, ':');
  return colon == nullptr ? name : colon + 1;
}

inline pugi::xml_node child_of(pugi::xml_node parent, std::string_view name) {
  return parent.find_child([name](pugi::xml_node child) { return local_name(child.name()) == name; });
}

weir::Error damaged(std::string_view why);

}  // namespace excel
