#include <weir/kit/built_sql.hpp>

#include "connections.hpp"
#include "tasks.hpp"
#include "types.hpp"

namespace ssis {

namespace {

std::string fill_marks(const std::string& sql, const Texts& fillings) {
  const std::vector<std::string_view> parts = kit::split_at_marks(sql);
  if (parts.size() != fillings.size() + 1)
    throw Error("its SQL has {} ? marks, and {} parameters are mapped", parts.size() - 1, fillings.size());
  std::string filled(parts[0]);
  for (size_t i = 0; i < fillings.size(); ++i) filled.append(fillings[i]).append(parts[i + 1]);
  return filled;
}

using Bindings = std::vector<const Element*>;

std::string parameter_name(const Element& binding) {
  const std::string name = binding.get("ParameterName");
  return name.starts_with('@') ? name : '@' + name;
}

// ADO.NET names its parameters. Each use of one becomes a ?.
std::string to_marks(const std::string& sql, Bindings& bindings) {
  const Bindings named = std::exchange(bindings, {});
  const std::vector<bool> is_code = kit::find_code(sql);
  std::string marked;
  for (size_t at = 0; at < sql.size();) {
    size_t end = at + 1;
    while (sql[at] == '@' && is_code[at] && end < sql.size() &&
           (std::isalnum(static_cast<uint8_t>(sql[end])) != 0 || has("_@", sql.substr(end, 1))))
      ++end;
    const std::string word = sql.substr(at, end - at);
    const auto found = std::ranges::find_if(
        named, [&](const Element* each) { return same_name(parameter_name(*each), word); });
    // In "EXEC p @a = @a", the first is the procedure's own.
    const bool is_label =
        weir::trim(sql.substr(end, 8)).starts_with('=') && has(weir::ascii_lower(sql.substr(0, at)), "exec");
    if (found != named.end() && !is_label) bindings.push_back(*found);
    marked += found != named.end() && !is_label ? "?" : word;
    at = end;
  }
  return marked;
}

std::string call_of(const std::string& procedure, Bindings& bindings) {
  const auto returns = [](const Element* binding) {
    return binding->get("ParameterDirection") == "ReturnValue";
  };
  std::ranges::stable_partition(bindings, returns);
  Texts arguments;
  for (const Element* binding : bindings) {
    if (!returns(binding))
      arguments.push_back(parameter_name(*binding) + " = ?" +
                          (binding->get("ParameterDirection") == "Output" ? " OUTPUT" : ""));
  }
  return format("EXEC {}{} {}", arguments.size() < bindings.size() ? "? = " : "", procedure,
                weir::join(arguments));
}

class SqlTask {
 public:
  SqlTask(Package& package, const Element& task) : package_(package), task_(task), data_(task.data()) {}

  Yaml convert() {
    out_["type"] = "execute_sql";
    out_["connection"] = database_name(package_, data_.get("Connection"));
    Value sql = package_.property(task_, "SqlStatementSource", data_.get("SqlStatementSource"));
    const std::string source = data_.get("SqlStmtSourceType", "DirectInput");
    bindings_ = data_.all("ParameterBinding");
    if (source != "DirectInput" && sql.is_expression)
      throw Error("an expression chooses where its SQL is kept");
    if (source == "FileConnection") {
      if (!bindings_.empty())
        throw Error("the SQL in its file has parameters").hint("use sql_file, with ${{ x }} for each ?");
      out_["sql_file"] =
          package_.path(path_of(package_, require_manager(package_, sql.text, "FILE"))).setting();
    } else {
      if (source == "Variable") {
        const std::optional<std::string> constant = package_.constant(sql.text);
        sql = constant ? Value{*constant} : package_.read(sql.text);
      }
      bind(sql);
    }
    add_results();
    if (data_.number("TimeOut") > 0) out_["timeout"] = format("{}s", data_.number("TimeOut"));
    for (const char* harmless : {"BypassPrepare", "CodePage", "TypeConversionMode", "IsStoredProc"})
      data_.get(harmless);
    Package::require_all_used(task_, data_);
    return out_;
  }

 private:
  void put_in_order(Value& sql) {
    const Element* manager = find_connection(package_.project, package_.root, data_.get("Connection"));
    const bool has_names = manager != nullptr && manager->get("CreationName").starts_with("ADO.NET") &&
                           has(manager->get("CreationName"), "Sql");
    const bool is_call = data_.is("IsStoredProc");
    if (sql.is_expression && (is_call || (has_names && !bindings_.empty())))
      throw Error("an expression builds SQL that has named parameters");
    if (is_call || has_names) {
      sql.text = is_call             ? call_of(sql.text, bindings_)
                 : bindings_.empty() ? sql.text
                                     : to_marks(sql.text, bindings_);
      return;
    }
    // Others are taken in the order of the list.
    const auto number = [](const Element* binding) { return binding->number("ParameterName", -1); };
    if (std::ranges::all_of(bindings_, [&](const Element* binding) { return number(binding) >= 0; }))
      std::ranges::stable_sort(bindings_,
                               [&](const Element* a, const Element* b) { return number(a) < number(b); });
  }

