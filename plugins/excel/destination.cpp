// The sheet's XML is written here, since libxlsxwriter rounds a float64 and takes some strings for markup.
#include "destination.hpp"

#include <weir/kit/calendar.hpp>
#include <weir/kit/utf8.hpp>
#include <weir/kit/xml_text.hpp>

#include "cells.hpp"
#include "zip_writer.hpp"

#include <charconv>

namespace excel {

namespace {

namespace kit = weir::kit;
using weir::Error;
using weir::format;

constexpr std::string_view declaration = R"(<?xml version="1.0" encoding="UTF-8" standalone="yes"?>)"
                                         "\n";
constexpr std::string_view schemas = "http://schemas.openxmlformats.org";

// The styles are: plain, date, timestamp, time, heading.
std::vector<std::pair<std::string, std::string>> fixed_parts(std::string_view sheet) {
  const auto relationships = [](const std::vector<std::pair<const char*, const char*>>& targets) {
    std::string text = format(R"(<Relationships xmlns="{}/package/2006/relationships">)", schemas);
    for (const auto& [type, target] : targets)
      text += format(R"(<Relationship Id="{}" Type="{}/officeDocument/2006/relationships/{}" Target="{}"/>)",
                     type, schemas, type, target);
    return text + "</Relationships>";
  };
  std::string types = format(
      R"(<Types xmlns="{}/package/2006/content-types">)"
      R"(<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>)"
      R"(<Default Extension="xml" ContentType="application/xml"/>)",
      schemas);
  for (const auto& [part, type] :
       {std::pair("workbook", "sheet.main"), {"worksheets/sheet1", "worksheet"}, {"styles", "styles"}})
    types += format(
        R"(<Override PartName="/xl/{}.xml" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.{}+xml"/>)",
        part, type);
  std::string styles;
  for (const auto& [number, font] : {std::pair(0, 0), {164, 0}, {165, 0}, {21, 0}, {0, 1}})
    styles += format(
        R"(<xf numFmtId="{}" fontId="{}" fillId="0" borderId="0" xfId="0" applyNumberFormat="1" applyFont="1"/>)",
        number, font);
  return {
      {"[Content_Types].xml", types + "</Types>"},
      {"_rels/.rels", relationships({{"officeDocument", "xl/workbook.xml"}})},
      {"xl/_rels/workbook.xml.rels",
       relationships({{"worksheet", "worksheets/sheet1.xml"}, {"styles", "styles.xml"}})},
      {"xl/workbook.xml",
       format(
           R"(<workbook xmlns="{}/spreadsheetml/2006/main" xmlns:r="{}/officeDocument/2006/relationships">)"
           R"(<sheets><sheet name="{}" sheetId="1" r:id="worksheet"/></sheets></workbook>)",
           schemas, schemas, sheet)},
      {"xl/styles.xml",
       format(
           R"(<styleSheet xmlns="{}/spreadsheetml/2006/main"><numFmts count="2"><numFmt numFmtId="164" formatCode="yyyy\-mm\-dd"/>)"
           R"(<numFmt numFmtId="165" formatCode="yyyy\-mm\-dd\ hh:mm:ss"/></numFmts>)"
           R"(<fonts count="2"><font><sz val="11"/><name val="Calibri"/></font><font><b/><sz val="11"/><name val="Calibri"/></font></fonts>)"
           R"(<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>)"
           R"(<borders count="1"><border/></borders><cellStyleXfs count="1"><xf/></cellStyleXfs><cellXfs count="5">{}</cellXfs>)"
           R"(<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>)",
           schemas, styles)}};
}

void add_escaped(std::string_view text, kit::TextBuffer& out) {
  kit::add_xml_text(text, out, [&out](std::string_view rest) -> size_t {
    const size_t size = rest.starts_with("_x") ? 1 : kit::unfit_for_xml(rest);
    if (size == 0) return 0;
    std::array<char, 8> escape{};
    std::snprintf(escape.data(), escape.size(), "_x%04X_",
                  size == 1 ? rest[0] & 0x7F : 0xFFC0 | (rest[2] & 0x3F));
    out.add(escape.data());
    return size;
  });
}

// Text is never a formula, whatever it starts with.
void add_text_cell(std::string_view text, std::string_view attributes, kit::TextBuffer& out) {
  constexpr size_t most_characters = 32'767;
  const auto needs_two = [](char c) { return static_cast<unsigned char>(c) >= 0xF0; };
  if (text.size() > most_characters &&
      kit::count_characters(text) + static_cast<size_t>(std::count_if(text.begin(), text.end(), needs_two)) >
          most_characters)
    throw Error("a cell holds 32,767 characters, and a value has more")
        .hint("cut it with LEFT, or write another format");
  const bool has_margin = !text.empty() && (static_cast<unsigned char>(text.front()) <= ' ' ||
                                            static_cast<unsigned char>(text.back()) <= ' ');
  out.add(attributes);
  out.add(has_margin ? R"( t="inlineStr"><is><t xml:space="preserve">)" : R"( t="inlineStr"><is><t>)");
  add_escaped(text, out);
  out.add("</t></is></c>");
}

// None if a cell could not hold it exactly.
std::optional<double> serial_of(const weir::Column& column, size_t row) {
  const weir::Type type = column.type();
  if (type.id == WEIR_TIMESTAMPTZ) return std::nullopt;
  constexpr int64_t milliseconds_per_day = 86'400'000;
  int64_t milliseconds = 0;
  if (type.id == WEIR_DATE) {
    milliseconds = column.values<int32_t>()[row] * milliseconds_per_day;
  } else {
    const int64_t ticks = kit::ticks_per_second(type) / 1000;
    if (column.values<int64_t>()[row] % ticks != 0) return std::nullopt;
    milliseconds = column.values<int64_t>()[row] / ticks;
  }
  if (type.has_date()) milliseconds -= first_day * milliseconds_per_day;
  if (type.has_date() && milliseconds < first_true_serial * milliseconds_per_day) return std::nullopt;
  return static_cast<double>(milliseconds) / milliseconds_per_day;
}

bool fits_a_number_cell(weir::Type type, std::string_view text) {
  constexpr size_t exact_digits = 15;
  if (type.is_float()) return text.back() <= '9';
  if (text.size() <= exact_digits) return true;
  const size_t first = std::min(text.find_first_of("123456789"), text.size());
  const size_t end = type.scale > 0 ? std::max(text.find_last_not_of('0') + 1, first) : text.size();
  return std::cmp_less_equal(
      std::count_if(text.begin() + first, text.begin() + end, [](char c) { return c != '.'; }), exact_digits);
}

void add_cell(const weir::Column& column, std::string_view text, size_t row, kit::TextBuffer& out) {
  const weir::Type type = column.type();
  if (type.id == WEIR_BOOL)
    return out.add(column.boolean(row) ? R"(<c t="b"><v>1</v></c>)" : R"(<c t="b"><v>0</v></c>)");
  std::array<char, 32> digits{};
  if (const auto serial = type.has_date() || type.id == WEIR_TIME ? serial_of(column, row) : std::nullopt) {
    out.add(type.id == WEIR_DATE ? R"(<c s="1"><v>)"
            : type.has_date()    ? R"(<c s="2"><v>)"
                                 : R"(<c s="3"><v>)");
    text = {digits.data(), std::to_chars(digits.begin(), digits.end(), *serial).ptr};
  } else if (type.is_number() && fits_a_number_cell(type, text)) {
    out.add("<c><v>");
  } else {
    return add_text_cell(text, "<c", out);
  }
  out.add(text);
  out.add("</v></c>");
}

class Destination : public kit::TextDestination {
 public:
  static void describe(weir::Spec<Destination>& spec) {
    spec.type("excel_destination").summary("Writes an .xlsx workbook of one sheet.");
    describe_destination(spec);
    spec.field("sheet", &Destination::name_).fallback("Sheet1").doc("Its name.");
  }

