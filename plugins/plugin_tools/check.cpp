#include "check.hpp"

#include <weir/engine.hpp>
#include <weir/kit/os.hpp>
#include <weir/kit/utf8.hpp>

#include <filesystem>
#include <set>

namespace plugin_tools {

namespace {

namespace fs = std::filesystem;
namespace kit = weir::kit;
using weir::format;

std::vector<DeclaredType> check_library(const std::string& library, Report& report) {
  const PluginTrial trial(library);
  const kit::Outcome outcome = trial.weir({"plugin", "inspect", library});
  if (outcome.exit_code != 0) report.fail("loading", ending_of(outcome));
  std::vector<DeclaredType> types;
  std::set<std::string> failed;
  for (const std::string& line : weir::split(outcome.output, '\n')) {
    const std::vector<std::string> words = weir::split(line, ' ');
    if (words.size() == 4 && words[0] == "type")
      types.push_back({words[1], words[2], static_cast<uint32_t>(std::stoul(words[3]))});
    if (words.size() > 2 && words[0] == "fault") {
      report.fail(words[1], weir::join({words.begin() + 2, words.end()}, " "));
      failed.insert(words[1]);
    }
    if (words.size() == 2 && words[0] == "done" && !failed.contains(words[1])) report.pass(words[1]);
  }
  if (types.empty() && !report.has_failed()) report.fail("loading", "it ended the process");
  return types;
}

}  // namespace

bool is_interrupted() { return !weir::host::fact("interrupted").empty(); }

PluginTrial::PluginTrial(const std::string& library)
    : Trial(kit::own_program(), fs::path(library).parent_path()) {
  on_tick = [] {
    if (is_interrupted()) throw weir::Error("cancelled");
  };
}

std::string installed_path(const std::string& file_name) {
  return fs::path(kit::own_program()).parent_path().parent_path() / "lib/weir/plugins" / file_name;
}

void Report::attempt(std::string_view check, const std::string& subject, const std::function<void()>& body) {
  try {
    if (!is_interrupted()) body();
  } catch (const weir::Error& error) {
    if (!is_interrupted()) fail(check, format("{}: {}\n{}", subject, error.message(), error.advice()));
  }
}

void Report::add(std::string_view verdict, std::string_view check, std::string_view words) {
  constexpr size_t verdict_width = 11;
  constexpr size_t indent = 25;
  std::string line(verdict);
  line.resize(verdict_width, ' ');
  line += check;
  for (const std::string& part : weir::split(words, '\n')) {
    line.resize(indent, ' ');
    text_ += std::exchange(line, "") + kit::printable(part) + "\n";
  }
  if (!line.empty()) text_ += line + "\n";
}

std::string ending_of(const kit::Outcome& outcome) {
  constexpr size_t most_lines = 12;
  std::vector<std::string> lines = weir::split(outcome.log, '\n');
  lines.erase(lines.begin(), lines.end() - static_cast<ptrdiff_t>(std::min(lines.size(), most_lines)));
  lines.insert(lines.begin(), outcome.signal.empty() ? format("it ended with exit code {}", outcome.exit_code)
                                                     : format("it crashed: {}", outcome.signal));
  return weir::join(lines, "\n");
}

Report check_plugin(Request request) {
  if (request.examples.empty() && kit::status_of("example.yaml")) request.examples = {"example.yaml"};
  if (request.slow.empty() && kit::status_of("slow.yaml")) request.slow = {"slow.yaml"};
  request.library = fs::absolute(request.library);
  if (!request.state_program.empty()) request.state_program = fs::absolute(request.state_program);
  if (!request.environment.empty()) request.environment = fs::absolute(request.environment);
  if (!request.library.ends_with(".so") || request.library.contains(':'))
    throw weir::Error("weir would never load '{}'", request.library)
        .hint("its name must end in .so, and its path have no colon");
  Report report;
  std::vector<DeclaredType> types;
  report.attempt("loading", request.library, [&] { types = check_library(request.library, report); });
  if (!report.has_failed()) check_behaviour(request, types, report);
  return report;
}

}  // namespace plugin_tools
