// Tells observers what each thread is working on.
#pragma once

#include <weir/abi/engine.h>
#include <weir/context.hpp>

namespace weir::core {

class Spans {
 public:
  // One of the host's own.
  class Scope {
   public:
    Scope(const Spans& spans, std::string_view task, std::string_view part = {}) : spans_(spans) {
      spans.enter(task, part, {});
    }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { spans_.leave(0); }

   private:
    const Spans& spans_;
  };

  // Before any task runs.
  void tell(const Instance& observer) {
    observers_.emplace_back(&observer.table<weir_observer_table>(WEIR_OBSERVER_TABLE), observer.get());
  }

  void enter(std::string_view task, std::string_view part, std::string_view step) const {
    for (const auto& [table, observer] : observers_)
      table->enter(observer, to_abi(task), to_abi(part), to_abi(step));
  }
  void leave(uint64_t rows) const {
    for (const auto& [table, observer] : observers_) table->leave(observer, rows);
  }

 private:
  std::vector<std::pair<const weir_observer_table*, void*>> observers_;
};

}  // namespace weir::core
