// The keys of rows, as bytes. Every component that matches, groups or orders rows compares these.
#pragma once

#include <weir/kit/builder.hpp>
#include <weir/program.hpp>

namespace weir::kit {

// A base of each component that compares keys.
struct TextRule {
  bool ignore_case = false;
  bool ignore_trailing_spaces = false;

  template <class T>
  static void describe_text_rule(Spec<T>& spec) {
    spec.field("ignore_case", &TextRule::ignore_case)
        .fallback("false")
        .doc("Text in keys is compared in lower case.");
    spec.field("ignore_trailing_spaces", &TextRule::ignore_trailing_spaces)
        .fallback("false")
        .doc("Text in keys is compared without the spaces at its end.");
  }

  // What is compared in the text's place. It may be kept in `room`.
  std::string_view compared(std::string_view text, std::string& room) const;
};

struct KeyColumn {
  size_t position;
  Type type;  // as which it is compared
  bool is_descending = false;
};

using KeyColumns = std::vector<KeyColumn>;

// Each is COLUMN, "COLUMN asc" or "COLUMN desc".
KeyColumns ordered_by(const Schema& schema, const std::vector<Located<std::string>>& columns);
KeyColumns keyed_by(const Schema& schema, const std::vector<Located<std::string>>& columns);
// From LEFT_COLUMN: RIGHT_COLUMN, or a list of names that both have: the left's keys, and the right's.
std::array<KeyColumns, 2> paired_by(const Schema& left, const Schema& right,
                                    const std::vector<Named<std::string>>& pairs);

// "id = 5, item = 'Whisk'".
std::string describe_key(const Batch& batch, size_t row, const KeyColumns& key);

// Equal exactly when the keys are, and in their order as unsigned bytes, with NULL lowest. None is the start
// of another, and each is followed by 16 readable bytes.
class Keys {
 public:
  size_t size() const { return has_null_.size(); }
  bool has_null(size_t row) const { return has_null_[row] != 0; }
  std::string_view operator[](size_t row) const {
    return {bytes_.data() + starts_[row], starts_[row + 1] - starts_[row]};
  }
  size_t memory() const { return starts_.back() + size() * (sizeof(size_t) + 1); }

  void add(std::string_view key, bool has_null = false);
  void clear();

 private:
  friend class KeyEncoder;
  Buffer bytes_;
  std::vector<size_t> starts_{0};
  std::vector<uint8_t> has_null_;
};

// One for each worker.
class KeyEncoder {
 public:
  // Only an order depends on the package's collation.
  enum class Use : uint8_t { equality, order };

  KeyEncoder(const Context& context, const Schema& input, KeyColumns columns, const TextRule& rule, Use use);

  void append(const Batch& batch, Keys& keys);
  // Lasts until the next call.
  const Keys& encode(const Batch& batch);

 private:
  Column prepare(const Batch& batch, size_t index);

  KeyColumns key_;
  TextRule rule_;
  std::vector<std::optional<Program>> casts_;
  std::vector<std::optional<Instance>> collations_;
  std::vector<ColumnBuilder> folded_;
  std::vector<Column> columns_;
  std::vector<char*> cursors_;
  Keys keys_;
};

}  // namespace weir::kit
