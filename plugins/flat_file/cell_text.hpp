// Fields that are put together one by one, as kit::parse_cells takes them.
#pragma once

#include <weir/kit/parse.hpp>

namespace flat_file {

class CellText {
 public:
  void clear() {
    size_ = 0;
    cells_.clear();
  }
  void add_null() { cells_.push_back({0, weir::kit::Cell::null}); }
  void add(std::string_view field) {
    text_.reserve(size_ + field.size());
    cells_.push_back({static_cast<uint32_t>(size_), static_cast<uint32_t>(field.size())});
    size_ += field.copy(text_.data() + size_, field.size());
  }

  std::string_view memory() {
    text_.reserve(size_);
    return {text_.data(), size_ + weir::kit::Buffer::slack};
  }
  std::span<const weir::kit::Cell> cells() const { return cells_; }

 private:
  weir::kit::Buffer text_;
  size_t size_ = 0;
  std::vector<weir::kit::Cell> cells_;
};

// Empty for a NULL.
inline std::string_view text_of(std::string_view memory, weir::kit::Cell cell) {
  return cell.size == weir::kit::Cell::null ? std::string_view()
                                            : std::string_view(memory.data() + cell.offset, cell.size);
}

}  // namespace flat_file
