#include <weir/resource.hpp>

#include "counts.hpp"
#include "pipelines.hpp"
#include "rehearsal.hpp"
#include "taps.hpp"

#include <chrono>

namespace data_flow {
namespace {

struct DataFlow {
  weir::Extensions components;
  std::optional<Graph> graph;  // bound by `validate`, which comes before `run`
  Rehearsal* rehearsal = nullptr;
  std::optional<FlowTaps> taps;

  static void describe(weir::Spec<DataFlow>& spec) {
    spec.type("data_flow")
        .summary("Streams rows from sources, through transformations, to destinations.")
        .atomic();
    weir::Property& each = spec.field("components", &DataFlow::components)
                               .of_kind("component")
                               .required()
                               .doc("The steps, each with a name and a type.");
    each.shared_key("input").fixed().doc("COMPONENT or COMPONENT.OUTPUT; by default, the component above.");
    each.shared_key("count_into", WEIR_HOLDS_VARIABLE, WEIR_SHAPE_ONE | WEIR_SHAPE_MAP)
        .doc(
            "OUTPUT: VARIABLE. A variable alone counts the main output, or the rows that a destination "
            "took.");
    each.shared_key("max_errors")
        .doc("A count, or a share such as 2%. The flow fails if the component redirects more rows.");
    each.shared_key("transaction")
        .choices("supported not_supported")
        .fixed()
        .doc("A destination with not_supported keeps its rows past `max_errors`, and past a later rollback.");
  }

  void check(weir::Context& context) const {
    Graph structure(context, components);
    structure.bind(false);
    prepare_counts(context, structure);
    for (const Stage* stage : structure.order()) {
      for (const Output& output : stage->outputs) {
        weir::Port port{stage->name, output.name, output.schema.value_or(weir::Schema()), output.is_main()};
        for (const Input* reader : output.readers) port.readers.push_back(reader->stage->name);
        context.declare_port(port);
      }
    }
  }

  void validate(weir::Context& context) {
    graph.emplace(context, components);
    rehearsal = graph->is_wired() ? Rehearsal::of(context) : nullptr;
    if (rehearsal != nullptr) rehearsal->direct(*graph);
    graph->bind(true, rehearsal);
    prepare_counts(context, *graph);
  }

  // For the stages that stay out of the transaction, or for the others.
  template <class Step>
  void for_each_stage(bool stays_out, Step weir_component_table::* step, std::string_view name) const {
    for (const Stage* stage : graph.value().order()) {
      try {
        if (!stage->is_bound)
          throw weir::Error("it did not type its outputs").hint("report this to the plugin's author");
        if (stage->stays_out != stays_out) continue;
        const weir::Span span(stage->context, stage->name, name);
        stage->call(step, stage->context.abi());
      } catch (const weir::Error& error) {
        throw stage->blame(error);
      }
    }
  }

  void open(const weir::Context& context) const {
    for (Stage* stage : graph.value().order()) {
      if (stage->stays_out) stage->context = weir::apart(context);
    }
    // In this order, a database that the flow holds is refused, and not waited for.
    for (const bool stays_out : {false, true}) for_each_stage(stays_out, &weir_component_table::open, "open");
  }

  void move_and_watch(const weir::Context& context) {
    using Clock = std::chrono::steady_clock;
    constexpr std::chrono::milliseconds report_interval(200);
    Clock::time_point next_report = Clock::now() + report_interval;
    try {
      move_rows(context, graph.value(), [&] {
        taps.value().take_up();
        if (Clock::now() < next_report) return true;
        report_paths(context, graph.value());
        next_report = Clock::now() + report_interval;
        return true;
      });
    } catch (const weir::Error&) {
      report_paths(context, graph.value());
      throw;
    }
    report_paths(context, graph.value());
  }

  void run(weir::Context& context) {
    if (rehearsal != nullptr) return rehearsal->run(context, graph.value(), [&] { open(context); });
    taps.emplace(context, graph.value()).take_up();
    open(context);
    move_and_watch(context);
    const std::optional<weir::Error> failure = find_too_many_rejects(context, graph.value());
    if (!failure) store_counts(context, graph.value());
    for (const auto step : {&weir_component_table::finish, &weir_component_table::publish}) {
      if (!failure) for_each_stage(false, step, "finish");
      for_each_stage(true, step, "finish");
    }
    weir::keep_apart(context);
    if (failure) throw weir::Error(*failure);
    report_destinations(context, graph.value());
  }
};

}  // namespace
}  // namespace data_flow

WEIR_PLUGIN("data_flow", WEIR_VERSION, data_flow::DataFlow, data_flow::Rehearsal,
            weir::Group<data_flow::declare_taps>, weir::Group<data_flow::declare_tap_options>)
