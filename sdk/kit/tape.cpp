#include <weir/kit/size.hpp>
#include <weir/kit/sorter.hpp>

namespace weir::kit {

size_t MemoryLimit::memory_limit() const {
  const bool is_unknown_on_load = max_memory.value.empty() && !max_memory.node.is_constant();
  return is_unknown_on_load ? 0 : parse_size(max_memory);
}

void Tape::end_block() {
  Storage& storage = *storage_;
  const std::string_view bytes = last_.bytes();
  Block& block = blocks_.emplace_back();
  if (bytes.size() <= storage.room) {
    storage.room -= bytes.size();
    block.kept.add(last_);
  } else {
    try {
      if (!storage.file) storage.file = File::temporary();
      storage.file->write(bytes);
    } catch (Error& error) {
      throw error.hint(
          "rows that do not fit in memory wait there; make room, or set TMPDIR to another folder");
    }
    block.offset = std::exchange(storage.file_size, storage.file_size + bytes.size());
    block.size_in_file = bytes.size();
  }
  last_.clear();
}

void Tape::clear() {
  for (const Block& block : blocks_) storage_->room += block.kept.bytes().size();
  if (storage_->file_size > 0) storage_->file.value().truncate(storage_->file_size = 0);
  blocks_.clear();
  last_.clear();
}

const PackedRows& Tape::Reader::block() const {
  if (blocks_begun_ > tape_->blocks_.size()) return tape_->last_;
  const Block& block = tape_->blocks_[blocks_begun_ - 1];
  return block.size_in_file > 0 ? loaded_ : block.kept;
}

PackedRow Tape::Reader::next() {
  if (row_) row_ = block().after(row_);
  if (row_ || blocks_begun_ > tape_->blocks_.size()) return row_;
  if (blocks_begun_++ < tape_->blocks_.size()) {
    const Block& block = tape_->blocks_[blocks_begun_ - 1];
    const size_t size = block.size_in_file;
    loaded_.clear();
    if (size > 0 &&
        tape_->storage_->file.value().read_at(block.offset, loaded_.extend(size, 0), size) != size)
      throw Error("a temporary file was cut short");
  }
  return row_ = block().first();
}

}  // namespace weir::kit
