// Numbers distinct keys in the order in which they come.
#pragma once

#include <weir/kit/keys.hpp>

namespace weir::kit {

// While nothing is added, any thread may search it.
class KeyIndex {
 public:
  static constexpr uint32_t absent = ColumnBuilder::no_row;

  size_t size() const { return keys_.size(); }
  const Keys& keys() const { return keys_; }
  // With the room that its next growth takes.
  size_t memory() const { return keys_.memory() + 3 * slots_.size() * sizeof(Slot); }

  // Returns the key's entry, which is the last if the key is new.
  uint32_t add(const Keys& keys, size_t row);
  void find_all(const Keys& keys, std::vector<uint32_t>& entries) const;

 private:
  // A short key stands in its slot, so that finding it takes one read from memory. A long one's hash does.
  struct Slot {
    uint64_t head = 0;
    uint32_t tail = 0;
    uint32_t entry = absent;
  };

  static Slot slot_of(std::string_view key);
  size_t home_of(const Slot& slot) const;
  size_t place_for(const Slot& wanted, size_t home, std::string_view key) const;
  void grow();

  std::vector<Slot> slots_{16};  // open addressing, at most half full
  Keys keys_;
};

}  // namespace weir::kit
