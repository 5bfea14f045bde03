#include <weir/kit/file_target.hpp>
#include <weir/kit/spelling.hpp>

#include "engine.hpp"

#include <future>

// ADBC can only load a table, which would hold every row. These let a query read a stream as it comes.
extern "C" {
int duckdb_open(const char* path, void** database);
void duckdb_close(void** database);
int duckdb_connect(void* database, void** connection);
void duckdb_disconnect(void** connection);
int duckdb_arrow_scan(void* connection, const char* view, ArrowArrayStream* stream);
int duckdb_query(void* connection, const char* sql, void* result);
const char* duckdb_result_error(void* result);
void duckdb_destroy_result(void* result);
}

namespace adbc {
namespace {

// Runs a statement in which `input` is the stream.
void run_on_stream(const std::string& sql, Feed& feed) {
  void* database = nullptr;
  void* connection = nullptr;
  std::array<uint64_t, 8> result{};  // room for a duckdb_result
  const bool is_ready = duckdb_open(nullptr, &database) == 0 && duckdb_connect(database, &connection) == 0 &&
                        duckdb_arrow_scan(connection, "input", feed.stream()) == 0;
  std::string failure = is_ready ? "" : "DuckDB could not start";
  if (is_ready && duckdb_query(connection, sql.c_str(), result.data()) != 0)
    failure = duckdb_result_error(result.data());
  duckdb_destroy_result(result.data());
  duckdb_disconnect(&connection);
  duckdb_close(&database);
  if (!failure.empty()) throw failure_saying(failure).hint("check the disk's space");
}

// Batches on their way from the flow's threads to DuckDB's.
class Handover {
 public:
  enum class State : uint8_t { open, complete, abandoned };

  // False once it has been abandoned.
  bool put(Owned<ArrowArray> batch) {
    constexpr size_t most_waiting = 16;
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return waiting_.size() < most_waiting || state_ != State::open; });
    waiting_.push_back(std::move(batch));
    changed_.notify_all();
    return state_ == State::open;
  }
  Owned<ArrowArray> take() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return !waiting_.empty() || state_ != State::open; });
    if (state_ == State::abandoned) throw Error("the flow has failed");
    if (waiting_.empty()) return {};
    Owned<ArrowArray> batch = std::move(waiting_.front());
    waiting_.pop_front();
    changed_.notify_all();
    return batch;
  }
  void end(State state) {
    const std::scoped_lock lock(mutex_);
    state_ = state;
    changed_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Owned<ArrowArray>> waiting_;
  State state_ = State::open;
};

class ParquetDestination : public weir::Component {
 public:
  static void describe(weir::Spec<ParquetDestination>& spec) {
    spec.type("parquet_destination")
        .summary("Writes a Parquet file, which appears only when the flow has succeeded.")
        .transactional();
    spec.field("path", &ParquetDestination::path_).required().doc("The file. Its folder is made if need be.");
    spec.field("columns", &ParquetDestination::choice_)
        .or_list()
        .doc("A list of columns, or NEW_NAME: COLUMN. By default, all.");
    spec.field("compression", &ParquetDestination::compression_)
        .choices("snappy zstd gzip uncompressed")
        .fallback("snappy")
        .doc("Of each page.");
    kit::describe_if_exists(spec, &ParquetDestination::if_exists_);
  }

  ~ParquetDestination() override { handover_.end(Handover::State::abandoned); }

  void ports(weir::Ports& ports) override { ports.input().parallel(); }
  void validate(weir::Context& /*context*/) { target_.emplace(path_, if_exists_); }

  std::vector<weir::Schema> bind(weir::Context& /*context*/) override {
    chosen_ = {input_schema(), choice_};
    require_distinct_names(chosen_.schema, path_.node);
    layout_ = Layout(chosen_.schema);
    return {};
  }

  void open(weir::Context& context) override {
    std::vector<std::string> columns;
    for (const weir::Field& column : layout_.columns) {
      const std::string name = kit::quote_name(column.name, duckdb_dialect);
      columns.push_back(column.type.id == WEIR_UUID ? weir::format("{}::uuid as {}", name, name) : name);
    }
    // By default, a dictionary is given up so late that trying takes a tenth of the time.
    const std::string sql = weir::format(
        "set temp_directory = ''; copy (select {} from input) to {} (format parquet, "
        "compression {}, "
        "use_tmp_file false, dictionary_size_limit 4096)",
        weir::join(columns), quote_text(target_.value().stage(context).path()), compression_);
    writing_ = std::async(std::launch::async, [this, sql] {
                 try {
                   Feed feed(layout_, [this] { return handover_.take(); });
                   run_on_stream(sql, feed);
                 } catch (...) {
                   handover_.end(Handover::State::abandoned);
                   throw Error::current().within(path_.value.text);
                 }
               }).share();
  }

  std::unique_ptr<weir::Worker> worker(weir::Context& /*context*/) override {
    return std::make_unique<Copier>(*this);
  }

  void finish(weir::Context& /*context*/) override {
    handover_.end(Handover::State::complete);
    writing_.get();
  }
  void publish(weir::Context& context) override { target_.value().publish(context); }

 private:
  class Copier : public weir::Worker {
   public:
    explicit Copier(ParquetDestination& owner) : owner_(owner) {}

    void process(size_t /*input*/, const weir::Batch& batch, weir::Emitter& /*emitter*/) override {
      weir::ColumnList columns;
      for (const size_t position : owner_.chosen_.positions) columns.add(batch[position]);
      copies_.push_back(owner_.layout_.copy(columns.batch(batch.rows())));
    }
    void flush() override {
      for (Owned<ArrowArray>& copy : std::exchange(copies_, {})) {
        if (!owner_.handover_.put(std::move(copy))) owner_.writing_.get();
      }
    }

   private:
    ParquetDestination& owner_;
    std::vector<Owned<ArrowArray>> copies_;
  };

  weir::Located<weir::Path> path_;
  kit::ColumnChoice choice_;
  std::string compression_;
  std::string if_exists_;

  kit::ChosenColumns chosen_;
  Layout layout_;
  std::optional<kit::FileTarget> target_;
  Handover handover_;
  std::shared_future<void> writing_;  // last, since its end waits for the thread that uses the others
};

}  // namespace

weir::Declarations declare_parquet_destination() { return weir::declare_all<ParquetDestination>(); }

}  // namespace adbc
