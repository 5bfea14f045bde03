// The core knows no task type and no database, and plugins know nothing of the core.
#include <gmock/gmock.h>
#include <weir/text.hpp>

#include "support/sandbox.hpp"

#include <filesystem>
#include <set>

namespace testing_weir {
namespace {

namespace fs = std::filesystem;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

std::vector<std::string> files_in(const std::string& folder, const std::vector<std::string>& extensions) {
  std::vector<std::string> found;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (std::count(extensions.begin(), extensions.end(), entry.path().extension()) > 0)
      found.push_back(entry.path());
  }
  EXPECT_FALSE(found.empty()) << folder;
  return found;
}

std::string output_of(const Arguments& command) {
  const Outcome outcome = Sandbox().run(command);
  EXPECT_EQ(outcome.exit_code, 0) << outcome.log;
  return outcome.out;
}

constexpr const char* database_clients = "sqlite3|libpq|PQconnect|mariadb|mysql|odbc";

TEST(Boundary, TheCoreLinksNoDatabaseClient) {
  EXPECT_THAT(output_of({"ldd", plugin_folder + "/sqlite.so"}), ContainsRegex(database_clients));
  EXPECT_THAT(output_of({"ldd", weir_program}), Not(ContainsRegex(database_clients)));
  EXPECT_THAT(output_of({"nm", weir_program}), Not(ContainsRegex(database_clients)));
}

TEST(Boundary, TheCoreNamesNoTaskOrComponentType) {
  std::vector<std::string> types;
  for (const std::string& manifest : files_in(plugin_folder, {".manifest"})) {
    for (const std::string& line : weir::split(read_file(manifest), '\n')) {
      const std::vector<std::string> words = weir::split(line, ' ');
      if (words.size() == 3 && (words[1] == "task" || words[1] == "component" || words[1] == "connector"))
        types.push_back(words[2]);
    }
  }
  ASSERT_THAT(types, testing::Contains("data_flow"));
  for (const std::string& source : files_in(source_folder + "/core", {".cpp", ".hpp"})) {
    for (const std::string& type : types) {
      // Some types are ordinary words too, and `expression` is a key of variables.
      const bool is_word =
          std::set<std::string>{"assert", "for", "log", "merge", "script", "select", "sort", "sql"}.contains(
              type);
      if (type == "expression") continue;
      EXPECT_EQ(read_file(source).find(is_word ? '"' + type + '"' : type), std::string::npos)
          << source << " names " << type;
    }
  }
}

TEST(Boundary, NoPluginIncludesTheCoreOrItsLibraries) {
  for (const char* folder : {"/plugins", "/sdk"}) {
    for (const std::string& source : files_in(source_folder + folder, {".cpp", ".hpp", ".h"})) {
      for (const std::string& line : weir::split(read_file(source), '\n')) {
        if (!line.starts_with("#include")) continue;
        EXPECT_THAT(line, Not(ContainsRegex(R"(core/|\.\./|yaml-cpp|spdlog|boost|fmt/)"))) << source;
      }
    }
  }
}

TEST(Boundary, NoPluginLinksTheCoreAndEachExportsOneSymbol) {
  constexpr const char* core_symbols = "weir::core|weir_execution::|weir_context::|YAML::|spdlog::|boost::";
  EXPECT_THAT(output_of({"nm", "-C", weir_program}), ContainsRegex(core_symbols));
  for (const std::string& library : files_in(plugin_folder, {".so"})) {
    EXPECT_THAT(output_of({"nm", "-C", library}), Not(ContainsRegex(core_symbols))) << library;
    EXPECT_THAT(output_of({"ldd", library}), Not(ContainsRegex("yaml|spdlog|boost"))) << library;
    EXPECT_EQ(output_of({"nm", "-D", "--defined-only", "--format=just-symbols", library}),
              "weir_plugin_entry\n")
        << library;
  }
}

// A copy of the program, with a plugin folder of its own.
class Installation : public testing::Test {
 protected:
  void SetUp() override {
    fs::create_directories(sandbox.path("bin"));
    fs::create_directories(sandbox.path("lib/weir/plugins"));
    fs::copy(weir_program, sandbox.path("bin/weir"));
    sandbox.environment["WEIR_PLUGIN_PATH"] = "";
    sandbox.write("greet.yaml", "{weir: 1, tasks: [{name: hi, type: greet}]}");
  }
  void install(const std::string& fixture, const std::string& name) {
    fs::copy(fixture_folder + "/" + fixture, sandbox.path("lib/weir/plugins/" + name));
  }
  Outcome weir(const std::string& command, const std::string& argument = "") {
    return sandbox.run(argument.empty() ? Arguments{"bin/weir", command}
                                        : Arguments{"bin/weir", command, argument});
  }

  Sandbox sandbox;
};

TEST_F(Installation, WithAnEmptyPluginFolderKnowsNothing) {
  const Outcome listed = weir("plugins");
  EXPECT_EQ(listed.exit_code, 0);
  EXPECT_EQ(listed.out + listed.log, "");

  sandbox.copy_example("daily_load");
  const Outcome ran = weir("run", "package.yaml");
  EXPECT_EQ(ran.exit_code, 2);
  for (const char* missing : {"connector 'sqlite'", "task 'execute_sql'", "task 'foreach'"}) {
    EXPECT_THAT(ran.log, HasSubstr(std::string("no plugin provides the ") + missing));
  }
  EXPECT_THAT(ran.log, HasSubstr("put its plugin in lib/weir/plugins"));
}

TEST_F(Installation, AsksALibraryThatHasNoManifest) {
  install("good/hello.so", "hello.so");
  EXPECT_THAT(weir("run", "greet.yaml").log, HasSubstr("Hello, world!"));
}

TEST_F(Installation, LoadsOnlyTheLibrariesThatAPackageNames) {
  install("good/hello.so", "hello.so");
  install("good/probes.manifest", "probes.manifest");
  sandbox.write("lib/weir/plugins/probes.so", "loading this would fail");
  const Outcome ran = weir("run", "greet.yaml");
  EXPECT_EQ(ran.exit_code, 0);
  EXPECT_THAT(ran.log, Not(HasSubstr("probes")));

  const Outcome listed = weir("plugins");
  EXPECT_EQ(listed.exit_code, 2);
  EXPECT_THAT(listed.out, HasSubstr("greet"));
  EXPECT_THAT(listed.log, HasSubstr("probes.so: error: it cannot be loaded"));
}

TEST_F(Installation, RefusesAnotherAbiVersionWithoutAManifestToo) {
  install("future/future.so", "future.so");
  const Outcome listed = weir("plugins");
  EXPECT_EQ(listed.exit_code, 2);
  EXPECT_THAT(listed.log, HasSubstr("built for plugin ABI version 99"));
}

TEST_F(Installation, RefusesATypeThatTwoLibrariesProvide) {
  install("good/hello.so", "one.so");
  install("good/hello.so", "two.so");
  const Outcome ran = weir("run", "greet.yaml");
  EXPECT_EQ(ran.exit_code, 2);
  EXPECT_THAT(ran.log,
              HasSubstr("both lib/weir/plugins/one.so and lib/weir/plugins/two.so provide the task 'greet'"));
}

TEST_F(Installation, NeverSearchesTheCurrentFolder) {
  fs::copy(fixture_folder + "/good/hello.so", sandbox.path("hello.so"));
  sandbox.environment["WEIR_PLUGIN_PATH"] = "::";
  EXPECT_EQ(weir("run", "greet.yaml").exit_code, 2);
}

}  // namespace
}  // namespace testing_weir
