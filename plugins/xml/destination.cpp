#include <weir/kit/utf8.hpp>
#include <weir/kit/xml_text.hpp>

#include "declarations.hpp"
#include "document.hpp"

namespace xml {

namespace {

namespace kit = weir::kit;
using weir::Error;
using weir::format;

class Destination : public kit::TextDestination {
 public:
  static void describe(weir::Spec<Destination>& spec) {
    spec.type("xml_destination")
        .summary("Writes an element for each row, with one within it for each column.");
    describe_destination(spec);
    spec.field("root", &Destination::root_).fallback("rows").doc("The name of the outermost element.");
    spec.field("row", &Destination::row_).fallback("row").doc("The name of each row's element.");
  }

 private:
  struct Tags {
    std::string name;
    std::string open;
    std::string close;
    std::string nil;
  };

  static Tags tags_of(const std::string& name) {
    if (name.contains('\0') || xmlValidateNCName(lend(name), 0) != 0)
      throw Error("{} cannot be an element's name", kit::in_quotes(name))
          .hint("rename it, as with columns: {NEW_NAME: COLUMN}");
    return {name, format("<{}>", name), format("</{}>", name), format("<{} xsi:nil=\"true\"/>", name)};
  }

  void prepare(const weir::Schema& columns) override {
    tags_of(root_);
    row_tags_ = tags_of(row_);
    row_tags_.close += '\n';
    for (const weir::Field& column : columns) tags_.push_back(tags_of(column.name));
  }

  void encode(const Rows& rows, size_t row, kit::TextBuffer& out) const override {
    out.add(row_tags_.open);
    for (size_t i = 0; i < tags_.size(); ++i) {
      const weir::Column& value = rows.values[i];
      out.add(value.is_null(row) ? tags_[i].nil : tags_[i].open);
      if (value.is_null(row)) continue;
      const std::string_view text = rows.texts[i].text(row);
      if (value.type().id == WEIR_STRING) {
        kit::add_xml_text(text, out, [&](std::string_view rest) -> size_t {
          if (kit::unfit_for_xml(rest) == 0) return 0;
          throw Error("column '{}' has a character that XML cannot hold", tags_[i].name)
              .hint("take it out with REPLACE");
        });
      } else if (value.type().is_timestamp()) {
        // As xs:dateTime has it.
        constexpr size_t date_size = 10;
        for (const std::string_view part : {text.substr(0, date_size), {"T"}, text.substr(date_size + 1)})
          out.add(part);
      } else {
        out.add(text);
      }
      out.add(tags_[i].close);
    }
    out.add(row_tags_.close);
  }

  void begin(const kit::File& draft) override {
    draft.write(
        format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<{} "
               "xmlns:xsi=\"http://www.w3.org/2001/XMLSchema-instance\">\n",
               root_));
  }
  void end(const weir::Context& /*context*/, const kit::File& draft) override {
    draft.write(format("</{}>\n", root_));
  }

  std::string root_;
  std::string row_;
  Tags row_tags_;
  std::vector<Tags> tags_;
};

}  // namespace

weir::Declarations declare_destination() { return weir::declare_all<Destination>(); }

}  // namespace xml
