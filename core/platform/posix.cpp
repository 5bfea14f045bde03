#include "core/platform/platform.hpp"

#include <pwd.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>

namespace weir::core {

const char path_list_separator = ':';
const std::string_view library_extension = ".so";

namespace {

std::atomic<bool> interrupt_seen;

std::filesystem::path path_from(const char* variable) {
  const char* value = std::getenv(variable);
  return value == nullptr || *value == '\0' ? "" : std::filesystem::absolute(value);
}

}  // namespace

std::string state_folder() {
  if (auto home = path_from("WEIR_HOME"); !home.empty()) return home;
  if (const auto state = path_from("XDG_STATE_HOME"); !state.empty()) return state / "weir";
  const auto home = path_from("HOME");
  return home.empty() ? "/var/lib/weir" : home / ".local/state/weir";
}

size_t usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? static_cast<size_t>(CPU_COUNT(&cores)) : 1;
}

std::string boot_id() {
  std::string id = "unknown";
  std::ifstream("/proc/sys/kernel/random/boot_id") >> id;
  return id;
}

std::string machine_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::string user_name() {
  static const std::string name = [] {
    const passwd* user = getpwuid(geteuid());
    return user == nullptr ? std::to_string(geteuid()) : user->pw_name;
  }();
  return name;
}

size_t terminal_height() {
  constexpr size_t usual = 24;
  winsize size{};
  const char* kind = std::getenv("TERM");
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 || (kind != nullptr && std::string_view(kind) == "dumb"))
    return 0;
  return size.ws_row == 0 ? usual : size.ws_row;
}

void catch_interrupts() {
  struct sigaction action{};
  action.sa_handler = [](int /*signal*/) { interrupt_seen = true; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  // A closed log pipe or a file size limit must not kill a run between two steps of a commit.
  action.sa_handler = SIG_IGN;
  action.sa_flags = 0;
  sigaction(SIGPIPE, &action, nullptr);
  sigaction(SIGXFSZ, &action, nullptr);
}

bool interrupted() { return interrupt_seen; }

}  // namespace weir::core
