// Whether a plugin does what it declares, as far as its examples show.
#include <weir/abi/host.h>
#include <weir/kit/os.hpp>

#include "check.hpp"
#include "snapshot.hpp"

#include <filesystem>
#include <set>

namespace plugin_tools {

namespace {

namespace fs = std::filesystem;
namespace kit = weir::kit;
using weir::format;

constexpr std::string_view on_purpose = "failing on purpose, to roll back";

class Example {
 public:
  Example(const Request& whole, std::string file)
      : request(whole),
        path(std::move(file)),
        words_(" " + weir::ascii_lower(kit::File(path, kit::File::Mode::read).read_all()) + " ") {
    std::ranges::replace_if(words_, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; }, ' ');
  }

  bool has_word(std::string_view word) const { return words_.contains(" " + weir::ascii_lower(word) + " "); }
  std::string with(std::string_view words) const { return format("{}: {}", path, words); }

  const Request& request;
  const std::string path;

 private:
  std::string words_;
};

// A fresh copy of an example's folder.
class Copy : public PluginTrial {
 public:
  explicit Copy(const Example& example)
      : PluginTrial(example.request.library),
        package(path(fs::path(example.path).filename().string())),
        example_(example) {
    copy_example_folder(fs::absolute(example.path).parent_path(), path());
    before_ = look();
  }

  kit::Outcome with_environment(std::vector<std::string> arguments) const {
    if (!example_.request.environment.empty()) arguments.push_back("--env=" + example_.request.environment);
    return weir(std::move(arguments));
  }

  std::string change() const { return first_change(before_, look()); }

  // SQLite makes one as it connects, before any transaction.
  void remove_empty_databases() const {
    for (const auto& [name, digest] : example_.has_word("sqlite") ? snapshot_of(path()) : Snapshot()) {
      const std::string extension = fs::path(name).extension();
      const bool is_database = extension.starts_with(".db") || extension.starts_with(".sqlite");
      if (is_database && !before_.contains(name) && fs::is_empty(path(name))) fs::remove(path(name));
    }
  }

  const std::string package;

 private:
  Snapshot look() const {
    Snapshot snapshot = snapshot_of(path());
    const std::string& program = example_.request.state_program;
    if (program.empty()) return snapshot;
    const kit::Outcome state = launch(program, {});
    if (state.exit_code != 0) throw weir::Error("{}: {}", program, ending_of(state));
    snapshot["--state"] = state.output;
    return snapshot;
  }

  const Example& example_;
  Snapshot before_;
};

bool check_validation(const Example& example, Report& report) {
  const Copy copy(example);
  const kit::Outcome outcome = copy.with_environment({"validate", copy.package});
  if (outcome.exit_code != WEIR_SUCCEEDED) throw weir::Error("{}", ending_of(outcome));
  if (const std::string change = copy.change(); !change.empty())
    throw weir::Error("it must change nothing, and {}", change);
  report.pass("validation",
              example.has_word("delay_validation") ? example.with("but for what it delays") : example.path);
  return true;
}

// What built-in types do is undone, so whatever remains is the plugin's. Returns whether it was all undone.
bool rolls_back(const Example& example, Report& report) {
  constexpr std::string_view wrapper = R"(weir: 1
parameters: {weir_example: {type: string}}
tasks:
  - name: whole
    type: sequence
    transaction: required
    tasks:
      - {name: example, type: execute_package, package: "${{ weir_example }}"}
      - {name: undo, type: assert, that: 1 == 2, message: "{}"}
)";
  const Copy copy(example);
  copy.write("../state/rollback.yaml", format(wrapper, on_purpose));
  const kit::Outcome outcome =
      copy.with_environment({"run", "../state/rollback.yaml", "-pweir_example=" + copy.package});
  if (outcome.exit_code != WEIR_RUN_FAILED || !outcome.log.contains(on_purpose)) {
    constexpr std::string_view opening = "it is inside a transaction, and ";
    const size_t refusal = outcome.log.find(opening);
    if (refusal == std::string::npos) throw weir::Error("within a transaction, {}", ending_of(outcome));
    const std::string reason = weir::split(outcome.log.substr(refusal + opening.size()), '\n')[0];
    report.skip("rollback", example.with(reason + "; give it an example of its own"));
    return false;
  }
  copy.remove_empty_databases();
  const std::string change = copy.change();
  if (change.empty()) return true;
  if (!example.has_word("not_supported"))
    throw weir::Error("{}, and stayed so after a rollback", change)
        .hint("work through an enlisted resource, or declare no transaction support");
  report.skip("rollback", example.with("some of it stays out of the transaction"));
  return false;
}

