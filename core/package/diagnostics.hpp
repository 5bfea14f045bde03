// Collects faults: where, what, and what to try.
#pragma once

#include <weir/error.hpp>

#include "core/output/log.hpp"
#include "core/package/node.hpp"

#include <functional>
#include <mutex>

namespace weir::core {

// The error's own place comes before `place`.
Diagnostic diagnose(const Error& error, Place place = {});

// Any thread.
class Diagnostics {
 public:
  void error(const Error& error, Place place = {}) { add({error, place, true}); }
  void warning(const Error& error, Place place = {}) { add({error, place, false}); }

  // Runs `check`, and returns whether it did so without throwing.
  template <class Check>
  bool attempt(Place place, Check check) {
    try {
      check();
      return true;
    } catch (...) {
      error(Error::current(), place);
      return false;
    }
  }

  void take_from(Diagnostics& other);
  // Prints those not yet printed, in the order of the file. By then, the secrets in its lines are known.
  void flush();
  size_t error_count() const;
  // Those that were printed. A loop may fail for ever, so of later flushes only the first thousand are kept.
  std::vector<Diagnostic> all() const;

  // Hears of each as it is printed.
  std::function<void(const Diagnostic&)> listener;

 private:
  struct Found {
    Error error;
    Place place;
    bool is_error;
  };
  void add(Found found);

  mutable std::mutex mutex_;
  std::vector<Found> waiting_;  // guarded by mutex_, as are the rest
  std::vector<Diagnostic> printed_;
  size_t errors_ = 0;
};

}  // namespace weir::core
