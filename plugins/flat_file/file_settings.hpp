// The settings that say how a file is laid out and stored, for the source and the destination alike.
#pragma once

#include <weir/spec.hpp>

#include "layout.hpp"

namespace flat_file {

// Gives an error the place of the setting that it is about.
template <class Use>
decltype(auto) at_setting(weir::Node setting, Use use) {
  try {
    return use();
  } catch (weir::Error& error) {
    throw error.at(setting);
  }
}

class FileSettings {
 public:
  template <class T>
  static void describe_file(weir::Spec<T>& spec, std::string_view delimiter_doc) {
    spec.field("delimiter", &FileSettings::delimiter_).doc(delimiter_doc);
    spec.field("quote", &FileSettings::quote_).doc("One sign, or `none`. By default, `\"`.");
    spec.field("escape", &FileSettings::escape_)
        .doc("How a quote is written within quotes: `double` (the default), a sign such as `\\`, or `none`.");
    spec.field("widths", &FileSettings::widths_)
        .doc("For fixed widths, NAME: CHARACTERS for every field in order. The last may be `rest`.");
    spec.field("line_ending", &FileSettings::line_ending_)
        .choices("lf crlf cr none")
        .doc("Left out, any is read and LF is written. `none` needs `widths`.");
    spec.field("encoding", &FileSettings::encoding_)
        .fallback("UTF-8")
        .doc("Any that iconv knows, such as UTF-16 or windows-1252.");
    spec.field("compression", &FileSettings::compression_)
        .choices("auto none gzip zstd")
        .fallback("auto")
        .doc("`auto` goes by the extension: .gz or .zst.");
    spec.field("header", &FileSettings::has_header_).fallback("true").doc("Whether a row names the columns.");
  }

 protected:
  // On load, for those that have no ${{ }}.
  void check_file_settings() const;

  LayoutRequest layout_request() const;
  Encoding encoding() const;
  Compression compression_for(std::string_view path) const { return compression_of(compression_, path); }
  bool ends_in_crlf() const { return line_ending_.value == "crlf"; }
  weir::Node widths_node() const { return widths_.node; }

 private:
  void read_widths(LayoutRequest& request) const;

  weir::Located<std::string> delimiter_;
  weir::Located<std::string> quote_;
  weir::Located<std::string> escape_;
  weir::Located<std::vector<weir::Named<std::string>>> widths_;
  weir::Located<std::string> line_ending_;
  weir::Located<std::string> encoding_;
  std::string compression_;
  bool has_header_ = true;
};

}  // namespace flat_file
