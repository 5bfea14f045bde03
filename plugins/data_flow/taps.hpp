// Data taps: the rows on one output, copied to a CSV file for one execution.
#pragma once

#include <weir/kit/csv_encoder.hpp>
#include <weir/kit/os.hpp>

#include "graph.hpp"

#include <atomic>
#include <mutex>

namespace data_flow {

// It lasts for the whole execution, so the passes of a loop share its file and its limit. It writes
// outside any transaction, and its own trouble never fails a flow. Any thread.
class Tap : public Watcher {
 public:
  Tap(std::string task, const weir::Port& port, std::string path, uint64_t max_rows)
      : task_(std::move(task)),
        port_(port),
        path_(std::move(path)),
        columns_(port.columns),
        rows_left_(max_rows) {}

  bool is_on(std::string_view task, std::string_view component, std::string_view output) const {
    return task == task_ && component == port_.node && output == port_.name;
  }

  void create_file(const weir::Context& context);
  // Called whenever the flow is bound, which may be before there is a file.
  void set_columns(const weir::Context& context, const weir::Schema& columns);
  bool wants_rows() const override { return rows_left_ > 0; }
  void write(const weir::Context& context, const weir::Batch& batch) override;

 private:
  void open_next_file(const weir::Context& context);
  void write_header();
  template <class Step>
  void attempt(const weir::Context& context, Step step);

  const std::string task_;
  const weir::Port port_;
  const std::string path_;
  std::mutex mutex_;
  weir::Schema columns_;  // guarded by mutex_, as are the next three
  std::optional<weir::kit::File> file_;
  bool file_has_rows_ = false;
  weir::kit::CsvEncoder encoder_;
  std::atomic<uint64_t> rows_left_;
};

// This execution's taps on one output of the context's task.
std::vector<Tap*> taps_on(const weir::Context& context, std::string_view component, std::string_view output);

weir::Declarations declare_taps();

}  // namespace data_flow
