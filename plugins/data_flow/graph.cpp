#include "graph.hpp"

#include <weir/kit/spelling.hpp>

#include "rehearsal.hpp"

namespace data_flow {

namespace {

using weir::Error;

// Tests run with tiny batches too, since no result may depend on their size.
uint64_t batch_rows() {
  constexpr uint64_t usual = 1024;
  const char* given = std::getenv("WEIR_BATCH_ROWS");
  return given == nullptr ? usual : std::clamp<uint64_t>(std::strtoull(given, nullptr, 10), 1, 64 * usual);
}

std::vector<std::string> output_names(const Stage& stage) {
  std::vector<std::string> names;
  for (const Output& output : stage.outputs)
    names.push_back(output.is_main() ? stage.name : stage.name + "." + output.name);
  return names;
}

bool is_read(const Stage& stage) {
  return std::ranges::any_of(stage.outputs, [](const Output& output) { return !output.readers.empty(); });
}

}  // namespace

Stage::Stage(const weir::Context& flow, weir::Node settings)
    : node(settings), name(settings.find("name").source()), context(flow) {
  become({flow, settings});
  const weir::Node transaction = settings.find("transaction");
  stays_out = transaction && transaction.source() == "not_supported";
}

void Stage::become(weir::Instance other) {
  table = &instance.emplace(std::move(other)).table<weir_component_table>(WEIR_COMPONENT_TABLE);
}

Output& Stage::output(std::string_view wanted) {
  for (Output& known : outputs) {
    if (wanted.empty() ? known.is_main() : known.name == wanted) return known;
  }
  if (outputs.empty()) throw Error("'{}' has no output", name).hint("name another component");
  throw Error("'{}' has no {}", name, wanted.empty() ? "main output" : weir::format("output '{}'", wanted))
      .hint("its outputs are: {}", weir::join(output_names(*this)));
}

Stage& Graph::stage(std::string_view name) {
  std::vector<std::string> names;
  for (Stage& known : stages_) {
    if (known.name == name) return known;
    names.push_back(known.name);
  }
  throw Error("there is no component '{}'", name).hint("{}", weir::kit::suggest(name, names, "components"));
}

void Graph::keep_only(const std::vector<Stage*>& ends) {
  order_.clear();
  std::vector<Stage*> path;
  for (Stage* end : ends) visit(*end, path);
  for (Stage* kept : order_) {
    for (Output& output : kept->outputs)
      std::erase_if(output.readers, [&](const Input* reader) {
        return std::count(order_.begin(), order_.end(), reader->stage) == 0;
      });
  }
}

void Graph::complain(const Error& error) {
  is_wired_ = false;
  context_.complain(error);
}

Graph::Graph(const weir::Context& context, weir::Node components) : context_(context) {
  for (const weir::Node settings : components.items()) {
    const weir::Node name = settings.find("name");
    try {
      const auto is_namesake = [&](const Stage& stage) { return stage.name == name.source(); };
      if (name.source().empty() || name.source().contains('.') || std::ranges::any_of(stages_, is_namesake)) {
        throw Error("it needs a name of its own, with no '.' in it").at(name).hint("rename it");
      }
      ask_for_ports(stages_.emplace_back(context, settings));
    } catch (Error& error) {
      complain(error.at(settings).within(weir::format("component '{}'", name.source())));
    }
  }
  if (!is_wired_) return;

  Stage* above = nullptr;
  for (Stage& stage : stages_) {
    for (Input& input : stage.inputs) connect(stage, input, above);
    above = &stage;
  }
  if (is_wired_) sort();
  for (const Stage* stage : order_) refuse_lost_rows(*stage);
}

void Graph::refuse_lost_rows(const Stage& stage) const {
  for (const Output& output : stage.outputs) {
    if (!output.takes_rejects() || !output.readers.empty()) continue;
    return context_.complain(stage.blame(
        Error("rows are redirected to its output '{}', which nothing reads, so they would be lost",
              output.name)
            .hint("add a destination with input: {}.{}", stage.name, output.name)));
  }
  if (stage.is_destination() || is_read(stage)) return;
  // The last may be there to be tapped. Any other was passed over, as by a forgotten `input`.
  if (&stage != &stages_.back()) {
    context_.complain(stage.blame(Error("nothing reads it, so its rows would be lost")
                                      .hint("name it as another component's 'input', or remove it")));
  } else if (context_.is_loading()) {
    context_.warn("the flow ends at '{}', whose rows go to no destination", stage.name);
  }
}

void Graph::ask_for_ports(Stage& stage) {
  const weir_ports ports{sizeof ports, &stage,
                         [](void* self, const weir_node* reference) {
                           auto* owner = static_cast<Stage*>(self);
                           owner->inputs.push_back({reference, owner, owner->inputs.size()});
                         },
                         [](void* self, weir_str name, uint32_t flags) {
                           Output& output = static_cast<Stage*>(self)->outputs.emplace_back();
                           output.name = weir::from_abi(name);
                           output.flags = flags;
                         },
                         [](void* self, uint32_t flags) { static_cast<Stage*>(self)->flags |= flags; }};
  stage.call(&weir_component_table::ports, context_.abi(), &ports);
  for (const Output& output : stage.outputs) {
    if (&stage.output(output.name) != &output || output.name.empty())
      throw Error("each output needs a name of its own, and '{}' is not", output.name).hint("rename it");
  }
  if (stage.stays_out && !stage.is_destination())
    throw Error("only a destination can stay out of the flow's transaction")
        .at(stage.node.find("transaction"))
        .hint("remove the key");
  const weir::Node given = stage.node.find("input");
  if (given &&
      std::ranges::all_of(stage.inputs, [](const Input& input) { return input.reference != nullptr; })) {
    throw Error("it takes no 'input'").at(given).hint("remove the key");
  }
}

void Graph::connect(Stage& stage, Input& input, Stage* above) {
  const weir::Node reference = input.reference ? input.reference : stage.node.find("input");
  try {
    const std::string_view text = reference ? reference.source() : "";
    const std::string_view name = text.substr(0, text.find('.'));
    input.from_stage = reference ? &this->stage(name) : above;
    if (input.from_stage == nullptr)
      throw Error("it needs an input, and has no component above it")
          .hint("put a source first, or set 'input'");
    input.from = &input.from_stage->output(text.substr(std::min(name.size() + 1, text.size())));
    input.from->readers.push_back(&input);
  } catch (Error& error) {
    complain(stage.blame(error.at(reference)));
  }
}

void Graph::visit(Stage& stage, std::vector<Stage*>& path) {
  if (std::ranges::contains(order_, &stage)) return;
  if (std::ranges::contains(path, &stage)) {
    throw stage.blame(
        Error("its rows would come back to it").hint("a component without 'input' reads the one above it"));
  }
  path.push_back(&stage);
  for (const Input& input : stage.inputs) visit(*input.from_stage, path);
  path.pop_back();
  stage.position = order_.size();
  order_.push_back(&stage);
}

void Graph::sort() {
  std::vector<Stage*> path;
  try {
    // Starting from the ends puts a lookup's reference before its rows, which then need no spool.
    for (Stage& stage : stages_) {
      if (!is_read(stage)) visit(stage, path);
    }
    for (Stage& stage : stages_) visit(stage, path);
  } catch (const Error& error) {
    complain(error);
    order_.clear();
  }
}

void Graph::bind(Stage& stage) const {
  std::deque<weir::LentSchema> lent;
  std::vector<weir_schema> inputs;
  for (const Input& input : stage.inputs) {
    if (!input.from->schema) return;
    inputs.push_back(*lent.emplace_back(*input.from->schema).get());
  }
  const weir_schemas schemas{sizeof schemas,
                             &stage,
                             inputs.data(),
                             inputs.size(),
                             batch_rows(),
                             [](void* self, uint64_t output, const weir_schema* schema) {
                               std::deque<Output>& outputs = static_cast<Stage*>(self)->outputs;
                               if (output < outputs.size()) outputs[output].schema = weir::from_abi(*schema);
                             }};
  stage.call(&weir_component_table::bind, context_.abi(), &schemas);
  stage.is_bound =
      std::ranges::all_of(stage.outputs, [](const Output& output) { return output.schema.has_value(); });
}

void Graph::bind(bool outside_world, Rehearsal* rehearsal) {
  const auto attempt = [&](Stage& stage) {
    try {
      if (rehearsal != nullptr && rehearsal->stand_in(*this, stage)) return;
      if (outside_world) stage.instance.value().validate(context_.abi());
      if (is_wired_) bind(stage);
    } catch (const Error& error) {
      context_.complain(stage.blame(error));
    }
  };
  // Unwired, the components can still be validated, so that one pass finds every fault.
  if (!is_wired_) std::ranges::for_each(stages_, attempt);
  for (Stage* stage : order_) attempt(*stage);
}

}  // namespace data_flow
