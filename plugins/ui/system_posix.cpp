#include <weir/kit/os.hpp>

#include "system.hpp"

#include <sys/random.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <array>
#include <csignal>
#include <filesystem>

namespace ui {

namespace {

namespace fs = std::filesystem;
using weir::Error;

sigset_t interrupts() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  return signals;
}

}  // namespace

std::string random_name() {
  std::array<unsigned char, 16> bytes{};
  if (getentropy(bytes.data(), bytes.size()) != 0)
    throw Error("cannot get random bytes: {}", std::generic_category().message(errno));
  constexpr std::string_view digits = "0123456789abcdef";
  std::string name;
  for (const unsigned char byte : bytes) name += {digits[byte / 16], digits[byte % 16]};
  return name;
}

void make_private_folder(const std::string& path) {
  std::error_code reported_below;
  fs::create_directories(fs::path(path).parent_path(), reported_below);
  if (mkdir(path.c_str(), S_IRWXU) != 0 && errno != EEXIST)
    throw Error("cannot make the folder '{}': {}", path, std::generic_category().message(errno));
  const auto status = weir::kit::status_of(path, weir::kit::Links::keep);
  if (!status || !status->is_folder || !status->is_ours)
    throw Error("'{}' is not a folder of your own", path).hint("remove it, or set WEIR_HOME");
  weir::kit::set_permissions(path, S_IRWXU);
}

void allow_rebinding(int socket) {
  const int yes = 1;
  setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
}

void hold_interrupts() {
  const sigset_t signals = interrupts();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

void wait_for_interrupt() {
  const sigset_t signals = interrupts();
  int number = 0;
  sigwait(&signals, &number);
  signal(SIGINT, SIG_DFL);
  signal(SIGTERM, SIG_DFL);
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
}

}  // namespace ui
