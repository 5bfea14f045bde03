#include <weir/component.hpp>
#include <weir/kit/conversion.hpp>
#include <weir/kit/spelling.hpp>

#include "transforms.hpp"

namespace {

namespace kit = weir::kit;

struct Unpivot : weir::Component {
  kit::ColumnChoice columns;
  weir::Located<std::string> names_to;
  weir::Located<std::string> values_to;
  bool keeps_nulls = false;
  kit::ChosenColumns turned;
  std::vector<size_t> repeated;

  static void describe(weir::Spec<Unpivot>& spec) {
    spec.type("unpivot")
        .summary("Turns columns into rows of a name and a value. The other columns repeat.")
        .no_side_effects();
    spec.field("columns", &Unpivot::columns)
        .or_list()
        .required()
        .fixed()
        .doc("A list of columns, or NAME: COLUMN.");
    spec.field("names_to", &Unpivot::names_to).fallback("name").fixed().doc("The new column for the names.");
    spec.field("values_to", &Unpivot::values_to)
        .fallback("value")
        .fixed()
        .doc("The new column for the values.");
    spec.field("keep_nulls", &Unpivot::keeps_nulls).fallback("false").doc("Makes a row for a NULL too.");
  }

  void ports(weir::Ports& ports) override { ports.input().parallel().output(); }

  std::vector<weir::Schema> bind(weir::Context& /*context*/) override {
    turned = {input_schema(), columns};
    weir::Type type = turned.schema[0].type;
    for (size_t i = 1; i < columns.size(); ++i) {
      const std::optional<weir::Type> common = kit::type_for_both(type, turned.schema[i].type);
      if (!common) {
        throw weir::Error("'{}' is {}, and the columns before it are {}", columns[i].value,
                          turned.schema[i].type, type)
            .at(columns[i].node)
            .hint("give them one type in a data_conversion");
      }
      type = *common;
    }
    for (weir::Field& field : turned.schema) field.type = type;
    weir::Schema output;
    for (size_t i = 0; i < input_schema().size(); ++i) {
      if (std::count(turned.positions.begin(), turned.positions.end(), i) > 0) continue;
      repeated.push_back(i);
      output.push_back(input_schema()[i]);
    }
    kit::add_column(output, {names_to.value, WEIR_STRING}, names_to.node);
    kit::add_column(output, {values_to.value, type}, values_to.node);
    return {output};
  }

  class Turner : public weir::Worker {
   public:
    explicit Turner(const Unpivot& owner)
        : owner_(owner),
          widening_(owner.input_schema(), owner.turned.positions, owner.turned.schema),
          builders_(owner.repeated.size() + 2) {
      names_.reset(WEIR_STRING, owner.columns.size());
      for (size_t i = 0; i < names_.size(); ++i) names_.set_bytes(i, owner.turned.schema[i].name);
    }

    void process(size_t /*input*/, const weir::Batch& batch, weir::Emitter& emitter) override {
      const weir::Batch widened = widening_.apply(batch);
      values_.clear();
      for (size_t i = 0; i < widened.width(); ++i) values_.push_back(widened[i]);
      for (uint32_t row = 0; row < batch.rows(); ++row) {
        for (uint32_t column = 0; column < values_.size(); ++column) {
          if (values_[column].is_null(row) && !owner_.keeps_nulls) continue;
          rows_.push_back(row);
          columns_.push_back(column);
        }
        if (rows_.size() >= owner_.batch_rows() || row + 1 == batch.rows()) emit(batch, emitter);
      }
    }

   private:
    void emit(const weir::Batch& batch, weir::Emitter& emitter) {
      const size_t name = owner_.repeated.size();
      for (size_t i = 0; i < name; ++i) builders_[i].take(batch[owner_.repeated[i]], rows_);
      builders_[name].take(names_.finish(), columns_);
      kit::ColumnBuilder& value = builders_.back();
      value.reset(values_[0].type(), rows_.size());
      for (size_t i = 0; i < rows_.size(); ++i) value.copy(i, values_[columns_[i]], rows_[i]);
      output_.clear();
      for (kit::ColumnBuilder& builder : builders_) output_.add(builder.finish());
      emitter.emit(0, output_.batch(rows_.size()));
      rows_.clear();
      columns_.clear();
    }

    const Unpivot& owner_;
    kit::Widening widening_;
    kit::ColumnBuilder names_;
    std::vector<weir::Column> values_;
    std::vector<uint32_t> rows_;  // of the input, for each row to come; and which of its columns
    std::vector<uint32_t> columns_;
    std::vector<kit::ColumnBuilder> builders_;
    weir::ColumnList output_;
  };

  std::unique_ptr<weir::Worker> worker(weir::Context& /*context*/) override {
    return std::make_unique<Turner>(*this);
  }
};

}  // namespace

weir::Declarations declare_unpivot() { return weir::declare_all<Unpivot>(); }
