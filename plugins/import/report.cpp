#include "report.hpp"

#include <nlohmann/json.hpp>
#include <pugixml.hpp>

#include <filesystem>
#include <sstream>

namespace ssis {

namespace {

const char* state_of(const Converted& package) {
  return package.file.empty() ? "refused" : package.unconverted.empty() ? "converted" : "needs work";
}

// The commonest reason first.
std::vector<std::pair<std::string, size_t>> work_left(const Conversion& conversion) {
  std::map<std::string, size_t> counts;
  for (const Converted& package : conversion.packages) {
    for (const Finding& finding : package.unconverted) ++counts[finding.what];
  }
  std::vector<std::pair<std::string, size_t>> sorted(counts.begin(), counts.end());
  std::ranges::stable_sort(sorted, [](const auto& a, const auto& b) { return a.second > b.second; });
  return sorted;
}

std::string summary_of(const Conversion& conversion) {
  const auto whole = std::count_if(conversion.packages.begin(), conversion.packages.end(),
                                   [](const Converted& each) { return each.unconverted.empty(); });
  return format("{} of {} packages converted whole.", whole, conversion.packages.size());
}

std::string sentence_of(const Finding& finding) {
  std::string text = (finding.where.empty() ? "" : finding.where + ": ") + finding.what;
  if (!finding.advice.empty()) text += "; " + finding.advice;
  return finding.source.empty() ? text : text + " (" + finding.source + ")";
}

nlohmann::ordered_json json_of(const std::vector<Finding>& findings) {
  auto list = nlohmann::ordered_json::array();
  for (const Finding& finding : findings) {
    list.push_back({{"where", finding.where},
                    {"what", finding.what},
                    {"advice", finding.advice},
                    {"source", finding.source},
                    {"variables", finding.variables},
                    {"columns", finding.columns}});
  }
  return list;
}

}  // namespace

std::string text_report(const Conversion& conversion) {
  std::string text;
  for (const Converted& package : conversion.packages) {
    text += format("{}: {}\n", package.file.empty() ? package.source : package.file, state_of(package));
    for (const Finding& finding : package.unconverted) text += format("  to do  {}\n", sentence_of(finding));
    for (const Finding& finding : package.notes) text += format("  note   {}\n", sentence_of(finding));
  }
  text += '\n' + summary_of(conversion) + '\n';
  for (const auto& [reason, count] : work_left(conversion)) text += format("  {} x {}\n", count, reason);
  return text;
}

std::string json_report(const Conversion& conversion, const std::string& folder) {
  nlohmann::ordered_json report;
  for (const Converted& package : conversion.packages) {
    auto& entry = report["packages"].emplace_back();
    entry["source"] = package.source;
    entry["file"] = nullptr;
    if (!package.file.empty()) entry["file"] = (std::filesystem::path(folder) / package.file).string();
    entry["state"] = state_of(package);
    entry["unconverted"] = json_of(package.unconverted);
    entry["notes"] = json_of(package.notes);
  }
  report["work_left"] = nlohmann::ordered_json::array();
  for (const auto& [reason, count] : work_left(conversion))
    report["work_left"].push_back({{"what", reason}, {"count", count}});
  return report.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

std::string html_report(const Conversion& conversion) {
  pugi::xml_document page;
  page.load_string(R"(<html lang="en"><head><meta charset="utf-8"/><title>Import from SSIS</title><style>
      body {font: 15px/1.5 system-ui, sans-serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem; color-scheme: light dark}
      h3 {margin-bottom: 0} .left {border-left: 3px solid #d33; padding-left: .5rem; list-style: none}
      </style></head><body><h1>Import from SSIS</h1></body></html>)");
  const pugi::xml_node body = page.document_element().child("body");
  const auto add = [](pugi::xml_node parent, const char* tag, const std::string& text) {
    pugi::xml_node added = parent.append_child(tag);
    added.text() = text.c_str();
    return added;
  };
  add(body, "p", summary_of(conversion));
  const pugi::xml_node reasons = add(body, "ul", "");
  for (const auto& [reason, count] : work_left(conversion))
    add(reasons, "li", format("{} × {}", count, reason));
  for (const Converted& package : conversion.packages) {
    add(body, "h3", format("{}: {}", package.source, state_of(package)));
    const pugi::xml_node list = add(body, "ul", "");
    for (const Finding& finding : package.unconverted)
      add(list, "li", "To do: " + sentence_of(finding)).append_attribute("class") = "left";
    for (const Finding& finding : package.notes) add(list, "li", sentence_of(finding));
  }
  std::ostringstream out;
  out << "<!doctype html>\n";
  page.print(out);
  return out.str();
}

}  // namespace ssis
