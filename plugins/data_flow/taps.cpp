#include "taps.hpp"

#include <weir/program.hpp>

#include "tap.hpp"

#include <filesystem>

namespace data_flow {

namespace kit = weir::kit;
using weir::Error;

namespace {

// SSIS's \Package\a\b and Paths[a.b] are accepted too.
void respell(weir::TapInfo& tap) {
  constexpr std::string_view root = "\\Package\\";
  constexpr std::string_view opening = "Paths[";
  if (tap.task.starts_with(root)) {
    std::ranges::replace(tap.task, '\\', '/');
    tap.task.erase(0, root.size());
  }
  if (tap.output.starts_with(opening) && tap.output.ends_with(']'))
    tap.output = tap.output.substr(opening.size(), tap.output.size() - opening.size() - 1);
}

// Null if it is within a package that is chosen only when its task runs.
const weir::TaskInfo* find_flow(const std::vector<weir::TaskInfo>& tasks, const std::string& path) {
  std::vector<std::string> flows;
  bool may_come = false;
  for (size_t i = 0; i < tasks.size(); ++i) {
    const weir::TaskInfo& task = tasks[i];
    if (task.type == "data_flow" && task.path == path) return &task;
    if (task.type == "data_flow") flows.push_back(task.path);
    const weir::Node called =
        path.starts_with(task.path + "/") ? task.settings.find("package") : weir::Node();
    const bool is_loaded = i + 1 < tasks.size() && tasks[i + 1].path.starts_with(task.path + "/");
    may_come = may_come || (called && (!called.is_constant() || !is_loaded));
  }
  if (may_come) return nullptr;
  throw Error("there is no data flow '{}'", path)
      .hint("{}",
            flows.empty() ? "the package has no data flow" : "the data flows are: " + weir::join(flows));
}

weir::Schema columns_on(const weir::TaskInfo& flow, const std::string& name) {
  std::vector<std::string> known;
  for (const weir::Port& port : flow.ports) {
    known.push_back(port.is_main ? port.node : port.node + "." + port.name);
    if (name == known.back() || name == port.node + "." + port.name) return port.columns;
  }
  throw Error("'{}' has no output '{}'", flow.path, name).hint("its outputs are: {}", weir::join(known));
}

weir::Program compile_filter(const weir::Context& context, weir::Node filter, const weir::Schema& columns) {
  weir::Program program(context, filter, columns);
  if (program.type().id != WEIR_BOOL)
    throw Error("its filter is {}, not bool", program.type()).hint("compare it with something");
  return program;
}

// The path that a setting gives before the run, if it gives one.
std::filesystem::path path_in(const weir::Context& context, weir::Node setting) {
  try {
    return setting && weir::host::shape_of(setting) == WEIR_SHAPE_ONE ? context.value(setting).text() : "";
  } catch (const Error&) {
    return "";
  }
}

// Whether these settings, or any within them, list a `folder` or match a `path` so as to take the file.
bool takes(const weir::Context& context, weir::Node settings, const std::filesystem::path& file) {
  const auto is_within = [&](const std::filesystem::path& folder, bool recurses) {
    const std::string own = kit::real_path(file.parent_path()) + "/";
    return folder.is_absolute() &&
           (recurses ? own.starts_with(kit::real_path(folder) + "/") : own == kit::real_path(folder) + "/");
  };
  const weir::Node recurse = settings.find("recurse");
  if (is_within(path_in(context, settings.find("folder")),
                recurse && weir::ascii_lower(recurse.source()) != "false") &&
      kit::matches_pattern(path_in(context, settings.find("pattern")), file.filename()))
    return true;
  for (const weir::Node entry : settings.items()) {
    const std::filesystem::path pattern =
        entry.key() == "path" || settings.key() == "path" ? path_in(context, entry) : "";
    const bool matches = pattern.filename().string().find_first_of("*?[") != std::string::npos &&
                         is_within(pattern.parent_path(), false) &&
                         kit::matches_pattern(pattern.filename(), file.filename());
    if (matches || (entry.key() != "tasks" && takes(context, entry, file))) return true;
  }
  return false;
}

// Returns the output's columns, if they are known on load.
weir::Schema check(const weir::Execution& execution, weir::TapInfo& tap) {
  respell(tap);
  const std::vector<weir::TaskInfo> tasks = execution.tasks();
  const weir::TaskInfo* flow = find_flow(tasks, tap.task);
  weir::Schema columns = flow == nullptr ? weir::Schema() : columns_on(*flow, tap.output);
  const weir::Node filter = tap.filter.empty() ? weir::Node() : weir::host::parse_expression(tap.filter);
  // The flow's own variables exist only once it runs.
  if (filter && !columns.empty() && !tap.filter.contains('@'))
    compile_filter(execution.context(), filter, columns);
  if (tap.file.ends_with('/')) throw Error("'{}' is a folder", tap.file).hint("name a file");
  kit::require_room_for(tap.file);
  for (const weir::TaskInfo& task : tasks) {
    if (takes(execution.context(), task.settings, tap.file))
      throw Error("'{}' would take '{}' for one of its own files", task.path, tap.file)
          .hint("put the tap in another folder, with --tap-dir");
  }
  return columns;
}

class TapWatcher : public Watcher {
 public:
  TapWatcher(const weir::Context& context, Tap& tap, const weir::Schema& columns) : tap_(tap) {
    tap.set_columns(context, columns);
    if (tap.filter()) filter_.emplace(compile_filter(context, tap.filter(), columns));
  }

