#include "statement.hpp"

namespace odbc {

Statement::Statement(Connection& connection)
    : connection_(connection), handle_(SQL_HANDLE_STMT, connection.ready()) {
  // With any other, that driver runs a PRAGMA or a WITH ... INSERT only if its rows are fetched.
  if (connection.product() == Product::sqlite) set_cursor_type(SQL_CURSOR_STATIC);
}

void Statement::set_cursor_type(uintptr_t type) const {
  check(SQLSetStmtAttr(handle_, SQL_ATTR_CURSOR_TYPE, as_attribute(type), 0));
}

template <class Call>
SQLRETURN Statement::step(Call call) {
  const SQLRETURN result = connection_.interruptibly(handle_, call);
  for (Diagnostic& message : check(result)) messages.push_back(std::move(message));
  return result;
}

template <class Wide, class Narrow>
void Statement::send(std::string_view sql, Wide wide_call, Narrow narrow_call) {
  std::string text(sql);
  std::u16string wide = connection_.is_wide() ? widen(sql) : u"";
  step([&] {
    return connection_.is_wide() ? wide_call(handle_, reinterpret_cast<SQLWCHAR*>(wide.data()), SQL_NTS)
                                 : narrow_call(handle_, reinterpret_cast<SQLCHAR*>(text.data()), SQL_NTS);
  });
}

void Statement::bind(const std::vector<weir::Value>& values) {
  parameters_.reserve(values.size());
  for (const weir::Value& value : values) {
    Parameter& parameter = parameters_.emplace_back(connection_.product(), connection_.is_wide(), value);
    check(parameter.bind(handle_, parameters_.size() - 1, 0, 1));
  }
}

void Statement::run(std::string_view sql, const std::vector<weir::Value>& values) {
  bind(values);
  send(sql, SQLExecDirectW, SQLExecDirect);
}

void Statement::prepare(std::string_view sql, const std::vector<weir::Value>& values) {
  bind(values);
  send(sql, SQLPrepareW, SQLPrepare);
}

void Statement::execute() {
  connection_.stream.clear();
  messages.clear();
  step([this] { return SQLExecute(handle_); });
}

bool Statement::next_result() {
  return step([this] { return SQLMoreResults(handle_); }) != SQL_NO_DATA;
}

SQLLEN Statement::row_count() const {
  SQLLEN count = -1;
  SQLRowCount(handle_, &count);
  return count;
}

std::string Statement::text_attribute(SQLUSMALLINT column, SQLUSMALLINT attribute) const {
  if (!connection_.is_wide())
    return ask_for_text<char>(
               [&](auto... text) { return SQLColAttribute(handle_, column, attribute, text..., nullptr); })
        .value_or("");
  return narrow(ask_for_text<char16_t>([&](char16_t* text, SQLSMALLINT room, SQLSMALLINT* size) {
                  return SQLColAttributeW(handle_, column, attribute, text, 2 * room, size, nullptr);
                }).value_or(u""));
}

// SQLite's driver drops the numbers from a declaration.
void Statement::restore_declaration(SQLUSMALLINT number, ColumnFacts& column) const {
  if (!kit::is_among(column.type_name, {"decimal", "numeric", "timestamp"})) return;
  const Connection::Rows declared =
      connection_.run("select lower(type) from pragma_table_info(?) where name = ?",
                      {weir::Value::of_text(text_attribute(number, SQL_DESC_BASE_TABLE_NAME)),
                       weir::Value::of_text(column.name)});
  if (!declared.empty() && declared[0][0].starts_with(column.type_name)) column.type_name = declared[0][0];
}

std::vector<ColumnFacts> Statement::facts() const {
  SQLSMALLINT count = 0;
  check(SQLNumResultCols(handle_, &count));
  std::vector<ColumnFacts> columns;
  for (SQLUSMALLINT number = 1; std::cmp_less_equal(number, count); ++number) {
    ColumnFacts column{text_attribute(number, SQL_DESC_LABEL),
                       weir::ascii_lower(text_attribute(number, SQL_DESC_TYPE_NAME))};
    SQLSMALLINT ignored = 0;
    check(SQLDescribeCol(handle_, number, nullptr, 0, &ignored, &column.sql_type, &column.size,
                         &column.digits, &ignored));
    SQLLEN is_unsigned = 0;
    SQLColAttribute(handle_, number, SQL_DESC_UNSIGNED, nullptr, 0, nullptr, &is_unsigned);
    column.is_unsigned = is_unsigned == SQL_TRUE;
    if (connection_.product() == Product::sqlite) restore_declaration(number, column);
    column.type = type_of(connection_.product(), column);
    columns.push_back(std::move(column));
  }
  return columns;
}

}  // namespace odbc
