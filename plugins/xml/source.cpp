#include <weir/kit/nested_source.hpp>
#include <weir/kit/utf8.hpp>

#include "declarations.hpp"
#include "document.hpp"
#include "record_reader.hpp"

#include <libxml/SAX2.h>

namespace xml {
namespace {

namespace kit = weir::kit;
using weir::Error;

struct Piece : kit::FilePiece {
  explicit Piece(kit::TextRows found) : rows(std::move(found)) {}
  void read(kit::TextRows& target) override { target = std::move(rows); }
  kit::TextRows rows;
};

// XML can only be parsed from its start, so all that is left to do in parallel is to convert.
class Cutter : public kit::PieceCutter {
 public:
  Cutter(const weir::Context& context, const kit::File& file, RecordReader reader,
         std::vector<std::string> path, size_t piece_size)
      : context_(context),
        file_(file),
        path_(std::move(path)),
        block_(piece_size, '\0'),
        reader_(std::move(reader)) {
    std::erase(path_, "");
    start_libxml();
    xmlSAXHandler handler{};
    handler.initialized = XML_SAX2_MAGIC;
    handler.startElementNs = [](void* self, const xmlChar* name, const xmlChar*, const xmlChar*, int,
                                const xmlChar**, int count, int, const xmlChar** attributes) {
      guarded(self, [&](Cutter& cutter) {
        cutter.open(text_of(name), {attributes, attribute_fields * static_cast<size_t>(count)});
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
      if (offset_ == 0) throw Error("it is empty").hint("for no records, it must have an empty root");
      if (offset_ - record_offset_ > kit::most_record_bytes &&
          (reader_.is_in_record() || offset_ - event_offset_ > kit::most_record_bytes))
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
      return step == name || kit::loose_key(step) == kit::loose_key(name);
    };
    return above_.size() >= steps &&
           std::equal(path_.begin(), path_.begin() + steps, above_.end() - steps, same);
  }

  // Whether the innermost open element is one that would hold the records.
  bool is_at_list() const { return path_.size() > 1 ? is_at(path_.size() - 1) : above_.size() == 1; }

  bool starts_record(std::string_view name) {
    // Only an empty list may have no record: otherwise a slip in the path would lose every row.
    if (!has_records_ && is_at_list()) has_other_elements_ = true;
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

  uint64_t line() const { return static_cast<uint64_t>(xmlSAX2GetLineNumber(parser_.get())); }

  void open(std::string_view name, Attributes attributes) {
    event_offset_ = offset_;
    if (reader_.is_in_record()) return reader_.open(name, attributes, line());
    if (starts_record(name)) {
      line_ = line();
      record_offset_ = offset_;
      has_records_ = true;
      return reader_.open(name, attributes, line_);
    }
    // Those with a namespace, such as xsi:schemaLocation, are not data.
    for (size_t i = 0; above_.size() == 1 && i < attributes.size(); i += attribute_fields)
      root_has_attributes_ = root_has_attributes_ || attributes[i + 2] == nullptr;
    if (above_.size() == 1) root_name_ = name;
  }

  void add_text(std::string_view text) {
    if (reader_.is_in_record()) return reader_.add_text(text);
    if (!has_records_ && list_text_.empty() && is_at_list()) list_text_ = weir::trim(text);
  }

  void close() {
    if (reader_.is_in_record()) reader_.close();
    if (reader_.is_in_record()) return;
    above_.pop_back();
    const kit::TextRows& rows = reader_.rows;
    if (rows.block.text().size() + rows.size() * rows.columns.size() * sizeof(kit::Cell) >= block_.size())
      end_piece();
  }

  void end_piece() {
    ready_.push_back(
        std::make_unique<Piece>(std::exchange(reader_.rows, kit::TextRows(reader_.rows.columns.size()))));
  }

  void end_file() {
    end_piece();
    if (has_records_) return;
    const std::string record = path_.empty() ? "RECORD" : path_.back();
    if (!has_list_ || has_other_elements_)
      throw Error("it has no <{}>", weir::join(path_, "><"))
          .hint("check 'rows'; if its list may be empty, write LIST/{}", record);
    if (!list_text_.empty())
      throw Error("it has no records, but the text {}", kit::in_quotes(list_text_))
          .hint("check that it is the right file; if its root is the one record, set rows: {}", root_name_);
    // It could be a report of an error, unless 'rows' names it as the list.
    if (root_has_attributes_ && path_.size() < 2)
      throw Error("it has no records, but <{}> has attributes", root_name_)
          .hint("set rows: {}/{} if that is an empty list, or rows: {} if it is the one record", root_name_,
                record, root_name_);
  }

  weir::Context context_;
  const kit::File& file_;
  std::vector<std::string> path_;
  std::string block_;
  Owned<xmlParserCtxt, xmlFreeParserCtxt> parser_;
  uint64_t offset_ = 0;
  uint64_t record_offset_ = 0;
  uint64_t event_offset_ = 0;
  bool has_ended_ = false;
  std::optional<Error> failure_;

  std::vector<std::string> above_;  // the open elements, down to the record's own
  std::string root_name_;
  std::string record_name_;
  std::string list_text_;
  bool root_has_attributes_ = false;
  bool has_list_ = false;
  bool has_other_elements_ = false;
  bool has_records_ = false;

  uint64_t line_ = 1;  // of the record
  RecordReader reader_;
  std::list<std::unique_ptr<Piece>> ready_;
};

class Source : public kit::NestedSource {
 public:
  static void describe(weir::Spec<Source>& spec) {
    spec.type("xml_source").summary("Reads the elements and attributes of XML records.");
    describe_paths(
        spec,
        "The records' name, perhaps below others, such as orders/order. By default, the root's children.");
    spec.field("nested_records", &Source::nested_records_)
        .choices("fail read skip")
        .fallback("fail")
        .doc("For an element within a record that has the record's name and some of its columns.");
  }

 private:
  std::unique_ptr<kit::PieceCutter> start(const weir::Context& context, const kit::File& file) override {
    const Nested nested = nested_records_ == "read"   ? Nested::read
                          : nested_records_ == "skip" ? Nested::skip
                                                      : Nested::fail;
    return std::make_unique<Cutter>(context, file,
                                    RecordReader(root(), columns().size(), watch(file), nested), rows_path(),
                                    piece_size());
  }

  std::string nested_records_;
};

}  // namespace
}  // namespace xml

WEIR_PLUGIN("xml", WEIR_VERSION, xml::Source, weir::Group<xml::declare_destination>,
            weir::Group<xml::declare_nodes>, weir::Group<xml::declare_task>)
