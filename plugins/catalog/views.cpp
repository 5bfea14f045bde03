#include "views.hpp"

#include <weir/kit/utf8.hpp>

namespace catalog {

namespace kit = weir::kit;
using weir::format;

namespace {

constexpr std::string_view execution_columns =
    "execution_id,package,path,status,created,started,ended,seconds,environment,project,version,machine,run_"
    "by";

// Each column is NAME, or `NAME as KEY`.
Json select(Catalog& catalog, std::string_view columns, std::string_view rest, const Row& values) {
  const std::vector<std::string> names = weir::split(columns, ',');
  Json objects = Json::array();
  for (const Row& row : catalog.run(format("select {} from {}", columns, rest), values)) {
    Json& object = objects.emplace_back();
    for (size_t i = 0; i < names.size(); ++i) {
      std::string key = names[i].substr(names[i].rfind(' ') + 1);
      std::erase(key, '"');
      const bool is_count =
          key == "runs" || key == "rows" || key == "max_rows" || key == "version" || key.starts_with("is_");
      const Cell& cell = row[i];
      object[key] = !cell              ? Json()
                    : is_count         ? Json(std::stoll(*cell))
                    : key == "seconds" ? Json(std::stod(*cell))
                                       : Json(*cell);
    }
  }
  return objects;
}

}  // namespace

Json list_executions(Catalog& catalog, const Selection& selection) {
  std::string rest = "weir_executions where 1 = 1";
  Row values;
  for (const auto& [column, wanted] : {std::pair("path", selection.path), {"status", selection.status}}) {
    if (wanted.empty()) continue;
    values.emplace_back(wanted);
    rest += format(" and {} = ${}", column, values.size());
  }
  return select(catalog, execution_columns,
                format("{} order by created desc limit {}", rest, selection.limit), values);
}

Json find_execution(Catalog& catalog, const std::string& id) {
  const Json found = select(catalog, execution_columns, "weir_executions where execution_id = $1", {id});
  if (found.empty())
    throw weir::Error("there is no execution {}", kit::in_quotes(id)).hint("see weir execution list");
  return found[0];
}

Json read_execution(Catalog& catalog, const std::string& id) {
  Json execution = find_execution(catalog, id);
  const auto part = [&](std::string_view columns, std::string_view view, std::string_view order) {
    return select(catalog, columns, format("{} where execution_id = $1 order by {}", view, order), {id});
  };
  execution["parameters"] = part("name,value,is_secret,is_given", "weir_parameters", "name");
  for (Json& parameter : execution["parameters"]) {
    for (const char* flag : {"is_secret", "is_given"}) parameter[flag] = parameter[flag] == 1;
  }
  std::map<std::string, Json> counters;
  for (const Json& count : part("task,counter,row_count as \"rows\"", "weir_rows", "counter"))
    counters[count["task"]][count["counter"].get<std::string>()] = count["rows"];
  execution["tasks"] = part("path,type,status,runs,started,ended,seconds,error", "weir_tasks", "position");
  for (Json& task : execution["tasks"]) {
    task["counters"] = counters.try_emplace(task["path"], Json::object()).first->second;
    if (execution["status"] == "died" && task["status"] == "running") task["status"] = "died";
  }
  execution["messages"] = part("time,level,task,message", "weir_messages", "number");
  execution["taps"] = part(R"(task,output,file,row_count as "rows",max_rows,row_filter as "filter",error)",
                           "weir_taps", "tap_id");
  return execution;
}

Json list_versions(Catalog& catalog) {
  return select(catalog, "project,version,deployed,deployed_by,folder",
                "weir_versions order by project, version", {});
}

std::string shown(const Json& object, const std::string& key) {
  const Json& value = object.at(key);
  if (key == "value" && object.at("is_secret") == true) return "(secret)";
  if (value.is_null()) return "";
  if (key == "seconds") {
    const int64_t milliseconds = std::llround(value.get<double>() * 1000);
    return format("{}.{}", milliseconds / 1000, std::to_string(1000 + milliseconds % 1000).substr(1));
  }
  if (value.is_object()) {
    std::vector<std::string> counts;
    for (const auto& entry : value.items())
      counts.push_back(format("{} {}", entry.key(), entry.value().dump()));
    return weir::join(counts);
  }
  const bool is_time =
      key == "created" || key == "started" || key == "ended" || key == "time" || key == "deployed";
  return !value.is_string() ? value.dump()
                            : value.get<std::string>().substr(0, is_time ? 19 : std::string::npos);
}

std::string as_table(const Json& objects, const std::vector<std::string>& keys) {
  std::vector<std::string> lines(objects.size() + 1);
  for (const std::string& key : keys) {
    std::vector<std::string> cells{weir::ascii_upper(key)};
    for (const Json& object : objects) cells.push_back(kit::printable(shown(object, key)));
    size_t width = 0;
    for (const std::string& cell : cells) width = std::max(width, kit::count_characters(cell));
    for (size_t i = 0; i < lines.size(); ++i)
      lines[i] += cells[i] + std::string(width + 2 - kit::count_characters(cells[i]), ' ');
  }
  for (std::string& line : lines) line.erase(line.find_last_not_of(' ') + 1);
  return weir::join(lines, "\n") + "\n";
}

std::string as_text(const Json& execution) {
  std::string text;
  for (const std::string& key : weir::split(execution_columns, ',')) {
    if (!execution[key].is_null())
      text +=
          format("{}{}{}\n", key, std::string(14 - key.size(), ' '), kit::printable(shown(execution, key)));
  }
  const auto add = [&](const char* part, const std::vector<std::string>& keys) {
    if (!execution[part].empty()) text += "\n" + as_table(execution[part], keys);
  };
  add("parameters", {"name", "value"});
  add("tasks", {"path", "status", "runs", "seconds", "counters"});
  add("taps", {"task", "output", "rows", "file", "error"});
  add("messages", {"time", "level", "task", "message"});
  return text;
}

}  // namespace catalog
