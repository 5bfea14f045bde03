#include <gtest/gtest.h>
#include <weir/test_host.hpp>

TEST(MyPlugin, MeasuresEachString) {
  const weir::TestHost host;
  host.write("in.csv", "id,item\n1,pan\n2,\n");
  const weir::Outcome ran = host.run(R"(
tasks:
  - name: flow
    type: data_flow
    components:
      - {name: read, type: flat_file_source, path: in.csv, columns: {id: int32, item: string}}
      - {name: measure, type: my_plugin, column: item}
      - {name: write, type: flat_file_destination, path: out.csv}
)");
  EXPECT_EQ(host.read("out.csv"), "id,item,size\n1,pan,3\n2,,\n") << ran.log;
}
