#include "flow_trial.hpp"

namespace rehearsal {

using weir::Error;

namespace {

void keep_rows(void* self, const weir_schema* schema, const ArrowArray* array) {
  Rows& rows = *static_cast<Rows*>(self);
  rows.columns = weir::from_abi(*schema);
  if (array == nullptr) return;
  const weir::Batch batch(rows.columns, array);
  for (size_t row = 0; row < batch.rows(); ++row) {
    weir::Row& values = rows.values.emplace_back();
    for (size_t i = 0; i < batch.width(); ++i) values.push_back(batch[i].value(row));
  }
}

}  // namespace

FlowTrial::FlowTrial(const PackageChoice& package, std::string task)
    : execution_(package.path, package.parameters, package.environment),
      task_(std::move(task)),
      flow_(execution_.context().shared("rehearsal", "data_flow")),
      table_(weir::table_of<weir_rehearsal_table>(*flow_.extension, WEIR_REHEARSAL_TABLE)) {
  std::vector<std::string> flows;
  for (const weir::TaskInfo& known : execution_.tasks()) {
    if (known.type == "data_flow") flows.push_back(known.path);
  }
  if (task_.empty() && flows.size() == 1) task_ = flows[0];
  if (std::count(flows.begin(), flows.end(), task_) > 0) return;
  throw(task_.empty() ? Error("no data flow is named") : Error("there is no data flow '{}'", task_))
      .hint("{}",
            flows.empty() ? "the package has no data flow" : "the data flows are: " + weir::join(flows));
}

void FlowTrial::give(const std::string& source, const weir::Schema& types, const Rows& texts) {
  weir::kit::HeldRows& rows = given_.emplace_back(texts.columns);
  for (const weir::Row& row : texts.values) rows.add(row);
  table_.give(flow_.instance, weir::to_abi(source), weir::LentSchema(types).get(),
              weir::LentSchema(texts.columns).get(), rows.batch().array());
}

const Rows& FlowTrial::watch(const std::string& output, uint64_t enough) {
  const weir_batch_sink sink{&watched_.emplace_back(), keep_rows};
  table_.watch(flow_.instance, weir::to_abi(output), enough, &sink);
  return watched_.back();
}

uint32_t FlowTrial::run(const std::vector<std::string>& variables) {
  std::deque<weir::Value> values;
  std::vector<weir_binding> bindings;
  for (const std::string_view variable : variables) {
    const size_t equals = variable.find('=');
    if (equals == std::string_view::npos)
      throw Error("'{}' is not NAME=VALUE", variable).hint("write it as in file=inbox/a.csv");
    bindings.push_back({weir::to_abi(variable.substr(0, equals)),
                        values.emplace_back(weir::Value::of_text(variable.substr(equals + 1))).abi()});
  }
  return execution_.rehearse(task_, bindings);
}

std::string FlowTrial::failure() const {
  std::string message;
  const weir_text_sink sink = weir::sink_into(message);
  table_.failure(flow_.instance, &sink);
  return message;
}

}  // namespace rehearsal
