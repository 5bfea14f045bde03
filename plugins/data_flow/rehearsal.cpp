#include "rehearsal.hpp"

#include <weir/kit/conversion.hpp>
#include <weir/kit/row_errors.hpp>
#include <weir/kit/spelling.hpp>

#include "counts.hpp"
#include "pipelines.hpp"

namespace data_flow {

namespace {

namespace kit = weir::kit;
using weir::Error;

// A source of rows that a command has given as text. They are typed already.
struct GivenRows : weir::Component {
  std::deque<kit::Conversion> conversions;
  std::deque<kit::ColumnBuilder> nulls;
  weir::ColumnList columns;
  size_t rows = 0;
  size_t output = 0;

  static void describe(weir::Spec<GivenRows>& spec) { spec.type("given_rows"); }
  void ports(weir::Ports& /*ports*/) override {}
  std::vector<weir::Schema> bind(weir::Context& /*context*/) override { return {}; }

  void convert(const weir::Batch& texts, const weir::Schema& schema) {
    rows = texts.rows();
    for (const weir::Field& field : texts.schema()) kit::require_column(schema, field.name, nullptr);
    for (const weir::Field& field : schema) {
      weir::Faults faults;
      if (const std::optional<size_t> position = weir::find_column(texts.schema(), field.name)) {
        columns.add(conversions.emplace_back(texts.schema(), *position, field.type).apply(texts, faults));
      } else {
        nulls.emplace_back().reset(field.type, rows);
        for (size_t row = 0; row < rows; ++row) nulls.back().set_null(row);
        columns.add(nulls.back().finish());
      }
      if (!faults.empty())
        throw Error("given row {}: column '{}': {}", faults[0].row + 1, field.name, faults[0].message)
            .hint("correct the test");
    }
  }

  struct Giver : weir::Worker {
    explicit Giver(GivenRows& given) : owner(given) {}
    bool claim() override { return (count = std::exchange(owner.rows, 0)) > 0; }
    void produce(weir::Emitter& emitter) override { emitter.emit(owner.output, owner.columns.batch(count)); }
    GivenRows& owner;
    size_t count = 0;
  };
  std::unique_ptr<weir::Worker> worker(weir::Context& /*context*/) override {
    return std::make_unique<Giver>(*this);
  }
};

}  // namespace

void Rehearsal::describe(weir::Spec<Rehearsal>& spec) {
  spec.type("data_flow").summary("Lets a command run a part of a flow, and see its rows.").no_side_effects();
}

const void* Rehearsal::table(std::string_view id) {
  static constexpr weir_rehearsal_table table{
      sizeof table,
      [](void* self, weir_str source, const weir_schema* columns, const weir_schema* names,
         const ArrowArray* texts) {
        static_cast<Rehearsal*>(self)->given_[std::string(weir::from_abi(source))] = {
            weir::from_abi(*columns), weir::from_abi(*names), texts};
      },
      [](void* self, weir_str output, uint64_t enough, const weir_batch_sink* sink) {
        static_cast<Rehearsal*>(self)->watches_.emplace_back(weir::from_abi(output), enough, *sink);
      },
      [](void* self, const weir_text_sink* sink) {
        if (const std::optional<std::string>& failure = static_cast<Rehearsal*>(self)->failure_)
          sink->put(sink->self, weir::to_abi(*failure));
      }};
  return id == WEIR_REHEARSAL_TABLE ? &table : nullptr;
}

Rehearsal* Rehearsal::of(const weir::Context& context) {
  auto* rehearsal = static_cast<Rehearsal*>(context.shared(kind, "data_flow").instance);
  return rehearsal->watches_.empty() ? nullptr : rehearsal;
}

void Rehearsal::Watch::write(const weir::Context& /*context*/, const weir::Batch& batch) {
  rows_wanted -= std::min<uint64_t>(rows_wanted, batch.rows());
  sink.put(sink.self, weir::LentSchema(batch.schema()).get(), batch.array());
}

void Rehearsal::direct(Graph& graph) {
  for (const auto& [name, rows] : given_) {
    if (!graph.stage(name).inputs.empty())
      throw Error("'{}' is not a source", name).hint("give rows only to sources");
  }
  std::vector<Stage*> ends;
  for (Watch& watch : watches_) {
    const size_t dot = std::min(watch.name.find('.'), watch.name.size());
    Stage* stage = &graph.stage(std::string_view(watch.name).substr(0, dot));
    const bool is_for_input = dot == watch.name.size() && stage->is_destination() && !stage->inputs.empty();
    Output& output = is_for_input ? *stage->inputs.back().from
                                  : stage->output(watch.name.substr(std::min(dot + 1, watch.name.size())));
    output.watch(watch);
    watch.watched = &output;
    ends.push_back(is_for_input ? stage->inputs.back().from_stage : stage);
  }
  graph.keep_only(ends);
}

bool Rehearsal::stand_in(const Graph& graph, Stage& stage) {
  const auto found = given_.find(stage.name);
  if (found == given_.end()) return false;
  const Given& given = found->second;
  Output& main = stage.output("");
  graph.bind(stage);
  if (!given.columns.empty()) main.schema = given.columns;
  if (!main.schema) {
    stage.become({stage.context, stage.node});
    stage.instance.value().validate(stage.context.abi());
    graph.bind(stage);
  }
  static const weir_extension* const extension = weir::declare<GivenRows>();
  stage.become({*extension, stage.context.abi(), nullptr});
  auto& rows = static_cast<GivenRows&>(*static_cast<weir::Component*>(stage.instance.value().get()));
  rows.convert({given.names, given.texts}, main.schema.value());
  while (&stage.outputs[rows.output] != &main) ++rows.output;
  return stage.is_bound = true;
}

void Rehearsal::run(const weir::Context& context, const Graph& graph, const std::function<void()>& open) {
  try {
    open();
    for (const Watch& watch : watches_) {
      const std::optional<weir::Schema>& columns = watch.watched->schema;
      if (!columns)
        throw Error("the columns of '{}' are not known", watch.name).hint("declare the source's 'columns'");
      watch.sink.put(watch.sink.self, weir::LentSchema(*columns).get(), nullptr);
    }
    const auto wants_rows = [this] {
      return std::ranges::any_of(watches_, [](const Watch& watch) { return watch.wants_rows(); });
    };
    move_rows(context, graph, wants_rows);
    if (const std::optional<Error> excess =
            wants_rows() ? find_too_many_rejects(context, graph) : std::nullopt)
      throw Error(*excess);
  } catch (const Error& error) {
    failure_ = context.mask(error.message());
    throw;
  }
}

}  // namespace data_flow
