// The incoming rows and the table's are sorted by key and walked together, so neither need fit in memory.
#include <weir/kit/table_columns.hpp>

#include "changes.hpp"
#include "settings.hpp"

namespace dimension {
namespace {

using weir::Database;
using weir::Error;

weir::Row values_of(const weir::Batch& batch, size_t row, size_t first, size_t end) {
  weir::Row values;
  values.reserve(end - first);
  for (size_t i = first; i < end; ++i) values.push_back(batch[i].value(row));
  return values;
}

bool is_time(weir::Type type) { return type.has_date() || type.id == WEIR_INT32 || type.id == WEIR_INT64; }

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
    const Database database(context, connection, WEIR_USE_WRITE);
    target_ = {table_name, kit::require_table(database, table_name), {}};
    for (const std::string& name : database.primary_key(table_name.value))
      target_.identity.push_back(column_named(name, table_name.node));
    target_.has_primary_key = !target_.identity.empty();
    has_loose_types_ = database.has_loose_types();
  }

  std::vector<weir::Schema> bind(weir::Context& context) override {
    limit_ = memory_limit();
    as_of_type_ = weir::Program(context, as_of, input_schema()).type();
    if (!is_time(as_of_type_))
      throw Error("'as_of' is {}", as_of_type_).at(as_of).hint("give it a date or a timestamp");
    layout_.key_end = bind_columns(keys);
    layout_.history_end = bind_columns(history);
    layout_.overwritten_end = bind_columns(overwrite);
    if (!target_.columns.empty()) bind_table();
    std::vector<weir::Schema> outputs(outcomes.size(), input_schema());
    outputs.push_back(error_schema(input_schema()));
    return outputs;
  }

