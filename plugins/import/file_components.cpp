#include "connection_string.hpp"
#include "connections.hpp"
#include "flow.hpp"
#include "types.hpp"

namespace ssis {

namespace {

Yaml& add_file_source(Step& step, const char* type, Stream& stream, std::string_view role = "") {
  step.package.reads_file = true;
  return step.add(type, stream, role);
}

using Elements = std::vector<const Element*>;

// What a flat file's source and destination have in common.
struct FlatFile {
  explicit FlatFile(Step& step)
      : manager(require_manager(step.package, manager_of(step.xml), "FLATFILE")),
        data(manager.data()),
        columns(data.all("FlatFileColumn")) {
    if (manager.get("CreationName") != "FLATFILE")
      throw Error("its connection manager names many files").hint("give a pattern as its path");
    if (columns.empty()) throw Error("its connection manager has no columns");
    settings["path"] = step.package.path(path_of(step.package, manager)).setting();
    const std::string encoding = encoding_of(data.is("Unicode") ? 1200 : data.number("CodePage", 1252));
    if (encoding != "UTF-8") settings["encoding"] = encoding;
    const std::string row_end = columns.back()->get("ColumnDelimiter").empty()
                                    ? data.decoded("RowDelimiter")
                                    : columns.back()->decoded("ColumnDelimiter");
    const std::map<std::string, const char*> endings{{"\r\n", "crlf"}, {"\n", "lf"}, {"\r", "cr"}};
    const std::string layout = data.get("Format", "Delimited");
    if (layout != "FixedWidth" && !endings.contains(row_end))
      throw Error("its rows do not end in a line break");
    line_ending = layout == "FixedWidth" ? "none" : endings.at(row_end);
    is_fixed = layout != "Delimited";
    is_fixed ? add_widths(layout == "RaggedRight") : add_delimiter(step.package);
  }

  void add_widths(bool is_ragged) {
    for (const Element* column : columns)
      settings["widths"][column->name()] =
          is_ragged && column == columns.back() ? "rest" : column->get("ColumnWidth");
  }

  void add_delimiter(Package& package) {
    // With one column, no sign may split a row.
    const std::string delimiter = columns.size() == 1 ? "\x1f" : columns[0]->decoded("ColumnDelimiter");
    if (std::any_of(columns.begin(), columns.end() - 1,
                    [&](const Element* column) { return column->decoded("ColumnDelimiter") != delimiter; }))
      throw Error("its columns have different delimiters");
    settings["delimiter"] = delimiter == "\t" ? "tab" : delimiter == " " ? "space" : delimiter;
    const std::string quote = data.decoded("TextQualifier");
    const bool is_unused =
        std::ranges::none_of(columns, [](const Element* column) { return column->is("TextQualified"); });
    has_quote = !quote.empty() && quote != "<none>" && !is_unused;
    if (has_quote &&
        !std::ranges::all_of(columns, [](const Element* column) { return column->is("TextQualified"); }))
      package.note(format("The text qualifier of '{}' now holds for all of its columns.", manager.name()));
    if (has_quote && quote.size() > 1) {
      package.note(format("A text qualifier of more than one sign, {}, is left out.", quote));
      has_quote = false;
    }
    if (!has_quote || quote != "\"") settings["quote"] = has_quote ? quote : "none";
  }

