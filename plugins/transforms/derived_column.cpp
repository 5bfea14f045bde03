#include <weir/kit/row_errors.hpp>
#include <weir/program.hpp>

#include "transforms.hpp"

namespace {

namespace kit = weir::kit;

struct DerivedColumn : weir::Component, kit::ErrorPolicy {
  std::vector<weir::Named<weir::RowExpression>> columns;
  weir::Schema output;

  static void describe(weir::Spec<DerivedColumn>& spec) {
    spec.type("derived_column").summary("Adds or replaces columns.").no_side_effects();
    spec.field("columns", &DerivedColumn::columns)
        .required()
        .doc("NAME: EXPRESSION. Each sees the input's columns, and one with an existing name replaces it.");
    describe_errors(spec);
  }

  void ports(weir::Ports& ports) override { add_error_output(ports.input().parallel().output()); }

  std::vector<weir::Schema> bind(weir::Context& context) override {
    output = input_schema();
    for (const auto& column : columns) {
      const weir::Field field{column.name, weir::Program(context, column.value, input_schema()).type()};
      const std::optional<size_t> existing = weir::find_column(output, column.name);
      (existing ? output[*existing] : output.emplace_back()) = field;
    }
    return {output, error_schema(input_schema())};
  }

  class Deriver : public weir::Worker {
   public:
    Deriver(const DerivedColumn& owner, const weir::Context& context) : owner_(owner), errors_(owner) {
      for (const auto& column : owner.columns) {
        programs_.emplace_back(context, column.value, owner.input_schema());
        replaced_.push_back(weir::find_column(owner.input_schema(), column.name));
      }
    }

    void process(size_t /*input*/, const weir::Batch& batch, weir::Emitter& emitter) override {
      columns_.clear();
      columns_.add(batch);
      for (size_t i = 0; i < programs_.size(); ++i) {
        const weir::Column result = programs_[i].evaluate(batch, faults_);
        errors_.add(owner_.columns[i].name, faults_);
        const std::optional<size_t> replaced = replaced_[i];
        replaced ? columns_.replace(*replaced, result) : columns_.add(result);
      }
      errors_.emit(batch, {owner_.output, columns_.batch(batch.rows())}, emitter);
    }

   private:
    const DerivedColumn& owner_;
    std::vector<weir::Program> programs_;
    std::vector<std::optional<size_t>> replaced_;
    weir::ColumnList columns_;
    weir::Faults faults_;
    kit::RowErrors errors_;
  };

  std::unique_ptr<weir::Worker> worker(weir::Context& context) override {
    return std::make_unique<Deriver>(*this, context);
  }
};

}  // namespace

WEIR_PLUGIN("transforms", WEIR_VERSION, DerivedColumn, weir::Group<declare_conditions>,
            weir::Group<declare_data_conversion>, weir::Group<declare_passing>, weir::Group<declare_sample>,
            weir::Group<declare_unpivot>, weir::Group<declare_union_all>)
