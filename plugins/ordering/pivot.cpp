#include <weir/kit/key_index.hpp>
#include <weir/kit/parse.hpp>
#include <weir/kit/row_errors.hpp>
#include <weir/kit/spelling.hpp>

#include "ordering.hpp"

namespace ordering {
namespace {

using weir::Error;

class Pivot : public weir::Component, public kit::TextRule, public kit::MemoryLimit, public kit::ErrorPolicy {
 public:
  static void describe(weir::Spec<Pivot>& spec) {
    spec.type("pivot")
        .summary("Turns the rows of each group into the columns of one row, in the order of the groups.")
        .no_side_effects();
    spec.field("group_by", &Pivot::group_by_)
        .required()
        .fixed()
        .doc("The columns that identify a row of the output.");
    spec.field("names_from", &Pivot::names_from_)
        .required()
        .fixed()
        .doc("The column that says where a value goes.");
    spec.field("values_from", &Pivot::values_from_).required().fixed().doc("The column with the values.");
    spec.field("columns", &Pivot::choice_)
        .or_list()
        .required()
        .fixed()
        .doc("A list of the values of `names_from`, or NEW_NAME: VALUE.");
    spec.field("on_error", &Pivot::on_error)
        .choices("fail redirect")
        .fallback("fail")
        .doc("For a row whose name is not listed, or is its group's second of that name.");
    describe_text_rule(spec);
    describe_memory(spec);
  }

  void ports(weir::Ports& ports) override { add_error_output(ports.input().parallel().produces().output()); }

  std::vector<weir::Schema> bind(weir::Context& /*context*/) override {
    const weir::Schema& input = input_schema();
    group_ = kit::keyed_by(input, group_by_);
    name_ = kit::keyed_by(input, {names_from_});
    value_ = kit::require_column(input, values_from_.value, values_from_.node);
    limit_ = memory_limit();
    weir::Schema output;
    for (const kit::KeyColumn& column : group_) kit::add_column(output, input[column.position], nullptr);
    listed_.reset(name_[0].type, choice_.size());
    for (size_t i = 0; i < choice_.size(); ++i) {
      const weir::Named<std::string>& entry = choice_[i];
      kit::add_column(output, {entry.name.empty() ? entry.value : entry.name, input[value_].type},
                      entry.node);
      try {
        listed_.set(i, kit::parse_value(entry.value, listed_.type()));
      } catch (Error& error) {
        throw error.at(entry.node);
      }
    }
    return {output, error_schema(input)};
  }

  void open(weir::Context& context) override {
    const weir::Schema schema{{names_from_.value, listed_.type()}};
    weir::ColumnList columns;
    columns.add(listed_.finish());
    kit::KeyEncoder encoder(context, schema, {{0, listed_.type()}}, *this, kit::KeyEncoder::Use::equality);
    const kit::Keys& names = encoder.encode({schema, columns.batch(choice_.size())});
    for (size_t i = 0; i < names.size(); ++i) {
      if (places_.add(names, i) != i)
        throw Error("'{}' is listed twice", choice_[i].value).at(choice_[i].node).hint("list it once");
    }
    sorter_.emplace(context, limit_);
  }
  std::unique_ptr<weir::Worker> worker(weir::Context& context) override {
    return std::make_unique<Turner>(*this, context);
  }
  void finish(weir::Context& /*context*/) override { sorter_.reset(); }

 private:
  class Turner : public weir::Worker {
   public:
    Turner(Pivot& owner, const weir::Context& context)
        : owner_(owner),
          groups_(context, owner.input_schema(), owner.group_, owner, kit::KeyEncoder::Use::order),
          names_(context, owner.input_schema(), owner.name_, owner, kit::KeyEncoder::Use::equality),
          errors_(owner),
          cells_(owner.choice_.size()),
          builders_(owner.group_.size() + cells_.size()) {}

