#include "pipelines.hpp"

#include <weir/kit/spool.hpp>

#include "counts.hpp"

#include <map>
#include <mutex>

namespace data_flow {

namespace {

using weir::Error;
using weir::kit::Spool;

constexpr std::string_view waiting_part = "(waiting for a turn)";

// What the threads share. It changes between pipelines, or in a chunk's turn.
struct Progress {
  struct Waiting {
    explicit Waiting(const Input& input) : spool(input.from->schema.value()) {}
    Spool spool;
    bool has_ended = false;
  };

  std::vector<size_t> current_input;  // of each stage
  std::map<const Input*, Waiting> inputs;

  std::atomic<uint32_t> turn = 0;  // the chunk that may flush
  std::atomic<bool> has_failed = false;
  std::optional<Error> failure;
};

// One thread's workers.
class Lane {
 public:
  Lane(const weir::Context& context, const Graph& graph, Progress& progress)
      : context_(context), progress_(progress), parts_(graph.order().size()) {
    for (Stage* stage : graph.order()) {
      Part& part = parts_[stage->position];
      part.lane = this;
      part.stage = stage;
      part.emitter = {sizeof(weir_emitter), &part, is_read, emit};
    }
  }
  Lane(const Lane&) = delete;
  Lane& operator=(const Lane&) = delete;
  ~Lane() {
    for (const Part& part : parts_) {
      if (part.has_worker) part.stage->table->worker_destroy(part.worker);
    }
  }

  // Takes the next chunk of a source, or of the spool of `replayed`. A failure counts as a chunk, so
  // that it is reported in its turn.
  bool claim(Stage& stage, const Input* replayed, uint32_t number) {
    int32_t claimed = 0;
    attempt(stage, [&] {
      context_.stop_if_cancelled();
      if (replayed != nullptr) {
        claimed = progress_.inputs.at(replayed).spool.read(reading_) ? 1 : 0;
      } else {
        const weir::Span span(context_, stage.name, "claim");
        weir::call(stage.table->claim, part_of(stage).worker, &claimed);
      }
    });
    chunk_ = number;
    return has_chunk_ = claimed != 0 || failure_;
  }
  bool has_chunk() const { return has_chunk_; }
  bool has_failed() const { return failure_.has_value(); }

  void carry(Stage& stage, const Input* replayed) {
    attempt(stage, [&] {
      if (replayed != nullptr)
        return deliver(*replayed, progress_.inputs.at(replayed).spool.unpack(reading_));
      Part& part = part_of(stage);
      part.took_part = true;
      weir::Span span(context_, stage.name, "produce");
      part.rows_emitted = 0;
      weir::call(stage.table->produce, part.worker, &part.emitter);
      span.add_rows(part.rows_emitted);
    });
    if (await_turn()) flush();
    has_chunk_ = false;
    ++progress_.turn;
    progress_.turn.notify_all();
  }

 private:
  struct Part {
    Lane* lane = nullptr;
    Stage* stage = nullptr;
    weir_emitter emitter{};
    void* worker = nullptr;
    bool has_worker = false;
    bool took_part = false;  // in this chunk
    uint64_t rows_emitted = 0;
  };

  // A failure passes up through every component on its path, and is the fault of the first.
  template <class Step>
  void attempt(const Stage& stage, Step step) {
    try {
      if (!failure_) step();
    } catch (...) {
      if (!failure_) failure_ = stage.blame(Error::current());
    }
  }

  Part& part_of(const Stage& stage) {
    Part& part = parts_[stage.position];
    if (!part.has_worker) stage.call(&weir_component_table::worker_create, stage.context.abi(), &part.worker);
    part.has_worker = true;
    return part;
  }

  // Returns false if an earlier chunk has failed.
  bool await_turn() const {
    for (uint32_t turn = progress_.turn; turn != chunk_; turn = progress_.turn) {
      const weir::Span span(context_, waiting_part, WEIR_STEP_WAIT);
      progress_.turn.wait(turn);
    }
    return !progress_.has_failed;
  }

  void flush() {
    for (Part& part : parts_) {
      if (!std::exchange(part.took_part, false)) continue;
      const weir::Span span(context_, part.stage->name, "flush");
      attempt(*part.stage, [&] { weir::call(part.stage->table->flush, part.worker); });
    }
    for (auto& waiting : packed_) {
      attempt(*waiting.first->stage, [&] { progress_.inputs.at(waiting.first).spool.write(waiting.second); });
      waiting.second.clear();
    }
    if (!failure_) return;
    progress_.failure = failure_;
    progress_.has_failed = true;
  }

  static int32_t is_read(void* self, uint64_t index) {
    const std::deque<Output>& outputs = static_cast<Part*>(self)->stage->outputs;
    if (index >= outputs.size()) return 0;
    const Output& output = outputs[index];
    return !output.readers.empty() || output.first_watcher != nullptr || output.is_counted ? 1 : 0;
  }

  static weir_status emit(void* self, uint64_t index, const ArrowArray* batch, const weir_report* report) {
    Part& part = *static_cast<Part*>(self);
    part.rows_emitted += static_cast<uint64_t>(batch->length);
    if (part.stage->inputs.empty()) part.lane->context_.add_rows(static_cast<uint64_t>(batch->length));
    return weir::guard(report, [&] {
      Output& output = part.stage->outputs.at(index);
      part.lane->pass_on(output, batch);
      if (output.takes_rejects() && rejects_of(*part.stage) > part.stage->most_rejects)
        throw too_many_rejects(*part.stage);
    });
  }

