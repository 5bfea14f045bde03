#include <weir/kit/header.hpp>
#include <weir/kit/nested_source.hpp>
#include <weir/kit/utf8.hpp>

#include "declarations.hpp"
#include "document.hpp"

#include <libxml/SAX2.h>

namespace xml {
namespace {

namespace kit = weir::kit;
using kit::PathStep;
using weir::Error;

struct Piece : kit::FilePiece {
  explicit Piece(kit::TextRows found) : rows(std::move(found)) {}
  void read(kit::TextRows& target) override { target = std::move(rows); }
  kit::TextRows rows;
};

// XML can only be parsed from its start, so all that is left to do in parallel is to convert.
class Cutter : public kit::PieceCutter {
 public:
  Cutter(const weir::Context& context, const kit::File& file, const PathStep& root, size_t width,
         std::vector<std::string> path, size_t piece_size)
      : context_(context),
        file_(file),
        root_(root),
        path_(std::move(path)),
        block_(piece_size, '\0'),
        rows_(width),
        filler_(root, width) {
    std::erase(path_, "");
    start_libxml();
    xmlSAXHandler handler{};
    handler.initialized = XML_SAX2_MAGIC;
    handler.startElementNs = [](void* self, const xmlChar* name, const xmlChar*, const xmlChar*, int,
                                const xmlChar**, int count, int, const xmlChar** attributes) {
      guarded(self, [&](Cutter& cutter) {
        cutter.open(text_of(name), {attributes, 5 * static_cast<size_t>(count)});
      });
    };
    handler.endElementNs = [](void* self, const xmlChar*, const xmlChar*, const xmlChar*) {
      guarded(self, [](Cutter& cutter) { cutter.close(); });
    };
    handler.characters = handler.ignorableWhitespace =
        handler.cdataBlock = [](void* self, const xmlChar* text, int size) {
          guarded(self, [&](Cutter& cutter) {
            cutter.add_text({reinterpret_cast<const char*>(text), static_cast<size_t>(size)});
          });
        };
    handler.entityDecl = [](void* self, const xmlChar* name, int, const xmlChar*, const xmlChar*, xmlChar*) {
      guarded(self, [&](Cutter&) { throw entity_refusal(text_of(name)); });
    };
    handler.serror = [](void* self, xmlErrorPtr error) {
      if (error->level >= XML_ERR_ERROR || error->code == XML_WAR_UNDECLARED_ENTITY)
        guarded(self, [&](Cutter&) { throw described(*error).hint("it must be whole, well-formed XML"); });
    };
    parser_.reset(xmlCreatePushParserCtxt(&handler, this, nullptr, 0, nullptr));
    // No entity is declared, so only &amp; and its like are replaced.
    xmlCtxtUseOptions(parser_.get(), XML_PARSE_NOENT | XML_PARSE_NONET | XML_PARSE_HUGE);
  }

  std::unique_ptr<kit::FilePiece> next() override {
    while (!has_ended_ && ready_.empty()) {
      context_.stop_if_cancelled();
      const size_t size = file_.read_at(offset_, block_.data(), block_.size());
      offset_ += size;
      has_ended_ = size == 0;
      if (offset_ - record_offset_ > kit::most_record_bytes &&
          (!within_.empty() || offset_ - event_offset_ > kit::most_record_bytes))
        throw Error("line {}: the record is longer than 64 MiB", line_)
            .hint("if it holds the records, set 'rows' to their name");
      const int status =
          xmlParseChunk(parser_.get(), block_.data(), static_cast<int>(size), has_ended_ ? 1 : 0);
      if (failure_) throw Error(*failure_);
      if (status != 0) throw Error("it cannot be read as XML").hint("check the encoding that it declares");
      if (has_ended_) end_file();
    }
    if (ready_.empty()) return nullptr;
    std::unique_ptr<Piece> piece = std::move(ready_.front());
    ready_.pop_front();
    return piece;
  }

 private:
  struct Open {
    const PathStep* step;  // null if no column is within it
    size_t text_start;
    bool is_nil;
  };

  template <class Body>
  static void guarded(void* self, Body body) noexcept {
    auto& cutter = *static_cast<Cutter*>(self);
    try {
      if (!cutter.failure_) body(cutter);
    } catch (...) {
      cutter.failure_ = Error::current();
    }
  }

  // Whether the open elements end in these steps of the path.
  bool is_at(size_t steps) const {
    const auto same = [](const std::string& step, const std::string& name) {
      return step == name || kit::loosened(step) == kit::loosened(name);
    };
    return above_.size() >= steps &&
           std::equal(path_.begin(), path_.begin() + steps, above_.end() - steps, same);
  }

