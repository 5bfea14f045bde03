#include <weir/kit/conversion.hpp>

#include "ordering.hpp"

namespace ordering {
namespace {

// Takes the rows of all its inputs, and gives them back in order.
struct Sorting : weir::Component, kit::TextRule, kit::MemoryLimit {
  std::vector<weir::Located<std::string>> by;
  bool is_distinct = false;

  weir::Schema output;
  kit::KeyColumns key;
  std::vector<OrderCheck> checks;  // for each input, or none
  size_t limit = 0;
  std::optional<kit::Sorter> sorter;
  std::string last_key;

  template <class T>
  static void describe_order(weir::Spec<T>& spec) {
    spec.field("by", &Sorting::by)
        .required()
        .fixed()
        .doc("Each is COLUMN or `COLUMN desc`. NULL is the lowest value.");
    spec.field("distinct", &Sorting::is_distinct)
        .fallback("false")
        .doc("Keeps only the first row of each key.");
    describe_text_rule(spec);
    describe_memory(spec);
  }

  std::vector<weir::Schema> bind_output(weir::Schema columns) {
    output = std::move(columns);
    key = kit::ordered_by(output, by);
    limit = memory_limit();
    return {output};
  }

  void open(weir::Context& context) override { sorter.emplace(context, limit); }
  void finish(weir::Context& /*context*/) override { sorter.reset(); }

  class Worker : public weir::Worker {
   public:
    Worker(Sorting& owner, const weir::Context& context)
        : owner_(owner), encoder_(context, owner.output, owner.key, owner, kit::KeyEncoder::Use::order) {
      for (size_t i = 0; i < owner.checks.size(); ++i)
        widenings_.emplace_back(owner.input_schema(i), owner.output);
    }

    void process(size_t input, const weir::Batch& given, weir::Emitter& /*emitter*/) override {
      const weir::Batch batch = widenings_.empty() ? given : widenings_[input].apply(given);
      taken_.add(encoder_.encode(batch), batch);
      input_ = input;
    }

    void flush() override {
      if (taken_.count() == 0) return;
      if (!owner_.checks.empty()) owner_.checks[input_].check(taken_);
      owner_.sorter.value().take(taken_);
    }

    bool claim() override {
      kit::Sorter& sorted = owner_.sorter.value();
      for (given_.clear(); !given_.is_full(owner_.batch_rows()); sorted.pop()) {
        const kit::PackedRow row = sorted.top();
        if (!row) break;
        if (owner_.is_distinct && row.key() == owner_.last_key) continue;
        if (owner_.is_distinct) owner_.last_key = row.key();
        given_.add(row);
      }
      return given_.count() > 0;
    }

    void produce(weir::Emitter& emitter) override {
      emitter.emit(0, unpacker_.batch(owner_.output, given_).array());
    }

   private:
    Sorting& owner_;
    kit::KeyEncoder encoder_;
    std::vector<kit::Widening> widenings_;
    size_t input_ = 0;
    kit::PackedRows taken_;
    kit::PackedRows given_;
    kit::RowUnpacker unpacker_;
  };

  std::unique_ptr<weir::Worker> worker(weir::Context& context) override {
    return std::make_unique<Worker>(*this, context);
  }
};

struct Sort : Sorting {
  static void describe(weir::Spec<Sort>& spec) {
    spec.type("sort").summary("Orders rows. Those with equal keys keep their order.").no_side_effects();
    describe_order(spec);
  }

  void ports(weir::Ports& ports) override { ports.input().parallel().produces().output(); }
  std::vector<weir::Schema> bind(weir::Context& /*context*/) override { return bind_output(input_schema()); }
};

struct Merge : Sorting {
  std::vector<weir::Located<std::string>> inputs;

  static void describe(weir::Spec<Merge>& spec) {
    spec.type("merge")
        .summary(
            "Interleaves inputs that are in order, and fails if one is not. Of equal keys, an earlier "
            "input's come first.")
        .no_side_effects();
    spec.field("inputs", &Merge::inputs)
        .required()
        .fixed()
        .doc("Outputs with the same columns, as for `union_all`.");
    describe_order(spec);
  }

  void ports(weir::Ports& ports) override {
    for (const auto& input : inputs) ports.input(input.node);
    ports.parallel().produces().output();
  }

  std::vector<weir::Schema> bind(weir::Context& /*context*/) override {
    std::vector<const weir::Schema*> schemas;
    for (size_t i = 0; i < inputs.size(); ++i) schemas.push_back(&input_schema(i));
    std::vector<weir::Schema> outputs = bind_output(kit::unite(schemas, inputs));
    for (const auto& input : inputs)
      checks.emplace_back(input, output, key, "sort it, or use a union_all and then a sort");
    return outputs;
  }
};

}  // namespace
}  // namespace ordering

WEIR_PLUGIN("ordering", WEIR_VERSION, ordering::Sort, ordering::Merge,
            weir::Group<ordering::declare_merge_join>, weir::Group<ordering::declare_pivot>)