  bool wants_rows() const override { return tap_.wants_rows(); }

  void write(const weir::Context& context, const weir::Batch& batch) override {
    if (!filter_) return tap_.write(context, batch);
    weir::Faults left_out;
    const weir::Column holds = filter_->evaluate(batch, left_out);
    std::vector<uint32_t> rows;
    for (uint32_t row = 0; row < batch.rows(); ++row) {
      if (!holds.is_null(row) && holds.boolean(row)) rows.push_back(row);
    }
    tap_.write(context, {batch.schema(), picker_.pick(batch, rows).batch(rows.size())});
  }

 private:
  Tap& tap_;
  std::optional<weir::Program> filter_;
  kit::RowPicker picker_;
};

}  // namespace

class TapList : public weir::Object {
 public:
  using Interface = TapList;
  static constexpr std::string_view kind = "taps";

  static void describe(weir::Spec<TapList>& spec) {
    spec.type("data_flow")
        .summary("Keeps an execution's data taps, for whatever adds or lists them.")
        .no_side_effects();
  }

  static const void* table(std::string_view id) {
    static constexpr weir_taps_table table{
        sizeof table,
        [](weir_execution* execution, const weir_tap* given, const weir_report* report) {
          return weir::guard(report, [&] {
            weir::TapInfo tap = weir::TapInfo::from(*given);
            check(weir::Execution(execution), tap);
          });
        },
        [](void* self, weir_execution* execution, const weir_tap* given, const weir_report* report) {
          return weir::guard(report, [&] {
            static_cast<TapList*>(self)->add(weir::Execution(execution), weir::TapInfo::from(*given));
          });
        },
        [](void* self, const weir_tap_sink* sink) {
          auto& list = *static_cast<TapList*>(self);
          for (size_t i = 0; i < list.size(); ++i) {
            const weir::TapInfo state = list.at(i).state();
            const weir_tap lent = state.abi();
            sink->put(sink->self, &lent);
          }
        }};
    return id == WEIR_TAPS_TABLE ? &table : nullptr;
  }

  size_t size() const { return size_; }
  Tap& at(size_t index) {
    const std::scoped_lock lock(mutex_);
    return taps_[index];
  }

 private:
  void add(const weir::Execution& execution, weir::TapInfo tap) {
    weir::Schema columns = check(execution, tap);
    const std::scoped_lock lock(mutex_);
    taps_.emplace_back(execution.context(), tap, std::move(columns));
    ++size_;
  }

  std::mutex mutex_;
  std::deque<Tap> taps_;  // guarded by mutex_
  std::atomic<size_t> size_ = 0;
};

FlowTaps::FlowTaps(const weir::Context& context, Graph& graph)
    : context_(context),
      graph_(graph),
      list_(*static_cast<TapList*>(context.shared(TapList::kind, "data_flow").instance)) {}

void FlowTaps::take_up() {
  while (seen_ < list_.size()) {
    Tap& tap = list_.at(seen_++);
    if (tap.request().task != context_.task_path() || (!tap.wants_rows() && tap.request().max_rows > 0))
      continue;
    try {
      const std::string_view name = tap.request().output;
      const size_t dot = std::min(name.find('.'), name.size());
      Output& output = graph_.stage(name.substr(0, dot)).output(name.substr(std::min(dot + 1, name.size())));
      if (output.schema)
        output.watch(*watchers_.emplace_back(std::make_unique<TapWatcher>(context_, tap, *output.schema)));
    } catch (const Error& error) {
      tap.stop(context_, error.message());
    }
  }
}

weir::Declarations declare_taps() { return weir::declare_all<TapList>(); }

}  // namespace data_flow
