// weir plugin check. The plugin's code runs only in child processes, so that a crash is a finding.
#pragma once

#include <weir/kit/trial.hpp>

#include <cstdint>

namespace plugin_tools {

struct Request {
  std::string library;
  std::vector<std::string> examples;
  std::vector<std::string> slow;
  std::string state_program;
  std::string environment;
};

struct DeclaredType {
  std::string kind;
  std::string name;
  uint32_t transactions;
};

class Report {
 public:
  void pass(std::string_view check, std::string_view subject = {}) { add("ok", check, subject); }
  void skip(std::string_view check, std::string_view why) { add("not tried", check, why); }
  void fail(std::string_view check, std::string_view why) {
    add("FAILED", check, why);
    has_failed_ = true;
  }

  // A check that cannot be finished has failed.
  void attempt(std::string_view check, const std::string& subject, const std::function<void()>& body);

  bool has_failed() const { return has_failed_; }
  const std::string& text() const { return text_; }

 private:
  void add(std::string_view verdict, std::string_view check, std::string_view words);

  std::string text_;
  bool has_failed_ = false;
};

// With the plugin's folder. It ends with Ctrl-C.
struct PluginTrial : weir::kit::Trial {
  explicit PluginTrial(const std::string& library);
};

bool is_interrupted();

// Where a library of this file name would be installed.
std::string installed_path(const std::string& file_name);

Report check_plugin(Request request);

// What validating, running, rolling back and cancelling the examples shows.
void check_behaviour(const Request& request, const std::vector<DeclaredType>& types, Report& report);

// How a child ended, and the end of its log.
std::string ending_of(const weir::kit::Outcome& outcome);

bool is_snake_case(std::string_view name);

// In a child: lines of `type KIND NAME TRANSACTIONS`, `fault CHECK WORDS` and `done CHECK`.
std::string inspect_library(const std::string& library);

// In a child: returns the exit code of a run that is cancelled while it is busy, or ends the process with
// `ignored_cancel`.
uint32_t run_and_cancel(const std::string& package, const std::string& environment);
inline constexpr int ignored_cancel = 70;
inline constexpr int seconds_to_cancel = 5;

}  // namespace plugin_tools
