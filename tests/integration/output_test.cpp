// What a run shows on a terminal and to a log collector, and the generated reference.
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>
#include <weir/text.hpp>

#include "core/output/secrets.hpp"
#include "support/sandbox.hpp"

#include <csignal>

namespace testing_weir {
namespace {

using testing::HasSubstr;

// weir in a real terminal, which tmux provides.
class Terminal : public testing::Test {
 protected:
  void start(const std::string& arguments) {
    tmux({"new-session", "-d", "-x", "100", "-y", "12",
          weir::format("'{}' {}; echo exit $?; read line", weir_program, arguments)});
  }
  // With what has scrolled off it.
  std::string screen_once_it_has(const std::string& text) {
    std::string screen;
    wait_until([&] { return (screen = tmux({"capture-pane", "-p", "-J", "-S", "-"})).contains(text); });
    return screen;
  }
  std::string tmux(Arguments arguments) {
    arguments.insert(arguments.begin(), {"tmux", "-u", "-f", "/dev/null", "-S", "socket"});
    return sandbox.run(arguments).out;
  }
  void TearDown() override { tmux({"kill-server"}); }

  Sandbox sandbox;
};

TEST_F(Terminal, ShowsProgressAndLeavesOneTreeAfterCtrlC) {
  std::string later;
  for (int i = 0; i < 20; ++i) later += weir::format("  - {name: later_{}, type: greet}\n", i);
  sandbox.write("in.csv", "n\n1\n2\n");
  sandbox.write("package.yaml", R"(weir: 1
connections: {db: {type: sqlite, path: a.db}}
tasks:
  - name: each
    type: foreach
    items: [1, 2]
    as: n
    tasks:
      - {name: say, type: log, message: "pass ${{ n }}"}
      - name: endless
        type: data_flow
        if: n == 2
        components: [{name: read, type: db_source, connection: db, columns: {i: int64}, sql: with recursive n(i) as (select 1 union all select i from n) select i from n}]
)" + later);
  start("run package.yaml");
  const std::string live = screen_once_it_has("rows/s");
  EXPECT_THAT(
      live, testing::AllOf(HasSubstr("██████████░░░░░░░░░░ 50%"), HasSubstr("✓ say"), HasSubstr(" more\n")));
  tmux({"send-keys", "C-c"});
  const std::string last = screen_once_it_has("cancelled in");
  EXPECT_THAT(last, testing::AllOf(HasSubstr("each/say: pass 2"), HasSubstr("✗ endless"),
                                   testing::Not(HasSubstr("rows/s"))));
  EXPECT_EQ(last.find("✓ say"), last.rfind("✓ say")) << last;
}

TEST(JsonLog, HasOneObjectOnEachLine) {
  Sandbox sandbox;
  sandbox.copy_example("daily_load");
  sandbox.write("processed/sales_20260303.csv", "");
  const Outcome outcome = sandbox.weir({"run", "package.yaml", "--log", "json"});
  std::vector<std::string> events;
  for (const std::string& line : weir::split(outcome.log, '\n')) {
    const nlohmann::json event = nlohmann::json::parse(line);
    EXPECT_THAT(event.at("time").get<std::string>(), testing::MatchesRegex("[0-9-]{10}T[0-9:.]+Z"));
    if (event.contains("counters"))
      events.push_back(event.at("status").get<std::string>() + event.at("counters").dump());
    if (event.at("level") == "error") events.push_back(event.at("file"));
  }
  EXPECT_THAT(events, testing::IsSupersetOf({"package.yaml", R"(failed{"failed passes":1,"passes":2})"}));
}

TEST(Concurrency, WaitHoldsARunBackUntilTheOtherEnds) {
  Sandbox sandbox;
  sandbox.write("package.yaml", R"(weir: 1
concurrency: wait
parameters: {day: {}}
tasks:
  - {name: say, type: log, message: started}
  - {name: endless, type: throw, if: day == "1", retry: {attempts: 2, delay: 1d}})");
  const auto start_and_await = [&](const std::string& text) {
    Sandbox::Process process = sandbox.start({weir_program, "run", "package.yaml", "-p", "day=1"});
    EXPECT_TRUE(wait_until([&] { return read_file(process.output_stem + ".log").contains(text); }));
    return process;
  };
  const Sandbox::Process first = start_and_await("attempt 1");
  const Sandbox::Process second = start_and_await("waiting for another run");
  EXPECT_EQ(sandbox.weir({"run", "package.yaml", "-p", "day=2"}).exit_code, 0);
  EXPECT_THAT(read_file(second.output_stem + ".log"), testing::Not(HasSubstr("started")));
  kill(first.id, SIGINT);
  EXPECT_EQ(sandbox.finish(first).exit_code, 3);
  EXPECT_TRUE(wait_until([&] { return read_file(second.output_stem + ".log").contains("started"); }));
  kill(second.id, SIGTERM);
  EXPECT_EQ(sandbox.finish(second).exit_code, 3);
}

TEST(Secrets, AreMaskedWhenCutOrEscapedAndLeaveWholeCharacters) {
  weir::core::add_secret("pa55-wört/with spaces\nand a second line");
  weir::core::add_secret("aaaaaaaé");
  EXPECT_EQ(weir::core::mask("x 'PA55-wört/...' y"), "x '***...' y");
  EXPECT_EQ(weir::core::mask("url=pa55-wört%2Fwith spaces"), "url=***");
  weir::core::add_secret("a/b&c=d");
  EXPECT_EQ(weir::core::mask("?key=a%2Fb%26c%3Dd"), "?key=***");
  EXPECT_EQ(weir::core::mask("aaaaaaaè!"), "***!");
  EXPECT_EQ(weir::core::mask("pa55 and a word"), "pa55 and a word");
}

TEST(Reference, IsWhatTheDeclarationsSay) {
  Sandbox sandbox;
  sandbox.environment["WEIR_PLUGIN_PATH"] = "";
  const std::string described = sandbox.weir({"describe"}).out;
  if (!described.contains("parquet_source")) GTEST_SKIP() << "this build has no DuckDB";
  EXPECT_TRUE(described == read_file(source_folder + "/docs/reference.md")) << "run ./dev docs";
}

}  // namespace
}  // namespace testing_weir
