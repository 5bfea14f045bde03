#include "usage.hpp"

#include <weir/kit/os.hpp>

#include <sys/resource.h>
#include <unistd.h>

#include <cstring>

namespace profile {

int64_t resident_bytes() {
  static const auto sizes = weir::kit::File::open_if_present("/proc/self/statm", weir::kit::File::Mode::read);
  std::array<char, 128> text{};
  if (!sizes || sizes->read_at(0, text.data(), text.size() - 1) == 0) return 0;
  return std::strtoll(std::strchr(text.data(), ' '), nullptr, 10) * sysconf(_SC_PAGESIZE);
}

int64_t pages_touched_by_this_thread() {
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  return usage.ru_minflt + usage.ru_majflt;
}

}  // namespace profile
