// The incoming rows and the table's are sorted by key and walked together, so neither need fit in memory.
#include <weir/kit/conversion.hpp>

#include "changes.hpp"
#include "stored.hpp"

namespace dimension {
namespace {

using weir::Database;
using weir::Error;

class Dimension : public weir::Component, public Settings {
 public:
  static void describe(weir::Spec<Dimension>& spec) {
    spec.type("slowly_changing_dimension")
        .summary(
            "Brings a dimension's table up to date, overwriting some columns and keeping the history of "
            "others.")
        .transactional();
    describe_dimension(spec);
  }

  void ports(weir::Ports& ports) override {
    require_sense();
    ports.input().parallel().produces().consumes();
    for (const std::string_view name : outcomes) ports.output(name, 0);
    add_error_output(ports);
  }

  void validate(weir::Context& context) {
    target_.emplace(Database(context, connection, WEIR_USE_WRITE), table_name);
  }

  std::vector<weir::Schema> bind(weir::Context& context) override {
    limit_ = memory_limit();
    binding_.emplace(context, *this, input_schema(), target_ ? &*target_ : nullptr);
    std::vector<weir::Schema> outputs(outcomes.size(), input_schema());
    outputs.push_back(error_schema(input_schema()));
    return outputs;
  }

  void open(weir::Context& context) override {
    const Database& database = database_.emplace(context, connection, WEIR_USE_WRITE);
    database.note_change(WEIR_CHANGE_ROWS, table_name.value);
    incoming_.emplace(context, limit_ * 3 / 8);
    stored_.emplace(context, database, *this, binding_.value(), limit_ * 3 / 8);
    written_.emplace(storage_.emplace(limit_ / 8));
  }

  void finish(weir::Context& context) override {
    incoming_.reset();
    if (!kit::Tape::Reader(written_.value()).next()) return;
    require_written(stored_.emplace(context, database_.value(), *this, binding_.value(), limit_ * 3 / 4),
                    binding_.value(), written_.value());
  }

  std::unique_ptr<weir::Worker> worker(weir::Context& context) override {
    return std::make_unique<Updater>(*this, context);
  }

 private:
  static constexpr std::array<std::string_view, 4> outcomes{"new", "changed", "overwritten", "unchanged"};

  class Updater : public weir::Worker {
   public:
    Updater(Dimension& owner, const weir::Context& context)
        : owner_(owner),
          binding_(owner.binding_.value()),
          width_(owner.input_schema().size()),
          as_of_column_{{"as_of", binding_.as_of_type}},
          time_(as_of_column_, 0, binding_.incoming.back().type),
          encoder_(context, binding_.incoming, order(), owner, kit::KeyEncoder::Use::equality),
          errors_(owner),
          member_(binding_.layout),
          changes_(context, owner, owner.target_.value(), binding_) {
      if (owner.as_of) as_of_.emplace(context, owner.as_of, owner.input_schema());
      for (size_t i = 0; i < binding_.positions.size(); ++i)
        conversions_.emplace_back(owner.input_schema(), binding_.positions[i],
                                  binding_.layout.columns[i].type);
    }

    void process(size_t /*input*/, const weir::Batch& input, weir::Emitter& emitter) override {
      weir::Batch batch = extend(input);
      const bool has_errors = errors_.settle(input);
      if (has_errors)
        batch = {binding_.incoming,
                 picker_.pick(batch, errors_.good_rows()).batch(errors_.good_rows().size())};
      taken_.add(encoder_.encode(batch), batch);
      if (has_errors) errors_.redirect(input, emitter, outcomes.size());
    }

    void flush() override {
      if (taken_.count() > 0) owner_.incoming_.value().take(taken_);
    }

    // Whole members, which are written here, where workers take turns.
    bool claim() override {
      kit::Sorter& incoming = owner_.incoming_.value();
      Stored& stored = owner_.stored_.value();
      given_.clear();
      stored.clear();
      std::vector<size_t> ends;  // of each member's rows
      while (incoming.top() && !given_.is_full(owner_.batch_rows()) && !stored.is_full()) {
        const std::string_view whole = incoming.top().key();
        const std::string key(whole.substr(0, whole.size() - 1 - binding_.as_of_type.width()));
        for (; incoming.top() && incoming.top().key().starts_with(key); incoming.pop())
          given_.add(incoming.top());
        stored.pick(key);
        ends.push_back(given_.count());
      }
      if (ends.empty()) return false;
      unpacked_ = unpacker_.batch(binding_.incoming, given_);
      for (std::vector<uint32_t>& chosen : rows_) chosen.clear();
      for (size_t i = 0; i < ends.size(); ++i) {
        member_.versions = stored.versions_of(i);
        apply(i == 0 ? 0 : ends[i - 1], ends[i]);
        changes_.take(member_);
      }
      has_errors_ = errors_.settle(input());
      changes_.write(owner_.database_.value(), owner_.written_.value());
      return true;
    }

