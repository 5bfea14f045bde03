// A file in the Trace Event Format, which Perfetto opens.
#pragma once

#include <weir/kit/os.hpp>

namespace profile {

// Times are in seconds from the start. One thread at a time.
class Trace {
 public:
  // About 100 MB. Later events are left out.
  static constexpr size_t most_events = 1'000'000;

  explicit Trace(weir::kit::File file) : file_(std::move(file)) {}

  // `label` is what `label_of` gave.
  void add_span(std::string_view label, size_t thread, double start, double end, uint64_t rows);
  void add_memory(double time, int64_t bytes);
  // Throws the first failure to write, which until now has stopped nothing but the trace.
  void close();

  static std::string label_of(const std::string& name, const std::string& category);
  const std::string& path() const { return file_.path(); }
  bool is_cut() const { return events_ > most_events; }

 private:
  void add(std::string_view event);
  void write();

  weir::kit::File file_;
  std::string unwritten_ = R"([{"name":"process_name","ph":"M","pid":1,"args":{"name":"weir"}})";
  size_t events_ = 0;
  std::optional<weir::Error> failure_;
};

}  // namespace profile
