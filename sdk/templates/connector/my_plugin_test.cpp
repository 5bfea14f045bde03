#include <gtest/gtest.h>
#include <weir/test_host.hpp>

TEST(MyPlugin, AnswersWithTheWordsOfTheQuery) {
  const weir::TestHost host;
  const weir::Outcome ran = host.run(R"(
connections: {words: {type: my_plugin, prefix: x}}
tasks:
  - name: flow
    type: data_flow
    components:
      - {name: read, type: db_source, connection: words, sql: a b}
      - {name: write, type: flat_file_destination, path: out.csv}
)");
  EXPECT_EQ(host.read("out.csv"), "word\nxa\nxb\n") << ran.log;
}
