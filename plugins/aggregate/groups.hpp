// Any number of groups in bounded memory.
//
// Groups are kept in memory until that is full. The rows of any further group are sorted, on disk if need be,
// and taken up at the end. So each group meets all of its rows in their order, whatever the limit.
#pragma once

#include <weir/kit/held_rows.hpp>
#include <weir/kit/key_index.hpp>
#include <weir/kit/sorter.hpp>

#include "measures.hpp"

namespace aggregate {

// The rows that Groups takes have the columns of the key, and then those that are measured.
struct Layout {
  weir::Schema taken;
  size_t key_size = 0;
  std::vector<Measure> measures;  // whose positions are within `taken`
  weir::Schema output;
};

// One thread at a time.
class Groups : public weir::Object {
 public:
  Groups(const weir::Context& context, const Layout& layout, const kit::TextRule& rule, size_t memory_limit);

  void add(const kit::Keys& keys, const weir::Batch& rows);
  // Rows of the output, in the order of their keys. Nothing may be added afterwards.
  kit::Sorter& results();

 private:
  void start_table();
  bool is_full() const;
  void accumulate(const kit::Keys& keys, const weir::Batch& rows, bool admits);
  void empty_table();
  void take_up_waiting();

  weir::Context context_;
  const Layout& layout_;
  kit::TextRule rule_;
  size_t table_limit_;
  kit::KeyIndex index_;
  kit::HeldRows key_values_;
  std::vector<std::unique_ptr<Accumulator>> accumulators_;
  bool is_closed_ = false;  // to new groups
  bool has_ended_ = false;
  std::optional<kit::Sorter> waiting_;
  kit::Sorter results_;

  std::vector<uint32_t> entries_;
  kit::RowPicker picker_;
  kit::Keys keys_;
  kit::PackedRows packed_;
};

}  // namespace aggregate
