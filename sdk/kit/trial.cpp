#include <weir/kit/os.hpp>
#include <weir/kit/trial.hpp>

#include <chrono>
#include <filesystem>
#include <fstream>

namespace weir::kit {

namespace fs = std::filesystem;

Trial::Trial(std::string program, const std::string& plugins)
    : environment(own_environment()), program_(std::move(program)), root_(make_scratch_folder()) {
  fs::create_directory(path());
  environment["WEIR_HOME"] = root_ + "/state";
  environment["WEIR_CATALOG"] = "off";
  environment["WEIR_PLUGIN_PATH"] += ":" + fs::absolute(plugins).string();
}

Trial::~Trial() {
  std::error_code left_behind;
  fs::remove_all(root_, left_behind);
}

std::string Trial::path(std::string_view name) const { return fs::path(root_) / "work" / name; }

void Trial::write(std::string_view name, std::string_view text) const {
  fs::create_directories(fs::path(path(name)).parent_path());
  if (!(std::ofstream(path(name), std::ios::binary) << text << std::flush))
    throw Error("cannot write '{}'", path(name));
}

std::optional<std::string> Trial::read(std::string_view name) const {
  const std::optional<File> file = File::open_if_present(path(name), File::Mode::read);
  return file ? std::optional(file->read_all()) : std::nullopt;
}

Outcome Trial::weir(std::vector<std::string> arguments) const {
  return launch(program_, std::move(arguments));
}

Outcome Trial::launch(const std::string& program, std::vector<std::string> arguments) const {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point deadline = Clock::now() + std::chrono::seconds(most_seconds);
  arguments.insert(arguments.begin(), program);
  Outcome outcome;
  const Ending ending = run_program({program, std::move(arguments), environment, path(), {}},
                                    {.on_output = [&](std::string_view bytes) { outcome.output += bytes; },
                                     .on_error_output = [&](std::string_view bytes) { outcome.log += bytes; },
                                     .on_tick =
                                         [&] {
                                           on_tick();
                                           if (Clock::now() > deadline)
                                             throw Error("it had not ended after {} seconds", most_seconds);
                                         }});
  outcome.exit_code = ending.exit_code;
  outcome.signal = ending.signal;
  return outcome;
}

}  // namespace weir::kit
