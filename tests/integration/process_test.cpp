// What a case file cannot say: signals, runs at the same time, permissions and other file systems.
#include <gmock/gmock.h>
#include <sqlite3.h>
#include <weir/kit/os.hpp>

#include "support/sandbox.hpp"

#include <csignal>
#include <filesystem>

namespace testing_weir {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::IsEmpty;

// A load and a move, and then a statement that ends only when it is interrupted.
class UnfinishedTransaction : public testing::Test {
 protected:
  void SetUp() override {
    sandbox.copy_example("daily_load");
    sandbox.write("stuck.yaml", read_file(sandbox.path("package.yaml")) + R"(          - name: wait
            type: execute_sql
            connection: warehouse
            sql: with recursive n(i) as (select 1 union all select i from n) select count(*) from n
)");
    process = sandbox.start({weir_program, "run", "stuck.yaml"});
    wait_until([this] { return read_file(process.output_stem + ".log").contains("archive: succeeded"); });
    EXPECT_TRUE(sandbox.read("processed/sales_20260302.csv"));
  }
  Outcome stop(int signal) {
    kill(process.id, signal);
    return sandbox.finish(process);
  }
  void write_lister() {
    sandbox.write("list.yaml",
                  "{weir: 1, tasks: [{name: each, type: foreach, files: inbox, as: f, tasks: [{name: hi, "
                  "type: greet}]}]}");
  }

