#include <gtest/gtest.h>
#include <weir/test_host.hpp>

TEST(MyPlugin, GreetsItsGuest) {
  const weir::Outcome ran = weir::TestHost().run("tasks: [{name: greet, type: my_plugin, guest: you}]");
  EXPECT_EQ(ran.exit_code, WEIR_SUCCEEDED) << ran.log;
  EXPECT_NE(ran.log.find("Hello, you!"), std::string::npos) << ran.log;
}

TEST(MyPlugin, RefusesToGreetNobody) {
  const weir::Outcome checked =
      weir::TestHost().validate("tasks: [{name: greet, type: my_plugin, times: 0}]");
  EXPECT_EQ(checked.exit_code, WEIR_REFUSED);
  EXPECT_NE(checked.log.find("nobody would be greeted"), std::string::npos) << checked.log;
}
