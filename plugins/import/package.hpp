// What every part of one package's conversion shares: its names, its expressions and its findings.
#pragma once

#include <weir/value.hpp>

#include "conversion.hpp"
#include "yaml.hpp"

#include <functional>

namespace ssis {

// A property's value: a constant, or an expression in weir's spelling.
struct Value {
  std::string text;
  bool is_expression = false;

  std::string expression() const;
  // For a setting that may hold ${{ }}.
  std::string setting() const;
  // The expression `pattern`, with this in each {}.
  Value within(std::string_view pattern) const;
  Value operator+(std::string_view suffix) const;
  bool is_empty() const { return text.empty(); }
};

class Package {
 public:
  // The part that is being converted, and the variables that it brings.
  class Scope {
   public:
    Scope(Package& package, const Element& part);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { package_.scopes_.pop_back(); }

   private:
    Package& package_;
  };

  // With an empty `given_root`, it is the file that a project's packages include.
  Package(const Project& given_project, const Element& given_root, const Options& given_options,
          Conversion& conversion, Converted& result);

  // The declarations of the package's own parameters, or the project's.
  void declare_parameters();
  Yaml variables_of(const Element& part);

  // weir's name and type for a variable or parameter, such as User::N or N.
  std::string variable(const std::string& reference);
  weir::Type type_of(const std::string& reference) const;
  Value read(const std::string& reference);
  // Its value, if nothing can change that.
  std::optional<std::string> constant(const std::string& reference) const;
  std::string saved_text(const std::string& reference) const;
  std::string new_name(const std::string& wanted);
  // Declares a parameter that each run must be given. `known` is what the package was saved with.
  Value secret(const std::string& wanted, const std::string& known, const std::string& description);

  // `column` gives the name for a lineage id. `target` names what it sets.
  using ColumnNames = std::function<std::string(const std::string&)>;
  std::string expression(std::string_view text, const ColumnNames& column = {}, std::string_view target = "");
  // VARIABLE: EXPRESSION for "@name = ...".
  Yaml assignment(const std::string& text);
  // `saved`, unless the owner has an expression for the property.
  Value property(const Element& owner, const std::string& name, std::string saved);
  Value path(const Value& windows_path);

  void note(std::string what);
  void note_call(const std::string& file) {
    if (!is_disabled()) result_.calls.push_back(file);
  }
  // Records a finding, saves the original, and gives the settings of the step that stands in for it.
  Yaml unconverted(const Element* original, const Error& reason, Texts columns = {});
  // Throws if an expression, or a setting of `data`, has not been asked for.
  static void require_all_used(const Element& owner, const Element& data = {});
  std::string description_of(const Element& part) const;
  std::string annotations_of(const Element& part) const;

  bool is_disabled() const;
  const std::vector<const Element*>& scopes() const { return scopes_; }

  const Project& project;
  const Element& root;
  const Options& options;
  Yaml parameters;
  Yaml system_variables;  // those that weir lacks, as the package's own
  Yaml connections;
  const Element* event_source = nullptr;  // within a handler
  bool uses_project = false;
  bool reads_file = false;  // the task that is being converted
  bool searches_for_backslashes = false;

 private:
  const Element* find_variable(const std::string& reference) const;
  const Element& require_variable(const std::string& reference) const;
  std::string system_variable(const std::string& name);
  std::string literal(const std::string& quoted, std::string_view target);
  void declare_secret(const std::string& name, const std::string& known);
  std::string saved_value(const std::string& text, weir::Type type) const;
  std::string where() const;

  Conversion& conversion_;
  Converted& result_;
  std::vector<const Element*> scopes_;
  std::map<std::string, std::string> names_;  // by qualified name
  std::set<std::string> taken_;
  std::map<std::string, std::string> annotations_;  // by the refId of what they are in
};

// As an expression spells each.
std::string quote_text(const std::string& text);
std::string quote_column(const std::string& name);

// Letters, digits and underscores.
std::string plain_name(std::string_view name);

}  // namespace ssis
