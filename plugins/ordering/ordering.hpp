// What the components share that put rows in the order of their keys.
#pragma once

#include <weir/component.hpp>
#include <weir/kit/sorter.hpp>

namespace ordering {

namespace kit = weir::kit;

// Fails if an input is not in the order that the package says it is.
class OrderCheck {
 public:
  // `key` is within `stored`, the columns that the rows are packed with.
  OrderCheck(weir::Located<std::string> input, weir::Schema stored, kit::KeyColumns key, std::string advice)
      : input_(std::move(input)),
        stored_(std::move(stored)),
        key_(std::move(key)),
        advice_(std::move(advice)) {}

  // The input's next rows.
  void check(const kit::PackedRows& rows) {
    kit::PackedRow before = last_.first();
    for (kit::PackedRow row = rows.first(); row; row = rows.after(row)) {
      ++count_;
      if (before && row.key() < before.key()) refuse(before, row);
      before = row;
    }
    if (rows.count() == 0) return;
    last_.clear();
    last_.add(before);
  }

 private:
  void refuse(kit::PackedRow before, kit::PackedRow row) const {
    kit::PackedRows both;
    both.add(before);
    both.add(row);
    kit::RowUnpacker unpacker;
    const weir::Batch batch = unpacker.batch(stored_, both);
    throw weir::Error("'{}' is not in order: its row {} has {}, after {}", input_.value, count_,
                      kit::describe_key(batch, 1, key_), kit::describe_key(batch, 0, key_))
        .at(input_.node)
        .of_kind(WEIR_PROBLEM_DATA)
        .hint("{}", advice_);
  }

  weir::Located<std::string> input_;
  weir::Schema stored_;
  kit::KeyColumns key_;
  std::string advice_;
  kit::PackedRows last_;
  uint64_t count_ = 0;
};

weir::Declarations declare_merge_join();
weir::Declarations declare_pivot();

}  // namespace ordering
