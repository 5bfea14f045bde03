// What a run has yet to tell the catalog, in a file that it keeps locked. So nothing is lost while the
// catalog cannot be reached, and a file that is not locked shows that its run has ended or died.
#pragma once

#include <weir/kit/os.hpp>

#include "catalog.hpp"

namespace catalog {

class Outbox {
 public:
  // `first` stays in the file for as long as that lasts.
  Outbox(const std::string& execution_id, const std::vector<Change>& first);

  void add(const std::vector<Change>& changes) const;
  // The catalog has all that was added.
  void empty() const { file_.truncate(first_size_); }
  void remove() const { weir::kit::remove_all(file_.path()); }

  // Delivers what up to `most` runs that are gone have left, and marks those that never ended.
  static void deliver_others(Catalog& catalog, size_t most);

 private:
  weir::kit::File file_;
  uint64_t first_size_ = 0;
};

}  // namespace catalog
