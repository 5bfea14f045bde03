#include "destination.hpp"

#include <weir/component.hpp>
#include <weir/files.hpp>
#include <weir/kit/file_target.hpp>
#include <weir/kit/utf8.hpp>

#include "file_settings.hpp"
#include "row_writer.hpp"

namespace flat_file {

namespace {

namespace kit = weir::kit;
using weir::Error;

class Destination : public weir::Component,
                    public kit::ErrorPolicy,
                    public FileSettings,
                    public FormatSettings {
 public:
  static void describe(weir::Spec<Destination>& spec) {
    spec.type("flat_file_destination")
        .summary(
            "Writes delimited or fixed-width text, which appears only when the whole flow has succeeded.")
        .transactional();
    spec.field("path", &Destination::path_).required().doc("The file. Its folder is made if need be.");
    spec.field("columns", &Destination::choice_)
        .or_list()
        .doc("A list of columns, or NEW_NAME: COLUMN. By default all, or those in 'widths'.");
    spec.field("if_exists", &Destination::if_exists_)
        .choices("fail overwrite append")
        .fallback("fail")
        .doc("What to do if the file is there.");
    describe_file(spec, "Any text, `tab` or `space`. By default, a comma.");
    spec.field("empty_is_null", &Destination::empty_is_null_)
        .fallback("false")
        .doc("Writes the empty string as a NULL.");
    spec.field("quote_all", &Destination::quotes_all_)
        .fallback("false")
        .doc("Quotes every field but a NULL.");
    spec.field("bom", &Destination::has_mark_)
        .fallback("false")
        .doc("Starts the file with a byte order mark, by which Excel knows UTF-8.");
    describe_formats(spec);
    spec.field("null_value", &Destination::null_values_)
        .or_list()
        .doc("What is written for a NULL, in place of an empty field. One value, or COLUMN: VALUE.");
    describe_errors(spec);
  }

  void ports(weir::Ports& ports) override {
    ports.input().parallel();
    if (redirects()) add_error_output(ports);
  }

  void check(weir::Context& /*context*/) const { check_file_settings(); }

  void validate(weir::Context& /*context*/) {
    request_ = layout_request();
    request_.knows_delimiter = true;
    if (!request_.dialect.is_fixed()) request_.dialect.set_delimiter(request_.dialect.delimiter);
    rules_.dialect = request_.dialect;
    rules_.line_end =
        ends_in_crlf() ? "\r\n" : std::string(rules_.dialect.newline != 0 ? 1 : 0, rules_.dialect.newline);
    rules_.encoding = encoding();
    rules_.quotes_all = quotes_all_;
    rules_.empty_is_null = empty_is_null_;
    check_null_values();
    at_setting(path_.node, [this] { check_target(); });
  }

  std::vector<weir::Schema> bind(weir::Context& context) override {
    kit::ColumnChoice choice = choice_;
    for (const weir::Node field : choice_.empty() ? widths_node().items() : std::vector<weir::Node>())
      choice.push_back({"", std::string(field.key()), field});
    rules_.columns = {input_schema(), choice};
    rules_.formats = formats_for(rules_.columns.schema);
    const Names names = weir::names_of(rules_.columns.schema);
    if (!context.is_loading()) {
      if (rules_.dialect.is_fixed() && names != request_.fixed_names) {
        throw Error("'widths' must have the columns that are written: {}", weir::join(names))
            .at(widths_node())
            .hint("list them in that order");
      }
      opening_ = RowWriter(rules_, *this).opening(has_mark_, request_.has_header);
    }
    if (!redirects()) return {};
    return {error_schema(input_schema())};
  }

  void open(weir::Context& context) override {
    staged_ = target_.value().stage(context);
    if (if_exists_ == "append") require_same_columns();
    packer_ = Packer::make(compression_for(path_.value.text), staged_);
    if (!packer_) return staged_.write(opening_);
    const std::unique_ptr<Packer::Piece> first = packer_->piece();
    first->add(opening_);
    first->write();
  }

  std::unique_ptr<weir::Worker> worker(weir::Context& /*context*/) override {
    return std::make_unique<Writer>(*this);
  }

  void finish(weir::Context& /*context*/) override {
    if (packer_) packer_->finish();
    staged_.close();
  }

  void publish(weir::Context& context) override {
    if (if_exists_ != "append") return target_.value().publish(context);
    require_same_columns();
    weir::Files(context).append(staged_.path(), opening_.size(), target_.value().path());
  }

 private:
  class Writer : public weir::Worker {
   public:
    explicit Writer(const Destination& destination)
        : file_(destination.staged_),
          rows_(destination.rules_, destination),
          piece_(destination.packer_ ? destination.packer_->piece() : nullptr) {}

    void process(size_t /*input*/, const weir::Batch& batch, weir::Emitter& emitter) override {
      rows_.add(batch, emitter);
      if (!piece_) return;
      piece_->add(rows_.bytes());
      rows_.clear();
    }
    void flush() override {
      piece_ ? piece_->write() : file_.write(rows_.bytes());
      rows_.clear();
    }

   private:
    const kit::File& file_;
    RowWriter rows_;
    std::unique_ptr<Packer::Piece> piece_;
  };

  bool redirects() const { return on_error == "redirect" || on_truncation == "redirect"; }

  // A marker is written as it is, so it must need no quotes.
  void check_null_values() const {
    const Dialect& dialect = rules_.dialect;
    for (const weir::Named<std::string>& marker : null_values_) {
      if (marker.name.empty() && &marker != &null_values_.front())
        throw Error("'null_value' takes one value, not a list").at(marker.node).hint("keep one");
      const std::string& text = marker.value;
      for (size_t i = 0; i < text.size(); ++i) {
        const bool is_kept_escape = dialect.is_escape(text[i]) && i + 1 < text.size();
        if (is_kept_escape ? !dialect.can_be_escaped(text[i + 1]) : !dialect.can_be_escaped(text[i]))
          continue;
        throw Error("{} cannot stand for NULL", kit::in_quotes(text))
            .at(marker.node)
            .hint("keep the delimiter, the quote and line breaks out of it");
      }
    }
  }

  void check_target() {
    target_.emplace(path_, if_exists_);
    // Appending first makes sure that the file's last byte is a line feed.
    if (if_exists_ == "append" &&
        (compression_for(path_.value.text) != Compression::none || !ends_rows_in_line_feed())) {
      throw Error("'{}' cannot be appended to", path_.value)
          .hint("append needs LF or CRLF, no compression, and no encoding such as UTF-16; write a new file");
    }
  }

  bool ends_rows_in_line_feed() const {
    if (rules_.encoding.is_utf8()) return rules_.dialect.newline == '\n';
    std::string line_feed;
    Encoder(rules_.encoding).encode("\n", line_feed);
    return rules_.dialect.newline == '\n' && line_feed == "\n";
  }

  void require_same_columns() const {
    const std::string& target = target_.value().path();
    const std::optional<kit::FileStatus> status = kit::status_of(target);
    if (!request_.has_header || !status || status->stamp.size == 0) return;
    Input existing(target, Compression::none, rules_.encoding);
    const Layout layout = find_layout(existing, request_);
    const Names names = weir::names_of(rules_.columns.schema);
    if (layout.columns != names || layout.dialect.newline != '\n') {
      throw Error("'{}' has the columns {}, so rows with {} cannot be added to it", target,
                  weir::join(layout.columns), weir::join(names))
          .at(path_.node)
          .hint("choose the same 'columns' in the same order, or another file");
    }
  }

  weir::Located<weir::Path> path_;
  kit::ColumnChoice choice_;
  std::string if_exists_;
  bool quotes_all_ = false;
  bool empty_is_null_ = false;
  bool has_mark_ = false;

  LayoutRequest request_;
  WriteRules rules_;
  std::optional<kit::FileTarget> target_;
  std::string opening_;
  kit::File staged_;
  std::unique_ptr<Packer> packer_;
};

}  // namespace

weir::Declarations declare_destination() { return weir::declare_all<Destination>(); }

}  // namespace flat_file