  Sandbox sandbox;
  Sandbox::Process process{};
};

TEST_F(UnfinishedTransaction, IsRolledBackByASignal) {
  EXPECT_EQ(stop(SIGTERM).exit_code, 3);
  EXPECT_EQ(sandbox.query("warehouse.db", "select count(*) from sales"), "0");
  EXPECT_TRUE(sandbox.read("inbox/sales_20260302.csv"));
  EXPECT_FALSE(sandbox.read("processed"));
  EXPECT_THAT(sandbox.litter(), IsEmpty());
}

TEST_F(UnfinishedTransaction, IsLeftAloneWhileItsRunLives) {
  write_lister();
  EXPECT_EQ(sandbox.weir({"run", "list.yaml"}).exit_code, 0);
  EXPECT_TRUE(sandbox.read("processed/sales_20260302.csv"));
  stop(SIGKILL);
}

TEST_F(UnfinishedTransaction, KeepsASecondRunOfItsPackageOut) {
  const Outcome refused = sandbox.weir({"run", "stuck.yaml"});
  EXPECT_EQ(refused.exit_code, 2);
  EXPECT_THAT(refused.log, HasSubstr("another run of it, with the same parameters, has not ended"));
  stop(SIGKILL);
  sandbox.write("stuck.yaml", read_file(sandbox.path("package.yaml")));
  EXPECT_EQ(sandbox.weir({"run", "stuck.yaml"}).exit_code, 0);
}

TEST_F(UnfinishedTransaction, IsNotGuessedAtWhenItsDatabaseIsGone) {
  stop(SIGKILL);
  fs::remove(sandbox.path("warehouse.db"));
  sandbox.replace_in("package.yaml", "type: execute_sql", "type: execute_sql\n    disabled: true");
  EXPECT_THAT(sandbox.weir({"run", "package.yaml"}).log, HasSubstr("there is no file 'warehouse.db'"));
  EXPECT_FALSE(sandbox.read("warehouse.db"));
  EXPECT_TRUE(sandbox.read("processed/sales_20260302.csv"));
}

TEST_F(UnfinishedTransaction, IsSettledByAPackageThatHasNoConnectionToIt) {
  stop(SIGKILL);
  write_lister();
  EXPECT_EQ(sandbox.weir({"run", "list.yaml"}).exit_code, 0);
  EXPECT_TRUE(sandbox.read("inbox/sales_20260302.csv"));
}

TEST(Flows, CommitNeitherDatabaseIfAReaderHoldsOne) {
  Sandbox sandbox;
  sandbox.write("in.csv", "n\n1\n");
  for (const char* database : {"a.db", "b.db"}) sandbox.query(database, "create table t (n)");
  sandbox.write("package.yaml", R"(
weir: 1
connections: {a: {type: sqlite, path: a.db}, b: {type: sqlite, path: b.db, lock_timeout: 0}}
tasks:
  - name: flow
    type: data_flow
    components:
      - {name: read, type: flat_file_source, path: in.csv}
      - {name: a, type: db_destination, connection: a, table: t}
      - {name: b, type: db_destination, connection: b, table: t, input: read})");
  sqlite3* reader = nullptr;
  sqlite3_open(sandbox.path("b.db").c_str(), &reader);
  ASSERT_EQ(sqlite3_exec(reader, "begin; select * from t", nullptr, nullptr, nullptr), SQLITE_OK);
  const Outcome outcome = sandbox.weir({"run", "package.yaml"});
  sqlite3_close(reader);
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_THAT(outcome.log, HasSubstr("'b.db': database is locked"));
  EXPECT_EQ(sandbox.query("a.db", "select count(*) from t"), "0");
}

TEST_F(UnfinishedTransaction, IsUndoneWithoutReplacingANamesake) {
  stop(SIGKILL);
  sandbox.write("inbox/sales_20260302.csv", "id,sold,item,quantity,price\n9,2026-03-02,Sieve,1,1.00\n");
  const Outcome outcome = sandbox.weir({"run", "package.yaml"});
  EXPECT_EQ(outcome.exit_code, 0) << outcome.log;
  EXPECT_THAT(outcome.log, HasSubstr("was put back as 'inbox/sales_20260302.1.csv'"));
  EXPECT_EQ(sandbox.query("warehouse.db", "select id from sales"), "1;2;3;4;6;9");
}

TEST(Processes, ThatShareAnInboxLoadNoFileTwice) {
  Sandbox sandbox;
  sandbox.copy_example("daily_load");
  sandbox.replace_in("package.yaml", " primary key", "");
  sandbox.replace_in("package.yaml", "weir: 1", "weir: 1\nconcurrency: allow");
  for (int id = 100; id < 160; ++id)
    sandbox.write(weir::format("inbox/sales_{}.csv", id),
                  weir::format("id,sold,item,quantity,price\n{},2026-03-04,Pot,1,2.00\n", id));
  const Arguments command{weir_program, "run", "package.yaml"};
  for (const Sandbox::Process& process :
       {sandbox.start(command), sandbox.start(command), sandbox.start(command)})
    sandbox.finish(process);
  EXPECT_EQ(sandbox.run(command).exit_code, 0);
  EXPECT_EQ(sandbox.query("warehouse.db", "select count(*), count(distinct id) from sales"), "65|65");
  EXPECT_THAT(sandbox.litter(), IsEmpty());
}

TEST(Files, ThatAreReplacedKeepTheirPermissions) {
  Sandbox sandbox;
  sandbox.copy_example("enrich_orders");
  sandbox.write("out/large.csv", "old");
  constexpr fs::perms owner_only = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(sandbox.path("out/large.csv"), owner_only);
  ASSERT_EQ(sandbox.weir({"run", "package.yaml"}).exit_code, 0);
  EXPECT_NE(sandbox.read("out/large.csv"), "old");
  EXPECT_EQ(fs::status(sandbox.path("out/large.csv")).permissions(), owner_only);
}

TEST(Files, MoveToAnotherFileSystemAndBack) {
  Sandbox sandbox;
  const auto memory = weir::kit::status_of("/dev/shm");
  if (!memory || memory->device == weir::kit::status_of(sandbox.path("")).value().device)
    GTEST_SKIP() << "there is no second file system";
  std::string other = "/dev/shm/weir-test-XXXXXX";
  ASSERT_NE(mkdtemp(other.data()), nullptr);
  sandbox.write("a.txt", "contents");
  sandbox.write("package.yaml", weir::format(R"(
weir: 1
transaction: required
parameters: {fail: {type: bool}}
tasks:
  - {name: move, type: file_system, operation: move, source: a.txt, destination: "{}/"}
  - {name: fail, type: throw, if: fail})",
                                             other));
  EXPECT_EQ(sandbox.weir({"run", "package.yaml", "-p", "fail=true"}).exit_code, 1);
  EXPECT_EQ(sandbox.read("a.txt"), "contents");
  EXPECT_TRUE(fs::is_empty(other));
  EXPECT_EQ(sandbox.weir({"run", "package.yaml", "-p", "fail=false"}).exit_code, 0);
  EXPECT_FALSE(sandbox.read("a.txt"));
  EXPECT_EQ(read_file(other + "/a.txt"), "contents");
  EXPECT_EQ(fs::remove_all(other), 2);
}

}  // namespace
}  // namespace testing_weir
