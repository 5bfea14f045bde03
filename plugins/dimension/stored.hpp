// The table's rows, taken member by member in the order of their keys.
#pragma once

#include "binding.hpp"

namespace dimension {

weir::Row values_of(const weir::Batch& batch, size_t row, size_t first, size_t end);

class Stored {
 public:
  // Reads them all.
  Stored(const weir::Context& context, const weir::Database& database, const Settings& settings,
         const Binding& binding, size_t memory_limit);

  // Keys must come in their order. Returns the member's number among those since `clear`.
  size_t pick(std::string_view key);
  bool is_full() const { return picked_.is_full(SIZE_MAX); }
  std::vector<Version> versions_of(size_t member);
  void clear();

 private:
  size_t width_;  // of a version, after which come the columns of its identity
  weir::Schema columns_;
  kit::Sorter sorted_;
  kit::PackedRows picked_;
  std::vector<size_t> starts_{0};
  kit::RowUnpacker unpacker_;
  std::optional<weir::Batch> unpacked_;
};

// Fails unless the table now has each of these as its member's one current version. A table that changes what
// it is given would otherwise gain a version, or a member, on every run.
void require_written(Stored& stored, const Binding& binding, const kit::Tape& written);

}  // namespace dimension
