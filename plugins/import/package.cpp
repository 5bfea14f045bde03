#include "package.hpp"

#include <weir/kit/sql_text.hpp>

#include "connection_string.hpp"
#include "types.hpp"

#include <filesystem>
#include <ranges>

namespace ssis {

namespace {

bool is_letter(char letter) {
  return std::isalnum(static_cast<uint8_t>(letter)) != 0 || letter == '_' || (letter & 0x80) != 0;
}

size_t end_of_word(std::string_view text, size_t start) {
  return static_cast<size_t>(std::find_if_not(text.begin() + start, text.end(), is_letter) - text.begin());
}

size_t end_of_string(std::string_view text, size_t start) {
  size_t at = start + 1;
  while (at < text.size() && text[at] != '"') at += text[at] == '\\' ? 2U : 1U;
  return std::min(at + 1, text.size());
}

size_t end_of(std::string_view text, size_t start, std::string_view closing) {
  const size_t found = text.find(closing, start);
  if (found == std::string_view::npos) throw Error("the expression {} lacks a {}", text, closing);
  return found + closing.size();
}

std::string bare_name(const Element& variable) {
  return variable.tag == "Parameter" ? variable.get("Name") : variable.name();
}

std::string qualified_name(const Element& variable) {
  const std::string space = variable.tag == "Variable"    ? variable.get("Namespace")
                            : variable.tag == "Parameter" ? "$Project"
                                                          : "$Package";
  return space + "::" + bare_name(variable);
}

weir::Type type_of_declared(const Element& variable) {
  if (variable.tag == "Parameter") return type_of_project_parameter(variable.number("DataType"));
  return type_of_variable(
      (variable.tag == "Variable" ? variable.first("VariableValue") : variable).number("DataType"));
}

// A data flow refers to a parameter by its id with some of the first bits flipped.
bool has_id(const Element& variable, const std::string& id) {
  constexpr size_t flipped = 15;
  const std::string own = variable.get("DTSID", variable.get("ID"));
  if (variable.tag == "Variable") return !own.empty() && same_name(own, id);
  return own.size() > flipped && own.size() == id.size() &&
         same_name(own.substr(flipped), id.substr(flipped));
}

template <class Visit>
void each_text_within(const Element& element, const Visit& visit) {
  element.walk([&visit](const Element& part) { part.each_text(visit); });
}

}  // namespace

std::string quote_text(const std::string& text) {
  const std::string escaped = replaced(replaced(text, "\\", "\\\\"), "\"", "\\\"");
  return '"' + replaced(replaced(escaped, "\n", "\\n"), "\r", "\\r") + '"';
}

std::string quote_column(const std::string& name) {
  const bool is_plain = plain_name(name) == name &&
                        !kit::is_among(weir::ascii_lower(name), {"true", "false", "null"}) &&
                        !weir::ascii_lower(name).starts_with("dt_");
  return is_plain ? name : '[' + name + ']';
}

std::string plain_name(std::string_view name) {
  std::string plain;
  for (const char letter : name) {
    if (is_letter(letter) || !plain.ends_with('_')) plain += is_letter(letter) ? letter : '_';
  }
  return plain.empty() || std::isdigit(static_cast<uint8_t>(plain[0])) != 0 ? '_' + plain : plain;
}

std::string Value::expression() const { return is_expression ? text : quote_text(text); }

std::string Value::setting() const {
  return is_expression ? "${{ " + text + " }}" : replaced(text, "${{", "${{ \"${{\" }}");
}

Value Value::within(std::string_view pattern) const {
  return {replaced(std::string(pattern), "{}", expression()), true};
}

Value Value::operator+(std::string_view suffix) const {
  if (!is_expression) return {text + std::string(suffix)};
  return {(has(text, "?") ? '(' + text + ')' : text) + " + " + quote_text(std::string(suffix)), true};
}

Package::Scope::Scope(Package& package, const Element& part) : package_(package) {
  package.scopes_.push_back(&part);
}

Package::Package(const Project& given_project, const Element& given_root, const Options& given_options,
                 Conversion& conversion, Converted& result)
    : project(given_project),
      root(given_root),
      options(given_options),
      conversion_(conversion),
      result_(result),
      scopes_{&root} {
  // Those of the project come first, so that they have the same names in each package.
  std::vector<const Element*> declared = project.parameters.all("Parameter");
  root.walk([&declared](const Element& part) {
    if (part.tag == "PackageParameter" || (part.tag == "Variable" && part.get("Namespace") != "System"))
      declared.push_back(&part);
  });
  for (const Element* variable : declared) {
    const std::string name = qualified_name(*variable);
    if (names_.contains(name)) continue;
    const std::string plain = plain_name(bare_name(*variable));
    names_[name] = new_name(taken_.contains(plain) ? name.substr(name.starts_with('$') ? 1 : 0) : plain);
  }
  each_text_within(root, [this](const std::string& text) {
    searches_for_backslashes =
        searches_for_backslashes || (has(text, R"("\\")") && (has(text, "FINDSTRING") || has(text, "TOKEN")));
  });
  const std::string& layout = root.first("DesignTimeProperties").text;
  if (!has(layout, "<AnnotationLayout")) return;
  parse_xml(layout.substr(layout.find('<'))).walk([this](const Element& part) {
    if (part.tag != "AnnotationLayout") return;
    std::string& text = annotations_[part.get("ParentId")];
    text += (text.empty() ? "" : "\n") + std::string(weir::trim(part.get("Text")));
  });
}

std::string Package::new_name(const std::string& wanted) {
  std::string name = plain_name(wanted);
  for (int number = 2; !taken_.insert(name).second; ++number)
    name = format("{}_{}", plain_name(wanted), number);
  return name;
}

std::string Package::saved_value(const std::string& text, weir::Type type) const {
  if (type.id != WEIR_STRING) return respell(text, type);
  const std::optional<std::string> mapped = options.paths.find(text);
  return !mapped ? text : searches_for_backslashes ? replaced(*mapped, "/", "\\") : *mapped;
}

void Package::declare_secret(const std::string& name, const std::string& known) {
  if (options.is_for_running && !known.empty()) {
    const std::string variable = format("WEIR_SSIS_SECRET_{}", conversion_.secrets.size());
    conversion_.secrets[variable] = known;
    parameters[name]["default"]["from_env"] = variable;
  } else {
    parameters[name]["required"] = "true";
  }
  parameters[name]["sensitive"] = "true";
}

Value Package::secret(const std::string& wanted, const std::string& known, const std::string& description) {
  const std::string name = new_name(wanted);
  declare_secret(name, known);
  parameters[name]["description"] = description;
  return {'@' + name, true};
}

void Package::declare_parameters() {
  for (const Element* given :
       root.tag.empty() ? project.parameters.all("Parameter") : root.all("PackageParameter")) {
    const std::string name = names_.at(qualified_name(*given));
    const weir::Type type = type_of_declared(*given);
    const std::string value = given->get("Value", given->get("ParameterValue"));
    parameters[name]["type"] = type.string();
    if (given->is("Sensitive") || (type.id == WEIR_STRING && seems_secret(name, value))) {
      declare_secret(name, value);
    } else {
      parameters[name]["default"] = saved_value(value, type);
      if (given->is("Required") && !options.is_for_running) parameters[name]["required"] = "true";
    }
    if (!given->get("Description").empty()) parameters[name]["description"] = given->get("Description");
  }
}

Yaml Package::variables_of(const Element& part) {
  Yaml variables;
  for (const Element* given : part.all("Variable")) {
    if (given->get("Namespace") == "System") continue;
    const std::string name = names_.at(qualified_name(*given));
    const weir::Type type = type_of_declared(*given);
    const std::string& saved = given->first("VariableValue").text;
    Yaml& variable = variables[name];
    if (given->is("EvaluateAsExpression")) {
      variable["expression"] = expression(given->get("Expression"), {}, name);
    } else if (type.id == WEIR_ROWS) {
      variable["type"] = "rows";
    } else if (type.id == WEIR_STRING && seems_secret(name, saved)) {
      variable = secret(name + "_secret", saved, "The value of " + name).setting();
      continue;
    } else {
      const std::string value = Value{saved_value(saved, type)}.setting();
      const bool shows_type =
          type.id == WEIR_BOOL || type.id == WEIR_INT64 ||
          (type.id == WEIR_STRING && value.find_first_not_of("0123456789+-. ") != std::string::npos &&
           !kit::is_among(weir::ascii_lower(value), {"true", "false"})) ||
          (type.id == WEIR_STRING && value.empty());
      if (shows_type && given->get("Description").empty()) {
        variable = value;
        continue;
      }
      variable["type"] = type.string();
      variable["value"] = value;
    }
    if (!given->get("Description").empty()) variable["description"] = given->get("Description");
  }
  return variables;
}

const Element* Package::find_variable(const std::string& reference) const {
  const auto among = [&reference](const std::vector<const Element*>& declared) -> const Element* {
    for (const Element* each : declared) {
      if (qualified_name(*each) == reference || bare_name(*each) == reference || has_id(*each, reference))
        return each;
    }
    return nullptr;
  };
  for (const Element* scope : std::views::reverse(scopes_)) {
    if (const Element* found = among(scope->all("Variable"));
        found != nullptr && found->get("Namespace") != "System")
      return found;
  }
  const Element* own = among(root.all("PackageParameter"));
  return own != nullptr ? own : among(project.parameters.all("Parameter"));
}

const Element& Package::require_variable(const std::string& reference) const {
  if (const Element* found = find_variable(reference)) return *found;
  throw Error("it uses '{}', which the package does not declare", reference)
      .hint("{}", reference.starts_with("$Project") ? "keep Project.params beside the package"
                                                    : "if a calling package has it, pass it as a parameter");
}

std::string Package::variable(const std::string& reference) {
  const Element& found = require_variable(reference);
  uses_project = uses_project || found.tag == "Parameter";
  return names_.at(qualified_name(found));
}

weir::Type Package::type_of(const std::string& reference) const {
  return type_of_declared(require_variable(reference));
}

Value Package::read(const std::string& reference) {
  if (find_variable(reference) == nullptr && (reference.starts_with("System::") || !has(reference, "::")))
    return {system_variable(reference.substr(reference.rfind(':') + 1)), true};
  return {'@' + variable(reference), true};
}

std::string Package::saved_text(const std::string& reference) const {
  return require_variable(reference).first("VariableValue").text;
}

std::optional<std::string> Package::constant(const std::string& reference) const {
  const Element* found = find_variable(reference);
  if (found == nullptr || !found->is("ReadOnly") || found->is("EvaluateAsExpression")) return std::nullopt;
  return found->first("VariableValue").text;
}

std::string Package::system_variable(const std::string& name) {
  if (kit::is_among(name, {"PackageName", "TaskName", "StartTime", "ContainerStartTime", "MachineName",
                           "UserName", "ErrorDescription", "SourceName"}))
    return "@[System::" + name + "]";
  if (name == "EventHandlerStartTime") return "@[System::ContainerStartTime]";
  if (name == "TaskID") return quote_text(scopes_.back()->get("DTSID"));
  if (event_source != nullptr && (name == "SourceID" || name == "SourceDescription"))
    return quote_text(event_source->get(name == "SourceID" ? "DTSID" : "Description"));
  const auto text = [this](const char* attribute) { return quote_text(root.get(attribute)); };
  const auto number = [this](const char* attribute, int otherwise) {
    return std::to_string(root.number(attribute, otherwise));
  };
  const std::map<std::string, std::string> values{
      {"ExecutionInstanceGUID",
       R"re(UPPER(REGEX_REPLACE(@[System::ExecutionId], "(.{8})(.{4})(.{4})(.{4})(.{4})", "{$1-$2-$3-$4-${5}00000000}")))re"},
      {"PackageID", text("DTSID")},
      {"VersionGUID", text("VersionGUID")},
      {"VersionComments", text("VersionComments")},
      {"CreatorName", text("CreatorName")},
      {"CreatorComputerName", text("CreatorComputerName")},
      {"CreationDate", "(DT_DBTIMESTAMP)" + quote_text(respell(root.get("CreationDate"), WEIR_TIMESTAMP))},
      {"VersionMajor", number("VersionMajor", 1)},
      {"VersionMinor", number("VersionMinor", 0)},
      {"VersionBuild", number("VersionBuild", 0)},
      {"LocaleID", number("LocaleID", 1033)},
      {"ServerExecutionID", "0L"},
      {"ErrorCode", "-1"},
      {"InteractiveMode", "FALSE"},
      {"OfflineMode", "FALSE"}};
  if (!values.contains(name))
    throw Error("it uses '{}', which is neither its own variable nor one that weir has", name);
  if (name == "ErrorCode")
    note("System::ErrorCode is always -1. System::ErrorKind tells kinds of error apart.");
  if (name == "ServerExecutionID")
    note(
        "System::ServerExecutionID is 0, as it is outside SSIS's catalog. System::ExecutionId names the "
        "run.");
  std::string& own = names_["System::" + name];
  if (own.empty()) own = new_name(name);
  system_variables[own]["expression"] = values.at(name);
  return '@' + own;
}

// One that holds a password becomes a parameter.
std::string Package::literal(const std::string& quoted, std::string_view target) {
  const std::string text =
      replaced(replaced(quoted.substr(1, quoted.size() - 2), R"(\")", "\""), R"(\\)", "\\");
  if (!seems_secret(std::string(target), text)) return quoted;
  return secret(scopes_.back()->name() + "_secret", text, "A text with a password, from an expression").text;
}

std::string Package::expression(std::string_view text, const ColumnNames& column, std::string_view target) {
  text = weir::trim(text);
  std::string out;
  for (size_t at = 0, end = 0; at < text.size(); at = end) {
    const std::string_view rest = text.substr(at);
    const auto inside = [&](size_t before, size_t after) {
      return std::string(text.substr(at + before, end - at - before - after));
    };
    if (rest.starts_with('"')) {
      end = end_of_string(text, at);
      out += literal(inside(0, 0), end - at == text.size() ? target : "");
    } else if (rest.starts_with('@')) {
      const bool has_brackets = rest.starts_with("@[");
      end = has_brackets ? end_of(text, at, "]") : end_of_word(text, at + 1);
      out += read(has_brackets ? inside(2, 1) : inside(1, 0)).text;
    } else if (rest.starts_with('#') && column) {
      const bool has_braces = rest.starts_with("#{");
      end = has_braces ? end_of(text, at, has(rest, ".Columns[") ? "]}" : "}") : end_of_word(text, at + 1);
      out += quote_column(column(has_braces ? inside(2, 1) : inside(1, 0)));
    } else if (rest.starts_with('[')) {
      // A data flow saves a function's name in brackets.
      end = end_of(text, at, "]");
      out += text.substr(end).starts_with('(') ? inside(1, 1) : inside(0, 0);
    } else {
      end = at + 1;
      if (!has(" \t\r\n", rest.substr(0, 1))) out += rest[0];
      if (has(" \t\r\n", rest.substr(0, 1)) && !out.ends_with(' ')) out += ' ';
    }
  }
  return out;
}

Yaml Package::assignment(const std::string& text) {
  const size_t sign = text.find('=');
  const std::string target(weir::trim(
      text.substr(0, sign > 0 && sign != std::string::npos && text[sign - 1] == ':' ? sign - 1 : sign)));
  if (sign == std::string::npos || !target.starts_with('@') || text[sign + 1] == '=')
    throw Error("the expression {} sets no variable", text).hint("remove it");
  const std::string reference =
      target.starts_with("@[") ? target.substr(2, target.size() - 3) : target.substr(1);
  Yaml set;
  if (require_variable(reference).is("EvaluateAsExpression")) {
    note(format("It set {} to no effect, as that variable has an expression.", reference));
  } else {
    set[variable(reference)] = expression(text.substr(sign + 1));
  }
  return set;
}

Value Package::property(const Element& owner, const std::string& name, std::string saved) {
  owner.asked.insert('=' + name);
  const auto found = owner.expressions.find(name);
  return found == owner.expressions.end() ? Value{std::move(saved)}
                                          : Value{expression(found->second, {}, name), true};
}

Value Package::path(const Value& windows_path) {
  if (windows_path.is_expression) {
    const std::string start =
        options.is_for_running ? ", " + quote_text(std::filesystem::current_path()) : "";
    return {format("LOCAL_PATH({}{})", windows_path.text, start), true};
  }
  if (windows_path.is_empty()) throw Error("a path is empty").hint("give it");
  const std::optional<std::string> local = options.paths.localise(windows_path.text);
  if (local)
    return {options.is_for_running && !local->starts_with('/')
                ? std::filesystem::current_path().string() + '/' + *local
                : *local};
  note(format("No --map covers {}, so a run needs WEIR_PATH_MAP.", windows_path.text));
  return windows_path.within("LOCAL_PATH({})");
}

std::string Package::where() const {
  Texts names;
  for (size_t i = 1; i < scopes_.size(); ++i)
    names.push_back(scopes_[i]->get("EventName", scopes_[i]->name()));
  return weir::join(names, "/");
}

bool Package::is_disabled() const {
  return std::ranges::any_of(scopes_, [](const Element* scope) {
    return scope->is("Disabled") && !scope->expressions.contains("Disable");
  });
}

void Package::note(std::string what) {
  const bool is_known =
      std::ranges::any_of(result_.notes, [&](const Finding& other) { return other.what == what; });
  if (!is_known) result_.notes.push_back({where(), std::move(what)});
}

Yaml Package::unconverted(const Element* original, const Error& reason, Texts columns) {
  Finding finding{where(), reason.message(), reason.advice(), "", {}, std::move(columns)};
  if (original != nullptr) {
    const std::string base =
        format("unconverted/{}/{}", stem_of(result_.file), plain_name(where()).substr(0, 180));
    finding.source = base + ".xml";
    for (int number = 2; conversion_.files.contains(finding.source); ++number)
      finding.source = format("{}.{}.xml", base, number);
    conversion_.files[finding.source] = original->source();
    original->walk([&](const Element& item) {
      if (item.tag == "ProjectItem" && stem_of(item.get("Name")) == "ScriptMain")
        conversion_
            .files[replaced(finding.source, ".xml", item.get("Name").ends_with(".vb") ? ".vb" : ".cs")] =
            item.text;
    });
    std::set<std::string> used;
    each_text_within(*original, [&](const std::string& text) {
      for (const auto& [qualified, name] : names_) {
        const size_t at = text.find(qualified);
        if (at != std::string::npos && !is_letter(text[at + qualified.size()])) used.insert(name);
      }
    });
    finding.variables.assign(used.begin(), used.end());
  }
  Yaml step;
  step["type"] = "unconverted";
  step["reason"] = Value{finding.what}.setting();
  if (!finding.advice.empty()) step["advice"] = Value{finding.advice}.setting();
  if (!finding.source.empty()) step["source"] = finding.source;
  if (!finding.variables.empty()) step["variables_used"] = finding.variables;
  if (!finding.columns.empty()) step["columns"] = finding.columns;
  if (is_disabled()) step["was_disabled"] = "true";
  if (is_disabled()) finding.what = "It is disabled, and was not converted: " + finding.what + '.';
  (is_disabled() ? result_.notes : result_.unconverted).push_back(std::move(finding));
  return step;
}

void Package::require_all_used(const Element& owner, const Element& data) {
  for (const auto& [name, text] : owner.expressions) {
    if (!owner.asked.contains('=' + name) && name != "Description")
      throw Error("an expression sets its {}, which is fixed in weir", name)
          .hint("write a step for each case, with `if`");
  }
  for (const auto& [name, value] : data.attributes) {
    if (!data.asked.contains(name) && !value.empty()) throw Error("its setting {} has no equal", name);
  }
}

// The designer fills it in with the type's name, or with what the type does.
std::string Package::description_of(const Element& part) const {
  const std::string text(weir::trim(part.get("Description", part.get("description"))));
  const std::string type = weir::split(part.get("contactInfo") + ';', ';').at(0);
  const bool is_stock =
      text == part.name() || text.ends_with(" Task") || text.ends_with(" Container") ||
      (part.tag == "component" &&
       (text == type || text.size() > 90 || text.ends_with(" Source") || text.ends_with(" Destination")));
  return is_stock ? "" : text;
}

std::string Package::annotations_of(const Element& part) const {
  const auto found = annotations_.find(part.get("refId", "-"));
  return found == annotations_.end() ? "" : found->second;
}

}  // namespace ssis
