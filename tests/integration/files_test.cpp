// What a case file cannot say about files: links, permissions, times, other runs and other file systems.
#include <gmock/gmock.h>

#include "support/folders.hpp"
#include "support/waiting.hpp"

#include <csignal>

namespace testing_weir {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class FileTasks : public testing::Test {
 protected:
  FileTasks() {
    sandbox.write("outside/kept.txt", "kept");
    sandbox.write("tree/sub/a.txt", "a");
    fs::create_directory(sandbox.path("tree/empty"));
    fs::create_directory_symlink("../outside", sandbox.path("tree/link"));
    fs::create_symlink("nowhere", sandbox.path("tree/dangling"));
    fs::permissions(sandbox.path("tree/sub"), fs::perms::owner_all);
    fs::permissions(sandbox.path("tree/sub/a.txt"), fs::perms(0660));
    original = tree_of(sandbox.path("tree"));
  }
  void TearDown() override {
    EXPECT_EQ(sandbox.read("outside/kept.txt"), "kept");
    EXPECT_THAT(sandbox.litter(), IsEmpty());
  }

  void write_package(const std::string& tasks) const {
    sandbox.write("package.yaml",
                  "{weir: 1, transaction: required, delay_validation: true, tasks: [" + tasks + "]}");
  }
  Outcome operate(const std::string& settings, bool then_fail = false) {
    write_package("{name: it, type: file_system, " + settings +
                  (then_fail ? "}, {name: fail, type: throw}" : "}"));
    return sandbox.weir({"run", "package.yaml"});
  }
  std::string list(const std::string& settings) {
    write_package("{name: each, type: foreach, as: f, files: {folder: in, " + settings +
                  "}, tasks: [{name: hi, type: greet, name_of_guest: '${{ f }}'}]}");
    return sandbox.weir({"run", "package.yaml"}).log;
  }
  void write_aged(const std::string& name, std::chrono::hours age) const {
    sandbox.write(name, "");
    fs::last_write_time(sandbox.path(name), fs::file_time_type::clock::now() - age);
  }
  Tree tree(const std::string& name) const { return tree_of(sandbox.path(name)); }