    void process(size_t /*input*/, const weir::Batch& batch, weir::Emitter& emitter) override {
      owner_.places_.find_all(names_.encode(batch), places_);
      for (size_t row = 0; row < places_.size(); ++row) {
        if (places_[row] == kit::KeyIndex::absent) reject(batch, row, "is not among the pivot's 'columns'");
      }
      if (!errors_.settle(batch)) return taken_.add(groups_.encode(batch), batch);
      const std::span<const uint32_t> rows = errors_.good_rows();
      const weir::Batch good(batch.schema(), picker_.pick(batch, rows).batch(rows.size()));
      taken_.add(groups_.encode(good), good);
      errors_.redirect(batch, emitter, 1);
    }

    void flush() override {
      if (taken_.count() > 0) owner_.sorter_.value().take(taken_);
    }

    // Whole groups.
    bool claim() override {
      kit::Sorter& sorted = owner_.sorter_.value();
      given_.clear();
      starts_.clear();
      while (sorted.top() && !given_.is_full(owner_.batch_rows())) {
        starts_.push_back(static_cast<uint32_t>(given_.count()));
        for (key_ = sorted.top().key(); sorted.top() && sorted.top().key() == key_; sorted.pop())
          given_.add(sorted.top());
      }
      return !starts_.empty();
    }

    void produce(weir::Emitter& emitter) override {
      const weir::Batch batch = unpacker_.batch(owner_.input_schema(), given_);
      owner_.places_.find_all(names_.encode(batch), places_);
      for (std::vector<uint32_t>& rows : cells_) rows.assign(starts_.size(), kit::ColumnBuilder::no_row);
      for (uint32_t row = 0, group = 0; row < batch.rows(); ++row) {
        if (group + 1 < starts_.size() && starts_[group + 1] == row) ++group;
        uint32_t& cell = cells_[places_[row]][group];
        if (cell < row) reject(batch, row, "comes twice in its group; put an aggregate before the pivot");
        cell = std::min(cell, row);
      }
      const bool has_errors = errors_.settle(batch);
      const size_t first_cell = owner_.group_.size();
      output_.clear();
      for (size_t i = 0; i < builders_.size(); ++i) {
        i < first_cell ? builders_[i].take(batch[owner_.group_[i].position], starts_)
                       : builders_[i].take(batch[owner_.value_], cells_[i - first_cell]);
        output_.add(builders_[i].finish());
      }
      emitter.emit(0, output_.batch(starts_.size()));
      if (has_errors) errors_.redirect(batch, emitter, 1);
    }

   private:
    void reject(const weir::Batch& batch, size_t row, std::string_view why) {
      errors_.add_whole_row(row, weir::format("{} {}", kit::describe_key(batch, row, owner_.name_), why));
    }

    Pivot& owner_;
    kit::KeyEncoder groups_;
    kit::KeyEncoder names_;
    kit::RowErrors errors_;
    kit::RowPicker picker_;
    kit::PackedRows taken_;
    kit::PackedRows given_;
    kit::RowUnpacker unpacker_;
    std::string key_;
    std::vector<uint32_t> starts_;              // each group's first row
    std::vector<uint32_t> places_;              // each row's column
    std::vector<std::vector<uint32_t>> cells_;  // for each column, each group's row
    std::vector<kit::ColumnBuilder> builders_;
    weir::ColumnList output_;
  };

  std::vector<weir::Located<std::string>> group_by_;
  weir::Located<std::string> names_from_;
  weir::Located<std::string> values_from_;
  kit::ColumnChoice choice_;

  kit::KeyColumns group_;
  kit::KeyColumns name_;
  size_t value_ = 0;
  kit::ColumnBuilder listed_;
  kit::KeyIndex places_;
  size_t limit_ = 0;
  std::optional<kit::Sorter> sorter_;
};

}  // namespace

weir::Declarations declare_pivot() { return weir::declare_all<Pivot>(); }

}  // namespace ordering