  void open(weir::Context& context) override {
    const Database& database = database_.emplace(context, connection, WEIR_USE_WRITE);
    database.note_change(WEIR_CHANGE_ROWS, table_name.value);
    incoming_.emplace(context, limit_ / 2);
    kit::Sorter& sorted = stored_.emplace(context, limit_ / 2);

    weir::Sql query;
    for (const weir::Field& field : read_)
      query.code(&field == read_.data() ? "select " : ", ").identifier(field.name);
    query.code(" from ").table(table_name.value);
    Database::Reader reader(database, query, database.describe(query, read_));
    kit::KeyEncoder encoder(context, read_, key_at(0), *this, kit::KeyEncoder::Use::equality);
    kit::PackedRows packed;
    while (const std::optional<weir::Batch> batch = reader.next(batch_rows())) {
      context.stop_if_cancelled();
      packed.add(encoder.encode(*batch), *batch);
      sorted.take(packed);
    }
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
          width_(owner.input_schema().size()),
          as_of_(context, owner.as_of, owner.input_schema()),
          as_of_column_{{"as_of", owner.as_of_type_}},
          time_(as_of_column_, 0, owner.sorted_.back().type),
          encoder_(context, owner.sorted_, owner.order(), owner, kit::KeyEncoder::Use::equality),
          errors_(owner),
          member_(owner.layout_),
          changes_(owner.target_, owner.layout_) {
      for (size_t i = 0; i < owner.positions_.size(); ++i)
        conversions_.emplace_back(owner.input_schema(), owner.positions_[i], owner.layout_.columns[i].type);
    }

    void process(size_t /*input*/, const weir::Batch& input, weir::Emitter& emitter) override {
      weir::Batch batch = extend(input);
      const bool has_errors = errors_.settle(input);
      if (has_errors)
        batch = {owner_.sorted_, picker_.pick(batch, errors_.good_rows()).batch(errors_.good_rows().size())};
      taken_.add(encoder_.encode(batch), batch);
      if (has_errors) errors_.redirect(input, emitter, outcomes.size());
    }

    void flush() override {
      if (taken_.count() > 0) owner_.incoming_.value().take(taken_);
    }

    // Whole members, which are written here, where workers take turns.
    bool claim() override {
      kit::Sorter& incoming = owner_.incoming_.value();
      kit::Sorter& stored = owner_.stored_.value();
      given_.clear();
      known_.clear();
      std::vector<size_t> ends;  // of each member's rows, and of its versions
      while (incoming.top() && !given_.is_full(owner_.batch_rows()) && !known_.is_full(SIZE_MAX)) {
        const std::string_view whole = incoming.top().key();
        const std::string key(whole.substr(0, whole.size() - 1 - owner_.as_of_type_.width()));
        for (; incoming.top() && incoming.top().key().starts_with(key); incoming.pop())
          given_.add(incoming.top());
        for (; stored.top() && stored.top().key() <= key; stored.pop()) {
          if (stored.top().key() == key) known_.add(stored.top());
        }
        ends.insert(ends.end(), {given_.count(), known_.count()});
      }
      if (!ends.empty()) apply(ends);
      return !ends.empty();
    }

    void produce(weir::Emitter& emitter) override {
      for (size_t i = 0; i < outcomes.size(); ++i) {
        if (emitter.is_read(i)) emitter.emit(i, picker_.pick(input(), rows_[i]).batch(rows_[i].size()));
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
        errors_.add(owner_.layout_.columns[i].name, faults);
        if (i < owner_.layout_.key_end) require_values(column, owner_.layout_.columns[i].name);
        columns_.add(column);
      }
      as_of_list_.clear();
      as_of_list_.add(as_of_.evaluate(input, faults));
      const weir::Batch given(as_of_column_, as_of_list_.batch(input.rows()));
      const weir::Column time = time_.evaluate(given, faults);
      // A column of dates keeps only the day.
      std::erase_if(faults, [](const weir::Fault& fault) { return fault.kind == WEIR_FAULT_TRUNCATION; });
      errors_.add("as_of", faults);
      require_values(time, "as_of");
      columns_.add(given);
      columns_.add(time);
      return {owner_.sorted_, columns_.batch(input.rows())};
    }

    weir::Batch input() {
      columns_.clear();
      for (size_t i = 0; i < width_; ++i) columns_.add(unpacked_.value()[i]);
      return {owner_.input_schema(), columns_.batch(given_.count())};
    }

    void apply(const std::vector<size_t>& ends) {
      const weir::Batch rows = unpacked_.emplace(unpackers_[0].batch(owner_.sorted_, given_));
      const weir::Batch versions = unpackers_[1].batch(owner_.read_, known_);
      const size_t time = rows.width() - 1;
      for (std::vector<uint32_t>& chosen : rows_) chosen.clear();
      for (size_t i = 0, row = 0, version = 0; i < ends.size(); i += 2) {
        for (; version < ends[i + 1]; ++version)
          member_.versions.push_back(owner_.version_at(versions, version));
        for (const size_t first = row; row < ends[i]; ++row) {
          try {
            if (row > first && rows[time - 1].bytes(row) == rows[time - 1].bytes(row - 1))
              throw Error("an earlier row has the same key and the same 'as_of'");
            const Member::Outcome outcome =
                member_.apply(values_of(rows, row, width_, time - 1), rows[time].value(row));
            rows_[static_cast<size_t>(outcome)].push_back(static_cast<uint32_t>(row));
          } catch (const Error& error) {
            errors_.add_whole_row(row, error.message());
          }
        }
        changes_.take(member_);
      }
      has_errors_ = errors_.settle(input());
      changes_.write(owner_.database_.value());
    }

    Dimension& owner_;
    size_t width_;  // of the input
    std::vector<kit::Conversion> conversions_;
    weir::Program as_of_;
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
    kit::PackedRows known_;
    std::array<kit::RowUnpacker, 2> unpackers_;
    std::optional<weir::Batch> unpacked_;
    Member member_;
    Changes changes_;
    std::array<std::vector<uint32_t>, outcomes.size()> rows_;
  };

  const weir::Field& column_named(const std::string& name, weir::Node where) const {
    return kit::column_in(table_name.value, target_.columns, name, where);
  }