  Sandbox sandbox;
  Tree original;
};

TEST_F(FileTasks, CopyLinksAndPermissionsAsTheyAre) {
  ASSERT_EQ(operate("operation: copy, source: tree, destination: copy").exit_code, 0);
  EXPECT_EQ(tree("copy"), original);
}

TEST_F(FileTasks, RemoveALinkAndNotWhatItLeadsTo) {
  ASSERT_EQ(operate("operation: copy, source: tree, destination: copy").exit_code, 0);
  EXPECT_THAT(operate("operation: delete, source: tree/link/").log, HasSubstr("leave the / out"));
  EXPECT_EQ(operate("operation: delete, source: tree").exit_code, 0);
  EXPECT_FALSE(sandbox.read("tree"));
  EXPECT_EQ(operate("operation: clear_directory, source: copy").exit_code, 0);
  EXPECT_THAT(tree("copy"), IsEmpty());
}

TEST_F(FileTasks, NeverWriteThroughALink) {
  sandbox.write("new/link/kept.txt", "replaced");
  EXPECT_THAT(operate("operation: copy, source: new, destination: tree, if_exists: overwrite").log,
              HasSubstr("which is a file or a link"));
  EXPECT_THAT(operate("operation: move, source: outside, destination: tree/link/").log,
              HasSubstr("would go into itself"));
  fs::create_symlink("outside/kept.txt", sandbox.path("alias"));
  EXPECT_THAT(
      operate("operation: move, source: alias, destination: outside/kept.txt, if_exists: overwrite").log,
      HasSubstr("would replace the file that it leads to"));
}

TEST_F(FileTasks, MoveAFolderToAnotherFileSystem) {
  if (!FarFolder::is_available()) GTEST_SKIP() << "there is no second file system";
  const FarFolder far(sandbox);
  const auto written = fs::last_write_time(sandbox.path("tree/sub/a.txt"));
  EXPECT_THAT(operate("operation: move, source: tree, destination: far/", true).log,
              HasSubstr("it: succeeded"));
  EXPECT_EQ(tree("tree"), original);
  EXPECT_THAT(far.tree(), IsEmpty());
  ASSERT_EQ(operate("operation: move, source: tree, destination: far/").exit_code, 0);
  EXPECT_FALSE(sandbox.read("tree"));
  EXPECT_EQ(tree("far/tree"), original);
  EXPECT_EQ(fs::last_write_time(sandbox.path("far/tree/sub/a.txt")), written);
}

TEST_F(FileTasks, SetPermissionsAndTakeThemBack) {
  const std::string protect = "operation: set_attributes, source: tree/sub/*.txt, read_only: true";
  EXPECT_THAT(operate(protect, true).log, HasSubstr("it: succeeded"));
  EXPECT_EQ(tree("tree"), original);
  operate(protect);
  EXPECT_EQ(tree("tree")["sub/a.txt"], "440 a");
  operate("operation: set_attributes, source: tree/sub/a.txt, read_only: false");
  EXPECT_EQ(tree("tree")["sub/a.txt"], "640 a");
  operate("operation: set_attributes, source: tree/sub, permissions: 0750");
  EXPECT_EQ(tree("tree")["sub"], "750 /");
}

TEST_F(FileTasks, LeaveAFolderThatALiveRunIsChangingAndSettleADeadOnes) {
  write_package(
      "{name: a, type: file_system, operation: move, source: outside/kept.txt, destination: tree/sub/},"
      "{name: b, type: wait_for_file, path: never}");
  fs::rename(sandbox.path("package.yaml"), sandbox.path("other.yaml"));
  const Sandbox::Process other = sandbox.start({weir_program, "run", "other.yaml"});
  EXPECT_TRUE(eventually_logs(other, "waiting for"));
  EXPECT_THAT(operate("operation: delete, source: tree").log,
              HasSubstr("another run is changing files in 'tree/sub'"));
  kill(other.id, SIGKILL);
  sandbox.finish(other);
  fs::remove_all(sandbox.state_folder());
  EXPECT_EQ(operate("operation: delete, source: tree").exit_code, 0);
}

TEST_F(FileTasks, RefuseTheUsersHome) {
  sandbox.environment["HOME"] = sandbox.path("tree/sub");
  sandbox.write("package.yaml",
                "{weir: 1, tasks: [{name: it, type: file_system, operation: delete, source: tree}]}");
  EXPECT_THAT(sandbox.weir({"validate", "package.yaml"}).log, HasSubstr("'tree' holds the user's home"));
}

TEST_F(FileTasks, ListOnlyFilesThatAreOldEnough) {
  write_aged("in/old.csv", 3h);
  write_aged("in/young.csv", 1h);
  write_aged("in/future.csv", -5h);
  const std::string log = list("min_age: 2h");
  EXPECT_THAT(log, HasSubstr("Hello, in/old.csv"));
  EXPECT_THAT(log, HasSubstr("younger than min_age: in/future.csv, in/young.csv\n"));
  EXPECT_THAT(log, Not(testing::ContainsRegex("Hello, in/(young|future)")));
}

TEST_F(FileTasks, DoNotBelieveYesterdaysMarker) {
  write_aged("in/a.csv.done", 24h);
  write_aged("in/a.csv", 0h);
  const std::string log = list("ready_suffix: .done");
  EXPECT_THAT(log, HasSubstr("written after the .done marker: in/a.csv"));
  EXPECT_THAT(log, Not(HasSubstr("Hello")));
}

TEST_F(FileTasks, WaitUntilAFileHasStoppedGrowing) {
  using Clock = std::chrono::steady_clock;
  write_package("{name: it, type: wait_for_file, path: a.csv, settle: 1s}");
  const Sandbox::Process process = sandbox.start({weir_program, "run", "package.yaml"});
  EXPECT_TRUE(eventually_logs(process, "waiting for"));
  // Only a pause as long as the settle time, which a loaded machine may cause, excuses an early end.
  bool has_paused = false;
  Clock::time_point last_write = Clock::now();
  for (size_t size = 1; size <= 30; ++size) {
    const Clock::time_point now = Clock::now();
    sandbox.write("a.csv", std::string(size, 'x'));
    std::this_thread::sleep_for(50ms);
    const bool has_ended = read_file(process.output_stem + ".log").contains("found");
    has_paused = has_paused || Clock::now() - std::exchange(last_write, now) >= 1s;
    EXPECT_TRUE(has_paused || !has_ended);
  }
  EXPECT_THAT(sandbox.finish(process).log, HasSubstr("found 'a.csv'"));
}

TEST_F(FileTasks, StopWaitingOnACancel) {
  sandbox.write("a.csv", "");
  write_package("{name: it, type: wait_for_file, path: a.csv, settle: 1h}");
  const Sandbox::Process process = sandbox.start({weir_program, "run", "package.yaml"});
  EXPECT_TRUE(eventually_logs(process, "waiting for"));
  kill(process.id, SIGTERM);
  const Outcome outcome = sandbox.finish(process);
  EXPECT_EQ(outcome.exit_code, 3);
  EXPECT_THAT(outcome.log, Not(HasSubstr("found")));
}

}  // namespace
}  // namespace testing_weir
