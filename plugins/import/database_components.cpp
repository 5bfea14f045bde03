#include <weir/kit/built_sql.hpp>

#include "connections.hpp"
#include "flow.hpp"
#include "tasks.hpp"
#include "types.hpp"

namespace ssis {

namespace {

using Elements = std::vector<const Element*>;
using Pairs = std::vector<std::pair<std::string, std::string>>;

Yaml& add_connected(Step& step, const char* type, Stream& stream, std::string_view role = "") {
  const std::string connection = database_name(step.package, manager_of(step.xml));
  Yaml& component = step.add(type, stream, role);
  component["connection"] = connection;
  return component;
}

// As the component names it, in a property or through a variable.
Value table_of(Step& step, bool is_in_variable) {
  if (is_in_variable) return step.package.read(step.xml.get("OpenRowsetVariable"));
  for (const char* property : {"OpenRowset", "TableOrViewName", "TableName", "BulkInsertTableName"}) {
    if (step.xml.attributes.contains(property)) return step.property(property);
  }
  throw Error("it names no table");
}

// From "Parameter0:Input",{GUID};...
Texts arguments_of(Step& step) {
  Texts arguments;
  for (const std::string& entry : weir::split(step.xml.get("ParameterMapping"), ';')) {
    if (has(entry, ":Output") || has(entry, ":InputOutput")) throw Error("its query has an output parameter");
    if (has(entry, "{")) arguments.push_back('@' + step.package.variable(entry.substr(entry.rfind('{'))));
  }
  return arguments;
}

void convert_source(Step& step) {
  const bool is_odbc = step.xml.attributes.contains("TableName");
  const int64_t mode = is_odbc ? 2 * step.xml.number("AccessMode") : step.xml.number("AccessMode", 2);
  Yaml query;
  if (mode < 2) {
    const Value table = table_of(step, mode == 1);
    const bool is_simple = table.is_expression || std::count(table.text.begin(), table.text.end(), '.') < 2;
    (is_simple ? query["table"] : query["sql"]) =
        is_simple ? table_name(table).setting() : "select * from " + table.text;
  } else {
    const Value sql =
        mode == 3 ? step.package.read(step.xml.get("SqlCommandVariable")) : step.property("SqlCommand");
    // A mapping may outlast its marks.
    const std::string saved =
        mode == 3 ? step.package.saved_text(step.xml.get("SqlCommandVariable")) : step.xml.get("SqlCommand");
    query = bind_marks(
        sql, !saved.empty() && kit::split_at_marks(saved).size() == 1 ? Texts() : arguments_of(step));
  }
  Stream stream;
  add_connected(step, "db_source", stream).merge(query);
  const Element& output = step.output();
  for (const Element* column : output.all("outputColumn"))
    stream.columns.push_back({column->get("lineageId"), Step::external_name(output, *column)});
  for (const Element* column : output.all("externalMetadataColumn"))
    stream.columns.push_back({"", column->name()});
  step.give(output, stream);
  step.give_errors(stream, false);
}

void convert_destination(Step& step) {
  const int64_t mode = step.xml.attributes.contains("OpenRowset") ? step.xml.number("AccessMode") : 0;
  if (mode == 2) throw Error("a query describes its table").hint("name the table in a db_destination");
  const Value table = table_name(table_of(step, mode == 1 || mode == 4));
  Stream stream = step.input();
  Yaml& component = add_connected(step, "db_destination", stream);
  component["table"] = table.setting();
  component["columns"] = Yaml::of_names(step.mapped_columns(stream));
  if (!component["columns"].is_set()) throw Error("none of its columns is mapped");
  if (mode >= 3 && step.xml.is("FastLoadKeepIdentity"))
    step.package.note(
        "A destination kept identity values. If it maps such a column, run SET IDENTITY_INSERT first, on a "
        "retained connection.");
  const bool redirects = step.set_dispositions(component, {&step.input_port()}, false);
  // SSIS has one disposition for both.
  if (redirects) component["on_truncation"] = "redirect";
  if (component["on_error"].text() == "ignore") {
    component["on_error"] = component["on_truncation"] = "redirect";
    step.flow.require_reader(stream.from + ".error");
  }
  if (!redirects) stream.from = step.input().from;
  step.give_errors(stream, redirects);
}

void convert_command(Step& step) {
  for (const Element* parameter : step.input_port().all("externalMetadataColumn")) {
    const bool is_output = (parameter->number("DBParamInfoFlags") & 2) != 0;
    const Elements columns = step.input_port().all("inputColumn");
    if (is_output && std::ranges::any_of(columns, [&](const Element* each) {
          return each->get("externalMetadataColumnId") == parameter->id();
        }))
      throw Error("its statement has an output parameter");
  }
  Stream stream = step.input();
  Texts arguments;
  for (const auto& [parameter, column] : step.mapped_columns(stream))
    arguments.push_back(quote_column(column));
  Yaml sql = bind_marks(step.property("SqlCommand"), arguments);
  if (!sql["sql"].is_set()) throw Error("an expression builds its statement");
  Yaml& component = add_connected(step, "db_command", stream);
  component.merge(sql);
  const bool redirects = step.set_dispositions(component, {&step.input_port()}, false);
  if (component["on_error"].text() == "ignore")
    throw Error("it ignores rows that the database refuses")
        .hint("redirect them, and join them again with union_all");
  step.give(step.output(), stream);
  step.give_errors(stream, redirects);
}

// The query that SSIS asks for each key is the same as the whole, unless someone has edited it.
void require_plain_equality(const Element& lookup) {
  const auto squeezed = [&lookup](const char* property) {
    std::string text = weir::ascii_lower(lookup.get(property));
    std::erase_if(text, [](char letter) { return std::isspace(static_cast<uint8_t>(letter)) != 0; });
    return text;
  };
  const std::string query = squeezed("SqlCommandParam");
  const std::string start = format("select*from({})[reftable]where", squeezed("SqlCommand"));
  bool is_plain = query.starts_with(start) && query.ends_with('?');
  for (const std::string& term :
       weir::split(replaced(query.substr(std::min(start.size(), query.size())), "?and", "?;"), ';'))
    is_plain = is_plain && term.starts_with("[reftable].[") && term.substr(term.find(']', 12) + 1) == "=?";
  if (lookup.number("CacheType") == 0 || query.empty() || is_plain) return;
  throw Error("its query for each key has been edited").hint("use a lookup with `range`");
}

Yaml cache_as_reference(Step& step) {
  const Element& manager = require_manager(step.package, manager_of(step.xml), "CACHE");
  bool is_filled_here = false;
  step.package.root.walk([&](const Element& part) {
    is_filled_here =
        is_filled_here ||
        (part.attributes.contains("TreatDuplicateKeysAsError") && part.all("output").size() == 1 &&
         find_connection(step.package.project, step.package.root, manager_of(part)) == &manager);
  });
  if (!is_filled_here)
    throw Error("another package fills its cache")
        .hint("look the rows up where they come from, with cache: shared");
  Stream cached;
  Yaml& source = step.add("variable_source", cached, "cache");
  source["rows"] = cache_variable(manager);
  for (const Element* column : manager.data().all("CacheColumn"))
    source["columns"][column->name()] = type_of_column(*column).string();
  step.flow.note_reader(cached.from);
  Yaml reference;
  reference["reference"] = cached.from;
  return reference;
}

Yaml reference_of(Step& step) {
  if (step.xml.number("ConnectionType") == 1) return cache_as_reference(step);
  require_plain_equality(step.xml);
  step.property("SqlCommandParam");
  Yaml query = bind_marks(step.property("SqlCommand"), {});
  Yaml reference;
  if (query["sql"].is_set()) {
    reference["connection"] = database_name(step.package, manager_of(step.xml));
    reference.merge(query);
    return reference;
  }
  Stream rows;
  add_connected(step, "db_source", rows, "reference").merge(query);
  step.flow.note_reader(rows.from);
  reference["reference"] = rows.from;
  return reference;
}

void convert_lookup(Step& step) {
  const Yaml reference = reference_of(step);
  Stream missed = step.input();
  Stream matched = missed;
  Pairs keys;
  Pairs added;
  for (const Element* column : step.input_port().all("inputColumn")) {
    const std::string name = missed.name_of(*column);
    if (!column->get("JoinToReferenceColumn").empty())
      keys.emplace_back(name, column->get("JoinToReferenceColumn"));
    if (column->get("CopyFromReferenceColumn").empty()) continue;
    for (Stream::Column& old : matched.columns) {
      if (old.lineage == column->get("lineageId")) old.lineage.clear();
    }
    added.emplace_back(matched.add(column->get("lineageId"), name), column->get("CopyFromReferenceColumn"));
  }
  for (const Element* column : step.output().all("outputColumn"))
    added.emplace_back(matched.add(*column), column->get("CopyFromReferenceColumn"));
  Yaml& lookup = step.add("lookup", matched);
  lookup.merge(reference);
  lookup["keys"] = Yaml::of_names(keys);
  lookup["add"] = Yaml::of_names(added);
  const bool has_own_output = step.xml.number("NoMatchBehavior") == 1;
  const std::string disposition = has_own_output ? "RedirectRow" : step.output().get("errorRowDisposition");
  if (disposition == "RedirectRow") lookup["on_no_match"] = "redirect";
  if (disposition == "IgnoreFailure") lookup["on_no_match"] = "ignore";
  if (!step.xml.is("TreatDuplicateKeysAsError")) lookup["on_duplicate"] = "first";
  if (step.xml.number("CacheType") == 0) {
    lookup["match_nulls"] = "true";
  } else {
    lookup["ignore_case"] = lookup["ignore_trailing_spaces"] = "true";
    step.package.note(
        "A lookup that asked the database for each key now reads its reference first, and compares as SQL "
        "Server does by default.");
  }
  step.give(step.output(), matched);
  missed.from = matched.from;
  if (has_own_output) {
    step.flow.require_reader(missed.from + ".no_match");
    step.give(step.output(1), {missed.from + ".no_match", missed.columns});
  }
  const bool redirects = disposition == "RedirectRow" && !has_own_output;
  step.give_errors(redirects ? missed : step.input(), redirects, "no_match");
}

// It only routes rows. The components after it do the writing.
void convert_dimension(Step& step) {
  enum Role : uint8_t { key = 1, changing, historical, fixed };
  Stream stream = step.input();
  Pairs keys;
  Pairs added;
  std::map<int64_t, Texts> differences;
  for (const Element* column : step.input_port().all("inputColumn")) {
    const int64_t role = column->number("ColumnType");
    const std::string ours = stream.name_of(*column);
    const std::string theirs = Step::external_name(step.input_port(), *column);
    if (role == key) keys.emplace_back(ours, theirs);
    if (role <= key) continue;
    const std::string old =
        quote_column(added.emplace_back(stream.add("", "current " + theirs), theirs).first);
    differences[role].push_back(format("REPLACENULL({} != {}, ISNULL({}) != ISNULL({}))", quote_column(ours),
                                       old, quote_column(ours), old));
  }
  const bool infers = step.xml.is("EnableInferredMember") && !step.xml.get("InferredMemberIndicator").empty();
  if (infers)
    added.emplace_back(stream.add("", "is inferred"),
                       table_name({step.xml.get("InferredMemberIndicator")}).text);
  if (step.xml.is("UpdateChangingAttributeHistory") && differences.contains(changing) &&
      differences.contains(historical))
    throw Error("a row may take two of its outputs")
        .hint("use slowly_changing_dimension in place of it and all that follows");
  const std::string current = step.xml.get("CurrentRowWhere");
  Yaml& lookup = add_connected(step, "lookup", stream, "current");
  lookup["sql"] = step.xml.get("SqlCommand") + (current.empty() ? "" : " WHERE " + current);
  lookup["keys"] = Yaml::of_names(keys);
  lookup["add"] = Yaml::of_names(added);
  if (!step.xml.is("FailOnLookupFailure")) lookup["on_no_match"] = "redirect";
  lookup["ignore_case"] = lookup["ignore_trailing_spaces"] = "true";
  step.package.note(
      "A dimension is read once, before the rows come. slowly_changing_dimension could replace it and all "
      "that follows, and is far faster.");
  const Stream unknown{stream.from + ".no_match", step.input().columns};
  if (!step.xml.is("FailOnLookupFailure")) step.flow.require_reader(unknown.from);

  Yaml& split = step.add("conditional_split", stream);
  const auto any = [&differences](Role role) {
    return differences[role].empty() ? "FALSE" : weir::join(differences[role], " || ");
  };
  split["cases"]["Inferred"] =
      infers ? format("REPLACENULL((DT_BOOL){}, FALSE)", quote_column(added.back().first)) : "FALSE";
  // A NULL condition fails the task.
  split["cases"]["Fixed"] = step.xml.is("FailOnFixedAttributeChange")
                                ? format("({}) ? NULL(DT_BOOL) : FALSE", any(fixed))
                                : any(fixed);
  split["cases"]["Historical"] = any(historical);
  split["cases"]["Changing"] = any(changing);
  for (const Element* output : step.outputs()) {
    const std::string word = output->name().substr(0, output->name().find(' '));
    if (word != "New" && word != "Unchanged" && !split["cases"][word].is_set())
      throw Error("its output '{}' has been renamed", output->name());
    step.give(*output, word == "New" ? unknown
                                     : Stream{stream.from + '.' + (word == "Unchanged" ? "default" : word),
                                              stream.columns});
  }
}

// Its scores are those of Jaro and Winkler, as SSIS does not publish its own.
void convert_fuzzy_lookup(Step& step) {
  const auto quoted = [](const std::string& name) { return '"' + replaced(name, "\"", "\"\"") + '"'; };
  Stream reference;
  add_connected(step, "db_source", reference, "reference")["table"] =
      table_name({step.xml.decoded("ReferenceTableName")}).setting();
  Stream stream = step.input();
  std::map<std::string, std::string> scores;
  Texts conditions;
  for (const Element* column : step.input_port().all("inputColumn")) {
    if (column->get("JoinToReferenceColumn").empty()) continue;
    const std::string ours = "given." + quoted(stream.name_of(*column));
    const std::string theirs = "reference." + quoted(column->decoded("JoinToReferenceColumn"));
    const std::string score =
        format("coalesce(jaro_winkler_similarity(lower({}), lower({})), 0)", ours, theirs);
    const bool is_exact = column->number("JoinType") == 1;
    if (!is_exact) scores[column->get("lineageId")] = score;
    if (is_exact || column->get("MinSimilarity", "0") != "0")
      conditions.push_back(is_exact ? format("{} = {}", ours, theirs)
                                    : format("{} >= {}", score, column->get("MinSimilarity")));
  }
  Texts terms;
  for (const auto& [lineage, score] : scores) terms.push_back(score);
  const std::string overall = format("({}) / {}", weir::join(terms, " + "), terms.size());
  conditions.push_back(overall + " >= greatest(1e-9, " + step.xml.get("MinSimilarity", "0") + ")");
  Texts inner{overall + " as weir_score"};
  Texts outer{"given.*"};
  for (const Element* column : step.output().all("outputColumn")) {
    const std::string copied = column->decoded("CopyFromReferenceColumn");
    const std::string source = lineage_in(*column, "SourceInputColumnLineageID");
    const std::string name = quoted(stream.add(*column));
    const bool is_score = copied.empty() && column->number("ColumnType") != 0;
    if (copied.empty() && !is_score) {
      outer.push_back(format("given.{} as {}", quoted(stream.name_of(source)), name));
      continue;
    }
    inner.push_back(format("{} as {}",
                           !is_score                 ? "reference." + quoted(copied)
                           : scores.contains(source) ? scores[source]
                                                     : overall,
                           name));
    outer.push_back(is_score ? format("coalesce(best.{}, 0)::float as {}", name, name) : "best." + name);
  }
  const std::string given = std::exchange(stream.from, "");
  Yaml& sql = step.add("sql", stream);
  sql["inputs"]["given"] = given;
  sql["inputs"]["reference"] = reference.from;
  sql["sql"] = format(
      "select {}\nfrom given left join lateral (\n  select {}\n  from reference where {}\n  order by "
      "weir_score desc, reference.rowid limit {}\n) best on true\norder by given.rowid, best.weir_score desc",
      weir::join(outer), weir::join(inner), weir::join(conditions, " and "),
      step.xml.number("MaxOutputMatchesPerInput", 1));
  step.flow.note_reader(given);
  step.flow.note_reader(reference.from);
  step.package.note(
      "A fuzzy lookup's scores differ from SSIS's, and its confidence is its similarity. Check the "
      "thresholds that use them.");
  step.give(step.output(), stream);
}

}  // namespace

Converters database_converters() {
  return {{"OLEDBSource", convert_source},
          {"DataReaderSourceAdapter", convert_source},
          {"SSISODBCSrc", convert_source},
          {"OLEDBDestination", convert_destination},
          {"ADONETDestination", convert_destination},
          {"SSISODBCDst", convert_destination},
          {"SQLServerDestination", convert_destination},
          {"OLEDBCommand", convert_command},
          {"Lookup", convert_lookup},
          {"SCD", convert_dimension},
          {"SlowlyChangingDimension", convert_dimension},
          {"FuzzyLookup", convert_fuzzy_lookup}};
}

}  // namespace ssis