  const Element& manager;
  const Element& data;
  Elements columns;
  Yaml settings;
  std::string line_ending;
  bool is_fixed = false;
  bool has_quote = false;
};

// What SSIS reads an empty field as, unless it retains NULLs.
std::string value_of_empty(weir::Type type) {
  if (type.is_number()) return "0";
  if (type.has_date()) return type.id == WEIR_DATE ? "1753-01-01" : "1899-12-30";
  return type.id == WEIR_BOOL ? "False" : "";
}

void add_locale(Yaml& component, const Step& step, const std::vector<weir::Type>& types) {
  if (std::ranges::any_of(types, [](weir::Type type) { return type.has_date(); }))
    component["date_order"] = has_month_first(step.locale()) ? "mdy" : "dmy";
  if (std::ranges::any_of(types, [](weir::Type type) { return type.is_number(); }))
    component["decimal_mark"] = has_decimal_comma(step.locale()) ? "," : ".";
}

void convert_flat_source(Step& step) {
  const FlatFile file(step);
  const Element& output = step.output();
  const bool retains_nulls = step.xml.is("RetainNulls");
  Stream stream;
  Yaml columns;
  Yaml filled;
  Yaml converted;
  // A bad value that is ignored must stay NULL, so empty fields are filled in while they are text.
  const Elements made = output.all("outputColumn");
  const bool fills_text = !retains_nulls && std::ranges::all_of(made, [](const Element* column) {
    return column->get("errorRowDisposition") == "IgnoreFailure" || type_of_column(*column).id == WEIR_STRING;
  });
  std::vector<weir::Type> types;
  const std::string file_column = step.xml.get("FileNameColumnName");
  // Fields are taken by their place, whatever the header calls them.
  for (const Element* field : file.columns) {
    const Elements all = output.all("outputColumn");
    const auto used = std::ranges::find_if(
        all, [&](const Element* each) { return Step::external_name(output, *each) == field->name(); });
    const weir::Type type = types.emplace_back(used == all.end() ? weir::Type() : type_of_column(**used));
    const std::string name = used == all.end() ? stream.add("", field->name())
                                               : stream.add((*used)->get("lineageId"),
                                                            file.is_fixed ? field->name() : (*used)->name());
    columns[name] = type.string();
    const std::string empty = value_of_empty(type);
    if (retains_nulls || empty.empty()) continue;
    filled[name] = fills_text
                       ? format(R"({} == "" ? "{}" : {})", quote_column(name), empty, quote_column(name))
                       : format("REPLACENULL({}, {})", quote_column(name),
                                type.is_number() ? empty : format("({})\"{}\"", cast_name(type), empty));
    if (fills_text) converted[name] = std::exchange(columns[name], "string");
  }
  Yaml& source = add_file_source(step, "flat_file_source", stream);
  source.merge(file.settings);
  if (file.line_ending == "none") source["line_ending"] = "none";
  source["header"] = "false";
  const int64_t skipped = file.data.number("HeaderRowsToSkip") +
                          (file.data.is("ColumnNamesInFirstDataRow") ? 1 : 0) +
                          file.data.number("DataRowsToSkip");
  if (file.data.number("HeaderRowsToSkip") > 0 &&
      file.data.decoded("HeaderRowDelimiter").find_first_of("\r\n") == std::string::npos)
    throw Error("the rows that it skips do not end in a line break");
  if (file.line_ending == "none" && skipped > 0)
    throw Error("it skips rows in a file with no line breaks").hint("filter them out by `line_column`");
  if (file.line_ending != "none") {
    source["skip_rows"] = std::to_string(skipped);
    source["skip_footer"] = "0";
  }
  source["empty_rows"] = "keep";
  if (!retains_nulls || file.is_fixed) source["empty_is_null"] = "false";
  if (!file.is_fixed &&
      file.data.is("AlwaysCheckForRowDelimiters", step.package.root.number("PackageFormatVersion") > 3))
    source["on_short_row"] = "pad";
  if (!file.is_fixed) source["on_long_row"] = "join";
  if (file.is_fixed) step.package.note("A field of fixed width loses the spaces at its end.");
  add_locale(source, step, types);
  for (const Element* column : output.all("outputColumn")) {
    if (column->name() == file_column) source["file_column"] = stream.add(*column);
  }
  const bool redirects = step.set_dispositions(source, output.all("outputColumn"));
  source["columns"] = columns;
  const Stream as_read = stream;
  step.derive(stream, filled, "empty fields");
  if (converted.is_set()) {
    Yaml& conversion = step.add("data_conversion", stream, "types");
    conversion["columns"] = converted;
    conversion["on_error"] = "ignore";
    add_locale(conversion, step, types);
  }
  step.give(output, stream);
  step.give_errors(as_read, redirects);
}

void convert_flat_destination(Step& step) {
  const FlatFile file(step);
  if (!step.property("Header").is_empty())
    throw Error("it writes a text above its rows").hint("write that first, and append the rows");
  Stream stream = step.input();
  const auto mapped = step.mapped_columns(stream);
  std::vector<std::pair<std::string, std::string>> columns;
  Yaml unmapped;
  for (const Element* field : file.columns) {
    const auto found =
        std::ranges::find_if(mapped, [field](const auto& pair) { return pair.first == field->name(); });
    columns.emplace_back(field->name(),
                         found != mapped.end() ? found->second : stream.add("", field->name()));
    if (found == mapped.end()) unmapped[columns.back().second] = "NULL(DT_WSTR,1)";
  }
  step.derive(stream, unmapped, "unmapped");
  Yaml& destination = step.add("flat_file_destination", stream);
  destination.merge(file.settings);
  if (destination["delimiter"].text() == ",") destination["delimiter"] = {};
  if (file.line_ending != "lf") destination["line_ending"] = file.line_ending;
  if (!file.data.is("ColumnNamesInFirstDataRow")) destination["header"] = "false";
  destination[file.has_quote ? "quote_all" : "empty_is_null"] = "true";
  if (has_decimal_comma(step.locale())) destination["decimal_mark"] = ",";
  destination["if_exists"] = step.xml.is("Overwrite", true) ? "overwrite" : "append";
  destination["columns"] = Yaml::of_names(columns);
}

// Returns whether its first row has names.
bool add_sheet(Step& step, Yaml& component) {
  const Element& manager = require_manager(step.package, manager_of(step.xml), "EXCEL");
  const ConnectionString saved(manager.data().get("ConnectionString"));
  const Value path = step.package.property(manager, "ExcelFilePath", saved.get({"data source"}));
  Package::require_all_used(manager);
  component["path"] = step.package.path(path).setting();
  if (weir::ascii_lower(saved.get({"data source"})).ends_with(".xls"))
    step.package.note(format("Save {} as .xlsx, and name that.", saved.get({"data source"})));
  std::string table = step.xml.get("OpenRowset");
  if (step.xml.number("AccessMode") == 2) {
    const std::string query(weir::trim(step.xml.get("SqlCommand")));
    if (!weir::ascii_lower(query).starts_with("select * from [") || !query.ends_with(']'))
      throw Error("it queries the sheet").hint("use excel_source, and then sql");
    table = query.substr(15, query.size() - 16);
  } else if (step.xml.number("AccessMode") != 0) {
    throw Error("a variable names its sheet").hint("set `sheet` to the variable, without its $");
  }
  table = replaced(table, "'", "");
  const size_t end = table.find('$');
  component["sheet"] = Value{table.substr(0, end)}.setting();
  if (end != std::string::npos && end + 1 < table.size()) component["range"] = table.substr(end + 1);
  return !has(weir::ascii_upper(saved.get({"extended properties"})), "HDR=NO");
}

// For a source whose columns are found by name.
void add_named_columns(Step& step, const Element& output, Yaml& source, Stream& stream) {
  for (const Element* column : output.all("outputColumn")) {
    std::string name = Step::external_name(output, *column);
    // Excel's provider writes # for a point.
    if (source["type"].text() == "excel_source") name = replaced(name, "#", ".");
    stream.columns.push_back({column->get("lineageId"), name});
    source["columns"][name] = type_of_column(*column).string();
  }
  step.give(output, stream);
}

void convert_excel_source(Step& step) {
  Stream stream;
  Yaml& source = add_file_source(step, "excel_source", stream);
  if (!add_sheet(step, source)) {
    source["header"] = "false";
    for (const Element* column : step.output().all("externalMetadataColumn"))
      source["columns"][column->name()] = "string";
  }
  source["summary_rows"] = "read";
  const bool redirects = step.set_dispositions(source, step.output().all("outputColumn"));
  add_named_columns(step, step.output(), source, stream);
  step.give_errors(stream, redirects);
}

void convert_excel_destination(Step& step) {
  Stream stream = step.input();
  Yaml& destination = step.add("excel_destination", stream);
  add_sheet(step, destination);
  destination["columns"] = Yaml::of_names(step.mapped_columns(stream));
  step.package.note(
      "An Excel destination writes a new workbook, and fails if one is there. SSIS added rows to an existing "
      "sheet.");
  step.give_errors(step.input(), false);
}

void convert_xml_source(Step& step) {
  const int64_t mode = step.xml.number("AccessMode");
  if (mode == 2) throw Error("its XML is in a variable").hint("write it to a file first");
  const Value path = step.package.path(mode == 1 ? step.package.read(step.xml.get("XMLDataVariable"))
                                                 : step.property("XMLData"));
  std::set<std::string> used;
  step.flow.task.walk([&used](const Element& part) {
    if (part.tag == "inputColumn") used.insert(part.get("lineageId"));
  });
  Stream stream;
  for (const Element* output : step.outputs()) {
    if (!step.is_read(*output)) continue;
    Element own = *output;
    const auto is_link = [](const Element& column) {
      return column.tag == "outputColumn" && column.name().ends_with("_Id");
    };
    for (const Element& column : own.children) {
      if (is_link(column) && used.contains(column.get("lineageId")))
        throw Error("it links its outputs by '{}'", column.name()).hint("use xml_source with `unnest`");
    }
    std::erase_if(own.children, is_link);
    stream = {};
    Yaml& source =
        add_file_source(step, "xml_source", stream, step.outputs().size() > 1 ? output->name() : "");
    source["path"] = path.setting();
    source["rows"] = output->name();
    source["on_missing_column"] = "ignore";
    add_named_columns(step, own, source, stream);
    for (const Element* column : own.all("outputColumn")) {
      if (Step::external_name(own, *column) == "text") source["from"]["text"] = "text()";
    }
  }
  step.give_errors(stream, false);
}

std::string raw_path(Step& step) {
  step.package.note("A raw file is now in Parquet, so one that SSIS wrote must be made again.");
  return step.package
      .path(step.xml.number("AccessMode") == 1 ? step.package.read(step.xml.get("FileNameVariable"))
                                               : step.property("FileName"))
      .setting();
}

void convert_raw_source(Step& step) {
  Stream stream;
  Yaml& source = add_file_source(step, "parquet_source", stream);
  source["path"] = raw_path(step);
  add_named_columns(step, step.output(), source, stream);
}

void convert_raw_destination(Step& step) {
  if (step.xml.number("WriteOption") == 2)
    throw Error("it appends to a raw file")
        .hint("write a Parquet file each time, and read them by a pattern");
  Stream stream = step.input();
  Yaml& destination = step.add("parquet_destination", stream);
  destination["path"] = raw_path(step);
  if (step.xml.number("WriteOption") != 1) destination["if_exists"] = "overwrite";
  destination["columns"] = Yaml::of_names(step.mapped_columns(stream));
}

// Both take each file's name from a column.
void add_file_script(Step& step, Stream& stream, const Yaml& paths, const Yaml& columns,
                     const std::string& body) {
  step.derive(stream, paths, "paths");
  Yaml& script = step.add("script", stream);
  script["columns"] = columns;
  script["code"] = "def each_row(row):\n" + body + "    return row";
  step.give(step.output(), stream);
}

void convert_export_column(Step& step) {
  Stream stream = step.input();
  Yaml paths;
  std::string body;
  for (const Element* column : step.input_port().all("inputColumn")) {
    const std::string source = lineage_in(*column, "FileDataColumnID");
    const Elements all = step.input_port().all("inputColumn");
    const auto data =
        std::ranges::find_if(all, [&source](const Element* each) { return each->id() == source; });
    if (data == all.end() || *data == column) continue;
    const std::string path = stream.add("", "local path");
    paths[path] = format("LOCAL_PATH({})", quote_column(stream.name_of(*column)));
    const std::string value = format("row[{}]", quote_text(stream.name_of(**data)));
    const bool is_wide = (*data)->get("cachedDataType") == "nText";
    const std::string bytes = (*data)->get("cachedDataType") == "image"
                                  ? value
                                  : format("{}.encode(\"{}\")", value,
                                           !is_wide                 ? "cp1252"
                                           : column->is("WriteBOM") ? "utf-16"
                                                                    : "utf-16-le");
    body += format(
        "    if row[{}] and {} is not None:\n        with open(row[{}], \"{}b\") as file:\n            "
        "file.write({})\n",
        quote_text(path), value, quote_text(path),
        column->is("AllowAppend")     ? "a"
        : column->is("ForceTruncate") ? "w"
                                      : "x",
        bytes);
  }
  add_file_script(step, stream, paths, {}, body);
  step.give_errors(step.input(), false);
}

void convert_import_column(Step& step) {
  Stream stream = step.input();
  Yaml paths;
  Yaml columns;
  std::string body;
  for (const Element* column : step.input_port().all("inputColumn")) {
    for (const Element* data : step.output().all("outputColumn")) {
      if (data->id() != lineage_in(*column, "FileDataColumnID") &&
          data->get("lineageId") != lineage_in(*column, "FileDataColumnID"))
        continue;
      const std::string path = stream.add("", "local path");
      const std::string name = stream.add(*data);
      paths[path] = format("LOCAL_PATH({})", quote_column(stream.name_of(*column)));
      columns[name] = type_of_column(*data).string();
      const std::string decoding =
          data->get("dataType") == "image"
              ? ""
              : format(".decode(\"{}\")",
                       data->get("dataType") == "nText" ? "utf-16" : "cp" + data->get("codePage", "1252"));
      body += format(
          "    row[{}] = None\n    if row[{}]:\n        with open(row[{}], \"rb\") as file:\n            "
          "row[{}] = file.read(){}\n",
          quote_text(name), quote_text(path), quote_text(path), quote_text(name), decoding);
    }
  }
  add_file_script(step, stream, paths, columns, body);
  step.give_errors(step.input(), false);
}

}  // namespace

Converters file_converters() {
  return {{"FlatFileSource", convert_flat_source},     {"FlatFileDestination", convert_flat_destination},
          {"ExcelSource", convert_excel_source},       {"ExcelDestination", convert_excel_destination},
          {"XmlSourceAdapter", convert_xml_source},    {"RawSource", convert_raw_source},
          {"RawDestination", convert_raw_destination}, {"Extractor", convert_export_column},
          {"Inserter", convert_import_column}};
}

}  // namespace ssis
