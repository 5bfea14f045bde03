// Kills or fails changes to whole folders at each step. Once recovered, all of them stand or none.
#include "support/folders.hpp"
#include "faults/injection.hpp"

namespace testing_weir {
namespace {

// The journal begins in in/sub, and so has to step out of each folder that goes.
constexpr const char* on_one_file_system = R"(
  - {name: a, type: file_system, operation: delete, source: data/in/sub/*.txt}
  - {name: b, type: file_system, operation: move, source: data/in, destination: data/done/}
  - {name: c, type: file_system, operation: copy, source: data/other, destination: data/in}
  - {name: d, type: file_system, operation: set_attributes, source: data/done/in/a.txt, permissions: 600}
  - {name: e, type: file_system, operation: delete, source: data/done/in/sub}
  - {name: f, type: file_system, operation: clear_directory, source: data/other}
)";
constexpr const char* to_another_file_system = R"(
  - {name: a, type: file_system, operation: move, source: data/in, destination: far/moved}
)";

class Scene {
 public:
  explicit Scene(const std::string& tasks) {
    for (const char* name : {"in/a.txt", "in/sub/b.txt", "in/sub/c.csv", "other/d.txt"})
      sandbox.write(std::string("data/") + name, name);
    sandbox.write("package.yaml", "weir: 1\ntransaction: required\ndelay_validation: true\ntasks:" + tasks);
    if (tasks == to_another_file_system) far_.emplace(sandbox);
  }

  Tree tree() const {
    Tree all = tree_of(sandbox.path("data"));
    if (far_) all.merge(far_->tree());
    return all;
  }

  Tree recovered() {
    sandbox.write("idle.yaml", "{weir: 1, tasks: [{name: hi, type: greet}]}");
    const Outcome outcome = sandbox.weir({"run", "idle.yaml"});
    EXPECT_EQ(outcome.exit_code, 0);
    EXPECT_THAT(outcome.log, testing::Not(testing::ContainsRegex("cannot|could not|has arrived")));
    // What no link leads to has nothing to undo, and stays until its folder is listed.
    Tree all = tree();
    std::erase_if(all, [](const auto& entry) {
      return entry.first.ends_with(".weir") || entry.first.ends_with(".journal") ||
             entry.first.ends_with(".claimed");
    });
    return all;
  }

  Sandbox sandbox;

 private:
  std::optional<FarFolder> far_;
};

void is_all_or_nothing(const std::string& tasks, const std::string& fault) {
  Scene undisturbed(tasks);
  const Tree before = undisturbed.tree();
  ASSERT_EQ(undisturbed.sandbox.weir({"run", "package.yaml"}).exit_code, 0);
  const Tree after = undisturbed.tree();
  ASSERT_NE(before, after);
  at_every_step([&](const std::string& call, int nth) {
    // With the page cache kept, a kill at a flush leaves what a kill at the next call does.
    if (call == "fdatasync" && fault == "signal=KILL") return false;
    Scene scene(tasks);
    const bool was_reached = run_with_fault(scene.sandbox, call, fault, nth);
    EXPECT_THAT(scene.recovered(), testing::AnyOf(before, after));
    return was_reached;
  });
}

TEST(Crash, AmidFoldersLeavesAllOrNothing) { is_all_or_nothing(on_one_file_system, "signal=KILL"); }
TEST(Crash, OfAFailingDiskAmidFoldersLeavesAllOrNothing) {
  is_all_or_nothing(on_one_file_system, "error=EIO");
}

TEST(Crash, AmidAMoveToAnotherFileSystemLeavesAllOrNothing) {
  if (!FarFolder::is_available()) GTEST_SKIP() << "there is no second file system";
  is_all_or_nothing(to_another_file_system, "signal=KILL");
}

TEST(Crash, DuringARollbackOfFoldersLeavesNothing) {
  at_every_step([](const std::string& call, int nth) {
    if (call == "fdatasync") return false;
    Scene scene(std::string(on_one_file_system) + "  - {name: fail, type: throw}");
    const Tree before = scene.tree();
    const bool was_reached = run_with_fault(scene.sandbox, call, "signal=KILL", nth);
    EXPECT_EQ(scene.recovered(), before);
    return was_reached;
  });
}

// A kill keeps the page cache, so only the order of the calls says what a power cut would leave.
TEST(Crash, CannotFallBetweenManyCopiesAndTheirFlush) {
  Scene scene("\n  - {name: a, type: file_system, operation: copy, source: many/*, destination: data/}");
  for (int number = 0; number < 40; ++number) scene.sandbox.write(weir::format("many/{}.txt", number), "x");
  const std::string trace = scene.sandbox.state_folder() + ".trace";
  scene.sandbox.run({"strace", "-o", trace, "-e", "trace=syncfs,fdatasync,renameat2", weir_program, "run",
                     "package.yaml", "--threads", "1"});
  std::vector<std::string> calls;
  for (const std::string& line : weir::split(read_file(trace), '\n')) {
    if (!line.starts_with("+++")) calls.push_back(line.substr(0, line.find('(')));
  }
  calls.erase(std::ranges::unique(calls).begin(), calls.end());
  EXPECT_EQ(weir::join(calls, " "), "syncfs fdatasync renameat2 fdatasync");
}

TEST(Crash, AfterAnInboxIsMadeAnewIsSettledByListingIt) {
  Scene scene(R"(
  - {name: a, type: file_system, operation: move, source: data/in, destination: data/done}
  - {name: b, type: file_system, operation: create_directory, source: data/in}
  - {name: c, type: file_system, operation: set_attributes, source: data/done, permissions: 711}
)");
  ASSERT_TRUE(run_with_fault(scene.sandbox, "chmod", "signal=KILL", 1));
  std::filesystem::remove_all(scene.sandbox.state_folder());
  scene.sandbox.write("data/in/new.txt", "");
  scene.sandbox.write("list.yaml",
                      "{weir: 1, tasks: [{name: each, type: foreach, files: data/in, as: f, tasks: [{name: "
                      "hi, type: greet, name_of_guest: '${{ f }}', delay_validation: true}]}]}");
  const Outcome outcome = scene.sandbox.weir({"run", "list.yaml"});
  EXPECT_THAT(outcome.log, testing::AllOf(testing::HasSubstr("Hello, data/in/a.txt"),
                                          testing::HasSubstr("Hello, data/in/new.txt")));
  EXPECT_THAT(scene.sandbox.litter(), testing::IsEmpty());
}

}  // namespace
}  // namespace testing_weir
