#include "tasks.hpp"

#include <weir/kit/sql_text.hpp>

#include "connection_string.hpp"
#include "connections.hpp"

namespace ssis {

namespace {

Yaml of_type(const char* type) {
  Yaml task;
  task["type"] = type;
  return task;
}

Yaml convert_expression(Package& package, const Element& task) {
  Yaml out = of_type("expression");
  out["set"] = package.assignment(task.data().get("Expression"));
  if (out["set"].is_set()) return out;
  out = of_type("sequence");
  out["tasks"] = Texts();
  return out;
}

// `side` is Source or Destination.
Value file_system_path(Package& package, const Element& task, const std::string& side, bool& may_be_folder) {
  const Element& data = task.data();
  const std::string reference = data.get("Task" + side + "Path");
  may_be_folder = data.is("TaskIs" + side + "Variable");
  if (may_be_folder) return package.path(package.read(reference));
  const Element& manager = require_manager(package, reference, "FILE");
  may_be_folder = manager.data().number("FileUsageType") >= 2;
  return package.path(path_of(package, manager));
}

Yaml convert_file_system(Package& package, const Element& task) {
  const std::map<std::string, const char*> operations{{"CopyFile", "copy"},
                                                      {"MoveFile", "move"},
                                                      {"RenameFile", "move"},
                                                      {"DeleteFile", "delete"},
                                                      {"CopyDirectory", "copy"},
                                                      {"MoveDirectory", "move"},
                                                      {"DeleteDirectory", "delete"},
                                                      {"CreateDirectory", "create_directory"},
                                                      {"DeleteDirectoryContent", "clear_directory"},
                                                      {"SetAttributes", "set_attributes"}};
  const Element& data = task.data();
  const std::string operation = data.get("TaskOperationType", "CopyFile");
  if (!operations.contains(operation)) throw Error("its operation {} is not known", operation);
  Yaml out = of_type("file_system");
  package.reads_file = true;
  out["operation"] = operations.at(operation);
  bool may_be_folder = false;
  const Value source = file_system_path(package, task, "Source", may_be_folder);
  out["source"] = source.setting();
  // A folder there must not go with all that is in it.
  if (operation == "DeleteFile") out["if"] = source.within("FILE_EXISTS({})").text;
  if (operation == "SetAttributes")
    out["read_only"] = has(data.get("TaskFileAttributes"), "ReadOnly") ? "true" : "false";
  if (kit::is_among(operations.at(operation), {"copy", "move"})) {
    Value destination = file_system_path(package, task, "Destination", may_be_folder);
    // Here the contents go into the destination, and not the folder.
    if (operation.ends_with("Directory")) {
      destination = destination.is_expression
                        ? destination.within(R"(REGEX_REPLACE({}, "/+$", ""))")
                        : Value{destination.text.substr(0, destination.text.find_last_not_of('/') + 1)};
    }
    if (operation == "MoveFile") destination = destination + "/";
    if (operation == "CopyFile" && may_be_folder)
      destination = data.is("TaskIsDestinationVariable")
                        ? destination.within(R"({} + (FOLDER_EXISTS({}) ? "/" : ""))")
                        : destination + "/";
    out["destination"] = destination.setting();
    if (data.is("TaskOverwriteDestFile")) out["if_exists"] = "overwrite";
  }
  return out;
}

Yaml convert_process(Package& package, const Element& task) {
  const Element& data = task.data();
  Yaml out = of_type("execute_process");
  const Value program = package.property(task, "Executable", data.get("Executable"));
  const bool has_folder = program.is_expression || file_name_of(program.text) != program.text;
  out["command"] = Texts{(has_folder ? package.path(program) : program).setting()};
  package.note(format("It runs {}, which must exist here. Paths in its arguments are not mapped.",
                      data.get("Executable")));
  const Value arguments = package.property(task, "Arguments", data.get("Arguments"));
  if (!arguments.is_empty()) out["arguments"] = arguments.setting();
  const Value folder = package.property(task, "WorkingDirectory", data.get("WorkingDirectory"));
  if (!folder.is_empty()) out["working_directory"] = package.path(folder).setting();
  if (const std::string input = data.get("StandardInputVariable"); !input.empty())
    out["stdin"] = package.read(input).setting();
  for (const auto& [attribute, key] :
       {std::pair("StandardOutputVariable", "stdout_into"), {"StandardErrorVariable", "stderr_into"}}) {
    if (!data.get(attribute).empty()) out[key] = package.variable(data.get(attribute));
  }
  if (!task.get("ExecValueVariable").empty())
    out["exit_code_into"] = package.variable(task.get("ExecValueVariable"));
  if (data.number("SuccessValue") != 0) out["success_codes"] = data.get("SuccessValue");
  if (!data.is("FailTaskIfReturnCodeIsNotSuccessValue", true))
    package.note("SSIS ignored the program's exit code. List those that are harmless in success_codes.");
  if (data.number("TimeOut") > 0) out["timeout"] = format("{}s", data.number("TimeOut"));
  for (const char* harmless : {"RequireFullFileName", "WindowStyle", "TerminateAfterTimeout"})
    data.get(harmless);
  Package::require_all_used(task, data);
  return out;
}

Yaml convert_call(Package& package, const Element& task) {
  const Element& data = task.data();
  const Element* file = find_connection(package.project, package.root, data.first("Connection").text);
  if (file != nullptr && file->get("CreationName") != "FILE")
    throw Error("it calls a package that SQL Server keeps")
        .hint("export that package, import it, and call its file");
  const Value called = file != nullptr
                           ? path_of(package, *file)
                           : package.property(task, "PackageName", data.first("PackageName").text);
  const Project::Package* child = package.project.find(file_name_of(called.text));
  Yaml out = of_type("execute_package");
  if (called.is_expression) {
    out["package"] = (called.within(R"(FILE_STEM(REPLACE({}, "\\", "/")))") + ".yaml").setting();
    package.note("An expression names the package that it calls. Import each of those into the same folder.");
  } else {
    out["package"] = Value{stem_of(child != nullptr ? child->file : called.text) + ".yaml"}.setting();
    package.note_call(out["package"].text());
    if (child == nullptr)
      package.note(format("{} is not beside the package. Import it into the same folder.", called.text));
  }
  // SSIS checks a package only when it is called.
  out["delay_validation"] = "true";
  for (const Element* given : data.all("ParameterAssignment")) {
    const std::string name = given->first("ParameterName").text;
    const auto is_shared = [&name](const Element* shared) { return shared->get("Name") == name; };
    const std::vector<const Element*> shared = package.project.parameters.all("Parameter");
    out["parameters"][plain_name((std::ranges::any_of(shared, is_shared) ? "Package_" : "") + name)] =
        package.read(given->first("BindedVariableOrParameterName").text).setting();
  }
  if (child == nullptr || !child->root.is("EnableConfig")) return out;
  for (const Element* wanted : child->root.all("Configuration")) {
    if (is_from_parent(*wanted))
      out["parameters"][parent_parameter(*wanted)] =
          package.read(wanted->get("ConfigurationString")).setting();
  }
  return out;
}

Yaml list_of(const Value& text, char separator, const std::function<Value(const Value&)>& each) {
  if (text.is_expression) return each(text).setting();
  Yaml list;
  for (const std::string& entry : weir::split(text.text, separator)) {
    if (!weir::trim(entry).empty()) list.push(each({std::string(weir::trim(entry))}).setting());
  }
  return list;
}

Yaml convert_mail(Package& package, const Element& task) {
  const Element& data = task.data();
  const Element& manager = require_manager(package, data.get("SMTPServer"), "SMTP");
  const ConnectionString saved(manager.data().get("ConnectionString"));
  const Value server = package.property(manager, "SmtpServer", saved.get({"smtpserver"}));
  Package::require_all_used(manager);
  Yaml out = of_type("send_mail");
  out["url"] = "smtp://" + server.setting() + (has(server.text, ":") ? "" : ":25");
  if (!same_name(saved.get({"enablessl"}), "true")) out["tls"] = "none";
  if (same_name(saved.get({"usewindowsauthentication"}), "true"))
    package.note("The mail server was given a Windows login. Set user and password.");
  out["from"] = package.property(task, "FromLine", data.get("From")).setting();
  for (const std::string line : {"To", "CC", "BCC"}) {
    const Value addresses = package.property(task, line + "Line", data.get(line));
    if (addresses.is_expression)
      package.note("An expression gives the mail's recipients. It must give one address.");
    out[weir::ascii_lower(line)] = list_of(addresses, ';', [](const Value& address) { return address; });
  }
  out["subject"] = package.property(task, "Subject", data.get("Subject")).setting();
  Value body = package.property(task, "MessageSource", data.get("MessageSource"));
  const std::string source = data.get("MessageSourceType", "DirectInput");
  if (source == "FileConnection") throw Error("its text is in a file").hint("attach the file");
  if (source == "Variable") body = package.read(body.text);
  out["body"] = body.setting();
  out["attachments"] = list_of(package.property(task, "FileAttachments", data.get("FileAttachments")), '|',
                               [&package](const Value& file) { return package.path(file); });
  data.get("Priority");
  Package::require_all_used(task, data);
  return out;
}

}  // namespace

std::string kind_of(const Element& task) {
  const std::string given = task.get("ExecutableType", task.get("CreationName"));
  if (task.data().tag == "pipeline" || has(given, "Pipeline")) return "Pipeline";
  if (task.data().tag == "ExecutePackageTask") return "ExecutePackageTask";
  return class_name(given);
}

std::string class_name(const std::string& given) {
  Texts parts = weir::split(given.substr(0, given.find(',')) + '.', '.');
  std::erase_if(parts, [](const std::string& part) {
    return part.find_first_not_of("0123456789") == std::string::npos;
  });
  return parts.empty() ? "" : parts.back();
}

bool is_from_parent(const Element& configuration) { return configuration.number("ConfigurationType") == 0; }

std::string parent_parameter(const Element& configuration) {
  const std::string variable = configuration.get("ConfigurationString");
  return plain_name("parent_" + variable.substr(variable.rfind(':') + 1));
}

Yaml convert_task(Package& package, const Element& task) {
  const std::map<std::string, Yaml (*)(Package&, const Element&)> converters{
      {"Pipeline", convert_flow},
      {"ExecuteSQLTask", convert_sql_task},
      {"BulkInsertTask", convert_bulk_insert},
      {"ExpressionTask", convert_expression},
      {"FileSystemTask", convert_file_system},
      {"ExecuteProcess", convert_process},
      {"ExecutePackageTask", convert_call},
      {"SendMailTask", convert_mail}};
  const std::map<std::string, const char*> stand_ins{{"ScriptTask", "script"},
                                                     {"ActiveXScriptTask", "script"},
                                                     {"FtpTask", "transfer"},
                                                     {"XMLTask", "xml"},
                                                     {"WebServiceTask", "http"}};
  const std::string kind = kind_of(task);
  if (!converters.contains(kind)) {
    const bool is_script = kind == "ScriptTask";
    throw(is_script ? Error("it is a .NET script") : Error("it is a {}", kind))
        .hint("write it as a task of the type {}",
              stand_ins.contains(kind) ? stand_ins.at(kind) : "script or execute_process");
  }
  Yaml out = converters.at(kind)(package, task);
  Package::require_all_used(task);
  return out;
}

}  // namespace ssis