void check_example(const Example& example, bool has_work_to_undo, Report& report) {
  bool is_valid = false;
  report.attempt("validation", example.path, [&] { is_valid = check_validation(example, report); });
  if (!is_valid) return;
  // Before the run that commits, since what --state shows is not restored.
  bool is_undone = false;
  report.attempt("rollback", example.path, [&] { is_undone = rolls_back(example, report); });
  report.attempt("running", example.path, [&] {
    const Copy copy(example);
    const kit::Outcome outcome = copy.with_environment({"run", copy.package});
    if (outcome.exit_code != WEIR_SUCCEEDED) throw weir::Error("{}", ending_of(outcome));
    if (is_undone && has_work_to_undo && copy.change().empty()) {
      report.skip("rollback",
                  example.with("it changes nothing in its folder; show what it does with --state"));
    } else if (is_undone) {
      report.pass("rollback", example.request.state_program.empty()
                                  ? example.with("as far as its folder shows")
                                  : example.path);
    }
    report.pass("running", example.path);
  });
}

void check_cancel(const Example& example, Report& report) {
  const Copy copy(example);
  const kit::Outcome outcome = copy.with_environment({"plugin", "cancel", copy.package});
  if (outcome.exit_code == ignored_cancel)
    throw weir::Error("it ran on for {} seconds", seconds_to_cancel)
        .hint("long work must ask often whether it is cancelled");
  if (outcome.exit_code == WEIR_SUCCEEDED)
    throw weir::Error("it ended before it was cancelled").hint("make it run for a minute");
  if (outcome.exit_code != WEIR_CANCELLED) throw weir::Error("{}", ending_of(outcome));
  report.pass("cancel", example.path);
}

}  // namespace

void check_behaviour(const Request& request, const std::vector<DeclaredType>& types, Report& report) {
  const std::set<std::string_view> kinds_in_packages{"task", "component", "connector", "enumerator",
                                                     "function"};
  std::set<std::string> unused;
  for (const DeclaredType& type : types) {
    if (kinds_in_packages.contains(type.kind)) unused.insert(type.name);
  }
  const auto uses_plugin = [&](const Example& example, std::string_view check) {
    if (std::ranges::any_of(types, [&](const DeclaredType& type) { return example.has_word(type.name); }))
      return true;
    report.skip(check, example.with("it names none of the plugin's types"));
    return false;
  };
  for (const std::string& path : request.examples) {
    const Example example(request, path);
    std::erase_if(unused, [&](const std::string& name) { return example.has_word(name); });
    const auto works = [&](const DeclaredType& type) {
      return type.transactions >= WEIR_TRANSACTIONAL && example.has_word(type.name);
    };
    if (uses_plugin(example, "running")) check_example(example, std::ranges::any_of(types, works), report);
  }
  if (!unused.empty())
    report.skip("running", format("no example names {}", weir::join({unused.begin(), unused.end()})));
  for (const std::string& path : request.slow) {
    const Example example(request, path);
    if (uses_plugin(example, "cancel"))
      report.attempt("cancel", path, [&] { check_cancel(example, report); });
  }
  if (request.slow.empty()) report.skip("cancel", "there is no slow.yaml that keeps the plugin busy");
}

}  // namespace plugin_tools
