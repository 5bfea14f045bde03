#include "connections.hpp"

#include "connection_string.hpp"

namespace ssis {

namespace {

// Nothing tells which driver would serve.
Value ask_for_string(Package& package, const std::string& name, const std::string& why) {
  package.note(format("{}, so a run must be given its ODBC connection string.", why));
  return package.secret(name + "_connection", "", "The ODBC connection string of " + name);
}

bool is_for_sql_server(const std::string& kind) {
  return !kind.starts_with("ADO.NET") || has(kind, "SqlClient") || has(kind, "OleDb") || has(kind, "Odbc") ||
         kind == "ADO.NET:SQL";
}

}  // namespace

bool is_database(const Element& manager) {
  const std::string kind = manager.get("CreationName");
  return kind == "OLEDB" || kind == "ODBC" || kind.starts_with("ADO") || kind == "ORACLE";
}

void declare_database(Package& package, const Element& manager) {
  const std::string name = manager.name();
  const std::string kind = manager.get("CreationName");
  ConnectionString saved(manager.data().get("ConnectionString"));
  const Element& kept_password = manager.data().first("Password");
  std::string known_password = saved.take_password();
  if (known_password.empty() && !kept_password.is("Encrypted") && kept_password.get("Salt").empty())
    known_password = kept_password.text;

  Yaml connection;
  connection["type"] = "odbc";
  const Value whole = package.property(manager, "ConnectionString", saved.text());
  Texts arguments{whole.expression()};
  for (const auto& [property, key] : {std::pair("ServerName", "Data Source"),
                                      {"InitialCatalog", "Initial Catalog"},
                                      {"UserName", "User ID"}}) {
    const Value part = package.property(manager, property, "");
    if (part.is_expression) arguments.push_back(format("\"{}\", {}", key, part.text));
  }
  Value password = package.property(manager, "Password", "");
  const bool is_saved_as_odbc = !saved.get({"driver", "dsn"}).empty();
  if (!is_saved_as_odbc && (!saved.has_odbc_equal() || !is_for_sql_server(kind) || kind == "ORACLE")) {
    connection["connection_string"] =
        ask_for_string(package, name, format("'{}' is not a connection to SQL Server", name)).setting();
  } else {
    const bool is_built = whole.is_expression || arguments.size() > 1;
    connection["connection_string"] =
        (is_built ? Value{"ODBC_STRING(" + weir::join(arguments) + ")", true} : Value{saved.for_odbc()})
            .setting();
    const bool logs_in = !ConnectionString(saved.for_odbc()).get({"uid"}).empty() || !known_password.empty();
    if (logs_in && !password.is_expression && !whole.is_expression)
      password = package.secret(name + "_password", known_password, "The password of " + name);
    if (password.is_expression) connection["password"] = password.setting();
  }
  if (manager.data().is("Retain")) connection["retain_same_connection"] = "true";
  if (manager.is("DelayValidation")) connection["delay_validation"] = "true";
  if (!manager.get("Description").empty()) connection["description"] = manager.get("Description");
  package.connections[name] = connection;
  Package::require_all_used(manager);
}

const Element& require_manager(Package& package, std::string_view reference, std::string_view kind) {
  const Element* manager = find_connection(package.project, package.root, std::string(reference));
  if (manager == nullptr)
    throw Error("its connection manager {} is not in the package or beside it", reference)
        .hint("keep the project's .conmgr files beside the package");
  if (!manager->get("CreationName").ends_with(kind))
    throw Error("its connection manager '{}' is of the kind {}", manager->name(),
                manager->get("CreationName"));
  return *manager;
}

std::string database_name(Package& package, const std::string& reference) {
  const Element* manager = find_connection(package.project, package.root, reference);
  if (manager == nullptr && !reference.empty()) {
    // Only its string is unknown.
    const size_t bracket = reference.find('[');
    std::string name = bracket == std::string::npos
                           ? "connection_" + reference.substr(1, 8)
                           : reference.substr(bracket + 1, reference.size() - bracket - 2);
    if (package.connections[name].is_set()) return name;
    const Value text = ask_for_string(
        package, name, format("The connection manager of '{}' is not beside the package", name));
    package.connections[name]["type"] = "odbc";
    package.connections[name]["connection_string"] = text.setting();
    return name;
  }
  if (manager == nullptr || !is_database(*manager)) throw Error("its connection is not to a database");
  package.uses_project = package.uses_project || manager->document != package.root.document;
  return manager->name();
}

Value path_of(Package& package, const Element& manager) {
  Value path = package.property(manager, "ConnectionString", manager.data().get("ConnectionString"));
  Package::require_all_used(manager);
  return path;
}

Value table_name(const Value& given) {
  if (given.is_expression) return given.within(R"re(REGEX_REPLACE({}, "[\\[\\]\"]", ""))re");
  std::string name;
  size_t dots = 0;
  char closing = '\0';
  for (const char letter : weir::trim(given.text)) {
    if (letter == '.' && (closing != '\0' || ++dots > 1))
      throw Error("the table {} has more than a schema and a name, or a dot in one", given.text)
          .hint("connect to its database, or use a view");
    if (closing == '\0' && (letter == '[' || letter == '"')) {
      closing = letter == '[' ? ']' : letter;
    } else if (letter == closing) {
      closing = '\0';
    } else {
      name += letter;
    }
  }
  return {name};
}

std::string manager_of(const Element& component) {
  const Element& connection = component.first("connection");
  const std::string named = connection.get("connectionManagerRefId");
  return has(named, "[") ? named : connection.get("connectionManagerID");
}

}  // namespace ssis
