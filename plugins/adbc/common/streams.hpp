// Rows to and from a driver, by the Arrow C Stream Interface.
#pragma once

#include <weir/kit/arrow.hpp>
#include <weir/kit/conversion.hpp>
#include <weir/plugin.hpp>

#include <deque>
#include <functional>

namespace adbc {

namespace kit = weir::kit;
using weir::Error;

template <class Struct>
class Owned {
 public:
  Owned() = default;
  Owned(Owned&& other) noexcept : value_(std::exchange(other.value_, {})) {}
  Owned& operator=(Owned&& other) noexcept {
    std::swap(value_, other.value_);
    return *this;
  }
  ~Owned() {
    if (value_.release != nullptr) value_.release(&value_);
  }

  explicit operator bool() const { return value_.release != nullptr; }
  Struct& operator*() { return value_; }
  const Struct& operator*() const { return value_; }
  Struct* operator->() { return &value_; }
  const Struct* operator->() const { return &value_; }
  Struct give_up() { return std::exchange(value_, {}); }

 private:
  Struct value_{};
};

// Columns, and the layout that a driver is given each in.
struct Layout {
  weir::Schema columns;
  std::vector<std::string> formats;

  // In the layouts that every driver knows.
  explicit Layout(weir::Schema schema = {});
  Owned<ArrowArray> copy(const ArrowArray* batch) const;
};

// What a driver pulls rows from. It must outlast the driver's use of it.
class Feed : public weir::Object {
 public:
  // `next` gives none at the end, and throws to give up.
  Feed(const Layout& layout, std::function<Owned<ArrowArray>()> next);
  // Empties `batches`.
  Feed(const Layout& layout, std::deque<Owned<ArrowArray>>& batches);

  ArrowArrayStream* stream() { return &stream_; }

 private:
  const Layout& layout_;
  std::function<Owned<ArrowArray>()> next_;
  ArrowArrayStream stream_{};
};

// Throws for a column of a type that weir lacks.
weir::Schema schema_of(const ArrowSchema& schema);

// Some rows of a driver's batch.
struct Slice {
  std::shared_ptr<Owned<ArrowArray>> batch;
  int64_t start = 0;
  int64_t rows = 0;
};

// Turns a driver's batches into weir's. One for each thread.
class Importer : public weir::Object {
 public:
  using OnFaults = std::function<void(const std::string& column, weir::Faults& faults)>;

  // `wanted` has as many columns as `given`, in the same order.
  Importer(std::shared_ptr<const Owned<ArrowSchema>> given, weir::Schema wanted,
           const kit::TextFormat& format = {});

  // The results last until the next call. With no `on_faults`, a value that would change is an error.
  weir::Batch take(const Slice& slice, const OnFaults& on_faults = {});
  // The same rows, before they were given the wanted types.
  weir::Batch as_given() { return {native_, native_columns_.batch(rows_)}; }

 private:
  std::shared_ptr<const Owned<ArrowSchema>> given_;
  weir::Schema native_;
  weir::Schema wanted_;
  std::vector<kit::ColumnBuilder> builders_;
  std::deque<kit::Conversion> conversions_;
  weir::ColumnList native_columns_;
  weir::ColumnList columns_;
  size_t rows_ = 0;
};

}  // namespace adbc
