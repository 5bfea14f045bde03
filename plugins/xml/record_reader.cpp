#include "record_reader.hpp"

#include "document.hpp"

#include <strings.h>

namespace xml {

namespace kit = weir::kit;
using kit::PathMatch;
using kit::PathStep;

RecordReader::RecordReader(const PathStep& root, size_t width, kit::Sightings& sightings, Nested nested)
    : rows(width), root_(root), sightings_(sightings), nested_(nested) {}

bool RecordReader::repeats_record_name(std::string_view name) const {
  return name.size() == record_name_.size() &&
         strncasecmp(name.data(), record_name_.data(), name.size()) == 0;
}

void RecordReader::open(std::string_view name, Attributes attributes, uint64_t line) {
  PathMatch match;
  if (elements_.empty()) {
    record_name_ = name;
  } else {
    Element& parent = elements_.back();
    parent.has_children = true;
    if (parent.wants_text) end_run(parent);
    if (parent.match.step != nullptr) match = filler_->find(parent.match, name);
  }
  if (match.step == nullptr &&
      (elements_.empty() || (nested_ != Nested::skip && repeats_record_name(name)))) {
    match = {&root_};
    start_record(line);
  }
  Element& element = elements_.emplace_back();
  element.match = match;
  if (match.step == nullptr) return;
  element.text_start = element.run_start = text_.size();
  element.wants_text =
      !match.step->columns.empty() || match.step->own_text != nullptr || match.step->all_text != nullptr;
  wanting_text_ += element.wants_text ? 1 : 0;
  read_attributes(element, attributes);
}

void RecordReader::read_attributes(Element& element, Attributes attributes) {
  for (size_t i = 0; i < attributes.size(); i += attribute_fields) {
    const std::string_view value(reinterpret_cast<const char*>(attributes[i + 3]),
                                 static_cast<size_t>(attributes[i + 4] - attributes[i + 3]));
    const std::string key = "@" + std::string(text_of(attributes[i]));
    if (key == "@nil" && (value == "true" || value == "1")) {
      element.is_nil = true;
    } else if (const PathMatch attribute = filler_->find(element.match, key); attribute.step != nullptr) {
      filler_->set(attribute, rows.keep(value));
      if (attribute.step->is_unnested) filler_->end_element(attribute);
    }
  }
}

void RecordReader::add_text(std::string_view text) {
  if (wanting_text_ > 0) text_ += text;
  const PathStep* step = elements_.back().match.step;
  if (step != nullptr && !step->steps.empty() && !weir::trim(text).empty())
    sightings_.note(*step, kit::Sightings::has_content);
}

void RecordReader::close() {
  Element& element = elements_.back();
  const PathStep* step = element.match.step;
  if (element.wants_text) {
    set_texts(element);
    if (--wanting_text_ == 0) text_.clear();
  } else if (step != nullptr && step != &root_ && !element.has_children) {
    filler_->count_empty_value();
  }
  if (step != nullptr && step->is_unnested) filler_->end_element(element.match);
  if (step == &root_) end_record();
  elements_.pop_back();
  if (!elements_.empty()) elements_.back().run_start = text_.size();
}

void RecordReader::end_run(Element& element) const {
  const std::string_view run = weir::trim(std::string_view(text_).substr(element.run_start));
  if (run.empty()) return;
  element.own_text = {static_cast<uint32_t>(run.data() - text_.data()), static_cast<uint32_t>(run.size())};
  ++element.own_runs;
}

// Run together, the texts of 5<tax>1</tax> would be 51. So that takes asking for.
void RecordReader::set_texts(Element& element) {
  const auto [step, looseness] = element.match;
  const kit::Cell all =
      element.is_nil ? kit::TextRows::null : rows.keep(std::string_view(text_).substr(element.text_start));
  kit::Cell own = all;
  if (element.has_children) {
    end_run(element);
    own = own_text_of(element);
  }
  if (!step->columns.empty()) filler_->set(element.match, step == &root_ ? own : all);
  for (const auto& [text, value] : {std::pair(step->own_text, own), {step->all_text, all}}) {
    if (text == nullptr) continue;
    sightings_.note(*text, kit::Sightings::present);
    filler_->set({text, looseness}, value);
  }
}

kit::Cell RecordReader::own_text_of(const Element& element) {
  const PathStep& step = *element.match.step;
  const bool is_record = &step == &root_;
  if (!is_record && !step.columns.empty()) {
    filler_->spoil(
        weir::format("<{}> has elements within it; end its path in 'from' with /text() for its own text, or "
                     "/string() for all",
                     step.name));
  } else if (element.own_runs > 1 && (step.own_text != nullptr || !step.columns.empty())) {
    filler_->spoil(
        weir::format("elements split the text of <{}>; for all of it, end its path in 'from' with /string()",
                     is_record ? record_name_ : step.name));
  }
  if (element.own_runs == 0) return kit::TextRows::null;
  return rows.keep(std::string_view(text_).substr(element.own_text.offset, element.own_text.size));
}

void RecordReader::start_record(uint64_t line) {
  constexpr size_t most_depth = 256;
  if (open_records_ == most_depth)
    throw weir::Error("line {}: its records are nested more than {} deep", line, most_depth);
  if (open_records_ == records_.size()) records_.push_back({{root_, rows.columns.size(), sightings_}});
  Record& record = records_[open_records_++];
  record.line = line;
  filler_ = &record.filler;
}

void RecordReader::end_record() {
  Record& record = records_[--open_records_];
  if (open_records_ == 0) return record.filler.end_record(rows, record.line);
  filler_ = &records_[open_records_ - 1].filler;
  // With none of the columns, it only shares the records' name.
  if (record.filler.value_count() == 0) return record.filler.clear();
  if (nested_ == Nested::fail)
    throw weir::Error("line {}: one <{}> lies within another", record.line, record_name_)
        .hint("set nested_records: read if it is a record too, or skip if it is not");
  record.filler.end_record(rows, record.line);
}

}  // namespace xml
