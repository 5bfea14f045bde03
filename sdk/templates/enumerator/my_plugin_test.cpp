#include <gtest/gtest.h>
#include <weir/test_host.hpp>

TEST(MyPlugin, GivesEachWord) {
  const weir::Outcome ran = weir::TestHost().run(R"(
variables: {seen: ""}
tasks:
  - name: each_word
    type: foreach
    my_plugin: "a  b"
    as: word
    tasks: [{name: add, type: expression, set: {seen: 'seen + word + ";"'}}]
  - {name: check, type: assert, that: 'seen == "a;b;"'}
)");
  EXPECT_EQ(ran.exit_code, WEIR_SUCCEEDED) << ran.log;
}
