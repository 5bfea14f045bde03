// Runs the real program in a scratch folder, with a state folder of its own and no catalog.
#pragma once

#include <weir/kit/process.hpp>

namespace weir::kit {

struct Outcome {
  int exit_code = 0;
  std::string signal;  // what killed it, if anything did
  std::string output;
  std::string log;
};

class Trial {
 public:
  // `plugins` is a folder that is searched beside the usual ones.
  Trial(std::string program, const std::string& plugins);
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;
  ~Trial();

  // Of a file in the folder where programs start; or with no name, of that folder.
  std::string path(std::string_view name = {}) const;
  void write(std::string_view name, std::string_view text) const;
  // None if there is no such file.
  std::optional<std::string> read(std::string_view name) const;

  // These kill a program that takes longer than `most_seconds`, and throw.
  Outcome weir(std::vector<std::string> arguments) const;
  Outcome launch(const std::string& program, std::vector<std::string> arguments) const;

  Environment environment;
  int most_seconds = 120;
  // Called often while a program runs. If it throws, the program is ended.
  std::function<void()> on_tick = [] {};

 private:
  std::string program_;
  std::string root_;
};

}  // namespace weir::kit
