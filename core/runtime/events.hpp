// What an execution has said, until a plugin asks for it. Any thread.
#pragma once

#include <weir/abi/engine.h>

#include "core/output/log.hpp"

#include <array>
#include <mutex>

namespace weir::core {

class EventLog {
 public:
  void add(const Diagnostic& fault);
  void add(uint32_t level, std::string_view task, std::string_view message);
  void give(const weir_event_sink& sink);

 private:
  struct Entry {
    int64_t time;
    size_t level;
    std::string task;
    Diagnostic said;
  };

  void keep(size_t level, std::string_view task, Diagnostic said);

  std::mutex mutex_;
  std::vector<Entry> waiting_;  // guarded by mutex_, as is the next
  std::array<size_t, 3> counts_{};
};

}  // namespace weir::core
