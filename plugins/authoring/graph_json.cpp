#include <nlohmann/json.hpp>

#include "authoring.hpp"

namespace authoring {

namespace {

using Json = nlohmann::ordered_json;

// This works on settings that did not load, too.
weir::Node entry_of(weir::Node map, std::string_view key) {
  for (const weir::Node entry : map.items()) {
    if (entry.key() == key) return entry;
  }
  return {};
}

std::string text_of(weir::Node map, std::string_view key) {
  const weir::Node entry = entry_of(map, key);
  return entry ? std::string(entry.source()) : "";
}

Json components_of(const weir::TaskInfo& task) {
  Json components = Json::array();
  for (const weir::Node component : entry_of(task.settings, "components").items()) {
    const std::string name = text_of(component, "name");
    Json outputs = Json::array();
    for (const weir::Port& port : task.ports) {
      if (port.node == name)
        outputs.push_back({{"name", port.name}, {"is_main", port.is_main}, {"readers", port.readers}});
    }
    components.push_back({{"name", name},
                          {"type", text_of(component, "type")},
                          {"line", weir::host::line_of(component)},
                          {"outputs", outputs}});
  }
  return components;
}

std::string component_in(const std::string& message) {
  constexpr std::string_view opening = ": component '";
  const size_t start = message.find(opening);
  if (start == std::string::npos) return "";
  const std::string rest = message.substr(start + opening.size());
  return rest.substr(0, rest.find('\''));
}

}  // namespace

std::string as_json(const weir::Execution& execution) {
  Json graph{{"name", execution.info().name}, {"tasks", Json::array()}, {"diagnostics", Json::array()}};
  for (const weir::TaskInfo& task : execution.tasks()) {
    Json after = Json::array();
    for (const weir::TaskInfo::Constraint& constraint : task.after)
      after.push_back(
          {{"task", constraint.task}, {"result", constraint.result}, {"if", constraint.condition}});
    graph["tasks"].push_back({{"path", task.path},
                              {"type", task.type},
                              {"line", weir::host::line_of(task.settings)},
                              {"delayed", task.is_delayed},
                              {"disabled", task.is_disabled},
                              {"after", after},
                              {"components", components_of(task)}});
  }
  for (const weir::Event& event : execution.events()) {
    if (event.level == "info") continue;
    graph["diagnostics"].push_back({{"severity", event.level},
                                    {"file", event.file},
                                    {"line", event.line},
                                    {"column", event.column},
                                    {"message", event.message},
                                    {"hint", event.hint},
                                    {"task", event.task},
                                    {"component", component_in(event.message)}});
  }
  return graph.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace authoring
