#include "test_file.hpp"

#include <weir/kit/parse.hpp>
#include <weir/kit/print.hpp>
#include <weir/kit/spelling.hpp>
#include <weir/kit/utf8.hpp>

#include <chrono>
#include <map>

namespace rehearsal {

namespace {

namespace kit = weir::kit;
using weir::Error;
using weir::Value;

using weir::Node;

Node require(Node node, uint32_t shape, std::string_view what) {
  if (weir::host::shape_of(node) != shape)
    throw Error("this must be {}", what).at(node).hint("correct the test");
  return node;
}

// Has a node, which may be none, for each of `keys`.
std::map<std::string, Node> map_with(Node map, const std::vector<std::string>& keys) {
  std::map<std::string, Node> entries;
  for (const std::string& key : keys) entries[key] = {};
  for (const Node entry : require(map, WEIR_SHAPE_MAP, "a map of " + weir::join(keys)).items()) {
    const auto known = entries.find(std::string(entry.key()));
    if (known == entries.end())
      throw Error("there is no key '{}'", entry.key())
          .at(entry)
          .hint("{}", kit::suggest(entry.key(), keys, "keys"));
    known->second = entry;
  }
  return entries;
}

std::vector<Node> entries_of(Node map) {
  return (map ? require(map, WEIR_SHAPE_MAP, "a map of NAME: VALUE") : map).items();
}

std::string text_of(Node node) {
  return node ? std::string(require(node, WEIR_SHAPE_ONE, "one value").source()) : "";
}

std::vector<std::string> assignments_in(Node map) {
  std::vector<std::string> assignments;
  for (const Node entry : entries_of(map))
    assignments.push_back(weir::format("{}={}", entry.key(), text_of(entry)));
  return assignments;
}

// A column that one row has and another leaves out is NULL there.
Rows texts_in(Node list) {
  Rows rows;
  for (const Node row :
       require(list, WEIR_SHAPE_LIST, "a list of rows, each a map of COLUMN: VALUE").items()) {
    weir::Row& values = rows.values.emplace_back();
    for (const Node cell : entries_of(row)) {
      const size_t position = weir::find_column(rows.columns, cell.key()).value_or(rows.columns.size());
      if (position == rows.columns.size()) rows.columns.push_back({std::string(cell.key()), WEIR_STRING});
      values.resize(rows.columns.size());
      if (weir::host::shape_of(cell) != 0) values[position] = Value::of_text(text_of(cell));
    }
  }
  for (weir::Row& values : rows.values) values.resize(rows.columns.size());
  return rows;
}

std::string shown(const Value& value) {
  return value.is_null() ? "NULL" : kit::in_quotes(kit::to_text(value));
}

// Values are compared as their column's type, so 1.5 is 1.50.
void require_rows(const Rows& found, const Rows& expected) {
  for (const weir::Field& column : expected.columns) kit::require_column(found.columns, column.name, nullptr);
  if (found.values.size() != expected.values.size())
    throw Error("expected {} row{}, and found {}", expected.values.size(),
                expected.values.size() == 1 ? "" : "s", found.values.size());
  for (size_t row = 0; row < found.values.size(); ++row) {
    for (size_t i = 0; i < expected.columns.size(); ++i) {
      const Value& value =
          found.values[row][kit::require_column(found.columns, expected.columns[i].name, nullptr)];
      const Value& text = expected.values[row][i];
      try {
        if (text.is_null() != value.is_null() ||
            (!text.is_null() && kit::parse_value(text.text(), value.type()).bytes() != value.bytes()))
          throw Error("expected {}, and found {}", shown(text), shown(value));
      } catch (Error& error) {
        throw error.within(weir::format("row {}: column '{}'", row + 1, expected.columns[i].name));
      }
    }
  }
}

struct Test {
  struct Given {
    std::string source;
    weir::Schema types;
    Rows texts;
  };

  explicit Test(Node node) {
    auto keys = map_with(node, {"name", "task", "parameters", "variables", "given", "expect", "fails"});
    name = text_of(keys["name"]);
    task = text_of(keys["task"]);
    fails = text_of(keys["fails"]);
    parameters = assignments_in(keys["parameters"]);
    variables = assignments_in(keys["variables"]);
    for (const Node rows : entries_of(keys["expect"])) expected.emplace_back(rows.key(), texts_in(rows));
    for (const Node rows : entries_of(keys["given"])) add_given(rows);
    if (name.empty() || expected.empty())
      throw Error("a test needs a 'name', and an output under 'expect'")
          .at(node)
          .hint("write expect: {OUTPUT: [ROW, ...]}");
  }

  void add_given(Node node) {
    Given& added = given.emplace_back(Given{std::string(node.key()), {}, {}});
    const bool is_typed = weir::host::shape_of(node) == WEIR_SHAPE_MAP;
    auto keys = is_typed ? map_with(node, {"columns", "rows"}) : std::map<std::string, Node>();
    added.texts = texts_in(keys["rows"] ? keys["rows"] : node);
    for (const Node column : entries_of(keys["columns"])) {
      try {
        added.types.push_back({std::string(column.key()), kit::parse_type(text_of(column))});
      } catch (Error& error) {
        throw error.at(column);
      }
    }
  }

  // Throws if it does not pass.
  void run(PackageChoice package) const {
    package.parameters.insert(package.parameters.end(), parameters.begin(), parameters.end());
    FlowTrial trial(package, task);
    for (const Given& rows : given) trial.give(rows.source, rows.types, rows.texts);
    std::vector<const Rows*> found;
    for (const auto& [output, rows] : expected) found.push_back(&trial.watch(output, UINT64_MAX));
    const bool has_succeeded = trial.run(variables) == WEIR_SUCCEEDED;
    const std::string failure = trial.failure();
    if (!fails.empty() && failure.contains(fails)) return;
    if (!has_succeeded)
      throw Error("the flow {}", failure.empty() ? "could not run; the log says why" : "failed: " + failure);
    if (!fails.empty()) throw Error("the flow did not fail");
    for (size_t i = 0; i < found.size(); ++i) {
      try {
        require_rows(*found[i], expected[i].second);
      } catch (const Error& error) {
        throw Error("'{}': {}", expected[i].first, trial.mask(error.message())).hint("{}", error.advice());
      }
    }
  }

  std::string name;
  std::string task;
  std::string fails;
  std::vector<std::string> parameters;
  std::vector<std::string> variables;
  std::vector<Given> given;
  std::vector<std::pair<std::string, Rows>> expected;
};

std::vector<Test> read_tests(const std::string& file) {
  const Node list = map_with(weir::host::read_yaml(file), {"tests"})["tests"];
  if (list.items().empty()) throw Error("'{}' has no tests", file).hint("list them under 'tests'");
  std::vector<Test> tests;
  for (const Node test : require(list, WEIR_SHAPE_LIST, "a list of tests").items()) tests.emplace_back(test);
  return tests;
}

}  // namespace

std::vector<TestResult> run_tests(const std::string& file, const PackageChoice& package) {
  std::vector<TestResult> results;
  for (const Test& test : read_tests(file)) {
    TestResult& result = results.emplace_back(TestResult{test.name, ""});
    const auto start = std::chrono::steady_clock::now();
    try {
      test.run(package);
    } catch (const Error& error) {
      result.failure = error.message() + (error.advice().empty() ? "" : "; " + error.advice());
    }
    result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  return results;
}

}  // namespace rehearsal
