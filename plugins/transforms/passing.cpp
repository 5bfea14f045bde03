// Components that pass every row on, and copy no value.
#include <weir/component.hpp>
#include <weir/kit/spelling.hpp>

#include "transforms.hpp"

#include <atomic>

namespace {

namespace kit = weir::kit;
using weir::Error;

class Passer : public weir::Worker {
 public:
  using Pass = std::function<void(const weir::Batch&, weir::Emitter&)>;
  explicit Passer(Pass pass) : pass_(std::move(pass)) {}
  void process(size_t /*input*/, const weir::Batch& batch, weir::Emitter& emitter) override {
    pass_(batch, emitter);
  }

 private:
  Pass pass_;
};

struct Select : weir::Component {
  kit::ColumnChoice columns;
  std::vector<weir::Located<std::string>> dropped;
  std::vector<weir::Named<std::string>> renamed;
  std::vector<size_t> positions;

  static void describe(weir::Spec<Select>& spec) {
    spec.type("select").summary("Keeps, drops, renames and reorders columns.").no_side_effects();
    spec.field("columns", &Select::columns)
        .or_list()
        .fixed()
        .doc("Those to keep: a list, or NEW_NAME: COLUMN. By default all.");
    spec.field("drop", &Select::dropped).fixed().doc("Those to leave out.");
    spec.field("rename", &Select::renamed).fixed().doc("NEW_NAME: COLUMN. It keeps its place.");
  }

  void ports(weir::Ports& ports) override { ports.input().parallel().output(); }

  std::vector<weir::Schema> bind(weir::Context& /*context*/) override {
    const kit::ChosenColumns chosen(input_schema(), columns);
    std::vector<std::optional<weir::Field>> fields(chosen.schema.begin(), chosen.schema.end());
    for (const auto& [name, node] : dropped) fields[kit::require_column(chosen.schema, name, node)].reset();
    for (const auto& entry : renamed) {
      const size_t position = kit::require_column(chosen.schema, entry.value, entry.node);
      std::optional<weir::Field>& field = fields[position];
      if (!field || field->name != entry.value)
        throw Error("'{}' is dropped or renamed already", entry.value).at(entry.node).hint("name it once");
      field->name = entry.name;
    }
    weir::Schema output;
    for (size_t i = 0; i < fields.size(); ++i) {
      const std::optional<weir::Field>& field = fields[i];
      if (!field) continue;
      kit::add_column(output, *field, nullptr);
      positions.push_back(chosen.positions[i]);
    }
    if (output.empty()) throw Error("no column would be left").hint("keep at least one");
    return {output};
  }

  std::unique_ptr<weir::Worker> worker(weir::Context& /*context*/) override {
    return std::make_unique<Passer>(
        [this, kept = weir::ColumnList()](const weir::Batch& batch, weir::Emitter& emitter) mutable {
          kept.clear();
          for (const size_t position : positions) kept.add(batch[position]);
          emitter.emit(0, kept.batch(batch.rows()));
        });
  }
};

struct Multicast : weir::Component {
  std::vector<weir::Located<std::string>> outputs;

  static void describe(weir::Spec<Multicast>& spec) {
    spec.type("multicast")
        .summary("Passes every row to each of its outputs. Any output may have several readers without it.")
        .no_side_effects();
    spec.field("outputs", &Multicast::outputs).fixed().doc("Names for outputs besides the main one.");
  }

  void ports(weir::Ports& ports) override {
    ports.input().parallel().output();
    for (const auto& output : outputs) ports.output(output.value, 0);
  }

  std::vector<weir::Schema> bind(weir::Context& /*context*/) override {
    std::vector<weir::Schema> schemas(outputs.size() + 1, input_schema());
    return schemas;
  }

  std::unique_ptr<weir::Worker> worker(weir::Context& /*context*/) override {
    return std::make_unique<Passer>([this](const weir::Batch& batch, weir::Emitter& emitter) {
      for (size_t i = 0; i <= outputs.size(); ++i) {
        if (emitter.is_read(i)) emitter.emit(i, batch.array());
      }
    });
  }
};

struct RowCount : weir::Component {
  weir::VariableName into;
  std::atomic<uint64_t> count = 0;

  static void describe(weir::Spec<RowCount>& spec) {
    spec.type("row_count").summary("Counts the rows that pass. It may end a path.").no_side_effects();
    spec.field("into", &RowCount::into)
        .required()
        .doc("The variable that is set once the flow has succeeded.");
  }

  void ports(weir::Ports& ports) override { ports.input().parallel().consumes().output(); }
  std::vector<weir::Schema> bind(weir::Context& /*context*/) override { return {input_schema()}; }

  std::unique_ptr<weir::Worker> worker(weir::Context& /*context*/) override {
    return std::make_unique<Passer>([this](const weir::Batch& batch, weir::Emitter& emitter) {
      count += batch.rows();
      emitter.emit(0, batch.array());
    });
  }

  void publish(weir::Context& context) override {
    context.set_variable(into.source(), weir::Value::of(WEIR_UINT64, count.load()));
  }
};

}  // namespace

weir::Declarations declare_passing() { return weir::declare_all<Multicast, RowCount, Select>(); }
