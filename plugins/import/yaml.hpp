// YAML as a person would write it.
#pragma once

#include "xml.hpp"

#include <list>

namespace ssis {

class Yaml {
 public:
  Yaml() = default;
  Yaml(std::string text) : shape_(Shape::scalar), text_(std::move(text)) {}
  Yaml(const char* text) : Yaml(std::string(text)) {}
  Yaml(const Texts& texts);
  // Pairs are NEW_NAME and NAME. It is a list if none is renamed.
  static Yaml of_names(const std::vector<std::pair<std::string, std::string>>& pairs);

  // Adds the key if it is missing. One that is never given a value is not written.
  Yaml& operator[](const std::string& key);
  Yaml& push(Yaml entry);
  Yaml& push() { return push(Yaml()); }
  // Adds another map's keys.
  void merge(const Yaml& other);

  bool is_set() const;
  const std::string& text() const { return text_; }
  const std::list<Yaml>& entries() const { return entries_; }
  std::string document() const;

  std::string comment;

 private:
  enum class Shape : uint8_t { nothing, scalar, list, map };

  std::optional<std::string> on_one_line(bool is_inside) const;
  void write(std::string& out, size_t indent) const;
  void write_entries(std::string& out, size_t indent, bool continues_line) const;

  Shape shape_ = Shape::nothing;
  std::string text_;
  Texts keys_;
  std::list<Yaml> entries_;  // a reference to one outlasts the adding of others
};

}  // namespace ssis
