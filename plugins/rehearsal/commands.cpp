// The commands that try a data flow out.
#include <weir/kit/command_line.hpp>
#include <weir/kit/os.hpp>
#include <weir/kit/print.hpp>
#include <weir/kit/utf8.hpp>

#include "test_file.hpp"

#include <utf8proc.h>
#include <pugixml.hpp>

#include <filesystem>

namespace rehearsal {
namespace {

namespace kit = weir::kit;
using weir::Error;
using Arguments = std::vector<std::string>;

// In a terminal's cells.
size_t width_of(std::string_view text) {
  size_t width = 0;
  for (utf8proc_int32_t letter = 0; !text.empty(); width += static_cast<size_t>(utf8proc_charwidth(letter))) {
    const auto size = utf8proc_iterate(reinterpret_cast<const uint8_t*>(text.data()),
                                       static_cast<utf8proc_ssize_t>(text.size()), &letter);
    text.remove_prefix(static_cast<size_t>(std::max<utf8proc_ssize_t>(size, 1)));
  }
  return width;
}

std::string as_table(const FlowTrial& trial, const Rows& rows, size_t most_rows) {
  constexpr size_t widest = 60;
  std::vector<std::string> lines(3 + std::min(rows.values.size(), most_rows));
  for (size_t i = 0; i < rows.columns.size(); ++i) {
    const weir::Field& column = rows.columns[i];
    std::vector<std::string> cells{kit::printable(column.name), column.type.string(), ""};
    for (size_t row = 0; cells.size() < lines.size(); ++row) {
      const std::string text = kit::printable(trial.mask(kit::to_text(rows.values[row][i])));
      cells.push_back(kit::count_characters(text) > widest
                          ? std::string(kit::first_characters(text, widest - 3)) + "..."
                          : text);
    }
    size_t width = 0;
    for (const std::string& cell : cells) width = std::max(width, width_of(cell));
    cells[2].assign(width, '-');
    for (size_t line = 0; line < lines.size(); ++line) {
      const std::string padding(width - width_of(cells[line]), ' ');
      const bool is_last = i + 1 == rows.columns.size();
      lines[line] += column.type.is_number() ? padding + cells[line] : cells[line] + (is_last ? "" : padding);
      lines[line] += is_last ? "\n" : "  ";
    }
  }
  const size_t count = lines.size() - 3;
  return weir::format("{}({}{} row{})\n", weir::join(lines, ""),
                      rows.values.size() > count ? "the first " : "", count, count == 1 ? "" : "s");
}

struct Preview : weir::Command {
  static constexpr const char* summary = "Shows the first rows on a data flow's output, and writes nothing.";
  static void describe(weir::Spec<Preview>& spec) { spec.type("preview").summary(summary).no_side_effects(); }

  uint32_t run(const Arguments& arguments) override {
    PackageChoice package;
    std::string output;
    Arguments variables;
    size_t most_rows = 20;
    CLI::App app(summary, "weir preview");
    app.add_option("package", package.path, "A YAML file")->required();
    app.add_option("output", output, "TASK:OUTPUT; the task may be left out if there is one flow")
        ->required();
    app.add_option("--rows", most_rows, "By default, 20")->check(CLI::Range(0, 1'000'000));
    app.add_option("-v,--variable", variables, "NAME=VALUE, such as a loop's; may be repeated")
        ->allow_extra_args(false);
    kit::add_package_options(app, package.parameters, package.environment);
    if (!kit::parse_arguments(app, arguments)) return WEIR_SUCCEEDED;
    const size_t colon = output.rfind(':');
    FlowTrial trial(package, colon == std::string::npos ? "" : output.substr(0, colon));
    const Rows& rows = trial.watch(output.substr(colon + 1), most_rows + 1);
    const uint32_t result = trial.run(variables);
    return result == WEIR_SUCCEEDED ? kit::print_result(as_table(trial, rows, most_rows)) : result;
  }
};

struct Test : weir::Command {
  static constexpr const char* summary =
      "Runs the tests of each package, which are in NAME.test.yaml beside it.";
  static void describe(weir::Spec<Test>& spec) { spec.type("test").summary(summary).no_side_effects(); }

  static void add_suite(pugi::xml_node all, const std::string& package,
                        const std::vector<TestResult>& results) {
    pugi::xml_node suite = all.append_child("testsuite");
    suite.append_attribute("name") = kit::printable(package).c_str();
    suite.append_attribute("tests") = results.size();
    suite.append_attribute("failures") = std::count_if(
        results.begin(), results.end(), [](const TestResult& result) { return !result.failure.empty(); });
    for (const TestResult& result : results) {
      pugi::xml_node test = suite.append_child("testcase");
      test.append_attribute("classname") = kit::printable(package).c_str();
      test.append_attribute("name") = kit::printable(result.name).c_str();
      test.append_attribute("time") = std::to_string(result.seconds).c_str();
      if (!result.failure.empty())
        test.append_child("failure").append_attribute("message") = kit::printable(result.failure).c_str();
    }
  }

  uint32_t run(const Arguments& arguments) override {
    PackageChoice package;
    Arguments paths;
    std::string junit;
    CLI::App app(summary, "weir test");
    app.add_option("packages", paths, "YAML files")->required();
    app.add_option("--junit", junit, "A file to write the results to, as JUnit XML");
    kit::add_package_options(app, package.parameters, package.environment);
    if (!kit::parse_arguments(app, arguments)) return WEIR_SUCCEEDED;

    // A pattern such as *.yaml takes the tests along.
    for (std::string& path : paths) {
      if (path.ends_with(".test.yaml")) path.erase(path.rfind(".test"), 5);
    }
    std::ranges::sort(paths);
    paths.erase(std::ranges::unique(paths).begin(), paths.end());
    pugi::xml_document report;
    const pugi::xml_node all = report.append_child("testsuites");
    size_t passed = 0;
    size_t failed = 0;
    for (const std::string& path : paths) {
      package.path = path;
      const std::string file = std::filesystem::path(path).replace_extension(".test.yaml");
      if (!kit::status_of(file)) throw Error("'{}' has no tests", path).hint("write them in '{}'", file);
      const std::vector<TestResult> results = run_tests(file, package);
      for (const TestResult& result : results) {
        ++(result.failure.empty() ? passed : failed);
        kit::print_result(
            kit::printable(result.failure.empty()
                               ? weir::format("ok      {}: {}", path, result.name)
                               : weir::format("FAILED  {}: {}: {}", path, result.name, result.failure)) +
            "\n");
      }
      add_suite(all, path, results);
    }
    kit::print_result(weir::format("{} passed, {} failed\n", passed, failed));
    if (!junit.empty() && !report.save_file(junit.c_str(), "  "))
      throw Error("cannot write '{}'", junit).hint("check its folder");
    return failed == 0 ? WEIR_SUCCEEDED : WEIR_RUN_FAILED;
  }
};

}  // namespace
}  // namespace rehearsal

WEIR_PLUGIN("rehearsal", WEIR_VERSION, rehearsal::Preview, rehearsal::Test)
