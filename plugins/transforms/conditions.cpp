// Components that send each row one way, by conditions.
#include <weir/kit/row_errors.hpp>
#include <weir/program.hpp>

#include "transforms.hpp"

namespace {

namespace kit = weir::kit;
using weir::Error;

std::string title_of(const weir::Named<weir::RowExpression>& entry) {
  return entry.name.empty() ? "'where'" : weir::format("case '{}'", entry.name);
}

struct ConditionalSplit : weir::Component, kit::ErrorPolicy {
  std::vector<weir::Named<weir::RowExpression>> cases;

  static void describe(weir::Spec<ConditionalSplit>& spec) {
    spec.type("conditional_split")
        .summary("Sends each row to the output of the first case that is true, or to `default`.")
        .no_side_effects();
    spec.field("cases", &ConditionalSplit::cases)
        .required()
        .doc("OUTPUT: CONDITION. A NULL condition is a bad value; ignored, it counts as false.");
    describe_errors(spec);
  }

  // None is the main output: a reader that meant a case would silently get the other rows.
  void ports(weir::Ports& ports) override {
    ports.input().parallel();
    for (const auto& entry : cases) {
      if (entry.name.empty() || entry.name == "default" || entry.name == "error")
        throw Error("a case cannot be named '{}'", entry.name).at(entry.node).hint("rename it");
      ports.output(entry.name, 0);
    }
    add_error_output(ports.output("default", 0));
  }

  std::vector<weir::Schema> bind(weir::Context& context) override {
    for (const auto& entry : cases) {
      const weir::Type type = weir::Program(context, entry.value, input_schema()).type();
      if (type.id != WEIR_BOOL)
        throw Error("{} is {}, not bool", title_of(entry), type)
            .at(entry.node)
            .hint("compare it with something");
    }
    std::vector<weir::Schema> outputs(cases.size() + 1, input_schema());
    outputs.push_back(error_schema(input_schema()));
    return outputs;
  }

  class Splitter : public weir::Worker {
   public:
    Splitter(const ConditionalSplit& owner, const weir::Context& context) : owner_(owner), errors_(owner) {
      for (const auto& entry : owner.cases)
        programs_.emplace_back(context, entry.value, owner.input_schema());
    }

    void process(size_t /*input*/, const weir::Batch& batch, weir::Emitter& emitter) override {
      const auto undecided = static_cast<uint32_t>(programs_.size());
      choices_.assign(batch.rows(), undecided);
      for (uint32_t i = 0; i < undecided; ++i) decide(i, batch);
      const bool has_errors = errors_.settle(batch);
      if (has_errors) {
        for (const uint32_t row : errors_.bad_rows()) choices_[row] = undecided + 1;
      }

      rows_.resize(batch.rows());
      for (uint32_t output = 0; output <= undecided; ++output) {
        if (!emitter.is_read(output)) continue;
        size_t count = 0;
        for (uint32_t row = 0; row < choices_.size(); ++row) {
          rows_[count] = row;
          count += choices_[row] == output ? 1 : 0;
        }
        emitter.emit(output, count == batch.rows() ? batch.array()
                                                   : picker_.pick(batch, {rows_.data(), count}).batch(count));
      }
      if (has_errors) errors_.redirect(batch, emitter, undecided + 1);
    }

   private:
    void decide(uint32_t index, const weir::Batch& batch) {
      const auto undecided = static_cast<uint32_t>(programs_.size());
      const weir::Column condition = programs_[index].evaluate(batch, faults_);
      // An earlier case may have guarded against just this.
      std::erase_if(faults_, [&](const weir::Fault& fault) { return choices_[fault.row] != undecided; });
      for (size_t row = 0; row < choices_.size(); ++row) {
        if (condition.is_null(row)) [[unlikely]] {
          if (choices_[row] == undecided)
            faults_.push_back(
                {row, WEIR_FAULT_ERROR, "the condition is NULL; test for that with ISNULL or REPLACENULL"});
          continue;
        }
        choices_[row] = std::min(choices_[row], index | (static_cast<uint32_t>(condition.boolean(row)) - 1));
      }
      for (weir::Fault& fault : faults_)
        fault.message = weir::format("{}: {}", title_of(owner_.cases[index]), fault.message);
      errors_.add("", faults_);
    }

    const ConditionalSplit& owner_;
    std::vector<weir::Program> programs_;
    std::vector<uint32_t> choices_;
    std::vector<uint32_t> rows_;
    weir::Faults faults_;
    kit::RowErrors errors_;
    kit::RowPicker picker_;
  };

  std::unique_ptr<weir::Worker> worker(weir::Context& context) override {
    return std::make_unique<Splitter>(*this, context);
  }
};

struct Filter : ConditionalSplit {
  weir::RowExpression where;

  static void describe(weir::Spec<Filter>& spec) {
    spec.type("filter")
        .summary("Passes on the rows that meet a condition, and sends the others to `rest`.")
        .no_side_effects();
    spec.field("where", &Filter::where)
        .required()
        .doc("A NULL condition is a bad value; ignored, it counts as false.");
    describe_errors(spec);
  }

  void ports(weir::Ports& ports) override {
    cases = {{"", where, where}};
    add_error_output(ports.input().parallel().output().output("rest", 0));
  }
};

}  // namespace

weir::Declarations declare_conditions() { return weir::declare_all<ConditionalSplit, Filter>(); }
