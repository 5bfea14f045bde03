// A statement's handle: running it, and going through what it gives.
#pragma once

#include "connection.hpp"
#include "parameters.hpp"

namespace odbc {

class Statement {
 public:
  explicit Statement(Connection& connection);

  Connection& connection() const { return connection_; }
  const Handle& handle() const { return handle_; }
  std::vector<Diagnostic> check(SQLRETURN result) const { return connection_.check(handle_, result); }

  void set_cursor_type(uintptr_t type) const;
  // Without values it is not prepared, so that the temporary tables that it makes in SQL Server outlast it.
  void run(std::string_view sql, const std::vector<weir::Value>& values = {});
  void prepare(std::string_view sql, const std::vector<weir::Value>& values = {});
  void execute();

  // Empty if the current result is not a set of rows.
  std::vector<ColumnFacts> facts() const;
  // Negative if the driver has no count.
  SQLLEN row_count() const;
  // An error may follow any number of row counts, and shows only to whoever asks for every result.
  bool next_result();

  // The warnings and printed messages so far.
  std::vector<Diagnostic> messages;

 private:
  void bind(const std::vector<weir::Value>& values);
  template <class Call>
  SQLRETURN step(Call call);
  template <class Wide, class Narrow>
  void send(std::string_view sql, Wide wide_call, Narrow narrow_call);
  std::string text_attribute(SQLUSMALLINT column, SQLUSMALLINT attribute) const;
  void restore_declaration(SQLUSMALLINT number, ColumnFacts& column) const;

  Connection& connection_;
  std::vector<Parameter> parameters_;
  Handle handle_;
};

}  // namespace odbc
