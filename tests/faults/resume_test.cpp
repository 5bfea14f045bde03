// Resumes runs that were killed outside any transaction, where no database can say what took effect.
#include "faults/injection.hpp"

#include <filesystem>
#include <fstream>

namespace testing_weir {
namespace {

using testing::HasSubstr;

TEST(Crash, OutsideATransactionIsNeverRepeatedUnasked) {
  int questions = 0;
  at_every_step([&](const std::string& call, int nth) {
    Sandbox sandbox;
    sandbox.query("a.db", "create table t (n)");
    sandbox.write("package.yaml", R"(weir: 1
connections: {db: {type: sqlite, path: a.db}}
tasks:
  - {name: one, type: execute_sql, connection: db, sql: insert into t values (1)}
  - {name: two, type: execute_sql, connection: db, sql: insert into t values (2)}
  - {name: program, type: execute_process, command: [sh, -c, "echo 3 >> ran"]}
)");
    if (!run_with_fault(sandbox, call, "signal=KILL", nth)) return false;
    const auto done = [&] {
      return sandbox.query("a.db", "select n from t") + "|" + sandbox.read("ran").value_or("");
    };
    Outcome outcome = sandbox.weir({"run", "package.yaml", "--resume"});
    if (outcome.log.contains("--in-doubt")) {
      ++questions;
      const auto asks_about = [&](const char* task) { return outcome.log.contains(task); };
      const bool is_there = done().contains(asks_about("'one'") ? '1' : asks_about("'two'") ? '2' : '3');
      outcome = sandbox.weir(
          {"run", "package.yaml", "--resume", "--in-doubt", is_there ? "committed" : "rolled_back"});
    }
    if (outcome.exit_code == 2 && done() == "|") outcome = sandbox.weir({"run", "package.yaml"});
    EXPECT_EQ(done(), "1;2|3\n") << outcome.log;
    return true;
  });
  EXPECT_GT(questions, 5);
}

TEST(Resume, IsRefusedIfTheMachineRestartedDuringAPlainRun) {
  Sandbox sandbox;
  sandbox.write("package.yaml", R"(weir: 1
tasks: [{name: die, type: execute_process, command: [sh, -c, "kill -9 $PPID"]}]
)");
  ASSERT_EQ(sandbox.weir({"run", "package.yaml"}).exit_code, 137);
  EXPECT_THAT(sandbox.weir({"run", "package.yaml", "--resume"}).log,
              HasSubstr("'die' may have taken effect"));

  const std::string boot_id = read_file("/proc/sys/kernel/random/boot_id").substr(0, 36);
  for (const auto& entry :
       std::filesystem::recursive_directory_iterator(sandbox.state_folder() + "/checkpoints")) {
    if (!entry.is_regular_file()) continue;
    std::string records = read_file(entry.path());
    records.replace(records.find(boot_id), boot_id.size(), "an earlier boot");
    std::ofstream(entry.path()) << records;
  }
  const Outcome outcome = sandbox.weir({"run", "package.yaml", "--resume", "--in-doubt", "committed"});
  EXPECT_EQ(outcome.exit_code, 2);
  EXPECT_THAT(outcome.log, HasSubstr("the machine restarted during that run"));
}

}  // namespace
}  // namespace testing_weir
