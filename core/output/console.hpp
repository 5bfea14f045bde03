// Standard error, which lines of the log share with a live picture below them. Any thread.
#pragma once

#include <mutex>
#include <string>

namespace weir::core {

// While one lives, the picture is out of the way and no other thread writes.
class ConsoleTurn {
 public:
  ConsoleTurn();
  ConsoleTurn(const ConsoleTurn&) = delete;
  ConsoleTurn& operator=(const ConsoleTurn&) = delete;
  ~ConsoleTurn();

  void write(std::string_view text) const;

 private:
  std::scoped_lock<std::mutex> lock_;
};

// Whole lines that fit the terminal's height, or nothing.
void set_live_picture(std::string lines);

}  // namespace weir::core
