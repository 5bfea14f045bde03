#include <gtest/gtest.h>
#include <weir/test_host.hpp>

TEST(MyPlugin, CountsBytes) {
  const weir::TestHost host;
  EXPECT_EQ(host.eval("MY_PLUGIN(\"café\")").output, "5\n");
  EXPECT_EQ(host.eval("MY_PLUGIN(NULL(DT_WSTR, 1))").output, "NULL\n");
  EXPECT_EQ(host.eval("MY_PLUGIN(1)").exit_code, WEIR_REFUSED);
}
