#include <weir/component.hpp>
#include <weir/kit/spelling.hpp>

#include "groups.hpp"

#include <deque>

namespace aggregate {
namespace {

class Aggregate : public weir::Component, public kit::TextRule, public kit::MemoryLimit {
 public:
  static void describe(weir::Spec<Aggregate>& spec) {
    spec.type("aggregate")
        .summary("Gives one row for each group, in the order of the groups' keys.")
        .no_side_effects();
    spec.field("group_by", &Aggregate::group_by_)
        .fixed()
        .doc("The key's columns. With none, all rows are one group.");
    spec.field("columns", &Aggregate::columns_)
        .fixed()
        .doc(
            "NAME: count(), or NAME: FUNCTION(COLUMN) with count, count_distinct, sum, avg, min, max, first "
            "or last, which skip NULLs.");
    describe_text_rule(spec);
    describe_memory(spec);
  }

  void ports(weir::Ports& ports) override {
    if (group_by_.empty() && columns_.empty())
      throw weir::Error("it needs 'group_by' or 'columns'").hint("say what it should work out");
    ports.input().parallel().produces().output();
  }

  std::vector<weir::Schema> bind(weir::Context& /*context*/) override {
    const weir::Schema& input = input_schema();
    key_ = kit::keyed_by(input, group_by_);
    layout_.key_size = key_.size();
    for (size_t i = 0; i < key_.size(); ++i) {
      kit::add_column(layout_.output, input[key_[i].position], group_by_[i].node);
      taken_.push_back(key_[i].position);
    }
    for (const weir::Named<std::string>& column : columns_) {
      Measure& measure = layout_.measures.emplace_back(column, input);
      if (measure.function == Measure::Function::count_distinct) {
        distinct_.emplace_back(layout_.output.size(), key_).key.push_back({measure.position, measure.given});
        measure.function = Measure::Function::count_rows;  // until the results are given
      }
      kit::add_column(layout_.output, measure.result, column.node);
      measure.position = measure.function == Measure::Function::count_rows ? 0 : take(measure.position);
    }
    for (const size_t position : taken_) layout_.taken.push_back(input[position]);
    limit_ = memory_limit();
    return {layout_.output};
  }

  void open(weir::Context& context) override {
    const size_t share = distinct_.empty() ? limit_ : limit_ / 2;
    groups_.emplace(context, layout_, *this, share);
    for (Distinct& distinct : distinct_) distinct.values.emplace(context, share / distinct_.size());
  }
  std::unique_ptr<weir::Worker> worker(weir::Context& context) override {
    return std::make_unique<Grouper>(*this, context);
  }
  void finish(weir::Context& /*context*/) override {
    groups_.reset();
    distinct_.clear();
  }

 private:
  // One group may have more values than memory holds, so they are sorted, each after its group's key.
  struct Distinct {
    Distinct(size_t position, kit::KeyColumns group) : output(position), key(std::move(group)) {}

    int64_t count_in(std::string_view group) {
      int64_t count = 0;
      for (kit::Sorter& sorted = values.value(); sorted.top() && sorted.top().key().starts_with(group);
           sorted.pop()) {
        if (sorted.top().key() == last) continue;
        last = sorted.top().key();
        count += last[group.size()] != 0 ? 1 : 0;  // or else it is NULL
      }
      return count;
    }

    size_t output;
    kit::KeyColumns key;
    std::optional<kit::Sorter> values;
    std::string last;
  };

  class Grouper : public weir::Worker {
   public:
    Grouper(Aggregate& owner, const weir::Context& context)
        : owner_(owner),
          encoder_(context, owner.input_schema(), owner.key_, owner, kit::KeyEncoder::Use::order),
          held_(owner.layout_.taken),
          values_(owner.distinct_.size()),
          counts_(owner.distinct_.size()) {
      for (const Distinct& distinct : owner.distinct_)
        value_encoders_.emplace_back(context, owner.input_schema(), distinct.key, owner,
                                     kit::KeyEncoder::Use::order);
    }

    // Rows wait for their chunk's turn.
    void process(size_t /*input*/, const weir::Batch& batch, weir::Emitter& /*emitter*/) override {
      encoder_.append(batch, keys_);
      columns_.clear();
      const weir::Schema no_columns;
      for (size_t i = 0; i < values_.size(); ++i)
        values_[i].add(value_encoders_[i].encode(batch), {no_columns, columns_.batch(batch.rows())});
      for (const size_t position : owner_.taken_) columns_.add(batch[position]);
      held_.add({owner_.layout_.taken, columns_.batch(batch.rows())});
    }

    void flush() override {
      if (held_.count() == 0) return;
      owner_.groups_.value().add(keys_, held_.batch());
      for (size_t i = 0; i < values_.size(); ++i) owner_.distinct_[i].values.value().take(values_[i]);
      keys_.clear();
      held_.clear();
    }

    bool claim() override {
      kit::Sorter& results = owner_.groups_.value().results();
      for (given_.clear(); results.top() && !given_.is_full(owner_.batch_rows()); results.pop())
        given_.add(results.top());
      for (size_t i = 0; i < counts_.size(); ++i) {
        counts_[i].reset(WEIR_INT64, given_.count());
        auto* count = counts_[i].values<int64_t>();
        for (kit::PackedRow row = given_.first(); row; row = given_.after(row))
          *count++ = owner_.distinct_[i].count_in(row.key());
      }
      return given_.count() > 0;
    }

    void produce(weir::Emitter& emitter) override {
      weir::ColumnList& columns = unpacker_.unpack(owner_.layout_.output, given_);
      for (size_t i = 0; i < counts_.size(); ++i)
        columns.replace(owner_.distinct_[i].output, counts_[i].finish());
      emitter.emit(0, columns.batch(given_.count()));
    }

   private:
    Aggregate& owner_;
    kit::KeyEncoder encoder_;
    kit::Keys keys_;
    weir::ColumnList columns_;
    kit::HeldRows held_;
    std::vector<kit::KeyEncoder> value_encoders_;  // for each count_distinct, as are the next two
    std::vector<kit::PackedRows> values_;
    std::vector<kit::ColumnBuilder> counts_;
    kit::PackedRows given_;
    kit::RowUnpacker unpacker_;
  };

  // Returns its place among the columns that are taken.
  size_t take(size_t position) {
    const auto place = static_cast<size_t>(std::ranges::find(taken_, position) - taken_.begin());
    if (place == taken_.size()) taken_.push_back(position);
    return place;
  }

  std::vector<weir::Located<std::string>> group_by_;
  std::vector<weir::Named<std::string>> columns_;

  kit::KeyColumns key_;
  std::vector<size_t> taken_;
  Layout layout_;
  std::deque<Distinct> distinct_;
  size_t limit_ = 0;
  std::optional<Groups> groups_;
};

}  // namespace
}  // namespace aggregate

WEIR_PLUGIN("aggregate", WEIR_VERSION, aggregate::Aggregate)
