#include <weir/kit/mysql_sql.hpp>

#include <weir/kit/print.hpp>
#include <weir/kit/server_text.hpp>
#include <weir/kit/utf8.hpp>

#include <charconv>

namespace weir::kit {

namespace {

// The columns of each unique index, by its name.
std::map<std::string, std::vector<std::string>> unique_keys(PlainConnection& connection,
                                                            std::string_view table) {
  std::map<std::string, std::vector<std::string>> keys;
  for (const auto& row : connection.run("show keys from " + quote_table(table, mysql_dialect))) {
    if (row[1] == "0") keys[row[2]].push_back(row[4]);
  }
  return keys;
}

std::vector<std::string> warnings(PlainConnection& connection) {
  std::vector<std::string> messages;
  for (const auto& row : connection.run("show warnings")) {
    const bool is_about_a_cut_value = is_among(row[1], {"1264", "1265", "1292", "1406"});
    // Deprecated syntax, and a statement that is unsafe to replicate as text.
    const bool is_harmless = is_among(row[1], {"1287", "1681", "3719", "1592"});
    if (row[0] == "Note" ? is_about_a_cut_value : !is_harmless) messages.push_back(printable(row[2]));
  }
  return messages;
}

// From a type such as enum('a','b''c').
std::set<std::string, std::less<>> members_of(std::string_view type) {
  std::set<std::string, std::less<>> members;
  for (size_t i = type.find('\''); i < type.size(); i = type.find('\'', i)) {
    std::string member;
    // A quote ends it, unless another follows.
    for (++i; type.at(i) != '\'' || type.at(++i) == '\''; ++i) {
      const bool is_escaped = type[i] == '\\';
      const char c = type.at(is_escaped ? ++i : i);
      member += !is_escaped ? c : c == 'n' ? '\n' : c == 'r' ? '\r' : c == '0' ? '\0' : c;
    }
    members.insert(std::move(member));
  }
  return members;
}

// The catalog has a ? for each character of four bytes.
std::string as_in_catalog(std::string_view text) {
  std::string shown;
  for (size_t i = 0; i < text.size();) {
    const bool is_long = static_cast<uint8_t>(text[i]) >= 0xF0;
    shown += is_long ? '?' : text[i];
    i += is_long ? 4 : 1;
  }
  return shown;
}

}  // namespace

std::string mysql_literal(std::string_view text) {
  return format("_utf8mb4 x'{}'", to_text(Value::from_bytes(WEIR_BYTES, text)));
}

std::string mysql_session_settings(int64_t lock_timeout) {
  return format(
      "set time_zone = '+00:00', sql_notes = 1, /*M! max_error_count = 1024, */ "
      "sql_select_limit = 18446744073709551615, net_write_timeout = 86400, innodb_lock_wait_timeout = {}, "
      "lock_wait_timeout = {}, sql_mode = concat(replace(replace(@@sql_mode, 'EMPTY_STRING_IS_NULL', ''), "
      "'NO_BACKSLASH_ESCAPES', ''), ',STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION')",
      lock_timeout, lock_timeout);
}

void keep_mysql_warnings(PlainConnection& connection) {
  if (connection.run("select @@max_error_count < 1024")[0][0] == "1")
    connection.run("set max_error_count = 1024");
}

std::string mysql_declaration(Type type, bool is_key) {
  constexpr uint32_t key_length = 255;
  // A row holds 65,535 bytes of varchar in all.
  constexpr uint32_t longest_varchar = 255;
  constexpr std::array<std::string_view, 4> integers{"tinyint", "smallint", "int", "bigint"};
  if (type.is_integer())
    return format("{}{}", integers[(type.id - WEIR_INT8) % 4], type.is_signed_integer() ? "" : " unsigned");
  switch (type.id) {
    case WEIR_BOOL: return "boolean";
    case WEIR_FLOAT32: return "float";
    case WEIR_FLOAT64: return "double";
    case WEIR_TIME: return "time(6)";
    case WEIR_TIMESTAMP:
    case WEIR_TIMESTAMPTZ: return "datetime(6)";
    case WEIR_TIMESTAMP7: return "varchar(27)";
    case WEIR_UUID: return "char(36)";
    case WEIR_BYTES: return is_key ? format("varbinary({})", key_length) : "longblob";
    case WEIR_STRING: {
      const uint32_t length = is_key && type.length == 0 ? key_length : type.length;
      const bool is_long = length == 0 || (length > longest_varchar && !is_key);
      return format("{} character set utf8mb4 collate utf8mb4_bin",
                    is_long ? "longtext" : format("varchar({})", length));
    }
    default: return type.string();
  }
}

void require_mysql_rollback(PlainConnection& connection, std::string_view table) {
  const size_t dot = table.find('.');
  const PlainConnection::Rows engines = connection.run(
      format("select engine from information_schema.tables where table_schema = {} and table_name = {}",
             dot == std::string_view::npos ? "database()" : mysql_literal(table.substr(0, dot)),
             mysql_literal(table.substr(dot + 1))));
  std::string engine = engines.empty() ? "" : engines[0][0];
  if (engines.empty()) {  // a temporary table
    constexpr std::string_view before = "\n) ENGINE=";
    const std::string text = connection.run("show create table " + quote_table(table, mysql_dialect))[0][1];
    if (const size_t start = text.find(before); start != std::string::npos)
      engine = split(text.substr(start + before.size()), ' ')[0];
  }
  if (engine.empty() || engine == "InnoDB") return;
  for (const auto& row : connection.run("show engines")) {
    if (row[0] == engine && row[3] == "YES") return;
  }
  throw Error("the table '{}' has the engine {}, which ignores rollback", table, engine)
      .hint("convert it: alter table {} engine = InnoDB", quote_table(table, mysql_dialect));
}

std::optional<std::string> mysql_durability_gap(PlainConnection& connection) {
  const std::string setting = connection.run("select @@innodb_flush_log_at_trx_commit")[0][0];
  if (setting == "1" || setting == "3") return std::nullopt;
  return format("the server's innodb_flush_log_at_trx_commit is {}, so a crash could take back its part",
                setting);
}

void require_mysql_durability(PlainConnection& connection) {
  if (const std::optional<std::string> gap = mysql_durability_gap(connection))
    throw Error("{}", *gap).hint("set it to 1, or keep files and other databases out of the transaction");
}

std::vector<std::string> mysql_primary_key(PlainConnection& connection, std::string_view table) {
  return unique_keys(connection, table)["PRIMARY"];
}

std::string mysql_upsert_clause(PlainConnection& connection, const Table& table) {
  const auto indexes = unique_keys(connection, table.name);
  if (std::ranges::none_of(indexes, [&](const auto& index) {
        return std::is_permutation(index.second.begin(), index.second.end(), table.keys.begin(),
                                   table.keys.end());
      })) {
    throw Error("the table '{}' has no primary key or unique index on just ({})", table.name,
                join(table.keys))
        .hint("add one, or choose other keys");
  }
  // The server would update whichever row is in the way of any unique index, in that index's collation.
  std::vector<std::string> same;
  for (const std::string& key : table.keys) {
    const std::string name = quote_name(key, mysql_dialect);
    same.push_back(format("{} = values({}) and cast({} as binary) = cast(values({}) as binary)", name, name,
                          name, name));
  }
  const std::string first = quote_name(table.keys[0], mysql_dialect);
  std::vector<std::string> changes{format("{} = if({} or (select 1 union all select 2), {}, {})", first,
                                          join(same, " and "), first, first)};
  for (const std::string& name : changed_columns(table, mysql_dialect))
    changes.push_back(format("{} = values({})", name, name));
  return " on duplicate key update " + join(changes);
}

Error upsert_clash() {
  return Error(
             "Duplicate entry: a unique index takes the row for another, whose keys are not exactly the same")
      .of_kind(WEIR_PROBLEM_DATA)
      .hint("look at the table's other unique indexes, and at the keys' letter case and trailing spaces");
}

void require_mysql_undoable(PlainConnection& connection) {
  connection.run("savepoint weir_check");
  connection.run("rollback to weir_check");
  for (const auto& row : connection.run("show warnings")) {
    if (row[1] != "1196") continue;
    throw Error(
        "a table whose engine ignores rollback has been changed within the transaction, and stays changed")
        .hint("convert it: alter table NAME engine = InnoDB; or change it outside the transaction");
  }
}

bool runs_mysql_routine(const SqlStatement& statement) {
  return is_among(statement.word(0), {"call", "execute", "begin"}) && !statement.controls_transaction;
}

MysqlColumn::MysqlColumn(std::string_view type) : type_(type) {
  const std::string_view name = type.substr(0, type.find('('));
  if (name == "enum" || name == "set") {
    kind_ = name == "enum" ? Kind::enumeration : Kind::set;
    members_ = members_of(type);
    return;
  }
  if (type == "year" || type == "year(4)") kind_ = Kind::year;
  if (name == "binary") kind_ = Kind::binary;
  if (is_among(name, {"float", "double"}) && name != type) kind_ = Kind::rounding_float;
  const std::string_view last_number = type.substr(type.find_last_of("(,") + 1);
  std::from_chars(last_number.data(), last_number.data() + last_number.size(), size_);
}

bool MysqlColumn::has_member(std::string_view text) const {
  return members_.contains(text) || members_.contains(as_in_catalog(text));
}

bool MysqlColumn::keeps(const Column& text, size_t row) const {
  const std::string_view value = text.text(row);
  // The server would take a number for a member's position, and ignore letter case and trailing spaces.
  if (kind_ == Kind::enumeration) return has_member(value);
  if (kind_ == Kind::binary) return value.size() >= static_cast<size_t>(size_);
  if (kind_ == Kind::year) return value == "0" || value.size() > 2;
  const std::vector<std::string> parts = split(value, ',');
  return !value.ends_with(',') &&
         std::ranges::all_of(parts, [this](const std::string& part) { return has_member(part); });
}

void MysqlColumn::require_kept(const Column& values) const {
  if (kind_ == Kind::other) return;
  ServerText printer;
  const Column text = printer.print(values, kind_ == Kind::rounding_float ? size_ : ServerText::any_decimals);
  for (size_t row = 0; kind_ != Kind::rounding_float && row < text.size(); ++row) {
    if (text.is_null(row) || keeps(text, row)) continue;
    throw Error("{} is not a value of the type {}", in_quotes(to_text(values.value(row))), printable(type_))
        .of_kind(WEIR_PROBLEM_DATA)
        .hint("correct the data, or the table");
  }
}

std::map<std::string, MysqlColumn> mysql_columns(PlainConnection& connection, std::string_view table) {
  std::map<std::string, MysqlColumn> columns;
  for (const auto& row : connection.run("show columns from " + quote_table(table, mysql_dialect)))
    columns.emplace(row[0], row[1]);
  return columns;
}

void clear_mysql_warnings(PlainConnection& connection) {
  connection.run("do (select 1 from (select 1) as one)");
}

void require_no_mysql_warning(PlainConnection& connection) {
  for (const std::string& warning : warnings(connection))
    throw Error("{}", warning).of_kind(WEIR_PROBLEM_DATA).hint("correct the data, or the table");
}

void require_whole_mysql_result(PlainConnection& connection) {
  for (const std::string& warning : warnings(connection)) {
    throw Error("the server cut or dropped a value of the query: {}", warning)
        .of_kind(WEIR_PROBLEM_DATA)
        .hint("change the query so that it gives no warning");
  }
}

void log_mysql_warnings(PlainConnection& connection, const Context& context) {
  for (const std::string& warning : warnings(connection)) context.warn("the server says: {}", warning);
}

}  // namespace weir::kit
