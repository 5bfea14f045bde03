// weir run --profile
#include "report.hpp"

#include <cstdio>
#include <filesystem>

namespace profile {
namespace {

namespace fs = std::filesystem;
namespace kit = weir::kit;

// Makes room for one more in the state folder.
void forget_old_traces(const std::string& folder) {
  constexpr size_t kept = 10;
  std::multimap<int64_t, std::string> by_age;
  for (const kit::FolderEntry& entry : kit::list_folder(folder)) {
    if (const auto status = kit::status_of(entry.path)) by_age.emplace(status->stamp.modified_ns, entry.path);
  }
  for (; by_age.size() >= kept; by_age.erase(by_age.begin())) kit::remove_all(by_age.begin()->second);
}

class Profiler : public weir::Observer {
 public:
  static void describe(weir::Spec<Profiler>& spec) {
    spec.type("profile").summary("Shows where a run's time and memory went.").no_side_effects();
    spec.field("profile", &Profiler::is_wanted_)
        .fixed()
        .doc("Prints each task's and component's time, rows and memory, and writes a trace for Perfetto");
    spec.field("profile_trace", &Profiler::chosen_path_)
        .fixed()
        .doc("A new file for that trace; by default, one in the state folder");
  }

  void attach(const weir::Context& /*context*/, const weir::Execution& execution) override {
    execution_ = execution;
    if (!chosen_path_.text.empty()) kit::require_room_for(chosen_path_.text);
  }

  // Only now, so that a run that is refused leaves no file.
  void start(const weir::Context& context) override {
    fs::path path = chosen_path_.text;
    if (path.empty()) {
      const fs::path folder = fs::path(context.state_folder()) / "traces";
      forget_old_traces(folder);
      path = folder / weir::format("{}.json", context.execution_id());
    }
    fs::create_directories(path.parent_path());
    std::optional<kit::File> file = kit::File::create_new(path);
    if (!file) throw weir::Error("'{}' exists already", path).hint("give --profile-trace a new file");
    accounts_.emplace(trace_.emplace(std::move(*file)));
  }

  void enter(std::string_view task, std::string_view part, std::string_view step) override {
    if (accounts_) accounts_->enter(task, part, step);
  }
  void leave(uint64_t rows) override {
    if (accounts_) accounts_->leave(rows);
  }

  void end(uint32_t /*result*/) override {
    if (!accounts_) return;
    print(report(execution_->tasks(), *accounts_));
    trace_->close();
    print(weir::format("Trace{}: {}\n",
                       trace_->is_cut() ? weir::format(" of the first {} events", Trace::most_events) : "",
                       trace_->path()));
  }

 private:
  // Standard output may hold --json.
  void print(const std::string& text) const { std::fputs(execution_->context().mask(text).c_str(), stderr); }

  bool is_wanted_ = false;
  weir::Path chosen_path_;
  std::optional<weir::Execution> execution_;
  std::optional<Trace> trace_;
  std::optional<Accounts> accounts_;
};

}  // namespace
}  // namespace profile

WEIR_PLUGIN("profile", WEIR_VERSION, profile::Profiler)
