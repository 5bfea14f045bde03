// The reference's rows in memory. Keys are compared here and nowhere else, however the rows were fetched.
#pragma once

#include <weir/kit/held_rows.hpp>
#include <weir/kit/key_index.hpp>

namespace lookup {

namespace kit = weir::kit;

// The rows that a Reference takes have the columns to add, the key's, and then any range's two ends.
struct Shape {
  std::string title;
  weir::Schema columns;
  size_t added_count = 0;
  kit::KeyColumns key;
  std::optional<weir::Type> range;  // as which its ends are compared
  bool includes_end = false;
  bool matches_nulls = false;
  bool takes_first = false;
  kit::TextRule rule;
};

class Reference {
 public:
  static constexpr uint32_t absent = kit::KeyIndex::absent;

  Reference(const weir::Context& context, const Shape& shape);

  // Until the next `seal`, only rows with keys that are expected are taken.
  void expect(const kit::Keys& keys, size_t row);
  void add(const weir::Batch& rows);
  // Every row of the keys so far has been added.
  void seal();

  // Once it is sealed, any thread may call the rest.
  // An entry for each key that has been added or expected.
  void find_keys(const kit::Keys& keys, std::vector<uint32_t>& entries) const;
  // Puts rows in place of the entries. `points` are for a range.
  void find_rows(const kit::Keys* points, std::vector<uint32_t>& entries) const;
  bool has_rows(uint32_t entry) const;
  weir::Column added(size_t index) const { return sealed_.value()[index]; }
  size_t memory() const;

 private:
  // Where a key's rows stand in `ordered_`.
  struct Span {
    uint32_t first = 0;
    uint32_t count = 0;
    bool overlaps = false;
  };
  struct Taken {
    uint32_t entry;
    uint32_t row;
  };

  bool is_past(std::string_view point, const kit::Keys& ends, size_t row) const;
  uint32_t row_at(const Span& span, std::string_view point) const;
  void order_ranges();

  Shape shape_;
  kit::KeyEncoder keys_;
  std::vector<kit::KeyEncoder> bounds_;
  kit::KeyIndex index_;
  kit::HeldRows rows_;
  std::optional<weir::Batch> sealed_;
  kit::Keys starts_;  // of each row's range
  kit::Keys ends_;
  std::vector<Span> spans_;  // of each entry
  std::vector<uint32_t> ordered_;
  std::vector<Taken> taken_;  // since it was sealed
  std::vector<uint32_t> expected_;
  std::vector<bool> is_expected_;
  bool is_row_of_entry_;  // each entry has the row with its own number, which saves two reads
};

}  // namespace lookup
