#include <weir/component.hpp>
#include <weir/kit/conversion.hpp>

#include "transforms.hpp"

namespace {

struct UnionAll : weir::Component {
  std::vector<weir::Located<std::string>> inputs;
  weir::Schema output;

  static void describe(weir::Spec<UnionAll>& spec) {
    spec.type("union_all").summary("Passes on the rows of each input in turn.").no_side_effects();
    spec.field("inputs", &UnionAll::inputs)
        .required()
        .fixed()
        .doc("Outputs with the same columns, in any order. Types are widened to hold them all.");
  }

  void ports(weir::Ports& ports) override {
    for (const auto& input : inputs) ports.input(input.node);
    ports.parallel().output();
  }

  std::vector<weir::Schema> bind(weir::Context& /*context*/) override {
    std::vector<const weir::Schema*> schemas;
    for (size_t i = 0; i < inputs.size(); ++i) schemas.push_back(&input_schema(i));
    return {output = weir::kit::unite(schemas, inputs)};
  }

  class Joiner : public weir::Worker {
   public:
    explicit Joiner(const UnionAll& owner) {
      for (size_t i = 0; i < owner.inputs.size(); ++i)
        widenings_.emplace_back(owner.input_schema(i), owner.output);
    }

    void process(size_t input, const weir::Batch& batch, weir::Emitter& emitter) override {
      emitter.emit(0, widenings_[input].apply(batch).array());
    }

   private:
    std::vector<weir::kit::Widening> widenings_;
  };

  std::unique_ptr<weir::Worker> worker(weir::Context& /*context*/) override {
    return std::make_unique<Joiner>(*this);
  }
};

}  // namespace

weir::Declarations declare_union_all() { return weir::declare_all<UnionAll>(); }
