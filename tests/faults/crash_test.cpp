// Kills the daily load, or fails it, at each system call that changes the disk.
#include <gmock/gmock.h>
#include <weir/text.hpp>

#include "faults/injection.hpp"

#include <csignal>
#include <filesystem>
#include <random>
#include <thread>

namespace testing_weir {
namespace {

using weir::format;

void arrange(const Sandbox& sandbox) {
  sandbox.copy_example("daily_load");
  // Without the key, a row that is loaded twice shows. The appended file and the replaced one must keep in
  // step too.
  sandbox.replace_in("package.yaml", " primary key", "");
  sandbox.replace_in(
      "package.yaml", "          - name: archive\n",
      R"(              - {name: log, type: flat_file_destination, input: priced, path: ids.csv, columns: id, if_exists: append}
              - {name: last, type: flat_file_destination, input: priced, path: last.csv, columns: id, if_exists: overwrite}
          - name: archive
)");
}

// Without the state folder, a spent journal stays until something lists its folder.
void expect_exactly_once_after_next_run(Sandbox& sandbox, bool journals_may_stay = false) {
  const Outcome outcome = sandbox.weir({"run", "package.yaml"});
  SCOPED_TRACE(outcome.log);
  ASSERT_EQ(outcome.exit_code, 0);
  EXPECT_EQ(sandbox.query("warehouse.db", "select id from sales"), "1;2;3;4;6");
  EXPECT_EQ(sandbox.query("warehouse.db", "select count(*) from rejected"), "1");
  EXPECT_EQ(sandbox.read("ids.csv"), "id\n1\n2\n3\n4\n6\n");
  EXPECT_EQ(sandbox.read("last.csv"), "id\n4\n6\n");
  std::vector<std::string> files;
  for (const auto& [name, text] : sandbox.snapshot()) {
    if (journals_may_stay && (name.ends_with(".journal") || name.ends_with(".link"))) continue;
    if (name.contains('/') && !name.ends_with(".weir")) files.push_back(name);
  }
  EXPECT_THAT(files, testing::ElementsAre("processed/sales_20260302.csv", "processed/sales_20260303.csv"));
}

void survives(const std::string& fault, bool loses_state_folder) {
  at_every_step([&](const std::string& call, int nth) {
    Sandbox sandbox;
    arrange(sandbox);
    const bool was_reached = run_with_fault(sandbox, call, fault, nth);
    if (loses_state_folder) std::filesystem::remove_all(sandbox.state_folder());
    expect_exactly_once_after_next_run(sandbox, loses_state_folder);
    return was_reached;
  });
}

TEST(Crash, AtAnyStepLoadsEachFileOnce) { survives("signal=KILL", false); }
TEST(Crash, ThatAlsoLosesTheStateFolderLoadsEachFileOnce) { survives("signal=KILL", true); }
TEST(Crash, OfAFullDiskLoadsEachFileOnce) { survives("error=ENOSPC", false); }
TEST(Crash, OfAFailingDiskLoadsEachFileOnce) { survives("error=EIO", false); }

TEST(Crash, DuringRecoveryLoadsEachFileOnce) {
  at_every_step([&](const std::string& call, int nth) {
    Sandbox sandbox;
    arrange(sandbox);
    // In the middle of the second file's move, with its append and its overwrite done.
    EXPECT_TRUE(run_with_fault(sandbox, "renameat2", "signal=KILL", 8));
    EXPECT_FALSE(sandbox.read("inbox/sales_20260303.csv") || sandbox.read("processed/sales_20260303.csv"));
    const bool was_reached = run_with_fault(sandbox, call, "signal=KILL", nth);
    expect_exactly_once_after_next_run(sandbox);
    return was_reached;
  });
}

// Runs that overlap and die. The timing varies, and no timing may lose or double a row.
TEST(Crash, OfOverlappingRunsLoadsEachFileOnce) {
  Sandbox sandbox;
  arrange(sandbox);
  sandbox.replace_in("package.yaml", "weir: 1", "weir: 1\nconcurrency: allow");
  for (int id = 100; id < 400; ++id)
    sandbox.write(format("inbox/sales_{}.csv", id),
                  format("id,sold,item,quantity,price\n{},2026-03-04,Pot,1,2.00\n", id));
  std::mt19937 random(1);
  const Arguments command{weir_program, "run", "package.yaml", "--quiet"};
  for (int round = 0; round < 80; ++round) {
    for (const Sandbox::Process& process :
         {sandbox.start(command), sandbox.start(command), sandbox.start(command)}) {
      std::this_thread::sleep_for(std::chrono::microseconds(random() % 15'000));
      kill(process.id, random() % 4 == 0 ? SIGTERM : SIGKILL);
      sandbox.finish(process);
    }
  }
  ASSERT_EQ(sandbox.run(command).exit_code, 0);
  EXPECT_EQ(sandbox.query("warehouse.db", "select count(*), count(distinct id) from sales"), "305|305");
  EXPECT_EQ(sandbox.read("ids.csv"),
            "id\n" + sandbox.query("warehouse.db", "select group_concat(id, char(10)) from sales") + "\n");
}

// A run that had listed the file before the crash goes on to load it, with no recovery in between.
TEST(Crash, BeforeAMoveDoesNotUndoAnotherRunsMove) {
  for (const int nth : {1, 2}) {
    Sandbox sandbox;
    sandbox.copy_example("daily_load");
    sandbox.replace_in("package.yaml", " primary key", "");
    ASSERT_TRUE(run_with_fault(sandbox, "renameat2", "signal=KILL", nth));
    sandbox.write("listed.yaml", read_file(sandbox.path("package.yaml")));
    sandbox.replace_in("listed.yaml", R"(files: {folder: inbox, pattern: "sales_*.csv"})",
                       "items: [inbox/sales_20260302.csv]");
    std::filesystem::remove_all(sandbox.state_folder());
    sandbox.weir({"run", "listed.yaml"});
    ASSERT_EQ(sandbox.weir({"run", "package.yaml"}).exit_code, 0);
    EXPECT_EQ(sandbox.query("warehouse.db", "select id from sales"), "1;2;3;4;6");
  }
}

// A kill keeps the page cache, so only the order of the flushes says what a power cut would leave.
TEST(Crash, CannotFallBetweenAChangeAndItsFlush) {
  Sandbox sandbox;
  sandbox.copy_example("daily_load");
  sandbox.write("inbox/sales_20260304.csv", "id,sold,item,quantity,price\n7,2026-03-04,Pot,1,2.00\n");
  const std::string trace = sandbox.state_folder() + ".trace";
  ASSERT_EQ(sandbox
                .run({"strace", "-y", "-o", trace, "-e", "trace=fdatasync,fsync,renameat2,unlink",
                      weir_program, "run", "package.yaml", "--threads", "1"})
                .exit_code,
            0);

  std::vector<std::string> steps;
  for (const std::string& line : weir::split(read_file(trace), '\n')) {
    if (line.starts_with("+++")) continue;
    const size_t end = line.find_last_of("\">");
    const size_t start = line.rfind('/', end) + 1;
    const std::string name = line.substr(start, end - start);
    steps.push_back(line.substr(0, line.find('(')) + " " + (name.ends_with(".journal") ? "journal" : name));
  }
  const auto move = std::ranges::find(steps, "renameat2 sales_20260303.csv");
  const auto next_move = std::ranges::find(steps, "renameat2 sales_20260304.csv");
  ASSERT_LT(move, next_move);
  // One file's whole cycle, from its claim, which has eight flushes.
  EXPECT_THAT(std::vector(move, next_move),
              testing::ElementsAre("renameat2 sales_20260303.csv", "fdatasync journal",
                                   "renameat2 sales_20260303.csv", "fdatasync inbox", "fdatasync processed",
                                   "fdatasync warehouse.db-journal", "fdatasync work",
                                   "fdatasync warehouse.db-journal", "fdatasync warehouse.db",
                                   "unlink warehouse.db-journal", "fdatasync work"));
}

}  // namespace
}  // namespace testing_weir
