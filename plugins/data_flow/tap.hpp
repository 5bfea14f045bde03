// The rows on one output, copied to a CSV file for one execution.
#pragma once

#include <weir/kit/csv_encoder.hpp>
#include <weir/kit/os.hpp>
#include <weir/taps.hpp>

#include <atomic>
#include <mutex>

namespace data_flow {

// It lasts for the whole execution, so the passes of a loop share its file and its limit. It writes
// outside any transaction, and its own trouble never fails a flow. Any thread.
class Tap {
 public:
  // `columns` is empty if they are not known yet.
  Tap(const weir::Context& context, const weir::TapInfo& request, weir::Schema columns);

  const weir::TapInfo& request() const { return request_; }
  weir::Node filter() const { return filter_; }
  weir::TapInfo state();

  // Called whenever a flow takes it up.
  void set_columns(const weir::Context& context, const weir::Schema& columns);
  bool wants_rows() const { return rows_left_ > 0; }
  void write(const weir::Context& context, const weir::Batch& batch);
  void stop(const weir::Context& context, const std::string& problem);

 private:
  void open_next_file(const weir::Context& context);
  void write_header();
  void fit_file(const weir::Context& context, const weir::Schema& columns);
  template <class Step>
  void attempt(const weir::Context& context, Step step);

  const weir::TapInfo request_;
  const weir::Node filter_;
  std::atomic<uint64_t> rows_left_;
  std::mutex mutex_;
  weir::Schema columns_;  // guarded by mutex_, as are the rest
  weir::kit::File file_;
  bool file_has_rows_ = false;
  weir::kit::CsvEncoder encoder_;
  uint64_t rows_ = 0;
  std::string problem_;
};

}  // namespace data_flow
