#include "workbook.hpp"

#include <weir/kit/spelling.hpp>
#include <weir/kit/utf8.hpp>

#include <charconv>
#include <filesystem>
#include <map>

namespace excel {

namespace {

namespace fs = std::filesystem;
namespace kit = weir::kit;
using weir::Error;

// The parts that one refers to, both by the reference's id and by the last word of its type.
std::map<std::string, std::string> related_to(const Archive& archive, const fs::path& part) {
  std::map<std::string, std::string> parts;
  const pugi::xml_document list =
      Part(archive, part.parent_path() / "_rels" / (part.filename().string() + ".rels")).parse();
  for (const pugi::xml_node reference : list.document_element()) {
    const std::string target =
        (part.parent_path() / reference.attribute("Target").value()).lexically_normal().relative_path();
    parts[reference.attribute("Id").value()] = target;
    parts[fs::path(reference.attribute("Type").value()).filename()] = target;
  }
  return parts;
}

NumberFormat built_in_format(unsigned id) {
  const auto within = [id](unsigned first, unsigned last) { return id >= first && id <= last; };
  // Those from 27 on are of East Asian languages.
  if (within(18, 21) || within(32, 33) || within(45, 47))
    return {.shows_time = true, .is_duration = id == 46};
  return {.shows_date = within(14, 22) || within(27, 36) || within(50, 58)};
}

NumberFormat format_of(std::string_view code) {
  if (!code.empty() && code.find_first_not_of('0') == std::string_view::npos)
    return {.least_digits = std::min<size_t>(code.size(), 64)};
  std::string letters;
  bool is_duration = false;
  for (size_t at = 0; at < code.size(); ++at) {
    const char c = code[at];
    // [h] is hours that go beyond a day. Other brackets hold a colour, a condition or a language.
    const bool is_elapsed = c == '[' && at + 2 < code.size() &&
                            std::string_view("hms").contains(code[at + 1] | ' ') &&
                            (code[at + 2] == ']' || code[at + 2] == code[at + 1]);
    if (is_elapsed) letters += 'h';
    is_duration = is_duration || is_elapsed;
    if (c == '"' || c == '[') at = std::min(code.find(c == '"' ? '"' : ']', at + 1), code.size());
    if (c == '\\' || c == '_' || c == '*') ++at;
    if (c >= 'A') letters += static_cast<char>(c | ' ');
  }
  const auto has = [&](const char* any) { return letters.find_first_of(any) != std::string::npos; };
  return {.shows_date = has("yd") || (has("m") && !has("hs")),
          .shows_time = has("hs"),
          .is_duration = is_duration};
}

// A character that XML cannot hold is written as _x001B_.
void add_unescaped(std::string_view text, std::string& out) {
  for (size_t at = text.find("_x"); at != std::string_view::npos; at = text.find("_x")) {
    uint16_t code = 0;
    const bool is_escape = text.size() >= at + 7 && text[at + 6] == '_' &&
                           std::from_chars(&text[at + 2], &text[at + 6], code, 16).ptr == &text[at + 6] &&
                           (code < 0xD800 || code > 0xDFFF);
    out.append(text.substr(0, at)).append(is_escape ? kit::encode_character(code) : "_x");
    text.remove_prefix(at + (is_escape ? 7 : 2));
  }
  out += text;
}

}  // namespace

void add_rich_text(pugi::xml_node item, std::string& out) {
  for (const pugi::xml_node part : item) {
    const std::string_view name = local_name(part.name());
    if (name == "r") add_rich_text(part, out);
    if (name != "t") continue;
    for (const pugi::xml_node text : part) add_unescaped(text.value(), out);
  }
}

Workbook::Workbook(const std::string& path) : archive_(open_zip(path)) {
  const std::string main = related_to(archive_, "")["officeDocument"];
  if (!main.ends_with(".xml")) throw Error("it is not an .xlsx workbook").hint("save it as .xlsx");
  std::map<std::string, std::string> parts = related_to(archive_, main);
  const pugi::xml_document book = Part(archive_, main).parse();
  counts_from_1904_ = child_of(book.document_element(), "workbookPr").attribute("date1904").as_bool();
  for (const pugi::xml_node sheet : child_of(book.document_element(), "sheets")) {
    const pugi::xml_attribute id =
        sheet.find_attribute([](pugi::xml_attribute each) { return local_name(each.name()) == "id"; });
    const std::string& part = parts[id.value()];
    const bool is_visible = sheet.attribute("state").as_string("visible") == std::string_view("visible");
    if (!part.contains("chartsheets/"))
      sheets_.push_back({sheet.attribute("name").value(), part, !is_visible});
  }
  if (Part::exists(archive_, parts["styles"])) read_formats(parts["styles"]);
  if (Part::exists(archive_, parts["sharedStrings"]))
    unread_strings_.emplace(Part(archive_, parts["sharedStrings"]), "sst", "si");
}

void Workbook::read_formats(const std::string& part) {
  const pugi::xml_document styles = Part(archive_, part).parse();
  std::map<unsigned, NumberFormat> own;
  for (const pugi::xml_node format : child_of(styles.document_element(), "numFmts"))
    own[format.attribute("numFmtId").as_uint()] = format_of(format.attribute("formatCode").value());
  for (const pugi::xml_node style : child_of(styles.document_element(), "cellXfs")) {
    const unsigned id = style.attribute("numFmtId").as_uint();
    formats_.push_back(own.contains(id) ? own[id] : built_in_format(id));
  }
}

const Workbook::Sheet& Workbook::sheet_named(const weir::Located<std::string>& name) const {
  std::vector<std::string> names;
  for (const Sheet& known : sheets_) {
    if (kit::fold_case(weir::trim(known.name)) == kit::fold_case(weir::trim(name.value))) return known;
    names.push_back(kit::printable(known.name));
  }
  throw Error("it has no sheet '{}'", name.value)
      .at(name.node)
      .hint("{}", kit::suggest(name.value, names, "sheets"));
}

void Workbook::read_strings(size_t count, const weir::Context& context) {
  constexpr size_t run_size = 64 << 10;
  constexpr size_t most_bytes = size_t{1} << 30;
  while (unread_strings_ && !unread_strings_->has_ended() && string_starts_.size() - 1 < count) {
    context.stop_if_cancelled();
    std::string run = unread_strings_->next(run_size);
    for (const pugi::xml_document items = parse_run(run); const pugi::xml_node item : items) {
      if (local_name(item.name()) != "si") continue;
      add_rich_text(item, strings_);
      string_starts_.push_back(static_cast<uint32_t>(strings_.size()));
    }
    if (strings_.size() + string_starts_.size() * sizeof(uint32_t) > most_bytes)
      throw Error("its distinct strings take more than 1 GiB").hint("save it as CSV");
  }
}

std::string_view Workbook::string(size_t index) const {
  if (index >= string_starts_.size() - 1) throw damaged("a cell refers to a string that it lacks");
  return std::string_view(strings_).substr(string_starts_[index],
                                           string_starts_[index + 1] - string_starts_[index]);
}

}  // namespace excel
