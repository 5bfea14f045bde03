#include "destination.hpp"

#include <weir/kit/text_destination.hpp>

namespace json {

namespace {

namespace kit = weir::kit;

void add_string(std::string_view text, kit::TextBuffer& out) {
  out.add("\"");
  size_t done = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (static_cast<unsigned char>(c) >= ' ' && c != '"' && c != '\\') continue;
    out.add(text.substr(done, at - done));
    done = at + 1;
    const size_t named = std::string_view("\"\\\n\r\t").find(c);
    out.add(named != std::string_view::npos
                ? std::string{'\\', "\"\\nrt"[named]}
                : std::string("\\u00") + "01"[c / 16] + "0123456789abcdef"[c % 16]);
  }
  out.add(text.substr(done));
  out.add("\"");
}

class Destination : public kit::TextDestination {
 public:
  static void describe(weir::Spec<Destination>& spec) {
    spec.type("json_destination").summary("Writes a list of JSON objects, or JSON Lines.");
    describe_destination(spec);
    spec.field("format", &Destination::format_)
        .choices("list lines")
        .doc("By default lines for .jsonl and .ndjson, and otherwise list.");
  }

 private:
  void prepare(const weir::Schema& columns) override {
    const std::string name = weir::ascii_lower(path());
    is_list_ = format_.empty() ? !name.ends_with(".jsonl") && !name.ends_with(".ndjson") : format_ == "list";
    for (const weir::Field& column : columns) {
      kit::TextBuffer key;
      key.add(!keys_.empty() ? "," : is_list_ ? ",\n{" : "{");
      add_string(column.name, key);
      keys_.push_back(std::string(key.text()) + ":");
    }
  }

  void encode(const Rows& rows, size_t row, kit::TextBuffer& out) const override {
    for (size_t i = 0; i < keys_.size(); ++i) {
      out.add(keys_[i]);
      const weir::Column& value = rows.values[i];
      const weir::Type type = value.type();
      if (value.is_null(row) || type.id == WEIR_BOOL) {
        out.add(value.is_null(row) ? "null" : value.boolean(row) ? "true" : "false");
        continue;
      }
      // JSON has no number for NaN or an infinity, which alone end in a letter.
      const std::string_view text = rows.texts[i].text(row);
      type.is_number() && text.back() <= '9' ? out.add(text) : add_string(text, out);
    }
    out.add(is_list_ ? "}" : "}\n");
  }

  void begin(const kit::File& draft) override { draft.write(is_list_ ? "[" : ""); }
  void write(const kit::File& draft, std::string_view text, uint64_t /*rows*/) override {
    draft.write(text.substr(is_list_ && !std::exchange(has_rows_, true) ? 1 : 0));
  }
  void end(const weir::Context& /*context*/, const kit::File& draft) override {
    draft.write(is_list_ ? "\n]\n" : "");
  }

  std::string format_;
  bool is_list_ = false;
  bool has_rows_ = false;
  std::vector<std::string> keys_;  // each with what comes before it
};

}  // namespace

weir::Declarations declare_destination() { return weir::declare_all<Destination>(); }

}  // namespace json
