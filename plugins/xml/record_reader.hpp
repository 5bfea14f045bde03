// Makes rows of a record's elements, as the parser comes to them.
#pragma once

#include <weir/kit/nested_source.hpp>

#include <libxml/xmlstring.h>

#include <deque>

namespace xml {

// For each: its name, prefix, namespace, and the start and end of its value.
using Attributes = std::span<const xmlChar*>;
inline constexpr size_t attribute_fields = 5;

// What to do with a record that lies within another.
enum class Nested : uint8_t { fail, read, skip };

class RecordReader {
 public:
  RecordReader(const weir::kit::PathStep& root, size_t width, weir::kit::Sightings& sightings, Nested nested);

  bool is_in_record() const { return !elements_.empty(); }

  // The name must outlast the element.
  void open(std::string_view name, Attributes attributes, uint64_t line);
  void add_text(std::string_view text);
  void close();

  weir::kit::TextRows rows;

 private:
  struct Element {
    weir::kit::PathMatch match;
    size_t text_start = 0;
    size_t run_start = 0;  // of the text since its last child
    weir::kit::Cell own_text{0, 0};
    uint32_t own_runs = 0;  // that are not blank
    bool wants_text = false;
    bool has_children = false;
    bool is_nil = false;
  };
  struct Record {
    weir::kit::RecordFiller filler;
    uint64_t line = 0;
  };

  bool repeats_record_name(std::string_view name) const;
  void start_record(uint64_t line);
  void end_record();
  void read_attributes(Element& element, Attributes attributes);
  void end_run(Element& element) const;
  void set_texts(Element& element);
  weir::kit::Cell own_text_of(const Element& element);

  const weir::kit::PathStep& root_;
  weir::kit::Sightings& sightings_;
  Nested nested_;
  std::string_view record_name_;
  std::deque<Record> records_;  // one for each depth of nesting, kept for the next
  size_t open_records_ = 0;
  weir::kit::RecordFiller* filler_ = nullptr;  // of the innermost
  std::vector<Element> elements_;
  std::string text_;
  size_t wanting_text_ = 0;
};

}  // namespace xml