  bool starts_record(std::string_view name) {
    // Only an empty list may have no record: otherwise a slip in the path would lose every row.
    if (path_.size() > 1 ? is_at(path_.size() - 1) : above_.size() == 1) has_other_elements_ = true;
    constexpr size_t most_depth = 256;
    if (above_.size() == most_depth) throw Error("its elements are nested more than {} deep", most_depth);
    above_.emplace_back(name);
    has_list_ = has_list_ || path_.size() < 2 || is_at(path_.size() - 1);
    if (!path_.empty()) return is_at(path_.size());
    if (above_.size() == 2 && record_name_.empty()) record_name_ = name;
    if (above_.size() == 2 && record_name_ != name)
      throw Error("its root has both <{}> and <{}>", record_name_, name)
          .hint("set 'rows' to the name of the records");
    return above_.size() == 2;
  }

  void open(std::string_view name, std::span<const xmlChar*> attributes) {
    event_offset_ = offset_;
    const PathStep* step = &root_;
    if (!within_.empty()) {
      step = within_.back().step == nullptr ? nullptr : within_.back().step->find(name);
    } else if (starts_record(name)) {
      line_ = static_cast<uint64_t>(xmlSAX2GetLineNumber(parser_.get()));
      record_offset_ = offset_;
      has_records_ = true;
    } else {
      return;
    }
    Open& element = within_.emplace_back(Open{step, text_.size(), false});
    if (step == nullptr) return;
    wanting_text_ += step->columns.empty() ? 0 : 1;
    // Each is its name, prefix, namespace, and the start and end of its value.
    for (size_t i = 0; i < attributes.size(); i += 5) {
      const std::string_view value(reinterpret_cast<const char*>(attributes[i + 3]),
                                   static_cast<size_t>(attributes[i + 4] - attributes[i + 3]));
      const std::string key = "@" + std::string(text_of(attributes[i]));
      element.is_nil = element.is_nil || (key == "@nil" && (value == "true" || value == "1"));
      if (const PathStep* attribute = step->find(key)) filler_.set(*attribute, rows_.keep(value));
    }
  }

  void add_text(std::string_view text) {
    if (wanting_text_ > 0) text_ += text;
  }

  void close() {
    if (within_.empty()) return above_.pop_back();
    const Open element = within_.back();
    within_.pop_back();
    if (element.step != nullptr && !element.step->columns.empty()) {
      filler_.set(*element.step, element.is_nil
                                     ? kit::TextRows::null
                                     : rows_.keep(std::string_view(text_).substr(element.text_start)));
      if (--wanting_text_ == 0) text_.clear();
    }
    if (element.step != nullptr && element.step->is_unnested) filler_.end_element();
    if (!within_.empty()) return;
    above_.pop_back();
    filler_.end_record(rows_, line_);
    if (rows_.block.text().size() + rows_.size() * rows_.columns.size() * sizeof(kit::Cell) >= block_.size())
      end_piece();
  }

  void end_piece() {
    ready_.push_back(std::make_unique<Piece>(std::exchange(rows_, kit::TextRows(rows_.columns.size()))));
  }

  void end_file() {
    end_piece();
    if (has_records_) root_.was_seen = true;
    if (has_records_ || (has_list_ && !has_other_elements_)) return;
    throw Error("it has no <{}>", weir::join(path_, "><"))
        .hint("check 'rows'; if its list may be empty, write LIST/{}", path_.back());
  }

  weir::Context context_;
  const kit::File& file_;
  const PathStep& root_;
  std::vector<std::string> path_;
  std::string block_;
  Owned<xmlParserCtxt, xmlFreeParserCtxt> parser_;
  uint64_t offset_ = 0;
  uint64_t record_offset_ = 0;
  uint64_t event_offset_ = 0;
  bool has_ended_ = false;
  std::optional<Error> failure_;

  std::vector<std::string> above_;  // the open elements, down to the record's own
  std::string record_name_;
  bool has_list_ = false;
  bool has_other_elements_ = false;
  bool has_records_ = false;

  std::vector<Open> within_;  // from the record's own on
  uint64_t line_ = 1;
  std::string text_;
  size_t wanting_text_ = 0;
  kit::TextRows rows_;
  kit::RecordFiller filler_;
  std::list<std::unique_ptr<Piece>> ready_;
};

class Source : public kit::NestedSource {
 public:
  static void describe(weir::Spec<Source>& spec) {
    spec.type("xml_source").summary("Reads the elements and attributes of XML records.");
    describe_paths(
        spec,
        "The records' name, perhaps below others, such as orders/order. By default, the root's children.");
  }

 private:
  std::unique_ptr<kit::PieceCutter> start(const weir::Context& context, const kit::File& file) override {
    return std::make_unique<Cutter>(context, file, root(), columns().size(), rows_path(), piece_size());
  }
};

}  // namespace
}  // namespace xml

WEIR_PLUGIN("xml", WEIR_VERSION, xml::Source, weir::Group<xml::declare_destination>,
            weir::Group<xml::declare_nodes>, weir::Group<xml::declare_task>)
