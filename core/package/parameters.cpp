#include "core/package/parameters.hpp"

#include <weir/kit/print.hpp>
#include <weir/kit/spelling.hpp>

#include "core/output/secrets.hpp"
#include "core/package/variables.hpp"

#include <filesystem>

namespace weir::core {

namespace {

using Kind = YamlNode::Kind;

std::optional<std::string> from_command_line(const LoadRequest& request, const std::string& name) {
  std::optional<std::string> last;
  for (const std::string& assignment : request.parameters) {
    if (assignment.starts_with(name + "=")) last = assignment.substr(name.size() + 1);
  }
  return last;
}

bool is_argument(const LoadRequest& request, const std::string& name) {
  return request.arguments != nullptr && request.arguments->find(name) != nullptr;
}

class ParameterLoader {
 public:
  ParameterLoader(Variable& parameter, const LoadRequest& request, SettingsLoader& settings)
      : parameter_(parameter), request_(request), settings_(settings) {}

  void load(YamlNode& node, YamlNode* in_environment) {
    if (node.kind != Kind::map)
      throw Error("it is not declared in full").hint("write {}: {type: string, default: VALUE}", node.key);
    parameter_.is_sound = settings_.load(node, keys_of("parameter"), {}, format("parameter '{}'", node.key));
    parameter_.is_sensitive = flag(node, "sensitive");
    may_be_secret_ = parameter_.is_sensitive || node.find("sensitive") == nullptr;
    parameter_.is_required = flag(node, "required");
    parameter_.is_path = text_of(node, "type") == "path";
    if (const YamlNode* type = node.find("type"); type != nullptr && !parameter_.is_path)
      parameter_.value = Value(type_at(*type));

    YamlNode* fallback = node.find("default");
    for (YamlNode* source : {fallback, in_environment}) check(source);
    const YamlNode* source = in_environment != nullptr ? in_environment : fallback;
    if (is_argument(request_, node.key)) {
      parameter_.has_value = false;
      const YamlNode& argument = *request_.arguments->find(node.key);
      if (parameter_.is_sensitive && argument.is_constant) add_secret(argument.text);
    } else if (const std::optional<std::string> text = from_command_line(request_, node.key)) {
      try {
        set(*text, std::filesystem::current_path());
      } catch (Error& error) {
        throw error.hint("correct -p {}={}", node.key, *text);
      }
    } else {
      const bool is_secret = source != nullptr && source->kind == Kind::map;
      if (source != nullptr && source->kind != Kind::empty && !(is_secret && request_.offline))
        set(is_secret ? read_secret(*source) : source->text, source->place.document->folder);
      const bool is_given = (is_secret || in_environment != nullptr) && !parameter_.value.is_null();
      if (parameter_.is_required && !is_given && !request_.offline && request_.needs_parameters)
        throw missing(node.key);
    }
  }

 private:
  // Even one that this run does not use, since another will.
  void check(YamlNode* source) {
    if (source == nullptr || source->kind == Kind::empty) return;
    if (source->kind == Kind::map) {
      settings_.load_secret_source(*source);
      parameter_.is_sensitive = may_be_secret_;
      return;
    }
    require_kind(*source, Kind::scalar, format("'{}'", source->key));
    if (parameter_.is_sensitive) add_secret(source->text);
    if (has_template(source->text))
      throw Error("a parameter's value cannot hold ${{ }}").at(source).hint("use a variable, which may");
    value_at(*source, parameter_);
  }

  void set(const std::string& text, const std::string& folder) {
    if (parameter_.is_sensitive) add_secret(text);
    parameter_.value = value_from(text, parameter_, folder);
    if (parameter_.is_sensitive) add_secret(kit::to_text(parameter_.value));
  }

  Error missing(const std::string& name) const {
    Error error("it is required, and has no value");
    return settings_.package().caller == nullptr
               ? error.hint("give it with -p {}=VALUE, or in an --env file", name)
               : error.hint("give it under the 'parameters' of {}, or in an --env file",
                            settings_.package().caller->title());
  }

