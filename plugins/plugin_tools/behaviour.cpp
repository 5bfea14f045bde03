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

// A fresh copy of an example's folder.
class Copy : public kit::Trial {
 public:
  Copy(const Request& request, const std::string& example)
      : Trial(kit::own_program(), fs::path(request.library).parent_path()),
        package(path(fs::path(example).filename().string())),
        state_program_(request.state_program) {
    copy_example_folder(fs::absolute(example).parent_path(), path());
    before_ = look();
  }

  std::string change() const { return first_change(before_, look()); }

  // SQLite makes one as it connects, before any transaction.
  void remove_empty_databases() const {
    for (const auto& [name, digest] : snapshot_of(path())) {
      const bool is_database = name.ends_with(".db") || name.ends_with(".sqlite");
      if (is_database && !before_.contains(name) && fs::is_empty(path(name))) fs::remove(path(name));
    }
  }

  const std::string package;

 private:
  Snapshot look() const {
    Snapshot snapshot = snapshot_of(path());
    if (state_program_.empty()) return snapshot;
    const kit::Outcome state = launch(state_program_, {});
    if (state.exit_code != 0) throw weir::Error("{}: {}", state_program_, ending_of(state));
    snapshot["--state"] = state.output;
    return snapshot;
  }

  std::string state_program_;
  Snapshot before_;
};

// Whether it has the name as a word of its own.
bool names(const std::string& example, const DeclaredType& type) {
  std::string text = weir::ascii_lower(kit::File(example, kit::File::Mode::read).read_all());
  std::replace_if(
      text.begin(), text.end(), [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; }, ' ');
  return (" " + text + " ").find(" " + weir::ascii_lower(type.name) + " ") != std::string::npos;
}

bool check_validation(const Request& request, const std::string& example, Report& report) {
  const Copy copy(request, example);
  const kit::Outcome outcome = copy.weir({"validate", copy.package});
  const std::string change = copy.change();
  if (outcome.exit_code != WEIR_SUCCEEDED) {
    report.fail("validation", format("{}: {}", example, ending_of(outcome)));
  } else if (!change.empty()) {
    report.fail("validation", format("{}: it must change nothing, and {}", example, change));
  } else {
    report.pass("validation", example);
  }
  return outcome.exit_code == WEIR_SUCCEEDED && change.empty();
}

// What built-in types do is undone, so whatever remains is the plugin's. Returns whether it was all undone.
bool rolls_back(const Request& request, const std::string& example, Report& report) {
  const Copy copy(request, example);
  copy.write("../rollback.yaml", format(R"(weir: 1
parameters: {example: {type: string}}
tasks:
  - name: whole
    type: sequence
    transaction: required
    tasks:
      - {name: example, type: execute_package, package: "${{ example }}"}
      - {name: undo, type: assert, that: 1 == 2, message: "{}"}
)",
                                        on_purpose));
  const kit::Outcome outcome = copy.weir({"run", "../rollback.yaml", "-pexample=" + copy.package});
  copy.remove_empty_databases();
  const std::string change = copy.change();
  if (outcome.log.find("cannot be rolled back") != std::string::npos) {
    report.skip("rollback", format("{}: it has a type that declares no transaction support", example));
  } else if (outcome.exit_code != WEIR_RUN_FAILED || outcome.log.find(on_purpose) == std::string::npos) {
    report.fail("rollback", format("{}: within a transaction, {}", example, ending_of(outcome)));
  } else if (!change.empty()) {
    report.fail("rollback",
                format("{}: {}, and stayed so after a rollback\nwork through an enlisted resource, "
                       "or declare no transaction support",
                       example, change));
  } else {
    return true;
  }
  return false;
}

void check_example(const Request& request, const std::string& example, bool has_work_to_undo,
                   Report& report) {
  if (!check_validation(request, example, report)) return;
  // Before the run that commits, since what --state shows is not restored.
  const bool is_undone = rolls_back(request, example, report);
  const Copy copy(request, example);
  const kit::Outcome outcome = copy.weir({"run", copy.package});
  if (outcome.exit_code != WEIR_SUCCEEDED)
    return report.fail("running", format("{}: {}", example, ending_of(outcome)));
  if (is_undone && has_work_to_undo && copy.change().empty()) {
    report.skip("rollback",
                format("{}: it changes nothing in its folder; show what it does with --state", example));
  } else if (is_undone) {
    report.pass("rollback", example);
  }
  report.pass("running", example);
}

void check_cancel(const Request& request, const std::string& example, Report& report) {
  const Copy copy(request, example);
  const kit::Outcome outcome = copy.weir({"plugin", "cancel", copy.package});
  if (outcome.exit_code == WEIR_CANCELLED) return report.pass("cancel", example);
  const std::string why =
      outcome.exit_code == ignored_cancel
          ? format("it ran on for {} seconds; long work must ask often whether it is cancelled",
                   seconds_to_cancel)
      : outcome.exit_code == WEIR_SUCCEEDED ? "it ended before it was cancelled; make it run for a minute"
                                            : ending_of(outcome);
  report.fail("cancel", format("{}: {}", example, why));
}

}  // namespace

void check_behaviour(const Request& request, const std::vector<DeclaredType>& types, Report& report) {
  const std::set<std::string_view> kinds_in_packages{"task", "component", "connector", "enumerator",
                                                     "function"};
  std::vector<std::string> unused;
  for (const DeclaredType& type : types) {
    const auto uses = [&](const std::string& example) { return names(example, type); };
    if (kinds_in_packages.contains(type.kind) &&
        std::none_of(request.examples.begin(), request.examples.end(), uses))
      unused.push_back(type.name);
  }
  for (const std::string& example : request.examples) {
    const auto works = [&](const DeclaredType& type) {
      return type.transactions >= WEIR_TRANSACTIONAL && names(example, type);
    };
    check_example(request, example, std::any_of(types.begin(), types.end(), works), report);
  }
  if (!unused.empty()) report.skip("running", format("no example names {}", weir::join(unused)));
  for (const std::string& example : request.slow) check_cancel(request, example, report);
  if (request.slow.empty()) report.skip("cancel", "there is no slow.yaml that keeps the plugin busy");
}

}  // namespace plugin_tools
