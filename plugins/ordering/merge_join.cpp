#include <weir/kit/conversion.hpp>
#include <weir/kit/spelling.hpp>

#include "ordering.hpp"

namespace ordering {
namespace {

constexpr size_t left = 0;
constexpr size_t right = 1;

// Walks two sorted sides, and gives each pair of rows with one key.
class Pairing : public weir::Object {
 public:
  struct Rules {
    bool keeps_left;
    bool keeps_right;
  };
  // A key that matches nothing ends in this byte, and any other in a zero.
  static constexpr char unmatchable = 1;

  Pairing(const weir::Context& context, size_t limit, Rules rules)
      : context_(context),
        rules_(rules),
        sides_{{{context, limit * 3 / 8}, {context, limit * 3 / 8}}},
        storage_(limit / 8) {}

  kit::Sorter& side(size_t index) { return sides_.at(index); }

  // The two last until the next call. One may be none; both are after the last.
  std::array<kit::PackedRow, 2> next() {
    for (uint64_t steps = 1;; ++steps) {
      if (steps % 4096 == 0) context_.stop_if_cancelled();
      if (partners_) {
        if (const kit::PackedRow partner = partners_->next()) return {sides_[left].top(), partner};
        partners_.reset();
      }
      if (spent_ != nullptr) std::exchange(spent_, nullptr)->pop();
      const kit::PackedRow ours = sides_[left].top();
      if (ours && ours.key() == group_key_) {
        spent_ = &side(left);
        partners_.emplace(group_);
        continue;
      }
      const kit::PackedRow theirs = sides_[right].top();
      if (!ours && (!theirs || !rules_.keeps_right)) return {kit::PackedRow(), kit::PackedRow()};
      const int order = !ours ? 1 : !theirs ? -1 : ours.key().compare(theirs.key());
      if (order == 0 && ours.key().back() != unmatchable) {
        gather_group(ours.key());
        continue;
      }
      spent_ = &side(order <= 0 ? left : right);
      if (order <= 0 && rules_.keeps_left) return {ours, kit::PackedRow()};
      if (order > 0 && rules_.keeps_right) return {kit::PackedRow(), theirs};
    }
  }

 private:
  void gather_group(std::string_view key) {
    group_key_ = key;
    group_.clear();
    for (kit::Sorter& rows = sides_[right]; rows.top() && rows.top().key() == group_key_; rows.pop())
      group_.add(rows.top());
  }

  weir::Context context_;
  Rules rules_;
  std::array<kit::Sorter, 2> sides_;
  kit::Sorter* spent_ = nullptr;  // the side whose top has been given
  kit::Tape::Storage storage_;
  kit::Tape group_{storage_};  // the right side's rows with one key
  std::string group_key_;
  std::optional<kit::Tape::Reader> partners_;
};

class MergeJoin : public weir::Component, public kit::TextRule, public kit::MemoryLimit {
 public:
  static void describe(weir::Spec<MergeJoin>& spec) {
    spec.type("merge_join")
        .summary("Joins two inputs of any size, and gives the rows in the order of their keys.")
        .no_side_effects();
    spec.field("left", &MergeJoin::left_).required().fixed().doc("The output whose columns come first.");
    spec.field("right", &MergeJoin::right_).required().fixed().doc("The output to join to it.");
    spec.field("keys", &MergeJoin::pairs_)
        .or_list()
        .required()
        .fixed()
        .doc("LEFT_COLUMN: RIGHT_COLUMN, or a list of names that both have.");
    spec.field("kind", &MergeJoin::kind_)
        .choices("inner left full")
        .fallback("inner")
        .fixed()
        .doc("Whose rows are kept if they have no partner: nobody's, the left's, or both sides'.");
    spec.field("add", &MergeJoin::choice_)
        .or_list()
        .fixed()
        .doc("A list of the right's columns, or NEW_NAME: COLUMN. By default all but its keys.");
    spec.field("sorted", &MergeJoin::sorted_)
        .choices("left right")
        .fixed()
        .doc("The sides that must come in ascending order of the keys. Any other is sorted here.");
    spec.field("match_nulls", &MergeJoin::matches_nulls_)
        .fallback("false")
        .doc("A NULL key matches another.");
    describe_text_rule(spec);
    describe_memory(spec);
  }

  void ports(weir::Ports& ports) override {
    ports.input(left_.node).input(right_.node).parallel().produces().output();
  }

  std::vector<weir::Schema> bind(weir::Context& /*context*/) override {
    keys_ = kit::paired_by(input_schema(left), input_schema(right), pairs_);
    limit_ = memory_limit();
    stored_[left] = {input_schema(left), {}};
    choose_added();
    added_count_ = stored_[right].schema.size();
    // The right's keys are stored after the added columns.
    std::array<kit::KeyColumns, 2> stored_keys{keys_[left], {}};
    for (size_t i = 0; i < pairs_.size(); ++i) {
      const auto [position, type, is_descending] = keys_[right][i];
      std::vector<size_t>& positions = stored_[right].positions;
      if (kind_ == "full" && std::count(positions.begin(), positions.begin() + added_count_, position) == 0) {
        stored_[left].schema[keys_[left][i].position].type = type;
        filled_keys_.emplace_back(keys_[left][i].position, positions.size());
      }
      stored_keys[right].push_back({positions.size(), type});
      positions.push_back(position);
      stored_[right].schema.push_back({input_schema(right)[position].name, type});
    }
    for (const std::string& name : sorted_) {
      const size_t side = name == "left" ? left : right;
      checks_[side].emplace(side == left ? left_ : right_, stored_[side].schema, stored_keys[side],
                            "leave it out of 'sorted', and it is sorted here");
    }
    weir::Schema output = stored_[left].schema;
    for (size_t i = 0; i < added_count_; ++i) {
      try {
        kit::add_column(output, stored_[right].schema[i], choice_.empty() ? right_.node : choice_[i].node);
      } catch (weir::Error& error) {
        throw error.hint("choose and rename the right's columns with add: {NEW_NAME: COLUMN}");
      }
    }
    return {output};
  }