  Variable& parameter_;
  const LoadRequest& request_;
  SettingsLoader& settings_;
  bool may_be_secret_ = true;
};

std::vector<std::string> parameter_names(const Package& package) {
  std::vector<std::string> names;
  for (const Variable& variable : package.root().variables.all()) {
    if (variable.is_parameter) names.push_back(variable.name);
  }
  return names;
}

std::vector<std::string> connection_names(const Package& package) {
  std::vector<std::string> names;
  for (const auto& [name, connection] : package.connections) names.push_back(name);
  return names;
}

}  // namespace

Variables load_parameters(const Entries& declared, const Entries& environment, const LoadRequest& request,
                          SettingsLoader& settings) {
  Diagnostics& faults = settings.faults();
  const auto require_declared = [&](const std::string& name, Place place) {
    if (declared.contains(name)) return;
    std::vector<std::string> names;
    for (const auto& entry : declared) names.push_back(entry.first);
    faults.error(Error("{} has no parameter '{}'",
                       request.arguments == nullptr ? "the package" : format("'{}'", request.package), name)
                     .hint("{}", kit::suggest(name, names, "parameters")),
                 place);
  };
  for (const std::string& assignment : request.parameters) {
    const size_t equals = assignment.find('=');
    if (equals != std::string::npos) {
      require_declared(assignment.substr(0, equals), {});
    } else {
      faults.error(Error("-p {} has no value", assignment.substr(0, assignment.find_first_of(": ")))
                       .hint("write -p NAME=VALUE"));
    }
  }
  if (request.arguments != nullptr) {
    for (const YamlNode& argument : request.arguments->children)
      require_declared(argument.key, argument.key_place);
  }

  Variables parameters;
  for (const auto& [name, node] : declared) {
    Variable parameter{name};
    parameter.is_parameter = true;
    try {
      const auto replacement = environment.find(name);
      ParameterLoader(parameter, request, settings)
          .load(*node, replacement == environment.end() ? nullptr : replacement->second);
    } catch (Error& error) {
      faults.error(error.at(node).within(format("parameter '{}'", name)));
      parameter.is_sound = false;
    }
    parameters.add(std::move(parameter));
  }
  return parameters;
}

void check_environment_names(Package& package, const std::vector<const Package*>& related,
                             const LoadRequest& request) {
  for (const auto& [noun, names_in] :
       {std::pair("parameter", &parameter_names), {"connection", &connection_names}}) {
    const YamlNode* given =
        package.environment ? package.environment->root.find(format("{}s", noun)) : nullptr;
    if (given == nullptr || given->kind != Kind::map) continue;
    std::vector<std::string> kept = names_in(package);
    std::erase_if(kept, [&, are_parameters = names_in == &parameter_names](const std::string& name) {
      return given->find(name) != nullptr ||
             (are_parameters && (from_command_line(request, name) || is_argument(request, name)));
    });
    std::vector<std::string> unused;
    for (const YamlNode& entry : given->children) unused.push_back(entry.key);
    for (const Package* other : related) {
      for (const std::string& name : names_in(*other)) std::erase(unused, name);
    }
    if (kept.empty() || unused.empty()) continue;

    const auto slip = std::ranges::find_if(
        unused, [&](const std::string& name) { return kit::closest(name, kept).has_value(); });
    if (slip == unused.end()) {
      package.faults.warning(
          Error("{} does not use {}, and keeps its own {}", package.root().title(), join(unused), join(kept))
              .hint("if one of these {}s was meant for another, correct its name", noun),
          given->place);
    } else {
      const std::string meant = kit::closest(*slip, kept).value();
      package.faults.error(
          Error("{} has no {} '{}', and would keep its own '{}'", package.root().title(), noun, *slip, meant)
              .hint("did you mean '{}'? If both are meant, set both here", meant),
          given->find(*slip)->key_place);
    }
  }
}

}  // namespace weir::core
