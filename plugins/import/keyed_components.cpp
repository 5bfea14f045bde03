#include "flow.hpp"

namespace ssis {

namespace {

using Elements = std::vector<const Element*>;
using Pairs = std::vector<std::pair<std::string, std::string>>;

// Those with a position, in its order. A negative one is descending.
Elements keys_among(Elements columns, const std::string& position) {
  std::erase_if(columns, [&](const Element* column) { return column->number(position) == 0; });
  std::ranges::stable_sort(columns, [&](const Element* a, const Element* b) {
    return std::abs(a->number(position)) < std::abs(b->number(position));
  });
  return columns;
}

void set_comparison(Yaml& component, const Elements& keys, const std::string& property) {
  std::set<int64_t> flags;
  for (const Element* key : keys) {
    const std::string type = key->get("cachedDataType", key->get("dataType", "str"));
    if (type.ends_with("str")) flags.insert(key->number(property));
  }
  if (flags.size() > 1 || (!flags.empty() && *flags.begin() > 1))
    throw Error("its keys compare text in a way that weir lacks")
        .hint("derive a key with LOWER or REGEX_REPLACE first");
  if (flags.contains(1)) component["ignore_case"] = "true";
}

void convert_sort(Step& step) {
  Stream stream = step.input();
  const Elements keys = keys_among(step.input_port().all("inputColumn"), "NewSortKeyPosition");
  Yaml& sort = step.add("sort", stream);
  for (const Element* key : keys)
    sort["by"].push(stream.name_of(*key) + (key->number("NewSortKeyPosition") < 0 ? " desc" : ""));
  if (step.xml.is("EliminateDuplicates")) sort["distinct"] = "true";
  set_comparison(sort, keys, "NewComparisonFlags");
  step.give(step.output(), stream.carried_to(step.output(), "SortColumnId"));
}

// Gives each input the output's columns, and adds the component that reads them all.
Yaml& add_union(Step& step, const char* type, Stream& result) {
  const Elements columns = step.output().all("outputColumn");
  for (const Element* column : columns) result.add(*column);
  Texts inputs;
  for (size_t i = 0; i < step.input_count(); ++i) {
    Stream stream = step.input(i);
    const Elements given = step.input_port(i).all("inputColumn");
    Pairs chosen;
    Yaml unmapped;
    for (const Element* column : columns) {
      const auto found = std::ranges::find_if(given, [column](const Element* each) {
        return lineage_in(*each, "OutputColumnLineageID") == column->get("lineageId");
      });
      chosen.emplace_back(result.name_of(*column),
                          found != given.end() ? stream.name_of(**found) : stream.add("", column->name()));
      if (found == given.end()) unmapped[chosen.back().second] = null_like(*column);
    }
    step.derive(stream, unmapped, format("unmapped {}", i + 1));
    step.add("select", stream, format("input {}", i + 1))["columns"] = Yaml::of_names(chosen);
    step.flow.note_reader(inputs.emplace_back(stream.from));
  }
  step.input_port();
  Yaml& component = step.add(inputs.size() == 1 ? "multicast" : type, result);
  if (inputs.size() > 1) component["inputs"] = inputs;
  step.give(step.output(), result);
  return component;
}

void convert_union(Step& step) {
  Stream result;
  add_union(step, "union_all", result);
}

void convert_merge(Step& step) {
  Stream result;
  Yaml& merge = add_union(step, "merge", result);
  const Elements keys = keys_among(step.output().all("outputColumn"), "sortKeyPosition");
  for (const Element* key : keys)
    merge["by"].push(result.name_of(*key) + (key->number("sortKeyPosition") < 0 ? " desc" : ""));
  set_comparison(merge, keys, "comparisonFlags");
}

// Old formats keep a key's position only on the output that it comes from.
Elements join_keys(const Step& step, size_t side) {
  Elements keys = keys_among(step.input_port(side).all("inputColumn"), "cachedSortKeyPosition");
  if (keys.empty()) {
    const Elements columns = step.input_port(side).all("inputColumn");
    step.flow.task.walk([&](const Element& part) {
      const auto is_it = [&part](const Element* column) {
        return column->get("lineageId") == part.get("lineageId");
      };
      if (part.tag == "outputColumn" && std::ranges::any_of(columns, is_it)) keys.push_back(&part);
    });
    keys = keys_among(keys, "sortKeyPosition");
  }
  const auto count = static_cast<size_t>(step.xml.number("NumKeyColumns"));
  if (count == 0 || keys.size() < count) throw Error("an input of it is not marked as sorted by its keys");
  keys.resize(count);
  return keys;
}

void convert_merge_join(Step& step) {
  const Stream left = step.input(0);
  const Stream right = step.input(1);
  const Elements left_keys = join_keys(step, 0);
  const Elements right_keys = join_keys(step, 1);
  Stream result;
  for (const Stream::Column& column : left.columns) result.columns.push_back({"", column.name});
  Pairs added;
  for (const Element* column : step.output().all("outputColumn")) {
    const std::string source = lineage_in(*column, "InputColumnID");
    for (const Element* given : step.input_port(0).all("inputColumn")) {
      if (given->id() == source) result.columns.push_back({column->get("lineageId"), left.name_of(*given)});
    }
    for (const Element* given : step.input_port(1).all("inputColumn")) {
      if (given->id() == source) added.emplace_back(result.add(*column), right.name_of(*given));
    }
  }
  const int64_t kind = step.xml.number("JoinType", 2);
  Pairs keys;
  for (size_t i = 0; i < left_keys.size(); ++i) {
    const std::string theirs =
        keys.emplace_back(left.name_of(*left_keys[i]), right.name_of(*right_keys[i])).second;
    // Otherwise a full join would put it in the left's column, and an empty list would mean all.
    const bool is_added =
        std::ranges::any_of(added, [&theirs](const auto& pair) { return pair.second == theirs; });
    if ((kind == 0 && !is_added) || added.empty())
      added.emplace_back(result.add("", "right " + theirs), theirs);
  }
  Yaml& join = step.add("merge_join", result);
  join["left"] = left.from;
  join["right"] = right.from;
  if (kind != 2) join["kind"] = kind == 0 ? "full" : "left";
  join["keys"] = Yaml::of_names(keys);
  join["add"] = Yaml::of_names(added);
  if (step.xml.is("TreatNullsAsEqual", true)) join["match_nulls"] = "true";
  set_comparison(join, left_keys,
                 left_keys[0]->tag == "inputColumn" ? "cachedComparisonFlags" : "comparisonFlags");
  step.flow.note_reader(left.from);
  step.flow.note_reader(right.from);
  step.give(step.output(), result);
}

void convert_aggregate(Step& step) {
  const Texts functions{"", "count", "count", "count_distinct", "sum", "avg", "min", "max"};
  const Stream given = step.input();
  for (const Element* output : step.outputs()) {
    Stream result{given.from, {}};
    Yaml& aggregate = step.add("aggregate", result, step.outputs().size() > 1 ? output->name() : "");
    Elements keys = output->all("outputColumn");
    std::erase_if(keys, [](const Element* column) { return column->number("AggregationType") != 0; });
    for (const Element* key : keys) {
      result.columns.push_back(
          {key->get("lineageId"), given.name_of(lineage_in(*key, "AggregationColumnId"))});
      aggregate["group_by"].push(result.columns.back().name);
    }
    for (const Element* column : output->all("outputColumn")) {
      const auto function = static_cast<size_t>(column->number("AggregationType"));
      if (function >= functions.size())
        throw Error("the function of its column '{}' is not known", column->name());
      if (function == 0) continue;
      const std::string source =
          function == 2 ? "" : quote_column(given.name_of(lineage_in(*column, "AggregationColumnId")));
      aggregate["columns"][result.add(*column)] = format("{}({})", functions[function], source);
    }
    set_comparison(aggregate, keys, "AggregationComparisonFlags");
    step.give(*output, result);
  }
}

// A group whose names are all unlisted still gives a row. So one of its rows stays, under the name that is
// returned.
std::string gather_unlisted(Step& step, Stream& stream, const std::string& is_listed, const Texts& group,
                            const std::string& names) {
  constexpr const char* other = "(unlisted)";
  step.add("derived_column", stream, "names")["columns"][names] =
      format("({}) ? (DT_NTEXT){} : {}", is_listed, quote_column(names), quote_text(other));
  step.add("filter", stream, "listed")["where"] = format("{} != {}", quote_column(names), quote_text(other));
  Stream rest{stream.from + ".rest", {}};
  Yaml& one_each = step.add("sort", rest, "unlisted");
  one_each["by"] = group;
  one_each["distinct"] = "true";
  const Texts inputs{std::exchange(stream.from, ""), rest.from};
  step.add("union_all", stream, "all")["inputs"] = inputs;
  for (const std::string& input : inputs) step.flow.note_reader(input);
  return other;
}

void convert_pivot(Step& step) {
  enum Usage : uint8_t { passed, group, names, values };
  const Stream given = step.input();
  Stream result{given.from, {}};
  std::map<int64_t, Texts> by_usage;
  for (const Element* column : step.input_port().all("inputColumn"))
    by_usage[column->number("PivotUsage")].push_back(given.name_of(*column));
  if (by_usage.contains(passed) || by_usage[values].size() != 1 || by_usage[names].size() != 1 ||
      by_usage[group].empty())
    throw Error("it does not have just keys, one column of names and one of values")
        .hint("use the sql component's PIVOT");
  Pairs turned;
  Texts listed;
  for (const Element* column : step.output().all("outputColumn")) {
    const std::string source = given.name_of(lineage_in(*column, "SourceColumn"));
    if (source != by_usage[values][0]) result.columns.push_back({column->get("lineageId"), source});
  }
  for (const Element* column : step.output().all("outputColumn")) {
    if (given.name_of(lineage_in(*column, "SourceColumn")) != by_usage[values][0]) continue;
    turned.emplace_back(result.add(*column), column->get("PivotKeyValue"));
    listed.push_back(
        format("(DT_NTEXT){} == {}", quote_column(by_usage[names][0]), quote_text(turned.back().second)));
  }
  if (turned.empty()) throw Error("it has no pivoted columns");
  if (step.xml.is("PassThroughUnmatchedPivotKeys"))
    turned.emplace_back(result.add("", "unlisted"), gather_unlisted(step, result, weir::join(listed, " || "),
                                                                    by_usage[group], by_usage[names][0]));
  Yaml& pivot = step.add("pivot", result);
  pivot["group_by"] = by_usage[group];
  pivot["names_from"] = by_usage[names][0];
  pivot["values_from"] = by_usage[values][0];
  pivot["columns"] = Yaml::of_names(turned);
  step.give(step.output(), result);
  step.give_errors(given, false);
}

}  // namespace

Converters keyed_converters() {
  return {{"Sort", convert_sort},           {"UnionAll", convert_union},
          {"Merge", convert_merge},         {"MergeJoin", convert_merge_join},
          {"Aggregate", convert_aggregate}, {"Pivot", convert_pivot}};
}

}  // namespace ssis