    // Even what nothing reads, as the log and the catalog count it.
    void produce(weir::Emitter& emitter) override {
      for (size_t i = 0; i < outcomes.size(); ++i) {
        emitter.emit(i, picker_.pick(input(), rows_[i]).batch(rows_[i].size()));
      }
      if (has_errors_) errors_.redirect(input(), emitter, outcomes.size());
    }

   private:
    // Adds the columns as the table has them, and then the time, as given and as the table has it.
    weir::Batch extend(const weir::Batch& input) {
      weir::Faults faults;
      const auto require_values = [&](const weir::Column& column, const std::string& name) {
        for (size_t row = 0; column.validity() != nullptr && row < column.size(); ++row) {
          if (column.is_null(row)) errors_.add_whole_row(row, weir::format("'{}' is NULL", name));
        }
      };
      columns_.clear();
      columns_.add(input);
      for (size_t i = 0; i < conversions_.size(); ++i) {
        const weir::Column column = conversions_[i].apply(input, faults);
        errors_.add(binding_.layout.columns[i].name, faults);
        if (i < binding_.layout.key_end) require_values(column, binding_.layout.columns[i].name);
        columns_.add(column);
      }
      as_of_list_.clear();
      as_of_list_.add(as_of_in(input, faults));
      errors_.add("as_of", faults);
      const weir::Batch given(as_of_column_, as_of_list_.batch(input.rows()));
      const weir::Column time = time_.evaluate(given, faults);
      // A column of dates keeps only the day.
      std::erase_if(faults, [](const weir::Fault& fault) { return fault.kind == WEIR_FAULT_TRUNCATION; });
      errors_.add("as_of", faults);
      require_values(time, "as_of");
      columns_.add(given);
      columns_.add(time);
      return {binding_.incoming, columns_.batch(input.rows())};
    }

    weir::Batch input() {
      columns_.clear();
      for (size_t i = 0; i < width_; ++i) columns_.add(unpacked_.value()[i]);
      return {owner_.input_schema(), columns_.batch(given_.count())};
    }

    // One member's rows.
    void apply(size_t first, size_t end) {
      const weir::Batch rows = unpacked_.value();
      const weir::Column given = rows[rows.width() - 2];
      const weir::Column time = rows[rows.width() - 1];
      const auto is_repeat = [&](size_t row) {
        return row > first && given.bytes(row) == given.bytes(row - 1);
      };
      for (size_t row = first; row < end; ++row) {
        size_t next = row + 1;
        while (next < end && is_repeat(next)) ++next;
        try {
          if (is_repeat(row)) throw Error("an earlier row has the same key and the same 'as_of'");
          // A table of dates keeps a day's last state. Each earlier one would be added again by every rerun.
          const Member::Outcome outcome =
              next < end && time.bytes(next) == time.bytes(row)
                  ? Member::Outcome::unchanged
                  : member_.apply(values_of(rows, row, width_, rows.width() - 2), time.value(row));
          rows_[static_cast<size_t>(outcome)].push_back(static_cast<uint32_t>(row));
        } catch (const Error& error) {
          errors_.add_whole_row(row, error.message());
        }
      }
    }

    kit::KeyColumns order() const {
      kit::KeyColumns key = binding_.key_at(width_);
      key.push_back({binding_.incoming.size() - 2, binding_.as_of_type});
      return key;
    }

    weir::Column as_of_in(const weir::Batch& input, weir::Faults& faults) {
      if (as_of_) return as_of_->evaluate(input, faults);
      default_as_of_.reset(binding_.as_of_type, input.rows());
      std::fill_n(default_as_of_.values<int64_t>(), input.rows(), binding_.default_as_of.as<int64_t>());
      return default_as_of_.finish();
    }

    Dimension& owner_;
    const Binding& binding_;
    size_t width_;  // of the input
    std::vector<kit::Conversion> conversions_;
    std::optional<weir::Program> as_of_;
    kit::ColumnBuilder default_as_of_;
    weir::Schema as_of_column_;
    weir::ColumnList as_of_list_;
    weir::Program time_;
    kit::KeyEncoder encoder_;
    kit::RowErrors errors_;
    bool has_errors_ = false;
    kit::RowPicker picker_;
    weir::ColumnList columns_;
    kit::PackedRows taken_;
    kit::PackedRows given_;
    kit::RowUnpacker unpacker_;
    std::optional<weir::Batch> unpacked_;
    Member member_;
    Changes changes_;
    std::array<std::vector<uint32_t>, outcomes.size()> rows_;
  };

  std::optional<Target> target_;
  std::optional<Binding> binding_;
  size_t limit_ = 0;

  std::optional<Database> database_;
  std::optional<kit::Sorter> incoming_;
  std::optional<Stored> stored_;
  std::optional<kit::Tape::Storage> storage_;
  std::optional<kit::Tape> written_;
};

}  // namespace
}  // namespace dimension

WEIR_PLUGIN("dimension", WEIR_VERSION, dimension::Dimension)
