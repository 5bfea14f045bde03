#include <weir/kit/conversion.hpp>
#include <weir/kit/row_errors.hpp>
#include <weir/kit/spelling.hpp>

#include "transforms.hpp"

namespace {

namespace kit = weir::kit;

struct DataConversion : weir::Component, kit::ErrorPolicy {
  std::vector<weir::Named<weir::Type>> columns;
  std::vector<weir::Named<std::string>> new_names;
  std::string decimal_mark;
  std::string date_order;
  weir::Schema output;
  std::vector<size_t> targets;  // where each converted column stands in the output

  static void describe(weir::Spec<DataConversion>& spec) {
    spec.type("data_conversion")
        .summary("Gives columns other types. Text is read as a file's is, and nothing is rounded.")
        .no_side_effects();
    spec.field("columns", &DataConversion::columns).required().fixed().doc("COLUMN: TYPE.");
    spec.field("as", &DataConversion::new_names)
        .fixed()
        .doc("COLUMN: NEW_NAME, to keep the original and add the converted one.");
    spec.field("decimal_mark", &DataConversion::decimal_mark)
        .choices(". ,")
        .doc("Decides numbers such as 1,234.");
    spec.field("date_order", &DataConversion::date_order)
        .choices("dmy mdy")
        .doc("Decides dates such as 03/04/2026.");
    describe_errors(spec);
  }

  void ports(weir::Ports& ports) override { add_error_output(ports.input().parallel().output()); }

  std::vector<weir::Schema> bind(weir::Context& /*context*/) override {
    output = input_schema();
    weir::Schema converted;
    for (const auto& column : columns) {
      targets.push_back(kit::require_column(input_schema(), column.name, column.node));
      converted.push_back({column.name, column.value});
    }
    for (const auto& entry : new_names) {
      const size_t index = kit::require_column(converted, entry.name, entry.node);
      targets[index] = output.size();
      kit::add_column(output, {entry.value, converted[index].type}, entry.node);
    }
    for (size_t i = 0; i < targets.size(); ++i) output[targets[i]].type = converted[i].type;
    return {output, error_schema(input_schema())};
  }

  class Converter : public weir::Worker {
   public:
    explicit Converter(const DataConversion& owner) : owner_(owner), errors_(owner) {
      kit::TextFormat format;
      format.blank_is_null = true;
      format.decimal_mark = owner.decimal_mark.empty() ? '\0' : owner.decimal_mark[0];
      if (!owner.date_order.empty())
        format.date_order =
            owner.date_order == "dmy" ? kit::DateOrder::day_first : kit::DateOrder::month_first;
      const weir::Schema& input = owner.input_schema();
      for (const auto& column : owner.columns)
        conversions_.emplace_back(input, kit::require_column(input, column.name, column.node), column.value,
                                  format);
    }

    void process(size_t /*input*/, const weir::Batch& batch, weir::Emitter& emitter) override {
      columns_.clear();
      columns_.add(batch);
      for (size_t i = 0; i < owner_.new_names.size(); ++i) columns_.add(nullptr);
      for (size_t i = 0; i < conversions_.size(); ++i) {
        columns_.replace(owner_.targets[i], conversions_[i].apply(batch, faults_));
        errors_.add(owner_.columns[i].name, faults_);
      }
      errors_.emit(batch, {owner_.output, columns_.batch(batch.rows())}, emitter);
    }

   private:
    const DataConversion& owner_;
    std::vector<kit::Conversion> conversions_;
    weir::ColumnList columns_;
    weir::Faults faults_;
    kit::RowErrors errors_;
  };

  std::unique_ptr<weir::Worker> worker(weir::Context& /*context*/) override {
    return std::make_unique<Converter>(*this);
  }
};

}  // namespace

weir::Declarations declare_data_conversion() { return weir::declare_all<DataConversion>(); }
