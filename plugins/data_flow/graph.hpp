// A flow's components, wired together and typed.
#pragma once

#include <weir/abi/component.h>
#include <weir/batch.hpp>
#include <weir/plugin.hpp>

#include <atomic>
#include <deque>

namespace data_flow {

class Rehearsal;
struct Stage;
struct Output;

// Is shown the rows on an output, in their order.
class Watcher : public weir::Object {
 public:
  // Any thread.
  virtual bool wants_rows() const = 0;
  virtual void write(const weir::Context& context, const weir::Batch& batch) = 0;

  Watcher* next = nullptr;  // on the same output
};

struct Input {
  weir::Node reference;  // null: the `input` key, or the component above
  Stage* stage = nullptr;
  size_t index = 0;
  Stage* from_stage = nullptr;
  Output* from = nullptr;
};

struct Output {
  std::string name;
  uint32_t flags = 0;
  std::optional<weir::Schema> schema;
  std::vector<Input*> readers;
  std::atomic<Watcher*> first_watcher = nullptr;
  bool is_counted = false;
  std::atomic<uint64_t> rows = 0;
  uint64_t rows_reported = 0;

  // One thread at a time, also while rows move.
  void watch(Watcher& watcher) {
    watcher.next = first_watcher;
    first_watcher = &watcher;
  }
  bool is_main() const { return (flags & WEIR_OUTPUT_MAIN) != 0; }
  bool takes_rejects() const { return (flags & WEIR_OUTPUT_MUST_BE_READ) != 0; }
};

// One component.
struct Stage {
  Stage(const weir::Context& flow, weir::Node settings);

  // Says that an error is this component's.
  weir::Error blame(weir::Error error) const {
    return error.at(node).within(weir::format("component '{}'", name));
  }

  bool is_destination() const { return outputs.empty() || (flags & WEIR_COMPONENT_CONSUMES) != 0; }
  // The main output if the name is empty.
  Output& output(std::string_view wanted);
  // Puts another component in its place.
  void become(weir::Instance other);
  template <class Step, class... Arguments>
  void call(Step weir_component_table::* step, Arguments... arguments) const {
    weir::call(table->*step, instance.value().get(), arguments...);
  }

  weir::Node node;
  std::string name;
  weir::Context context;  // the flow's, unless it stays out of that one's transaction
  bool stays_out = false;
  uint64_t most_rejects = UINT64_MAX;  // beyond which the flow stops at once
  std::optional<weir::Instance> instance;
  const weir_component_table* table = nullptr;
  uint32_t flags = 0;
  std::deque<Input> inputs;
  std::deque<Output> outputs;
  size_t position = 0;  // in Graph::order
  bool is_bound = false;
};

// Each step reports every fault that it finds to the context.
class Graph {
 public:
  Graph(const weir::Context& context, weir::Node components);

  // Types what it can. With `outside_world`, each component is validated first.
  void bind(bool outside_world, Rehearsal* rehearsal = nullptr);
  bool is_wired() const { return is_wired_; }
  Stage& stage(std::string_view name);
  // Leaves out each stage that feeds none of these.
  void keep_only(const std::vector<Stage*>& ends);
  // Leaves its outputs untyped if an input is.
  void bind(Stage& stage) const;

  // Each stage comes after those that feed it, and those come in the order of its inputs.
  const std::vector<Stage*>& order() const { return order_; }

 private:
  void complain(const weir::Error& error);
  void ask_for_ports(Stage& stage);
  void connect(Stage& stage, Input& input, Stage* above);
  void refuse_lost_rows(const Stage& stage) const;
  void sort();
  void visit(Stage& stage, std::vector<Stage*>& path);

  weir::Context context_;
  std::deque<Stage> stages_;
  std::vector<Stage*> order_;
  bool is_wired_ = true;
};

}  // namespace data_flow
