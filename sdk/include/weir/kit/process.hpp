// Running another program: all of it that differs by operating system.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace weir::kit {

using Environment = std::map<std::string, std::string>;

Environment own_environment();

// The file of the running program.
std::string own_program();

// Makes an empty folder among the temporary files, which only this user may enter.
std::string make_scratch_folder();

// The file to run. A name with a folder in it starts at `folder`, and any other is sought along PATH.
std::string find_program(const std::string& name, const std::string& folder, const Environment& environment);

struct Launch {
  std::string program;
  std::vector<std::string> arguments;  // from the program's name on
  Environment environment;
  std::string folder;
  std::string_view input;
};

// If one of these throws, the program is ended along with its descendants.
struct Listener {
  std::function<void(std::string_view bytes)> on_output;
  std::function<void(std::string_view bytes)> on_error_output;
  std::function<void()> on_tick;  // many times a second
};

struct Ending {
  int exit_code = 0;   // 128 + N after signal N
  std::string signal;  // what killed it, if anything did
};

// Returns when the program ends, even if something that it started lives on.
Ending run_program(const Launch& launch, const Listener& listener);

}  // namespace weir::kit
