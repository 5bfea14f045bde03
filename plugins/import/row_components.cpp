#include "connections.hpp"
#include "flow.hpp"
#include "types.hpp"

namespace ssis {

namespace {

using Elements = std::vector<const Element*>;

// `columns` have been added to `result`. Dispositions are those of `parts`.
void add_derived(Step& step, Stream result, const Yaml& columns, const Elements& parts) {
  bool redirects = false;
  if (columns.is_set()) {
    const std::string text = columns.document();
    if (has_decimal_comma(step.locale()) &&
        (has(text, "(DT_R") || has(text, "(DT_NUMERIC") || has(text, "(DT_DECIMAL") || has(text, "(DT_CY")))
      step.package.note(
          "A cast from text reads a point as the decimal mark, unlike the package's locale. Use PARSE_NUMBER "
          "there.");
    Yaml& component = step.add("derived_column", result);
    component["columns"] = columns;
    redirects = step.set_dispositions(component, parts);
  }
  step.give(step.output(), result);
  step.give_errors({redirects ? result.from : step.input().from, step.input().columns}, redirects);
}

void convert_derived(Step& step) {
  const Stream given = step.input();
  Stream result = given;
  Yaml columns;
  Elements parts;
  const auto is_cut = [](const Element& column) {
    return column.get("truncationRowDisposition", "FailComponent") != "FailComponent";
  };
  for (const Element* column : step.input_port().all("inputColumn")) {
    if (column->get("Expression").empty()) continue;
    // A column that is replaced keeps its type. Old formats do not say which that is.
    const bool is_cast = !column->get("cachedDataType").empty() &&
                         (type_of_column(*column).id != WEIR_STRING || is_cut(*column));
    const std::string text = step.expression(*column, given);
    columns[result.replace(column->get("lineageId"))] =
        is_cast ? format("({})({})", cast_name(type_of_column(*column)), text) : text;
    parts.push_back(column);
  }
  for (const Element* column : step.output().all("outputColumn")) {
    const std::string text = step.expression(*column, given);
    columns[result.add(*column)] =
        is_cut(*column) ? format("({})({})", cast_name(type_of_column(*column)), text) : text;
    parts.push_back(column);
  }
  add_derived(step, result, columns, parts);
}

// Text is read by the locale, as a file's is. Anything else is cast, which rounds as SSIS does.
void convert_data_conversion(Step& step) {
  const Stream given = step.input();
  Stream result = given;
  Yaml columns;
  for (const Element* column : step.output().all("outputColumn")) {
    const std::string lineage = lineage_in(*column, "SourceInputColumnLineageID");
    const weir::Type type = type_of_column(*column);
    const Elements inputs = step.input_port().all("inputColumn");
    const bool is_from_text = std::ranges::any_of(inputs, [&lineage](const Element* input) {
      return input->get("lineageId") == lineage && input->get("cachedDataType").ends_with("str");
    });
    std::string text = quote_column(given.name_of(lineage));
    if (is_from_text && type.is_number() && !type.is_integer() && has_decimal_comma(step.locale()))
      text = format("PARSE_NUMBER({}, \",\")", text);
    if (is_from_text && type.has_date()) {
      if (column->get("errorRowDisposition") == "IgnoreFailure")
        step.package.note(
            "A date whose year has two digits is an error, which a conversion here ignores. Use PARSE_DATE "
            "for those.");
      // Year first is left as it is.
      text = format(R"re(REGEX_REPLACE({}, "^ *(\\d\\d?)[/.-](\\d\\d?)[/.-](\\d{4})", "{}"))re", text,
                    has_month_first(step.locale()) ? "$3-$1-$2" : "$3-$2-$1");
    }
    columns[result.add(*column)] = format("({}){}", cast_name(type), text);
  }
  add_derived(step, result, columns, step.output().all("outputColumn"));
}

void convert_copy(Step& step) {
  Stream result = step.input();
  Yaml columns;
  for (const Element* column : step.output().all("outputColumn"))
    columns[result.add(*column)] = quote_column(step.input().name_of(lineage_in(*column, "copyColumnId")));
  add_derived(step, result, columns, {});
}

void convert_character_map(Step& step) {
  Stream result = step.input();
  Yaml columns;
  const auto mapped = [&step](const Element& column, const std::string& lineage) {
    constexpr int64_t linguistic = 0x1000000;
    const int64_t flags = column.number("MapFlags") & ~linguistic;
    if (flags != 0x100 && flags != 0x200) throw Error("it maps characters in another way than by case");
    return format("{}({})", flags == 0x100 ? "LOWER" : "UPPER", quote_column(step.input().name_of(lineage)));
  };
  for (const Element* column : step.input_port().all("inputColumn")) {
    if (column->number("MapFlags") != 0)
      columns[result.replace(column->get("lineageId"))] = mapped(*column, column->get("lineageId"));
  }
  for (const Element* column : step.output().all("outputColumn"))
    columns[result.add(*column)] = mapped(*column, lineage_in(*column, "InputColumnLineageID"));
  add_derived(step, result, columns, {});
}

void convert_audit(Step& step) {
  const Texts items{"ExecutionInstanceGUID", "PackageID", "PackageName", "VersionGUID", "StartTime",
                    "MachineName",           "UserName",  "TaskName"};
  Stream result = step.input();
  Yaml columns;
  for (const Element* column : step.output().all("outputColumn")) {
    const auto item = static_cast<size_t>(column->number("LineageItemSelected"));
    const std::string text = item < items.size() ? step.package.read("System::" + items[item]).text
                                                 : quote_text(step.flow.task.get("DTSID"));
    columns[result.add(*column)] = (type_of_column(*column).id == WEIR_UUID ? "(DT_GUID)" : "") + text;
  }
  add_derived(step, result, columns, {});
}

void convert_split(Step& step) {
  Stream stream = step.input();
  Elements cases = step.outputs();
  std::erase_if(cases, [](const Element* output) { return output->is("IsDefaultOut"); });
  std::ranges::stable_sort(cases, [](const Element* a, const Element* b) {
    return a->number("EvaluationOrder") < b->number("EvaluationOrder");
  });
  const auto name_of = [](const Element& output) {
    return output.name() == "default" || output.name() == "error" ? output.name() + '_' : output.name();
  };
  bool redirects = false;
  if (!cases.empty()) {
    Yaml& split = step.add("conditional_split", stream);
    for (const Element* output : cases) split["cases"][name_of(*output)] = step.expression(*output, stream);
    redirects = step.set_dispositions(split, cases);
  }
  for (const Element* output : step.outputs())
    step.give(*output, {stream.from + (cases.empty()                ? ""
                                       : output->is("IsDefaultOut") ? ".default"
                                                                    : '.' + name_of(*output)),
                        stream.columns});
  step.give_errors(redirects ? stream : step.input(), redirects);
}

void convert_multicast(Step& step) {
  Stream stream = step.input();
  step.add("multicast", stream);
  for (const Element* output : step.outputs()) step.give(*output, stream);
}

// One output takes every row, as a flow shares its threads by itself.
void convert_distributor(Step& step) {
  bool is_first = true;
  for (const Element* output : step.outputs()) {
    if (!step.is_read(*output)) continue;
    Stream stream = step.input();
    step.add("filter", stream, output->name())["where"] = std::exchange(is_first, false) ? "TRUE" : "FALSE";
    step.give(*output, stream);
  }
}

void convert_row_count(Step& step) {
  Stream stream = step.input();
  step.add("row_count", stream)["into"] = step.package.variable(step.xml.get("VariableName"));
  step.give(step.output(), stream);
}

void convert_sample(Step& step, const char* measure) {
  Stream stream = step.input();
  Yaml& sample = step.add("sample", stream);
  sample[measure] = step.property("SamplingValue").setting();
  if (step.xml.number("SamplingSeed") != 0) sample["seed"] = step.xml.get("SamplingSeed");
  step.package.note("A sample chooses other rows than SSIS did, and the same ones each time.");
  for (const Element* output : step.outputs()) {
    Stream part =
        output->all("outputColumn").empty() ? stream : stream.carried_to(*output, "InputColumnLineageID");
    if (!output->is("Selected")) part.from += ".rest";
    step.give(*output, part);
  }
}

void convert_recordset(Step& step) {
  Stream stream = step.input();
  Yaml& destination = step.add("recordset_destination", stream);
  destination["into"] = step.package.variable(step.xml.get("VariableName"));
  for (const Element* column : step.input_port().all("inputColumn"))
    destination["columns"].push(stream.name_of(*column));
}

void convert_cache(Step& step) {
  const std::string variable = cache_variable(require_manager(step.package, manager_of(step.xml), "CACHE"));
  step.package.system_variables[variable]["type"] = "rows";
  Stream stream = step.input();
  Yaml& destination = step.add("recordset_destination", stream);
  destination["into"] = variable;
  for (const Element* column : step.input_port().all("inputColumn"))
    destination["columns"][column->get("CacheColumnName")] = stream.name_of(*column);
  step.give(step.output(), step.input());
}

void convert_unpivot(Step& step) {
  const Stream given = step.input();
  Stream result{given.from, {}};
  std::vector<std::pair<std::string, std::string>> turned;
  std::string value_lineage;
  Texts kept;
  for (const Element* column : step.input_port().all("inputColumn")) {
    const std::string destination = lineage_in(*column, "DestinationColumn");
    if (column->get("PivotKeyValue").empty()) {
      result.columns.push_back({destination, kept.emplace_back(given.name_of(*column))});
      continue;
    }
    if (!value_lineage.empty() && destination != value_lineage)
      throw Error("it has more than one column of values").hint("use the sql component's UNPIVOT");
    value_lineage = destination;
    turned.emplace_back(column->get("PivotKeyValue"), given.name_of(*column));
  }
  for (const auto& [key, name] : turned) kept.push_back(name);
  step.add("select", result, "columns")["columns"] = kept;
  Yaml& unpivot = step.add("unpivot", result);
  unpivot["columns"] = Yaml::of_names(turned);
  for (const Element* column : step.output().all("outputColumn")) {
    if (column->is("PivotKey")) unpivot["names_to"] = result.add(*column);
    if (column->get("lineageId") == value_lineage) unpivot["values_to"] = result.add(*column);
  }
  step.give(step.output(), result);
}

}  // namespace

Converters row_converters() {
  return {{"DerivedColumn", convert_derived},
          {"DataConvert", convert_data_conversion},
          {"DataConversion", convert_data_conversion},
          {"CopyMap", convert_copy},
          {"CopyColumn", convert_copy},
          {"CharacterMap", convert_character_map},
          {"Lineage", convert_audit},
          {"ConditionalSplit", convert_split},
          {"Multicast", convert_multicast},
          {"BDD", convert_distributor},
          {"RowCount", convert_row_count},
          {"RowSampling", [](Step& step) { convert_sample(step, "rows"); }},
          {"PctSampling", [](Step& step) { convert_sample(step, "percent"); }},
          {"RecordsetDestination", convert_recordset},
          {"Cache", convert_cache},
          {"UnPivot", convert_unpivot}};
}

}  // namespace ssis