  void open(weir::Context& context) override {
    pairing_.emplace(context, limit_, Pairing::Rules{kind_ != "inner", kind_ == "full"});
  }
  std::unique_ptr<weir::Worker> worker(weir::Context& context) override {
    return std::make_unique<Joiner>(*this, context);
  }
  void finish(weir::Context& /*context*/) override { pairing_.reset(); }

 private:
  class Joiner : public weir::Worker {
   public:
    Joiner(MergeJoin& owner, const weir::Context& context)
        : owner_(owner), filled_(owner.filled_keys_.size()) {
      for (const size_t side : {left, right}) {
        const weir::Schema& input = owner.input_schema(side);
        encoders_.emplace_back(context, input, owner.keys_[side], owner, kit::KeyEncoder::Use::order);
        widenings_.emplace_back(input, owner.stored_[side].positions, owner.stored_[side].schema);
      }
    }

    void process(size_t input, const weir::Batch& batch, weir::Emitter& /*emitter*/) override {
      const kit::Keys& keys = encoders_[input].encode(batch);
      marked_.clear();
      for (size_t row = 0; row < keys.size(); ++row) {
        key_ = keys[row];
        key_ += keys.has_null(row) && !owner_.matches_nulls_ ? Pairing::unmatchable : '\0';
        marked_.add(key_);
      }
      taken_.add(marked_, widenings_[input].apply(batch));
      input_ = input;
    }

    void flush() override {
      if (taken_.count() == 0) return;
      if (std::optional<OrderCheck>& check = owner_.checks_[input_]) check->check(taken_);
      owner_.pairing_.value().side(input_).take(taken_);
    }

    bool claim() override {
      for (kit::PackedRows& rows : given_) rows.clear();
      while (!given_[left].is_full(owner_.batch_rows()) && !given_[right].is_full(owner_.batch_rows())) {
        const std::array<kit::PackedRow, 2> pair = owner_.pairing_.value().next();
        if (!pair[left] && !pair[right]) break;
        for (const size_t side : {left, right})
          pair[side] ? given_[side].add(pair[side]) : given_[side].add_nulls(owner_.stored_[side].schema);
      }
      return given_[left].count() > 0;
    }

    void produce(weir::Emitter& emitter) override {
      const weir::Batch ours = unpackers_[left].batch(owner_.stored_[left].schema, given_[left]);
      const weir::Batch theirs = unpackers_[right].batch(owner_.stored_[right].schema, given_[right]);
      output_.clear();
      output_.add(ours);
      for (size_t i = 0; i < owner_.added_count_; ++i) output_.add(theirs[i]);
      for (size_t i = 0; i < filled_.size(); ++i) {
        const auto [position, stand_in] = owner_.filled_keys_[i];
        if (ours[position].validity() == nullptr) continue;
        filled_[i].choose(ours[position].validity(), ours[position], theirs[stand_in]);
        output_.replace(position, filled_[i].finish());
      }
      emitter.emit(0, output_.batch(ours.rows()));
    }

   private:
    MergeJoin& owner_;
    std::vector<kit::KeyEncoder> encoders_;
    std::vector<kit::Widening> widenings_;
    size_t input_ = 0;
    std::string key_;
    kit::Keys marked_;
    kit::PackedRows taken_;
    std::array<kit::PackedRows, 2> given_;
    std::array<kit::RowUnpacker, 2> unpackers_;
    std::vector<kit::ColumnBuilder> filled_;
    weir::ColumnList output_;
  };

  void choose_added() {
    const weir::Schema& input = input_schema(right);
    if (!choice_.empty()) stored_[right] = {input, choice_};
    for (size_t i = 0; choice_.empty() && i < input.size(); ++i) {
      const auto is_it = [i](const kit::KeyColumn& key) { return key.position == i; };
      if (std::any_of(keys_[right].begin(), keys_[right].end(), is_it)) continue;
      stored_[right].schema.push_back(input[i]);
      stored_[right].positions.push_back(i);
    }
  }

  weir::Located<std::string> left_;
  weir::Located<std::string> right_;
  std::vector<weir::Named<std::string>> pairs_;
  std::string kind_;
  kit::ColumnChoice choice_;
  std::vector<std::string> sorted_;
  bool matches_nulls_ = false;

  std::array<kit::KeyColumns, 2> keys_;
  std::array<kit::ChosenColumns, 2> stored_;
  size_t added_count_ = 0;
  // Where a right row with no partner would otherwise lose its key: the left's column, and the stored one.
  std::vector<std::pair<size_t, size_t>> filled_keys_;
  std::array<std::optional<OrderCheck>, 2> checks_;
  size_t limit_ = 0;
  std::optional<Pairing> pairing_;
};

}  // namespace

weir::Declarations declare_merge_join() { return weir::declare_all<MergeJoin>(); }

}  // namespace ordering
