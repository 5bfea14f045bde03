// The ends of a flow that need nothing outside the package.
#include <weir/kit/parse.hpp>
#include <weir/kit/print.hpp>
#include <weir/kit/row_errors.hpp>
#include <weir/kit/spelling.hpp>
#include <weir/rows.hpp>

#include <numeric>

namespace {

namespace kit = weir::kit;
using weir::Error;

struct RecordsetDestination : weir::Component {
  static constexpr size_t max_size = 256 << 20;
  weir::VariableName into;
  kit::ColumnChoice choice;
  kit::ChosenColumns chosen;
  std::optional<weir::RowsWriter> rows;

  static void describe(weir::Spec<RecordsetDestination>& spec) {
    spec.type("recordset_destination")
        .summary("Keeps rows in a variable, for a loop or a later flow.")
        .no_side_effects();
    spec.field("into", &RecordsetDestination::into)
        .required()
        .given_rows()
        .doc("A variable of type rows. It holds up to 256 MiB.");
    spec.field("columns", &RecordsetDestination::choice)
        .or_list()
        .fixed()
        .doc("A list of columns, or NEW_NAME: COLUMN. By default all.");
  }

  void ports(weir::Ports& ports) override { ports.input(); }

  std::vector<weir::Schema> bind(weir::Context& /*context*/) override {
    chosen = {input_schema(), choice};
    rows.emplace(weir::names_of(chosen.schema));
    return {};
  }

  struct Keeper : weir::Worker {
    explicit Keeper(RecordsetDestination& destination) : owner(destination) {}

    void process(size_t /*input*/, const weir::Batch& batch, weir::Emitter& /*emitter*/) override {
      weir::RowsWriter& kept = owner.rows.value();
      weir::Row values(owner.chosen.positions.size());
      for (size_t row = 0; row < batch.rows(); ++row) {
        for (size_t i = 0; i < values.size(); ++i) values[i] = batch[owner.chosen.positions[i]].value(row);
        kept.add(values);
      }
      if (kept.size_in_bytes() > max_size)
        throw Error("the rows take more than {} MiB", max_size >> 20)
            .hint("keep fewer, or write them to a table");
    }

    RecordsetDestination& owner;
  };

  std::unique_ptr<weir::Worker> worker(weir::Context& /*context*/) override {
    return std::make_unique<Keeper>(*this);
  }
  void publish(weir::Context& context) override { context.set_variable(into.source(), rows.value().value()); }
};

struct VariableSource : weir::Component, kit::ErrorPolicy {
  weir::RowsName variable;
  std::vector<weir::Named<weir::Type>> columns;
  weir::Schema output;
  weir::Schema texts;
  weir::Value rows;
  std::optional<weir::RowsReader> reader;
  std::vector<size_t> positions;
  uint64_t rows_read = 0;

  static void describe(weir::Spec<VariableSource>& spec) {
    spec.type("variable_source").summary("Reads the rows in a variable.").no_side_effects();
    spec.field("rows", &VariableSource::variable).required().doc("A variable of type rows.");
    spec.field("columns", &VariableSource::columns)
        .required()
        .fixed()
        .doc("NAME: TYPE, for each column to read.");
    describe_errors(spec);
  }

  void ports(weir::Ports& ports) override { add_error_output(ports.produces().output()); }

  std::vector<weir::Schema> bind(weir::Context& /*context*/) override {
    for (const auto& column : columns) {
      output.push_back({column.name, column.value});
      texts.push_back({column.name, WEIR_STRING});
    }
    return {output, error_schema(texts)};
  }

  void open(weir::Context& context) override {
    const std::vector<std::string>& names = reader.emplace(rows = context.value(variable)).columns();
    if (rows.is_null())
      throw Error("'{}' has not been given any rows", variable.source())
          .at(variable)
          .hint("fill it in an earlier task");
    for (const auto& column : columns)
      positions.push_back(kit::require_name(names, column.name, column.node));
  }

  class Reader : public weir::Worker {
   public:
    explicit Reader(VariableSource& owner) : owner_(owner), errors_(owner), builders_(owner.output.size()) {}

