// Runs each file under tests/cases through the real program. tests/README.md gives their format.
#include <gmock/gmock.h>
#include <yaml-cpp/yaml.h>
#include <nlohmann/json.hpp>
#include <weir/text.hpp>

#include "support/sandbox.hpp"

#include <filesystem>
#include <set>

namespace testing_weir {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

const std::string cases_folder = source_folder + "/tests/cases";

std::string text(const YAML::Node& node) { return node.as<std::string>(); }

std::vector<std::string> one_or_many(const YAML::Node& node) {
  if (!node) return {};
  return node.IsSequence() ? node.as<std::vector<std::string>>() : std::vector{text(node)};
}

std::string contents(const YAML::Node& node) {
  if (node.Tag() != "tag:yaml.org,2002:binary") return text(node);
  const auto bytes = node.as<YAML::Binary>();
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

void arrange(Sandbox& sandbox, const YAML::Node& step) {
  if (step["example"]) sandbox.copy_example(text(step["example"]));
  if (step["package"]) sandbox.write("package.yaml", "weir: 1\n" + text(step["package"]));
  for (const auto& file : step["given"]) sandbox.write(text(file.first), contents(file.second));
  for (const auto& database : step["given_sql"]) sandbox.query(text(database.first), text(database.second));
  for (const auto& edit : step["replace"])
    sandbox.replace_in(text(edit.first), text(edit.second[0]), text(edit.second[1]));
  for (const auto& variable : step["environment"])
    sandbox.environment[text(variable.first)] = text(variable.second);
  if (step["plugins"]) sandbox.environment["WEIR_PLUGIN_PATH"] = fixture_folder + "/" + text(step["plugins"]);
}

void check_results(const Sandbox& sandbox, const YAML::Node& step, const Outcome& outcome) {
  for (const std::string& part : one_or_many(step["log"])) EXPECT_THAT(outcome.log, HasSubstr(part));
  for (const std::string& part : one_or_many(step["not_in_log"]))
    EXPECT_THAT(outcome.log, testing::Not(HasSubstr(part)));
  for (const std::string& part : one_or_many(step["out"])) EXPECT_THAT(outcome.out, HasSubstr(part));
  for (const std::string& secret : one_or_many(step["secret"]))
    EXPECT_THAT(outcome.out + outcome.log, testing::Not(HasSubstr(secret)));
  if (step["said"]) {
    std::vector<std::string> said;
    for (const std::string& line : weir::split(outcome.log, '\n')) {
      if (const size_t mark = line.find(": > "); mark != std::string::npos && std::isdigit(line[0]) != 0)
        said.push_back(line.substr(mark + 4));
    }
    EXPECT_EQ(said, one_or_many(step["said"]));
  }
  if (step["whole_log"]) {
    EXPECT_EQ(outcome.log, text(step["whole_log"]));
  }
  for (const auto& task : step["tasks"]) {
    const nlohmann::json summary = nlohmann::json::parse(outcome.out);
    std::string status = "absent";
    for (const auto& entry : summary.at("tasks"))
      status = entry.at("path") == text(task.first) ? entry.at("status").get<std::string>() : status;
    EXPECT_EQ(status, text(task.second)) << text(task.first);
  }
  for (const auto& file : step["files"]) {
    const std::optional<std::string> found = sandbox.read(text(file.first));
    if (!file.second.IsNull() && text(file.second) == "*") {
      EXPECT_TRUE(found) << text(file.first);
    } else {
      EXPECT_EQ(found, file.second.IsNull() ? std::nullopt : std::optional(text(file.second)))
          << text(file.first);
    }
  }
  for (const auto& database : step["sql"]) {
    for (const auto& query : database.second)
      EXPECT_EQ(sandbox.query(text(database.first), text(query.first)), text(query.second))
          << text(query.first);
  }
}

void run_step(Sandbox& sandbox, const YAML::Node& step, const std::string& threads) {
  const std::set<std::string> keys{"example",    "package",     "given",   "given_sql", "replace",
                                   "plugins",    "command",     "options", "exit",      "log",
                                   "not_in_log", "whole_log",   "out",     "tasks",     "files",
                                   "sql",        "environment", "said",    "secret"};
  for (const auto& entry : step)
    ASSERT_TRUE(keys.contains(text(entry.first))) << "unknown key " << text(entry.first);
  arrange(sandbox, step);
  Arguments command = step["command"] ? one_or_many(step["command"])
                                      : Arguments{"run", "package.yaml", "--json", "--threads", threads};
  for (const std::string& option : one_or_many(step["options"])) command.push_back(option);

  const auto before = sandbox.snapshot();
  const Outcome outcome = sandbox.weir(command);
  SCOPED_TRACE(outcome.log);
  ASSERT_EQ(outcome.exit_code, step["exit"].as<int>(0));
  EXPECT_THAT(sandbox.litter(), testing::IsEmpty());
  if (outcome.exit_code == 2 || command[0] == "validate") {
    EXPECT_EQ(sandbox.snapshot(), before) << "nothing may change";
  }
  check_results(sandbox, step, outcome);
}

std::vector<std::string> case_names() {
  std::vector<std::string> names;
  for (const auto& entry : fs::recursive_directory_iterator(cases_folder)) {
    if (entry.path().extension() == ".yaml")
      names.push_back(fs::relative(entry.path(), cases_folder).replace_extension());
  }
  std::ranges::sort(names);
  return names;
}

class Case : public testing::TestWithParam<std::string> {};

TEST_P(Case, Holds) {
  for (const bool tiny_batches : {false, true}) {
    SCOPED_TRACE(tiny_batches ? "with batches of one row on four threads"
                              : "with default batches on two threads");
    Sandbox sandbox;
    if (tiny_batches) sandbox.environment["WEIR_BATCH_ROWS"] = "1";
    const std::vector<YAML::Node> steps = YAML::LoadAllFromFile(cases_folder + "/" + GetParam() + ".yaml");
    ASSERT_FALSE(steps.empty());
    for (const YAML::Node& step : steps)
      ASSERT_NO_FATAL_FAILURE(run_step(sandbox, step, tiny_batches ? "4" : "2"));
    if (HasFailure()) return;
  }
}

INSTANTIATE_TEST_SUITE_P(, Case, testing::ValuesIn(case_names()), [](const auto& test) {
  std::string name = test.param;
  std::ranges::replace(name, '/', '_');
  return name;
});

}  // namespace
}  // namespace testing_weir