  void pass_on(Output& output, const ArrowArray* batch) {
    const weir::Schema& schema = output.schema.value();
    const auto is_whole = [batch](const ArrowArray* column) {
      return column->offset == 0 && column->length == batch->length;
    };
    if (static_cast<size_t>(batch->n_children) != schema.size() || !is_whole(batch) ||
        !std::all_of(batch->children, batch->children + schema.size(), is_whole)) {
      throw Error("a batch on its output '{}' does not have that output's columns, each from offset 0",
                  output.name)
          .hint("report this to the plugin's author");
    }
    if (batch->length == 0) return;
    output.rows += static_cast<uint64_t>(batch->length);
    for (Watcher* watcher = output.first_watcher; watcher != nullptr; watcher = watcher->next) {
      if (!watcher->wants_rows() || !await_turn()) continue;
      const weir::Span span(context_, "(taps)", "write");
      watcher->write(context_, {schema, batch});
    }
    for (const Input* reader : output.readers) attempt(*reader->stage, [&] { deliver(*reader, batch); });
    if (failure_) throw Error(*failure_);
  }

  void deliver(const Input& input, const ArrowArray* batch) {
    const Stage& stage = *input.stage;
    weir::Span span(context_, stage.name, "process");
    if (progress_.current_input[stage.position] != input.index)
      return Spool::pack({input.from->schema.value(), batch}, packed_[&input]);
    if ((stage.flags & WEIR_COMPONENT_PARALLEL) == 0 && !await_turn())
      throw Error("an earlier row has failed");
    Part& part = part_of(stage);
    part.took_part = true;
    span.add_rows(static_cast<uint64_t>(batch->length));
    weir::call(stage.table->process, part.worker, input.index, batch, &part.emitter);
  }

  weir::Context context_;
  Progress& progress_;
  std::vector<Part> parts_;
  std::map<const Input*, std::string> packed_;
  Spool::Reading reading_;
  uint32_t chunk_ = 0;
  bool has_chunk_ = false;
  std::optional<Error> failure_;
};

class Mover {
 public:
  Mover(const weir::Context& context, const Graph& graph, std::function<bool()> goes_on)
      : context_(context), graph_(graph), goes_on_(std::move(goes_on)) {
    progress_.current_input.resize(graph.order().size());
    for (const Stage* stage : graph.order()) {
      for (const Input& input : stage->inputs) progress_.inputs.emplace(&input, input);
    }
  }

  void run() {
    for (Stage* stage : graph_.order()) {
      if ((stage->flags & WEIR_COMPONENT_PRODUCES) != 0) run_pipeline(*stage, nullptr);
      for (const Output& output : stage->outputs) {
        for (const Input* reader : output.readers) end_input(*reader);
      }
    }
  }

 private:
  void end_input(const Input& ended) {
    progress_.inputs.at(&ended).has_ended = true;
    Stage& stage = *ended.stage;
    size_t& current = progress_.current_input[stage.position];
    while (current < stage.inputs.size() && progress_.inputs.at(&stage.inputs[current]).has_ended) {
      if (++current < stage.inputs.size()) run_pipeline(stage, &stage.inputs[current]);
    }
  }

  void run_pipeline(Stage& stage, const Input* replayed) {
    bool is_exhausted = false;
    std::mutex claiming;
    const auto claim = [&](Lane& lane) {
      std::unique_lock lock(claiming, std::try_to_lock);
      if (!lock) {
        const weir::Span span(context_, waiting_part, WEIR_STEP_WAIT);
        lock.lock();
      }
      if (is_exhausted || progress_.has_failed || !goes_on_()) return false;
      const bool claimed = lane.claim(stage, replayed, next_chunk_);
      next_chunk_ += claimed ? 1 : 0;
      is_exhausted = !claimed || lane.has_failed();
      return claimed;
    };

    // Other threads are woken only for a second chunk, which a small file does not have.
    lanes_taken_ = 0;
    Lane& first = take_lane();
    if (claim(first)) first.carry(stage, replayed);
    if (claim(first)) {
      lanes_taken_ = 0;
      // NOLINTNEXTLINE(bugprone-exception-escape): a span throws only if the host has no table for it
      context_.in_parallel([&] noexcept {
        Lane& lane = take_lane();
        while (lane.has_chunk() || claim(lane)) lane.carry(stage, replayed);
      });
    }
    if (progress_.failure) throw Error(*progress_.failure);
  }

  Lane& take_lane() {
    const std::scoped_lock lock(lanes_mutex_);
    if (lanes_taken_ == lanes_.size()) lanes_.emplace_back(context_, graph_, progress_);
    return lanes_[lanes_taken_++];
  }

  weir::Context context_;
  const Graph& graph_;
  std::function<bool()> goes_on_;
  Progress progress_;
  uint32_t next_chunk_ = 0;
  std::mutex lanes_mutex_;
  std::deque<Lane> lanes_;
  size_t lanes_taken_ = 0;
};

}  // namespace

void move_rows(const weir::Context& context, const Graph& graph, std::function<bool()> goes_on) {
  Mover(context, graph, std::move(goes_on)).run();
}

}  // namespace data_flow