  // Values are compared as the table will give them back. Returns how many columns there then are.
  size_t bind_columns(const kit::ColumnChoice& choice) {
    const kit::ChosenColumns chosen =
        choice.empty() ? kit::ChosenColumns() : kit::ChosenColumns(input_schema(), choice);
    for (size_t i = 0; i < choice.size(); ++i) {
      const weir::Field& given = chosen.schema[i];
      weir::Field column = target_.columns.empty() ? given : column_named(given.name, choice[i].node);
      if (has_loose_types_ || (column.type.id == WEIR_STRING && given.type.id != WEIR_STRING))
        column.type = given.type;
      kit::add_column(layout_.columns, column, choice[i].node);
      positions_.push_back(chosen.positions[i]);
    }
    return layout_.columns.size();
  }

  std::optional<size_t> bind_optional(const Name& name, std::optional<weir::Type> type) {
    if (!name.node) return std::nullopt;
    weir::Field column = column_named(name.value, name.node);
    if (!type && column.type.id != WEIR_BOOL && !column.type.is_integer() && !has_loose_types_)
      throw Error("the flag '{}' is {}", column.name, column.type)
          .at(name.node)
          .hint("use a column of booleans or integers");
    column.type = type.value_or(has_loose_types_ ? weir::Type(WEIR_BOOL) : column.type);
    kit::add_column(layout_.columns, column, name.node);
    return layout_.columns.size() - 1;
  }

  void bind_table() {
    sorted_ = input_schema();
    sorted_.insert(sorted_.end(), layout_.columns.begin(), layout_.columns.end());
    const weir::Type declared =
        valid_from.node ? column_named(valid_from.value, valid_from.node).type : as_of_type_;
    const weir::Type time = is_time(declared) ? declared : as_of_type_;
    if (time.has_date() != as_of_type_.has_date())
      throw Error("'as_of' is {}, and '{}' is {}", as_of_type_, valid_from.value, time)
          .at(as_of)
          .hint("give them one type");
    sorted_.insert(sorted_.end(), {{"as_of", as_of_type_}, {"time", time}});
    layout_.from = bind_optional(valid_from, time);
    layout_.to = bind_optional(valid_to, time);
    layout_.current = bind_optional(current, std::nullopt);
    layout_.inferred = bind_optional(inferred, std::nullopt);
    const auto parse = [time](const Name& setting) {
      try {
        return setting.node ? std::optional(kit::parse_value(setting.value, time)) : std::nullopt;
      } catch (Error& error) {
        throw error.at(setting.node);
      }
    };
    layout_.open_end = parse(open_end).value_or(weir::Value(time));
    layout_.first_from = parse(first_from);

    for (size_t i = 0; !target_.has_primary_key && i < layout_.columns.size(); ++i) {
      if (i < layout_.key_end || i == layout_.from) target_.identity.push_back(layout_.columns[i]);
    }
    read_ = layout_.columns;
    for (const weir::Field& column : target_.identity) {
      identity_.push_back(weir::find_column(read_, column.name).value_or(read_.size()));
      if (identity_.back() == read_.size()) read_.push_back(column);
    }
  }

  kit::KeyColumns key_at(size_t first) const {
    kit::KeyColumns key;
    for (size_t i = 0; i < layout_.key_end; ++i) key.push_back({first + i, layout_.columns[i].type});
    return key;
  }

  kit::KeyColumns order() const {
    kit::KeyColumns key = key_at(input_schema().size());
    key.push_back({sorted_.size() - 2, as_of_type_});
    return key;
  }

  Version version_at(const weir::Batch& rows, size_t row) const {
    Version version{values_of(rows, row, 0, layout_.columns.size())};
    version.stored = version.values;
    for (const size_t position : identity_) version.identity.push_back(rows[position].value(row));
    return version;
  }

  Target target_;
  bool has_loose_types_ = false;
  Layout layout_;
  std::vector<size_t> positions_;  // in the input, of the layout's first columns
  weir::Type as_of_type_;
  weir::Schema sorted_;           // what the incoming rows are packed with
  weir::Schema read_;             // what the table's are
  std::vector<size_t> identity_;  // within that
  size_t limit_ = 0;

  std::optional<Database> database_;
  std::optional<kit::Sorter> incoming_;
  std::optional<kit::Sorter> stored_;
};

}  // namespace
}  // namespace dimension

WEIR_PLUGIN("dimension", WEIR_VERSION, dimension::Dimension)
