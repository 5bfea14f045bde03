// Any number of packed rows in bounded memory. What does not fit waits in a temporary file.
#pragma once

#include <weir/kit/os.hpp>
#include <weir/kit/packed_rows.hpp>
#include <weir/plugin.hpp>

namespace weir::kit {

// A base of each component that keeps rows.
struct MemoryLimit {
  Located<std::string> max_memory;

  template <class T>
  static void describe_memory(
      Spec<T>& spec,
      std::string_view beyond = "Such as 64MiB or 2GiB. Further rows wait in a temporary file.") {
    spec.field("max_memory", &MemoryLimit::max_memory).fallback("256MiB").doc(beyond);
  }
  // In bytes.
  size_t memory_limit() const;
};

// Rows that are written once, and then read in that order, as often as need be.
class Tape {
 public:
  // Tapes that one thread at a time writes may share their file and their memory.
  struct Storage {
    explicit Storage(size_t limit)
        : block_size(std::clamp<size_t>(limit / 1024, 256, 128 << 10)), room(limit) {}
    const size_t block_size;
    size_t room;
    std::optional<File> file;
    uint64_t file_size = 0;
  };

  explicit Tape(Storage& storage) : storage_(&storage) {}

  void add(PackedRow row) {
    if (last_.bytes().size() >= storage_->block_size) end_block();
    last_.add(row);
  }
  // For one whose storage is its own.
  void clear();

  class Reader {
   public:
    explicit Reader(const Tape& tape) : tape_(&tape) {}
    // Lasts until the next call. None after the last.
    PackedRow next();

   private:
    const PackedRows& block() const;

    const Tape* tape_;
    size_t blocks_begun_ = 0;
    PackedRows loaded_;
    PackedRow row_;
  };

 private:
  struct Block {
    PackedRows kept;
    uint64_t offset = 0;
    size_t size_in_file = 0;
  };

  void end_block();

  Storage* storage_;
  std::vector<Block> blocks_;
  PackedRows last_;
};

// Gives rows back in the order of their keys, and those with equal keys in the order in which they came. One
// thread at a time.
class Sorter : public Object {
 public:
  Sorter(const Context& context, size_t memory_limit);
  ~Sorter() override;

  // Empties `rows`. Not once rows have been asked for.
  void take(PackedRows& rows);
  // The lowest row, which lasts until `pop`. None after the last.
  PackedRow top();
  void pop();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace weir::kit
