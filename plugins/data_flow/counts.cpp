#include "counts.hpp"

#include <charconv>

namespace data_flow {

namespace {

using weir::Error;

struct Limit {
  double amount = 0;
  bool is_percent = false;
};

std::optional<Limit> limit_of(const weir::Context& context, const Stage& stage) {
  const weir::Node node = stage.node.find("max_errors");
  if (!node || (context.is_loading() && !node.is_constant())) return std::nullopt;
  const std::string text = context.value(node).text();
  Limit limit;
  const auto [end, problem] =
      std::from_chars(text.data(), text.data() + text.size(), limit.amount, std::chars_format::fixed);
  const std::string_view rest = weir::trim({end, text.data() + text.size()});
  limit.is_percent = rest == "%";
  const bool is_count = rest.empty() && !text.contains('.');
  if (problem != std::errc() || !(limit.amount >= 0 && limit.amount <= (limit.is_percent ? 100 : 1e18)) ||
      !(is_count || limit.is_percent))
    throw Error("'max_errors' cannot be '{}'", text).at(node).hint("give a count, or a share such as 2%");
  return limit;
}

// What a source has read, or what has come on the last input, which for a lookup is not the reference.
uint64_t rows_met(const Stage& stage) {
  if (!stage.inputs.empty()) return stage.inputs.back().from->rows;
  uint64_t rows = 0;
  for (const Output& output : stage.outputs) rows += output.rows;
  return rows;
}

std::vector<weir::Node> counts_of(const Stage& stage) {
  const weir::Node node = stage.node.find("count_into");
  return node && node.items().empty() ? std::vector{node} : node.items();
}

bool has_main_output(const Stage& stage) {
  return std::ranges::any_of(stage.outputs, [](const Output& output) { return output.is_main(); });
}

// Null for the rows that a destination has taken.
Output* counted_by(Stage& stage, weir::Node count) {
  const std::string_view name = count.key();
  for (Output& output : stage.outputs) {
    if (output.name == name) return &output;
  }
  if (count != stage.node.find("count_into") && name != "output" && name != "main" && name != stage.name)
    return &stage.output(name);
  return has_main_output(stage) || !stage.is_destination() ? &stage.output("") : nullptr;
}

}  // namespace

void prepare_counts(const weir::Context& context, const Graph& graph) {
  const std::vector<Stage*>& stages = graph.order();
  // What such a destination keeps should not depend on where the flow happened to stop.
  const bool runs_to_end = std::ranges::any_of(stages, [](const Stage* stage) { return stage->stays_out; });
  for (Stage* stage : stages) {
    weir::Node subject;
    try {
      for (const weir::Node count : counts_of(*stage)) {
        if (Output* output = counted_by(*stage, subject = count)) output->is_counted = true;
      }
      subject = stage->node.find("max_errors");
      const std::optional<Limit> limit = limit_of(context, *stage);
      if (!limit) continue;
      // On load, whether it redirects may not be known.
      if ((!context.is_loading() || stage->node.is_constant()) &&
          std::ranges::none_of(stage->outputs, [](const Output& output) { return output.takes_rejects(); }))
        throw Error("'max_errors' counts the rows that it redirects, and it redirects none")
            .hint("set on_error or on_no_match to redirect, if it has one");
      if (!limit->is_percent && !runs_to_end) stage->most_rejects = static_cast<uint64_t>(limit->amount);
    } catch (Error& error) {
      context.complain(stage->blame(error.at(subject)));
    }
  }
}

uint64_t rejects_of(const Stage& stage) {
  uint64_t rows = 0;
  for (const Output& output : stage.outputs) rows += output.takes_rejects() ? output.rows.load() : 0;
  return rows;
}

Error too_many_rejects(const Stage& stage) {
  const weir::Node node = stage.node.find("max_errors");
  const std::string count =
      stage.most_rejects == UINT64_MAX ? weir::format(": {} of {}", rejects_of(stage), rows_met(stage)) : "";
  return Error("it rejected more rows than the {} that 'max_errors' allows{}",
               stage.context.value(node).text(), count)
      .at(node)
      .of_kind(WEIR_PROBLEM_DATA)
      .hint("to see them, tap their output, or give their destination transaction: not_supported");
}

std::optional<Error> find_too_many_rejects(const weir::Context& context, const Graph& graph) {
  for (const Stage* stage : graph.order()) {
    const std::optional<Limit> limit = limit_of(context, *stage);
    const auto rejects = static_cast<double>(rejects_of(*stage));
    if (limit && (limit->is_percent ? rejects * 100 > limit->amount * static_cast<double>(rows_met(*stage))
                                    : rejects > limit->amount))
      return stage->blame(too_many_rejects(*stage));
  }
  return std::nullopt;
}

void store_counts(const weir::Context& context, const Graph& graph) {
  for (Stage* stage : graph.order()) {
    for (const weir::Node count : counts_of(*stage)) {
      const Output* output = counted_by(*stage, count);
      const uint64_t rows = output != nullptr ? output->rows.load() : rows_met(*stage) - rejects_of(*stage);
      try {
        context.set_variable(count.source(), weir::Value::of(WEIR_UINT64, rows));
      } catch (Error& error) {
        throw stage->blame(error.at(count));
      }
    }
  }
}

void report_paths(const weir::Context& context, const Graph& graph) {
  for (Stage* stage : graph.order()) {
    for (Output& output : stage->outputs) {
      const uint64_t rows = output.rows;
      if (rows > 0 || !output.readers.empty())
        context.count(output.is_main() ? stage->name : stage->name + "." + output.name,
                      rows - std::exchange(output.rows_reported, rows));
    }
  }
}

void report_destinations(const weir::Context& context, const Graph& graph) {
  for (const Stage* stage : graph.order()) {
    if (stage->is_destination() && !has_main_output(*stage))
      context.count(stage->name, rows_met(*stage) - rejects_of(*stage));
  }
}

}  // namespace data_flow
