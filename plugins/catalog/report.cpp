#include <weir/kit/parse.hpp>

#include "views.hpp"

namespace catalog {

namespace {

using weir::format;

constexpr std::string_view style = R"(
:root { color-scheme: light dark; --line: #8884; --good: #2e8555; --bad: #d1383d; --busy: #3572c6; }
body { font: 14px/1.5 system-ui, sans-serif; max-width: 76rem; margin: 2rem auto; padding: 0 1rem; }
h1 { font-size: 1.5rem; } h2 { font-size: 1.1rem; margin-top: 2rem; }
table { border-collapse: collapse; width: 100%; }
th, td { text-align: left; vertical-align: top; padding: .3rem .8rem .3rem 0; border-bottom: 1px solid var(--line); }
th { font-weight: 600; } th::first-letter { text-transform: uppercase; }
td { overflow-wrap: anywhere; } .status, .time, .level, .runs, .seconds, .task { white-space: nowrap; }
dl { display: grid; grid-template-columns: max-content auto; gap: .1rem 1rem; } dt { opacity: .7; } dd { margin: 0; }
.timeline { width: 25%; } svg { width: 100%; height: .8rem; fill: currentColor; }
[data-state=succeeded] :is(.status, svg) { color: var(--good); }
[data-state=running] :is(.status, svg) { color: var(--busy); }
:is([data-state=failed], [data-state=refused], [data-state=died], [data-state=error]) :is(.status, .level, svg) { color: var(--bad); }
)";

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char c : text)
    safe += !std::string_view("&<>\"'").contains(c) ? std::string(1, c) : format("&#{};", int{c});
  return safe;
}

double moment(const Json& time) {
  return static_cast<double>(weir::kit::parse_value(time.get<std::string>(), WEIR_TIMESTAMP).as<int64_t>());
}

// From a task's first start to its last end, within the whole run.
class Timeline {
 public:
  explicit Timeline(const Json& execution) {
    if (execution["started"].is_null()) return;
    start_ = moment(execution["started"]);
    for (const Json& task : execution["tasks"]) {
      for (const char* key : {"started", "ended"})
        length_ = std::max(length_, task[key].is_null() ? 0 : moment(task[key]) - start_);
    }
  }

  std::string bar(const Json& task) const {
    if (task["started"].is_null()) return "";
    const double from = moment(task["started"]) - start_;
    const double to = task["ended"].is_null() ? length_ : moment(task["ended"]) - start_;
    return format(
        R"(<svg role="img" aria-label="when it ran"><rect x="{}%" width="{}%" height="100%" rx="2"/></svg>)",
        std::to_string(99 * from / length_), std::to_string(std::max(99 * (to - from) / length_, 1.0)));
  }

 private:
  double start_ = 0;
  double length_ = 1;
};

std::string section(const Json& execution, const char* part, std::string_view title,
                    const std::vector<std::string>& keys) {
  if (execution[part].empty()) return "";
  const Timeline timeline(execution);
  std::string html = format("<h2>{}</h2>\n<table>\n<tr>", title);
  for (const std::string& key : keys) html += format("<th>{}", key);
  for (const Json& row : execution[part]) {
    html += format("\n<tr data-state=\"{}\">", escaped(row.value("status", row.value("level", ""))));
    for (const std::string& key : keys)
      html += format("<td class=\"{}\">{}", key,
                     key == "timeline" ? timeline.bar(row) : escaped(shown(row, key)));
  }
  return html + "\n</table>\n";
}

}  // namespace

std::string as_html(const Json& execution) {
  const std::string name = escaped(shown(execution, "package"));
  const std::string status = escaped(shown(execution, "status"));
  std::string facts;
  for (const char* key : {"execution_id", "path", "environment", "project", "version", "started", "ended",
                          "seconds", "machine", "run_by"}) {
    if (!execution[key].is_null()) facts += format("<dt>{}<dd>{}\n", key, escaped(shown(execution, key)));
  }
  return format(
      R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{}: {}</title>
<style>{}</style>
<h1 data-state="{}">{}: <span class="status">{}</span></h1>
<dl>
{}</dl>
{}{}{}{}<p>Times are in UTC.
)",
      name, status, style, status, name, status, facts,
      section(execution, "tasks", "Tasks", {"path", "status", "runs", "seconds", "timeline", "counters"}),
      section(execution, "parameters", "Parameters", {"name", "value"}),
      section(execution, "taps", "Taps", {"task", "output", "filter", "rows", "file", "error"}),
      section(execution, "messages", "Messages", {"time", "level", "task", "message"}));
}

}  // namespace catalog