    bool claim() override {
      rows_.clear();
      first_ = owner_.rows_read;
      while (rows_.size() < owner_.batch_rows()) {
        std::optional<weir::Row> row = owner_.reader.value().next();
        if (!row) break;
        rows_.push_back(std::move(*row));
      }
      owner_.rows_read += rows_.size();
      return !rows_.empty();
    }

    void produce(weir::Emitter& emitter) override {
      const weir::Batch typed = build(owner_.output);
      if (!errors_.settle(rows_.size(), [&](size_t row) { return weir::format("row {}", first_ + row + 1); }))
        return emitter.emit(0, typed.array());
      emitter.emit(0, picker_.pick(typed, errors_.good_rows()).batch(errors_.good_rows().size()));
      errors_.redirect(build(owner_.texts), emitter, 1);
    }

   private:
    // Each value has a type of its own. One that is not its column's goes by way of its text.
    weir::Batch build(const weir::Schema& schema) {
      list_.clear();
      for (size_t i = 0; i < schema.size(); ++i) {
        kit::ColumnBuilder& builder = builders_[i];
        builder.reset(schema[i].type, rows_.size());
        weir::Faults faults;
        for (size_t row = 0; row < rows_.size(); ++row) {
          const weir::Value& value = rows_[row][owner_.positions[i]];
          value.is_null() || value.type() == builder.type()
              ? builder.set(row, value)
              : kit::parse_into(kit::to_text(value), {}, builder, row, faults);
        }
        errors_.add(schema[i].name, faults);
        list_.add(builder.finish());
      }
      return {schema, list_.batch(rows_.size())};
    }

    VariableSource& owner_;
    kit::RowErrors errors_;
    std::vector<kit::ColumnBuilder> builders_;
    std::vector<weir::Row> rows_;
    uint64_t first_ = 0;
    weir::ColumnList list_;
    kit::RowPicker picker_;
  };

  std::unique_ptr<weir::Worker> worker(weir::Context& /*context*/) override {
    return std::make_unique<Reader>(*this);
  }
};

struct GeneratorSource : weir::Component {
  weir::Located<int64_t> rows;
  int64_t start = 0;
  std::string column;
  int64_t rows_given = 0;

  static void describe(weir::Spec<GeneratorSource>& spec) {
    spec.type("generator_source")
        .summary("Gives numbered rows, from which a derived_column can make any others.")
        .no_side_effects();
    spec.field("rows", &GeneratorSource::rows).required().doc("How many.");
    spec.field("start", &GeneratorSource::start).fallback("1").doc("The first number.");
    spec.field("column", &GeneratorSource::column)
        .fallback("n")
        .fixed()
        .doc("The name of its one column, an int64.");
  }

  void ports(weir::Ports& ports) override { ports.produces().output(); }

  std::vector<weir::Schema> bind(weir::Context& /*context*/) override {
    if (rows.value < 0 || start > INT64_MAX - rows.value)
      throw Error("it cannot count {} rows from {}", rows.value, start)
          .at(rows.node)
          .hint("give 0 or more, within int64");
    return {{{column, WEIR_INT64}}};
  }

  struct Counter : weir::Worker {
    explicit Counter(GeneratorSource& source) : owner(source) {}

    bool claim() override {
      const int64_t count =
          std::min(owner.rows.value - owner.rows_given, static_cast<int64_t>(owner.batch_rows()));
      numbers.reset(WEIR_INT64, static_cast<size_t>(count));
      std::iota(numbers.values<int64_t>(), numbers.values<int64_t>() + count, owner.start + owner.rows_given);
      owner.rows_given += count;
      return count > 0;
    }

    void produce(weir::Emitter& emitter) override {
      columns.clear();
      columns.add(numbers.finish());
      emitter.emit(0, columns.batch(numbers.size()));
    }

    GeneratorSource& owner;
    kit::ColumnBuilder numbers;
    weir::ColumnList columns;
  };

  std::unique_ptr<weir::Worker> worker(weir::Context& /*context*/) override {
    return std::make_unique<Counter>(*this);
  }
};

}  // namespace

WEIR_PLUGIN("variable_rows", WEIR_VERSION, RecordsetDestination, VariableSource, GeneratorSource)
