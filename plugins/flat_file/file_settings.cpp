#include "file_settings.hpp"

#include <weir/kit/utf8.hpp>

#include <charconv>

namespace flat_file {

using weir::Error;

void FileSettings::check_file_settings() const {
  const auto is_known = [](weir::Node node) { return !node || node.is_constant(); };
  if (is_known(encoding_.node)) encoding();
  const std::array nodes{delimiter_.node, quote_.node, escape_.node, widths_.node, line_ending_.node};
  if (std::ranges::all_of(nodes, is_known)) layout_request();
}

Encoding FileSettings::encoding() const {
  return at_setting(encoding_.node, [this] { return Encoding(encoding_.value); });
}

LayoutRequest FileSettings::layout_request() const {
  LayoutRequest request;
  Dialect& dialect = request.dialect;
  request.has_header = has_header_;
  request.knows_delimiter = delimiter_.node || widths_.node;
  request.knows_newline = line_ending_.node != nullptr;
  dialect.newline = line_ending_.value == "none" ? '\0' : line_ending_.value == "cr" ? '\r' : '\n';
  if (widths_.node) read_widths(request);
  if (dialect.newline == 0 && (!dialect.is_fixed() || dialect.is_ragged)) {
    throw Error("rows with no line ending need a width for every field")
        .at(line_ending_.node)
        .hint("give 'widths', with no `rest`");
  }
  if (quote_.node) at_setting(quote_.node, [&] { dialect.set_quote(quote_.value); });
  if (escape_.node) at_setting(escape_.node, [&] { dialect.set_escape(escape_.value); });
  if (delimiter_.node) at_setting(delimiter_.node, [&] { dialect.set_delimiter(delimiter_.value); });
  return request;
}

void FileSettings::read_widths(LayoutRequest& request) const {
  constexpr size_t widest = 1 << 20;
  for (const weir::Node node : {delimiter_.node, quote_.node, escape_.node}) {
    if (node)
      throw Error("fields that have 'widths' have no '{}'", node.key()).at(node).hint("keep one of the two");
  }
  Dialect& dialect = request.dialect;
  dialect.delimiter = dialect.quote = "";
  for (const auto& [name, text, node] : widths_.value) {
    request.fixed_names.push_back(name);
    dialect.is_ragged = text == "rest" && request.fixed_names.size() == widths_.value.size();
    if (dialect.is_ragged) return;
    size_t width = 0;
    const char* end = text.data() + text.size();
    if (std::from_chars(text.data(), end, width).ptr != end || width == 0 || width > widest) {
      throw Error("{} is not a width", weir::kit::in_quotes(text))
          .at(node)
          .hint("give a number of characters from 1 to {}, or `rest` for the last field", widest);
    }
    dialect.widths.push_back(width);
  }
  if (dialect.widths.empty())
    throw Error("'widths' is empty").at(widths_.node).hint("list every field, in order");
}

}  // namespace flat_file
