#include <weir/kit/decimal.hpp>
#include <weir/kit/key_index.hpp>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace weir::kit {

namespace {
constexpr size_t longest_in_slot = 11;
constexpr uint32_t long_key = UINT32_MAX;
}  // namespace

KeyIndex::Slot KeyIndex::slot_of(std::string_view key) {
  if (key.size() > longest_in_slot) return {XXH3_64bits(key.data(), key.size()), long_key};
  Uint128 bytes = 0;
  std::memcpy(&bytes, key.data(), sizeof bytes);
  bytes &= (Uint128{1} << (8 * key.size())) - 1;
  return {static_cast<uint64_t>(bytes), static_cast<uint32_t>(bytes >> 64) | static_cast<uint32_t>(key.size())
                                                                                 << 24};
}

size_t KeyIndex::home_of(const Slot& slot) const {
  const std::array<uint64_t, 2> words{slot.head, slot.tail};
  return XXH3_64bits(words.data(), sizeof words) & (slots_.size() - 1);
}

// The slot that has the key, or the empty one where it belongs.
size_t KeyIndex::place_for(const Slot& wanted, size_t home, std::string_view key) const {
  for (size_t place = home;; place = (place + 1) & (slots_.size() - 1)) {
    const Slot& slot = slots_[place];
    if (slot.entry == absent || (slot.head == wanted.head && slot.tail == wanted.tail &&
                                 (slot.tail != long_key || keys_[slot.entry] == key)))
      return place;
  }
}

void KeyIndex::grow() {
  if (slots_.size() > UINT32_MAX / 2)
    throw Error("there are more than {} different keys", slots_.size() / 2).hint("filter the rows");
  for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(slots_.size() * 2))) {
    if (slot.entry == absent) continue;
    size_t place = home_of(slot);
    while (slots_[place].entry != absent) place = (place + 1) & (slots_.size() - 1);
    slots_[place] = slot;
  }
}

uint32_t KeyIndex::add(const Keys& keys, size_t row) {
  if (2 * size() >= slots_.size()) grow();
  const Slot wanted = slot_of(keys[row]);
  Slot& slot = slots_[place_for(wanted, home_of(wanted), keys[row])];
  if (slot.entry != absent) return slot.entry;
  slot = {wanted.head, wanted.tail, static_cast<uint32_t>(size())};
  keys_.add(keys[row], keys.has_null(row));
  return slot.entry;
}

[[gnu::flatten]] void KeyIndex::find_all(const Keys& keys, std::vector<uint32_t>& entries) const {
  entries.resize(keys.size());
  // The processor waits for a whole group's memory at once.
  std::array<Slot, 64> wanted;
  std::array<size_t, wanted.size()> homes{};
  for (size_t first = 0; first < keys.size(); first += wanted.size()) {
    const size_t count = std::min(wanted.size(), keys.size() - first);
    for (size_t i = 0; i < count; ++i)
      __builtin_prefetch(&slots_[homes[i] = home_of(wanted[i] = slot_of(keys[first + i]))]);
    for (size_t i = 0; i < count; ++i)
      entries[first + i] = slots_[place_for(wanted[i], homes[i], keys[first + i])].entry;
  }
}

}  // namespace weir::kit
