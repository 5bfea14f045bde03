// What a case file cannot say about execute_process: signals, descendants and descriptors.
#include <gmock/gmock.h>

#include "support/waiting.hpp"

#include <csignal>

namespace testing_weir {
namespace {

using testing::HasSubstr;

class Programs : public testing::Test {
 protected:
  Sandbox::Process start(const std::string& script) {
    sandbox.write("script.sh", script);
    sandbox.write("package.yaml",
                  "{weir: 1, tasks: [{name: it, type: execute_process, command: [sh, script.sh]}]}");
    // The shell hands weir a descriptor and an ignored signal, as a scheduler may.
    return sandbox.start(
        {"sh", "-c", R"(trap '' HUP; exec "$0" run package.yaml 7<package.yaml)", weir_program});
  }
  // Waits for a process to write its id there.
  int id_in(const std::string& name) const {
    EXPECT_TRUE(eventually([&] { return sandbox.read(name).value_or("").ends_with('\n'); })) << name;
    return std::stoi(sandbox.read(name).value());
  }
  static bool lives(int id) {
    const std::string status = read_file("/proc/" + std::to_string(id) + "/stat");
    return !status.empty() && !status.contains(") Z ");
  }

  Sandbox sandbox;
};

TEST_F(Programs, EndWithAllTheirDescendantsOnACancel) {
  const Sandbox::Process process = start(R"(
    trap 'echo > asked; exit' TERM
    sh -c 'trap "" TERM; echo $$ > stubborn; exec sleep 600' &
    setsid sh -c 'echo $$ > own_session; exec sleep 600' &
    (sh -c 'echo $$ > orphan; exec sleep 600' &)
    wait)");
  const std::array descendants{id_in("stubborn"), id_in("own_session"), id_in("orphan")};
  kill(process.id, SIGTERM);
  EXPECT_EQ(sandbox.finish(process).exit_code, 3);
  EXPECT_TRUE(sandbox.read("asked"));
  for (const int id : descendants) EXPECT_FALSE(lives(id));
}

TEST_F(Programs, EndWhenWeirIsKilled) {
  const Sandbox::Process process = start("echo $$ > child; exec sleep 600");
  const int child = id_in("child");
  kill(process.id, SIGKILL);
  sandbox.finish(process);
  EXPECT_TRUE(eventually([&] { return !lives(child); }));
}

TEST_F(Programs, MayLeaveADaemonThatHoldsTheirPipes) {
  const Outcome outcome = sandbox.finish(start("sleep 600 & echo $! > daemon; printf 'last words'"));
  EXPECT_EQ(outcome.exit_code, 0);
  EXPECT_THAT(outcome.log, HasSubstr("it: last words"));
  const int daemon = id_in("daemon");
  ASSERT_TRUE(lives(daemon));
  kill(daemon, SIGKILL);
}

TEST_F(Programs, InheritNoSignalSettingsOrDescriptors) {
  const Outcome outcome =
      sandbox.finish(start("grep -E 'Sig(Ign|Blk)' /proc/self/status > signals; ls /proc/self/fd > open"));
  ASSERT_EQ(outcome.exit_code, 0) << outcome.log;
  // The C library keeps two signals above 31 to itself.
  EXPECT_THAT(sandbox.read("signals").value(), testing::MatchesRegex("SigBlk:\t0+\nSigIgn:\t0+1?[08]0{7}\n"));
  // The fourth is the folder that ls reads.
  EXPECT_EQ(sandbox.read("open"), "0\n1\n2\n3\n");
}

}  // namespace
}  // namespace testing_weir
