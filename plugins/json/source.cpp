#include <weir/kit/nested_source.hpp>
#include <weir/kit/utf8.hpp>

#include "destination.hpp"
#include "record_cutter.hpp"

#include <simdjson.h>

namespace json {
namespace {

namespace kit = weir::kit;
namespace ondemand = simdjson::ondemand;
using kit::PathMatch;
using kit::PathStep;

// The parser leaves a bare word to whoever asks for its value.
bool is_number(std::string_view word) {
  const auto is_part = [](char c) {
    return (c >= '0' && c <= '9') || c == '-' || c == '+' || c == '.' || (c | ' ') == 'e';
  };
  return std::ranges::all_of(word, is_part) || word == "NaN" || word.ends_with("Infinity");
}

class RecordReader {
 public:
  RecordReader(const PathStep& root, kit::Sightings& sightings, kit::TextRows& rows, char decimal_mark)
      : root_(root),
        rows_(rows),
        filler_(root, rows.columns.size(), sightings),
        decimal_mark_(decimal_mark) {}

  void read(std::string_view record, uint64_t line) {
    static thread_local ondemand::parser parser;
    try {
      if (record[0] == '{' || record[0] == '[') {
        ondemand::document document =
            parser.iterate(record.data(), record.size(), record.size() + simdjson::SIMDJSON_PADDING);
        visit(document.get_value(), {&root_});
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
  void descend(ondemand::value value, PathMatch match) {
    if (match.step == nullptr) return;
    if (!match.step->is_unnested) return visit(value, match);
    if (value.type() != ondemand::json_type::array) return visit_lone_element(value, match);
    // An empty list is a value too.
    filler_.count_empty_value();
    for (auto element : value.get_array()) {
      visit(element.value(), match);
      filler_.end_element(match);
    }
  }

  // Some writers leave the brackets off a list of one.
  void visit_lone_element(ondemand::value value, PathMatch list) {
    const size_t values_before = filler_.value_count();
    visit(value, list);
    if (filler_.value_count() == values_before)
      filler_.spoil(weir::format("'{}' is not a list, nor an object that has a column", list.step->name));
    filler_.end_element(list);
  }

  void visit(ondemand::value value, PathMatch match) {
    const PathStep& step = *match.step;
    const std::string_view word = value.raw_json_token();
    if (word[0] == '"') return set_scalar(match, rows_.keep(value.get_string()));
    if (word[0] != '{' && word[0] != '[') return visit_word(weir::trim(word), match);
    if (!step.columns.empty()) {
      if (!step.steps.empty())
        filler_.spoil(weir::format("'{}' cannot be read both whole and in parts", step.name));
      return filler_.set(match, rows_.keep(weir::trim(simdjson::to_json_string(value).value())));
    }
    if (word[0] == '{') {
      bool is_empty = true;
      for (ondemand::field field : value.get_object()) {
        const PathMatch inner = filler_.find(match, field.unescaped_key());
        descend(field.value(), inner);
        is_empty = false;
      }
      if (is_empty && &step != &root_) filler_.count_empty_value();
      return;
    }
    size_t index = 0;
    const bool takes_elements = std::ranges::any_of(step.steps, [](const PathStep& inner) {
      return inner.name.find_first_not_of("0123456789") == std::string::npos;
    });
    for (auto element : value.get_array()) {
      if (!takes_elements)
        filler_.spoil("it has a list where a key is sought; set 'unnest', or put an index in the path");
      descend(element.value(), filler_.find(match, std::to_string(index++)));
    }
  }

  void visit_word(std::string_view word, PathMatch match) {
    if (word == "null") return filler_.set(match, kit::TextRows::null);
    if (word == "true" || word == "false") return set_scalar(match, rows_.keep(word));
    if (!is_number(word)) throw simdjson::simdjson_error(simdjson::TAPE_ERROR);
    set_scalar(match, rows_.keep_number(word, decimal_mark_));
  }

  void set_scalar(PathMatch match, kit::Cell value) {
    if (match.step->columns.empty() && value.size > 0) refuse_scalar(*match.step, value);
    filler_.set(match, value);
  }

  void refuse_scalar(const PathStep& step, kit::Cell value) {
    filler_.spoil(weir::format("'{}' has {} where '{}' is sought within it; check 'from' and 'unnest'",
                               step.name, kit::in_quotes(rows_.block.text().substr(value.offset, value.size)),
                               step.steps.front().name));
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
    spec.field("null_is_empty", &Source::null_is_empty_)
        .fallback("false")
        .doc("Whether null at 'rows' is an empty list even beside other keys, which may tell of an error.");
  }

 private:
  struct Piece : kit::FilePiece {
    Piece(const Source& owner, kit::Sightings& seen, Records cut)
        : source(owner), sightings(seen), records(std::move(cut)) {}

    void read(kit::TextRows& rows) override {
      RecordReader reader(source.root(), sightings, rows, source.decimal_mark());
      for (const Records::Span& span : records.spans)
        reader.read({&records.text[span.offset], span.size}, span.line);
    }

    const Source& source;
    kit::Sightings& sightings;
    Records records;
  };

  struct Cutter : kit::PieceCutter {
    Cutter(Source& owner, const kit::File& file)
        : source(owner),
          sightings(owner.watch(file)),
          cutter(file, owner.rows_path(), owner.null_is_empty_) {}

    std::unique_ptr<kit::FilePiece> next() override {
      Records records = cutter.next(source.piece_size());
      return records.spans.empty() ? nullptr : std::make_unique<Piece>(source, sightings, std::move(records));
    }

    const Source& source;
    kit::Sightings& sightings;
    RecordCutter cutter;
  };

  std::unique_ptr<kit::PieceCutter> start(const weir::Context& /*context*/, const kit::File& file) override {
    return std::make_unique<Cutter>(*this, file);
  }

  bool null_is_empty_ = false;
};

}  // namespace
}  // namespace json

WEIR_PLUGIN("json", WEIR_VERSION, json::Source, weir::Group<json::declare_destination>)
