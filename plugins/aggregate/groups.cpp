#include "groups.hpp"

#include <weir/kit/row_errors.hpp>

#include <numeric>

namespace aggregate {

namespace {
constexpr size_t rows_at_once = 1024;
}  // namespace

Groups::Groups(const weir::Context& context, const Layout& layout, const kit::TextRule& rule,
               size_t memory_limit)
    : context_(context),
      layout_(layout),
      rule_(rule),
      table_limit_(memory_limit / 2),
      key_values_({layout.taken.begin(), layout.taken.begin() + static_cast<ptrdiff_t>(layout.key_size)}),
      waiting_(std::in_place, context, memory_limit / 4),
      results_(context, memory_limit / 4) {
  start_table();
}

void Groups::start_table() {
  index_ = {};
  key_values_.clear();
  accumulators_.clear();
  for (const Measure& measure : layout_.measures)
    accumulators_.push_back(Accumulator::make(context_, measure, rule_));
}

bool Groups::is_full() const {
  size_t memory = index_.memory() + key_values_.memory();
  for (const auto& accumulator : accumulators_) memory += accumulator->memory();
  return memory >= table_limit_ && index_.size() > 0;
}

void Groups::add(const kit::Keys& keys, const weir::Batch& rows) {
  is_closed_ = is_closed_ || is_full();
  accumulate(keys, rows, !is_closed_);
}

void Groups::accumulate(const kit::Keys& keys, const weir::Batch& rows, bool admits) {
  index_.find_all(keys, entries_);
  std::vector<uint32_t> known;
  std::vector<uint32_t> strangers;
  for (uint32_t row = 0; row < entries_.size(); ++row) {
    if (!admits) (entries_[row] == kit::KeyIndex::absent ? strangers : known).push_back(row);
    if (!admits || entries_[row] != kit::KeyIndex::absent) continue;
    entries_[row] = index_.add(keys, row);
    if (entries_[row] == key_values_.count()) key_values_.add(rows, row);
  }
  weir::Batch measured = rows;
  if (!strangers.empty()) {
    keys_.clear();
    for (const uint32_t row : strangers) keys_.add(keys[row]);
    packed_.add(keys_, {layout_.taken, picker_.pick(rows, strangers).batch(strangers.size())});
    waiting_.value().take(packed_);
    std::erase(entries_, kit::KeyIndex::absent);
    measured = {layout_.taken, picker_.pick(rows, known).batch(known.size())};
  }
  for (size_t i = 0; i < accumulators_.size(); ++i) {
    const Measure& measure = layout_.measures[i];
    const bool has_column = measure.function != Measure::Function::count_rows;
    accumulators_[i]->add(has_column ? measured[measure.position] : weir::Column(), entries_, index_.size());
  }
}

void Groups::empty_table() {
  const weir::Batch key_values = key_values_.batch();
  std::vector<kit::ColumnBuilder> results(accumulators_.size());
  std::vector<uint32_t> groups;
  for (size_t first = 0; first < index_.size(); first += rows_at_once) {
    context_.stop_if_cancelled();
    groups.resize(std::min(rows_at_once, index_.size() - first));
    std::ranges::iota(groups, first);
    weir::ColumnList& columns = picker_.pick(key_values, groups);
    for (size_t i = 0; i < results.size(); ++i) {
      const weir::Field& field = layout_.measures[i].result;
      weir::Faults faults;
      results[i].reset(field.type, groups.size());
      accumulators_[i]->give(first, results[i], faults);
      columns.add(results[i].finish());
      if (faults.empty()) continue;
      weir::Error error("column '{}': {}", field.name, faults[0].message);
      if (key_values.width() > 0) error.within(kit::describe_row(key_values, first + faults[0].row));
      throw error.of_kind(WEIR_PROBLEM_DATA).hint("convert the column to a decimal with more room first");
    }
    keys_.clear();
    for (const uint32_t group : groups) keys_.add(index_.keys()[group]);
    packed_.add(keys_, {layout_.output, columns.batch(groups.size())});
    results_.take(packed_);
  }
  start_table();
}

void Groups::take_up_waiting() {
  kit::Sorter& waiting = waiting_.value();
  kit::PackedRows rows;
  kit::RowUnpacker unpacker;
  kit::Keys keys;
  while (waiting.top()) {
    context_.stop_if_cancelled();
    // The table may be emptied only between groups, so once it is full, only its last group goes on.
    const bool ends_group = is_full();
    const std::string last(ends_group ? index_.keys()[index_.size() - 1] : "");
    rows.clear();
    keys.clear();
    for (; waiting.top() && !rows.is_full(rows_at_once) && (!ends_group || waiting.top().key() == last);
         waiting.pop()) {
      rows.add(waiting.top());
      keys.add(waiting.top().key());
    }
    rows.count() == 0 ? empty_table() : accumulate(keys, unpacker.batch(layout_.taken, rows), true);
  }
  empty_table();
  waiting_.reset();
}

kit::Sorter& Groups::results() {
  if (std::exchange(has_ended_, true)) return results_;
  // With no key there is one group, even of no rows.
  if (layout_.key_size == 0 && index_.size() == 0) {
    keys_.clear();
    keys_.add("");
    index_.add(keys_, 0);
    key_values_.add(std::vector<weir::Value>());
    kit::HeldRows none(layout_.taken);
    const weir::Batch rows = none.batch();
    for (size_t i = 0; i < accumulators_.size(); ++i)
      accumulators_[i]->add(rows.width() > 0 ? rows[layout_.measures[i].position] : weir::Column(), {}, 1);
  }
  empty_table();
  take_up_waiting();
  return results_;
}

}  // namespace aggregate