 private:
  void prepare(const weir::Schema& columns) override {
    constexpr size_t longest_name = 31;
    const std::string& name = name_.value;
    if (name.empty() || kit::count_characters(name) > longest_name ||
        name.find_first_of("[]:*?/\\\"") != std::string::npos || name.starts_with('\'') ||
        name.ends_with('\'') || kit::printable(name) != name)
      throw Error("a sheet cannot be named {}", kit::in_quotes(name))
          .at(name_.node)
          .hint("use up to 31 characters, without [ ] : * ? / \\ or \"");
    if (columns.size() > most_columns)
      throw Error("a sheet has at most 16,384 columns").hint("choose some with 'columns'");
    columns_ = columns;
  }

  void encode(const Rows& rows, size_t row, kit::TextBuffer& out) const override {
    out.add("<row>");
    for (size_t i = 0; i < columns_.size(); ++i)
      rows.values[i].is_null(row) ? out.add("<c/>")
                                  : add_cell(rows.values[i], rows.texts[i].text(row), row, out);
    out.add("</row>");
  }

  void begin(const kit::File& draft) override {
    kit::TextBuffer top;
    top.add(format(R"({}<worksheet xmlns="{}/spreadsheetml/2006/main"><cols>)", declaration, schemas));
    // A date that does not fit is shown as ####.
    for (size_t i = 0; i < columns_.size(); ++i) {
      const size_t width =
          std::clamp<size_t>(columns_[i].name.size() + 2, columns_[i].type.is_timestamp() ? 20 : 12, 60);
      top.add(format(R"(<col min="{}" max="{}" width="{}" customWidth="1"/>)", i + 1, i + 1, width));
    }
    top.add("</cols><sheetData><row>");
    for (const weir::Field& column : columns_) add_text_cell(column.name, R"(<c s="4")", top);
    top.add("</row>");
    kit::TextBuffer name;
    add_escaped(name_.value, name);
    zip_.emplace(draft);
    for (const auto& [part, text] : fixed_parts(name.text()))
      zip_->add(part, std::string(declaration) + text);
    zip_->start("xl/worksheets/sheet1.xml");
    zip_->write(top.text());
  }

  void write(const kit::File& /*draft*/, std::string_view text, uint64_t rows) override {
    if ((rows_ += rows) >= most_rows)
      throw Error("a sheet holds 1,048,575 rows below its header, and there are more")
          .of_kind(WEIR_PROBLEM_DATA)
          .hint("split them, or write CSV");
    zip_->write(text);
  }

  void end(const weir::Context& /*context*/, const kit::File& /*draft*/) override {
    zip_->write("</sheetData></worksheet>");
    zip_->close();
  }

  weir::Located<std::string> name_;
  weir::Schema columns_;
  std::optional<ZipWriter> zip_;
  uint64_t rows_ = 0;
};

}  // namespace

weir::Declarations declare_destination() { return weir::declare_all<Destination>(); }

}  // namespace excel
