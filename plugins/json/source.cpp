#include <weir/kit/nested_source.hpp>
#include <weir/kit/utf8.hpp>

#include "destination.hpp"
#include "record_cutter.hpp"

#include <simdjson.h>

namespace json {
namespace {

namespace kit = weir::kit;
namespace ondemand = simdjson::ondemand;
using kit::PathStep;

// The parser leaves a bare word to whoever asks for its value.
bool is_number(std::string_view word) {
  const auto is_part = [](char c) {
    return (c >= '0' && c <= '9') || c == '-' || c == '+' || c == '.' || (c | ' ') == 'e';
  };
  return std::all_of(word.begin(), word.end(), is_part) || word == "NaN" || word.ends_with("Infinity");
}

class RecordReader {
 public:
  RecordReader(const PathStep& root, kit::TextRows& rows, char decimal_mark)
      : root_(root), rows_(rows), filler_(root, rows.columns.size()), decimal_mark_(decimal_mark) {}

  void read(std::string_view record, uint64_t line) {
    static thread_local ondemand::parser parser;
    try {
      if (record[0] == '{' || record[0] == '[') {
        ondemand::document document =
            parser.iterate(record.data(), record.size(), record.size() + simdjson::SIMDJSON_PADDING);
        visit(document.get_value(), root_);
        if (document.current_location().error() == simdjson::SUCCESS)
          filler_.spoil("more follows the record on its line");
      } else {
        filler_.spoil(weir::format("{} is not an object or a list", kit::in_quotes(record)));
      }
    } catch (const simdjson::simdjson_error& error) {
      const bool is_encoding = error.error() == simdjson::UTF8_ERROR;
      filler_.spoil(
          weir::format("{} is not valid {}", kit::in_quotes(record), is_encoding ? "UTF-8" : "JSON"));
    }
    filler_.end_record(rows_, line);
  }

 private:
  void descend(ondemand::value value, const PathStep* step) {
    if (step == nullptr) return;
    if (!step->is_unnested) return visit(value, *step);
    if (value.type() != ondemand::json_type::array) {
      visit(value, *step);
      return filler_.end_element();
    }
    for (const ondemand::value element : value.get_array()) {
      visit(element, *step);
      filler_.end_element();
    }
  }

  void visit(ondemand::value value, const PathStep& step) {
    const std::string_view word = value.raw_json_token();
    if (word[0] == '"') return filler_.set(step, rows_.keep(value.get_string()));
    if (word[0] != '{' && word[0] != '[') return visit_word(weir::trim(word), step);
    if (!step.columns.empty()) {
      if (!step.steps.empty())
        filler_.spoil(weir::format("'{}' cannot be read both whole and in parts", step.name));
      return filler_.set(step, rows_.keep(weir::trim(simdjson::to_json_string(value).value())));
    }
    if (word[0] == '{') {
      for (ondemand::field field : value.get_object()) {
        const PathStep* inner = step.find(field.unescaped_key());
        descend(field.value(), inner);
      }
      return;
    }
    size_t index = 0;
    const bool takes_elements = std::any_of(step.steps.begin(), step.steps.end(), [](const PathStep& inner) {
      return inner.name.find_first_not_of("0123456789") == std::string::npos;
    });
    for (const ondemand::value element : value.get_array()) {
      if (!takes_elements)
        filler_.spoil("it has a list where a key is sought; set 'unnest', or put an index in the path");
      descend(element, step.find(std::to_string(index++)));
    }
  }

  void visit_word(std::string_view word, const PathStep& step) {
    if (word == "null") return filler_.set(step, kit::TextRows::null);
    if (word == "true" || word == "false") return filler_.set(step, rows_.keep(word));
    if (!is_number(word)) throw simdjson::simdjson_error(simdjson::TAPE_ERROR);
    filler_.set(step, rows_.keep_number(word, decimal_mark_));
  }

  const PathStep& root_;
  kit::TextRows& rows_;
  kit::RecordFiller filler_;
  char decimal_mark_;
};

class Source : public kit::NestedSource {
 public:
  static void describe(weir::Spec<Source>& spec) {
    spec.type("json_source").summary("Reads a list of JSON records, or JSON Lines.");
    describe_paths(spec, "The path to the list of records, such as data/orders. By default, the top level.");
  }

 private:
  struct Piece : kit::FilePiece {
    Piece(const Source& owner, Records cut) : source(owner), records(std::move(cut)) {}

    void read(kit::TextRows& rows) override {
      source.root().was_seen = true;
      RecordReader reader(source.root(), rows, source.decimal_mark());
      for (const Records::Span& span : records.spans)
        reader.read({&records.text[span.offset], span.size}, span.line);
    }

    const Source& source;
    Records records;
  };

  struct Cutter : kit::PieceCutter {
    Cutter(const Source& owner, const kit::File& file) : source(owner), cutter(file, owner.rows_path()) {}

    std::unique_ptr<kit::FilePiece> next() override {
      Records records = cutter.next(source.piece_size());
      return records.spans.empty() ? nullptr : std::make_unique<Piece>(source, std::move(records));
    }

    const Source& source;
    RecordCutter cutter;
  };

  std::unique_ptr<kit::PieceCutter> start(const weir::Context& /*context*/, const kit::File& file) override {
    return std::make_unique<Cutter>(*this, file);
  }
};

}  // namespace
}  // namespace json

WEIR_PLUGIN("json", WEIR_VERSION, json::Source, weir::Group<json::declare_destination>)
