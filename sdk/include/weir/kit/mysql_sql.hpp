// What keeps MySQL and MariaDB from losing data, by whichever driver they are reached.
#pragma once

#include <weir/kit/marker_table.hpp>
#include <weir/kit/server_sql.hpp>

#include <map>
#include <set>

namespace weir::kit {

// Text in a form that needs no escapes, and means the same in every sql_mode.
std::string mysql_literal(std::string_view text);
// Strict, in UTC, and with no note or row held back.
std::string mysql_session_settings(int64_t lock_timeout);
// Follows those. In MySQL, this one setting takes a privilege, so it is made only if it is needed.
void keep_mysql_warnings(PlainConnection& connection);
std::string mysql_declaration(Type type, bool is_key);
// Follows the columns in CREATE TABLE.
inline constexpr std::string_view mysql_table_options = " engine = InnoDB";
// Throws if the table's engine ignores rollback.
void require_mysql_rollback(PlainConnection& connection, std::string_view table);
inline constexpr std::string_view mysql_marker_definition =
    "(id varchar(128) character set ascii collate ascii_bin primary key) engine = InnoDB";
// Why a crash of the server could take back a commit that it had confirmed, if it could.
std::optional<std::string> mysql_durability_gap(PlainConnection& connection);
void require_mysql_durability(PlainConnection& connection);
std::vector<std::string> mysql_primary_key(PlainConnection& connection, std::string_view table);
// What follows INSERT to make it an upsert. Throws unless the keys are those of a unique index.
std::string mysql_upsert_clause(PlainConnection& connection, const Table& table);
// That clause fails with this error number when the row that is in the way has other keys.
inline constexpr int mysql_upsert_clash = 1242;
Error upsert_clash();
// Throws if the open transaction has changed a table whose engine ignores rollback. The server says the same
// of one that has made a temporary table, so this serves only a session that has none.
void require_mysql_undoable(PlainConnection& connection);
// Whether the statement's own words do not show what it does.
bool runs_mysql_routine(const SqlStatement& statement);

// The values that a column would take for others, with no warning even in strict mode.
class MysqlColumn {
 public:
  MysqlColumn() = default;
  // As SHOW COLUMNS spells it.
  explicit MysqlColumn(std::string_view type);

  bool is_year() const { return kind_ == Kind::year; }
  // Throws if there is one among these.
  void require_kept(const Column& values) const;

 private:
  enum class Kind : uint8_t { other, enumeration, set, year, binary, rounding_float };

  bool has_member(std::string_view text) const;
  bool keeps(const Column& text, size_t row) const;

  Kind kind_ = Kind::other;
  std::string type_;
  std::set<std::string, std::less<>> members_;
  int size_ = 0;  // the bytes of a binary, or the digits after a float's point
};
// By name.
std::map<std::string, MysqlColumn> mysql_columns(PlainConnection& connection, std::string_view table);

// A statement that uses no table would leave those of the one before it.
void clear_mysql_warnings(PlainConnection& connection);
// Throws if the last statement, which wrote rows, has cut, rounded or skipped a value.
void require_no_mysql_warning(PlainConnection& connection);
// The same for a query.
void require_whole_mysql_result(PlainConnection& connection);
// The same for a user's other statements, which may have committed already, and so are only logged.
void log_mysql_warnings(PlainConnection& connection, const Context& context);

}  // namespace weir::kit
