#include "program.hpp"

#include <weir/error.hpp>
#include <weir/kit/process.hpp>

namespace ui {

namespace {

namespace kit = weir::kit;
using weir::Error;

constexpr size_t kept_error_bytes = 8192;

}  // namespace

std::string option(std::string_view name, std::string_view value) {
  // With nothing after the sign, the next argument would be taken as the value.
  if (value.empty()) throw Error("the {} is empty", name);
  if (value.contains('\0')) throw Error("the {} has a NUL character", name);
  return weir::format("--{}={}", name, value);
}

Program::Program() : file_(kit::own_program()) {}

Program::~Program() {
  cancel_all();
  for (auto& [key, job] : jobs_) {
    if (job.thread.joinable()) job.thread.join();
  }
}

std::string Program::ask(const Arguments& arguments) const {
  kit::Launch launch{file_, {"weir"}, kit::own_environment(), ".", {}};
  launch.arguments.insert(launch.arguments.end(), arguments.begin(), arguments.end());
  std::string output;
  std::string errors;
  const kit::Listener listener{.on_output = [&](std::string_view bytes) { output += bytes; },
                               .on_error_output =
                                   [&](std::string_view bytes) {
                                     errors += bytes;
                                     if (errors.size() > kept_error_bytes)
                                       errors.erase(0, errors.size() - kept_error_bytes);
                                   },
                               .on_tick =
                                   [this] {
                                     if (is_cancelled_) throw Error("weir ui is ending");
                                   }};
  const kit::Ending ending = kit::run_program(launch, listener);
  if (ending.exit_code == 0) return output;
  if (errors.empty()) throw Error("weir {} ended with exit code {}", arguments.front(), ending.exit_code);
  throw Error("{}", errors);
}

void Program::start(const std::string& key, const Arguments& arguments) {
  const std::scoped_lock lock(mutex_);
  for (auto& [other_key, other] : jobs_) {
    if (other.has_ended && other.thread.joinable()) other.thread.join();
  }
  Job& job = jobs_[key];
  job.thread = std::jthread([this, &job, arguments] {
    std::string failure;
    try {
      ask(arguments);
    } catch (...) {
      failure = Error::current().message();
    }
    const std::scoped_lock ending(mutex_);
    job.failure = std::move(failure);
    job.has_ended = true;
  });
}

std::string Program::failure_of(const std::string& key) {
  const std::scoped_lock lock(mutex_);
  const auto job = jobs_.find(key);
  return job == jobs_.end() ? "" : job->second.failure;
}

}  // namespace ui
