#include "trace.hpp"

#include <nlohmann/json.hpp>

namespace profile {

namespace {
// Both ends are rounded alike, so that a span never sticks out of the one around it.
int64_t microseconds(double seconds) { return static_cast<int64_t>(seconds * 1e6); }
}  // namespace

std::string Trace::label_of(const std::string& name, const std::string& category) {
  const auto quote = [](const std::string& text) {
    return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  };
  return weir::format(R"("name":{},"cat":{})", quote(name), quote(category));
}

void Trace::add_span(std::string_view label, size_t thread, double start, double end, uint64_t rows) {
  add(weir::format(R"({{},"ph":"X","pid":1,"tid":{},"ts":{},"dur":{},"args":{"rows":{}}})", label, thread,
                   microseconds(start), microseconds(end) - microseconds(start), rows));
}

void Trace::add_memory(double time, int64_t bytes) {
  add(weir::format(R"({"name":"memory","ph":"C","pid":1,"ts":{},"args":{"bytes":{}}})", microseconds(time),
                   bytes));
}

void Trace::add(std::string_view event) {
  if (++events_ > most_events) return;
  unwritten_.append(",\n").append(event);
  if (unwritten_.size() >= 64 << 10) write();
}

void Trace::write() {
  try {
    if (!failure_) file_.write(unwritten_);
  } catch (const weir::Error& error) {
    failure_ = error;
  }
  unwritten_.clear();
}

void Trace::close() {
  unwritten_ += "]\n";
  write();
  if (failure_) throw weir::Error(*failure_);
  file_.close();
}

}  // namespace profile
