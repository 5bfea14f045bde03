#include "core/output/console.hpp"

#include <weir/text.hpp>

#include <cstdio>
#include <tuple>

namespace weir::core {

namespace {

std::mutex mutex;
std::string picture;  // guarded by mutex

void put(std::string_view text) {
  if (!text.empty()) std::ignore = std::fwrite(text.data(), 1, text.size(), stderr);
}

std::string erasure() {
  return picture.empty() ? "" : format("\r\x1b[{}A\x1b[J", std::count(picture.begin(), picture.end(), '\n'));
}

// With wrapping off, each line takes one row however wide its characters are.
std::string drawing() { return picture.empty() ? "" : format("\x1b[?7l{}\x1b[?7h", picture); }

}  // namespace

ConsoleTurn::ConsoleTurn() : lock_(mutex) { put(erasure()); }
ConsoleTurn::~ConsoleTurn() { put(drawing()); }
void ConsoleTurn::write(std::string_view text) const { put(text); }

void set_live_picture(std::string lines) {
  const std::scoped_lock lock(mutex);
  const std::string erased = erasure();
  picture = std::move(lines);
  put(erased + drawing());  // in one write, so that it does not flicker
}

}  // namespace weir::core
