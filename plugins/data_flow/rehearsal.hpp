// Runs a part of a flow for a command that wants to see its rows. <weir/abi/component.h> has the contract.
#pragma once

#include "graph.hpp"

#include <map>

namespace data_flow {

class Rehearsal : public weir::Object {
 public:
  using Interface = Rehearsal;
  static constexpr std::string_view kind = "rehearsal";
  static const void* table(std::string_view id);
  static void describe(weir::Spec<Rehearsal>& spec);

  // Null unless the execution is one.
  static Rehearsal* of(const weir::Context& context);

  // Before the graph is bound.
  void direct(Graph& graph);
  // Returns whether it has put given rows in the stage's place, and bound it.
  bool stand_in(const Graph& graph, Stage& stage);
  // `open` opens the stages.
  void run(const weir::Context& context, const Graph& graph, const std::function<void()>& open);

  struct Given {
    weir::Schema columns;
    weir::Schema names;
    const ArrowArray* texts;
  };

 private:
  struct Watch : Watcher {
    Watch(std::string_view output, uint64_t enough, const weir_batch_sink& given)
        : name(output), rows_wanted(enough), sink(given) {}
    bool wants_rows() const override { return rows_wanted > 0; }
    void write(const weir::Context& context, const weir::Batch& batch) override;

    std::string name;
    std::atomic<uint64_t> rows_wanted;
    weir_batch_sink sink;
    const Output* watched = nullptr;
  };

  std::map<std::string, Given> given_;
  std::deque<Watch> watches_;
  std::optional<std::string> failure_;
};

}  // namespace data_flow
