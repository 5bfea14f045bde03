// Copies of rows that outlast their batches.
#pragma once

#include <weir/kit/builder.hpp>

namespace weir::kit {

class HeldRows {
 public:
  explicit HeldRows(Schema schema) : schema_(std::move(schema)), builders_(schema_.size()) { clear(); }

  size_t count() const { return count_; }
  size_t memory() const { return memory_; }

  // These two take a batch's first columns, which have the types of the schema.
  void add(const Batch& batch) {
    for (size_t i = 0; i < builders_.size(); ++i) builders_[i].append(batch[i]);
    for (size_t i = 0; i < builders_.size(); ++i) note_size(batch[i], 0, batch.rows());
    count_ += batch.rows();
  }
  void add(const Batch& batch, size_t row) {
    for (size_t i = 0; i < builders_.size(); ++i) {
      builders_[i].resize(count_ + 1);
      builders_[i].copy(count_, batch[i], row);
      note_size(batch[i], row, row + 1);
    }
    ++count_;
  }
  void add(const std::vector<Value>& values) {
    for (size_t i = 0; i < builders_.size(); ++i) {
      builders_[i].resize(count_ + 1);
      builders_[i].set(count_, values[i]);
      memory_ += schema_[i].type.width() + values[i].text().size();
    }
    ++count_;
  }
  void clear() {
    for (size_t i = 0; i < builders_.size(); ++i) builders_[i].reset(schema_[i].type, 0);
    count_ = memory_ = 0;
  }

  // Lasts until the rows change.
  Batch batch() {
    columns_.clear();
    for (ColumnBuilder& builder : builders_) columns_.add(builder.finish());
    return {schema_, columns_.batch(count_)};
  }

 private:
  void note_size(const Column& column, size_t first, size_t end) {
    memory_ += (end - first) * column.type().width();
    for (size_t row = first; column.type().has_views() && row < end; ++row)
      memory_ += column.is_null(row) ? 0 : column.text(row).size();
  }

  Schema schema_;
  std::vector<ColumnBuilder> builders_;
  ColumnList columns_;
  size_t count_ = 0;
  size_t memory_ = 0;
};

}  // namespace weir::kit
