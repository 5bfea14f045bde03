// Rows are sorted a run at a time, and the runs are then merged.
#include <weir/kit/decimal.hpp>
#include <weir/kit/sorter.hpp>

#include <bit>
#include <future>

namespace weir::kit {

namespace {

// Most comparisons need only 16 bytes of the keys, and so never touch the rows.
struct Entry {
  uint64_t high;
  uint64_t low;
  PackedRow row;

  Entry(PackedRow packed, size_t skipped) : row(packed) {
    const std::string_view key = packed.key().substr(skipped);
    Uint128 bytes = 0;
    std::memcpy(&bytes, key.data(), sizeof bytes);
    if (key.size() < sizeof bytes) bytes &= (Uint128{1} << (8 * key.size())) - 1;
    high = std::byteswap(static_cast<uint64_t>(bytes));
    low = std::byteswap(static_cast<uint64_t>(bytes >> 64));
  }

  bool precedes(const Entry& other, bool came_first) const {
    if (high != other.high) return high < other.high;
    if (low != other.low) return low < other.low;
    const int order = row.key().compare(other.row.key());
    return order != 0 ? order < 0 : came_first;
  }
};

size_t shared_start(const PackedRows& rows) {
  std::string_view shared = rows.first().key();
  for (PackedRow row = rows.first(); row && !shared.empty(); row = rows.after(row)) {
    const std::string_view key = row.key();
    shared = {shared.begin(), std::ranges::mismatch(shared, key).in1};
  }
  return shared.size();
}

void sort_run(const PackedRows& rows, std::vector<Entry>& entries, Tape& run) {
  const size_t skipped = shared_start(rows);
  entries.clear();
  entries.reserve(rows.count());
  for (PackedRow row = rows.first(); row; row = rows.after(row)) entries.emplace_back(row, skipped);
  const auto precedes = [](const Entry& a, const Entry& b) {
    return a.precedes(b, a.row.key().data() < b.row.key().data());
  };
  if (!std::ranges::is_sorted(entries, precedes)) std::ranges::sort(entries, precedes);
  constexpr size_t ahead = 12;
  constexpr size_t cache_line = 64;
  for (size_t i = 0; i < entries.size(); ++i) {
    const char* coming = entries[std::min(i + ahead, entries.size() - 1)].row.key().data();
    for (size_t line = 0; line < 3; ++line) __builtin_prefetch(coming + line * cache_line);
    run.add(entries[i].row);
  }
}

class Merger {
 public:
  explicit Merger(std::span<const Tape> runs) : readers_(runs.begin(), runs.end()) {
    for (size_t run = 0; run < runs.size(); ++run) heap_.push_back({Entry(readers_[run].next(), 0), run});
    std::ranges::sort(heap_, std::less());
  }

  PackedRow top() const { return heap_.empty() ? PackedRow() : heap_[0].entry.row; }

  void pop() {
    const size_t run = heap_[0].run;
    const PackedRow next = readers_[run].next();
    const Head sinking = next ? Head{Entry(next, 0), run} : heap_.back();
    if (!next) heap_.pop_back();
    size_t place = 0;
    for (size_t child = 1; child < heap_.size(); child = 2 * place + 1) {
      child += child + 1 < heap_.size() && heap_[child + 1] < heap_[child] ? 1 : 0;
      if (!(heap_[child] < sinking)) break;
      heap_[std::exchange(place, child)] = heap_[child];
    }
    if (!heap_.empty()) heap_[place] = sinking;
  }

 private:
  struct Head {
    Entry entry;
    size_t run;
    bool operator<(const Head& other) const { return entry.precedes(other.entry, run < other.run); }
  };

  std::vector<Tape::Reader> readers_;
  std::vector<Head> heap_;
};

}  // namespace

// Half of the memory keeps sorted rows. The rest serves two runs at first, and the merge later.
struct Sorter::State {
  State(const Context& owner, size_t limit)
      : context(owner),
        run_size(std::min<size_t>(limit / 8, 32 << 20)),
        storage(limit / 2),
        most_merged(std::max<size_t>(limit / 4 / storage.block_size, 4)) {}

  void finish_run() {
    if (sorting.valid()) sorting.get();
  }

  // On a thread of its own, as a flow's workers go in step, and would all wait for it.
  void start_run(std::launch how) {
    finish_run();
    if (filling.count() == 0) return;
    std::swap(filling, full);
    filling.clear();
    sorting = std::async(how, [this] { sort_run(full, entries, runs.emplace_back(storage)); });
  }

  // Neighbours are merged, so that equal keys keep their order.
  void merge_runs() {
    std::vector<Tape> merged;
    for (size_t first = 0; first < runs.size(); first += most_merged) {
      Tape& tape = merged.emplace_back(storage);
      Merger part({runs.data() + first, std::min(most_merged, runs.size() - first)});
      for (size_t count = 0; part.top(); part.pop()) {
        if (++count % 4096 == 0) context.stop_if_cancelled();
        tape.add(part.top());
      }
    }
    runs = std::move(merged);
  }

  Merger& merger() {
    if (merging) return *merging;
    start_run(std::launch::deferred);
    finish_run();
    filling = {};
    full = {};
    entries = std::vector<Entry>();
    while (runs.size() > most_merged) merge_runs();
    return merging.emplace(runs);
  }

  Context context;
  const size_t run_size;
  Tape::Storage storage;
  const size_t most_merged;
  PackedRows filling;
  PackedRows full;
  std::vector<Entry> entries;
  std::vector<Tape> runs;
  std::optional<Merger> merging;
  std::future<void> sorting;  // last, so that it is waited for before the rest goes
};

Sorter::Sorter(const Context& context, size_t memory_limit)
    : state_(std::make_unique<State>(context, memory_limit)) {}
Sorter::~Sorter() = default;

void Sorter::take(PackedRows& rows) {
  PackedRows& filling = state_->filling;
  filling.add(rows);
  rows.clear();
  if (filling.bytes().size() + filling.count() * sizeof(Entry) >= state_->run_size)
    state_->start_run(std::launch::async);
}

PackedRow Sorter::top() { return state_->merger().top(); }
void Sorter::pop() { state_->merger().pop(); }

}  // namespace weir::kit