  // An output parameter becomes a variable of Transact-SQL, which is selected at the end.
  void bind(Value sql) {
    put_in_order(sql);
    Texts marks;
    Texts arguments;
    Texts declarations;
    Texts results;
    for (const Element* binding : bindings_) {
      const std::string reference = binding->get("DtsVariableName");
      const bool is_input = binding->get("ParameterDirection", "Input") == "Input";
      if (is_input) arguments.push_back(package_.read(reference).text);
      marks.push_back(is_input ? "?" : "@weir_" + package_.variable(reference));
      if (is_input || outputs_[package_.variable(reference)].is_set()) continue;
      const std::string name = package_.variable(reference);
      declarations.push_back(format("{} {}", marks.back(), sql_server_name(package_.type_of(reference))));
      results.push_back(format("{} AS [{}]", marks.back(), name));
      outputs_[name] = name;
    }
    if (!results.empty()) {
      if (sql.is_expression || !data_.all("ResultBinding").empty())
        throw Error("it has output parameters, and {}",
                    sql.is_expression ? "its SQL is built at run time" : "a result set too")
            .hint("select them in the SQL, and read them with `into`");
      sql.text = format("DECLARE {};\n{}\n;SELECT {}", weir::join(declarations),
                        weir::trim(fill_marks(sql.text, marks)), weir::join(results));
    }
    out_.merge(bind_marks(sql, arguments));
  }

  void add_results() {
    out_["into"] = outputs_;
    const std::string kind = data_.get("ResultType", "ResultSetType_None");
    const Bindings results = data_.all("ResultBinding");
    if (kind == "ResultSetType_None" || results.empty()) return;
    if (kind == "ResultSetType_XML")
      throw Error("its result is XML")
          .hint("wrap the query as SELECT (... FOR XML ...) AS x, and read it with `into`");
    for (const Element* result : results) {
      const std::string variable = package_.variable(result->get("DtsVariableName"));
      const int64_t position = result->number("ResultName", -1);
      if (kind == "ResultSetType_Rowset") {
        out_["rows_into"] = variable;
      } else {
        out_["into"][variable] = position < 0 ? result->get("ResultName") : format("#{}", position + 1);
        out_["on_more_rows"] = "first";
      }
    }
  }

  Package& package_;
  const Element& task_;
  const Element& data_;
  Bindings bindings_;
  Yaml outputs_;
  Yaml out_;
};

// Such as "Comma {,}" or {CR}{LF}.
std::string terminator(std::string text) {
  if (text.ends_with('}') && !text.starts_with('{'))
    text = text.substr(text.find('{') + 1, 1) == "t" ? "\\t" : text.substr(text.find('{') + 1, 1);
  // The server reads \n as CR LF.
  text = replaced(replaced(replaced(text, "{CR}{LF}", "\\n"), "{LF}", "0x0a"), "{CR}", "0x0d");
  return '\'' + replaced(text, "'", "''") + '\'';
}

}  // namespace

Yaml bind_marks(const Value& sql, const Texts& arguments) {
  Yaml settings;
  if (sql.is_expression || has(sql.text, "${{")) {
    settings["sql_expression"] = sql.expression();
    if (!arguments.empty()) settings["arguments"] = arguments;
    return settings;
  }
  Texts gaps;
  for (const std::string& argument : arguments) gaps.push_back(Value{argument, true}.setting());
  const size_t first = sql.text.find_first_not_of(" \t\r\n");
  if (first == std::string::npos) throw Error("it has no SQL");
  settings["sql"] =
      fill_marks(sql.text.substr(first, sql.text.find_last_not_of(" \t\r\n") + 1 - first), gaps);
  return settings;
}

Yaml convert_sql_task(Package& package, const Element& task) { return SqlTask(package, task).convert(); }

// The server opens the file, so its path stays as it is.
Yaml convert_bulk_insert(Package& package, const Element& task) {
  const Element& data = task.data();
  Texts options{"FIELDTERMINATOR = " + terminator(data.get("FieldTerminator", "Tab {t}")),
                "ROWTERMINATOR = " + terminator(data.get("RowTerminator", "{CR}{LF}"))};
  for (const auto& [attribute, option] : {std::pair("FirstRow", "FIRSTROW"),
                                          {"LastRow", "LASTROW"},
                                          {"BatchSize", "BATCHSIZE"},
                                          {"MaximumErrors", "MAXERRORS"}}) {
    if (data.number(attribute) > 0) options.push_back(format("{} = {}", option, data.number(attribute)));
  }
  if (data.number("MaximumErrors") == 0) options.emplace_back("MAXERRORS = 0");
  for (const auto& [attribute, option] : {std::pair("CheckConstraints", "CHECK_CONSTRAINTS"),
                                          {"KeepNulls", "KEEPNULLS"},
                                          {"KeepIdentity", "KEEPIDENTITY"},
                                          {"TableLock", "TABLOCK"},
                                          {"FireTriggers", "FIRE_TRIGGERS"}}) {
    if (data.is(attribute, std::string_view(attribute) == "CheckConstraints")) options.emplace_back(option);
  }
  options.push_back(format("CODEPAGE = '{}'", data.get("CodePage", "RAW")));
  const Value file = path_of(package, require_manager(package, data.get("SourceConnectionName"), "FILE"));
  const std::string before = format("BULK INSERT {} FROM '", data.get("DestinationTableName"));
  const std::string after = format("' WITH ({})", weir::join(options));
  Yaml out;
  out["type"] = "execute_sql";
  out["connection"] = database_name(package, data.get("DestinationConnectionName"));
  out.merge(bind_marks(
      file.is_expression
          ? Value{format(R"({} + REPLACE({}, "'", "''"))", quote_text(before), file.text), true} + after
          : Value{before + replaced(file.text, "'", "''") + after},
      {}));
  Package::require_all_used(task, data);
  return out;
}

}  // namespace ssis
