// A prepared statement and its rows. The text protocol would cut a FLOAT to six digits.
#pragma once

#include "connection.hpp"

namespace mysql {

struct ColumnFacts {
  weir::Field field;
  bool is_bit;
  int decimals;                 // that it keeps, if it drops others without a warning
  kit::MysqlColumn declared{};  // only of a column that is written
};

class Statement : public kit::ServerRows {
 public:
  Statement(Connection& connection, const kit::SqlStatement& statement);
  ~Statement() override;

  // Of the current result; after construction, as far as the server knows without running it.
  std::vector<ColumnFacts> facts() const;

  void execute();
  // Whether there is another, once this one's rows are read.
  bool next_result();
  uint64_t affected_rows() const { return mysql_stmt_affected_rows(handle_.get()); }

  // Empty if the current result is not a set of rows.
  const weir::Schema& columns() const override { return columns_; }
  const Cells* next() override;

 private:
  struct Slot {
    std::string bytes;
    unsigned long size = 0;
    my_bool is_null = 0;
    kit::Digits digits{};
    bool is_bit = false;
  };
  struct Close {
    void operator()(MYSQL_STMT* handle) const { mysql_stmt_close(handle); }
  };

  void bind_result();
  void fetch_long_values();
  std::string_view cell(size_t index);
  Error failure();

  Connection& connection_;
  std::unique_ptr<MYSQL_STMT, Close> handle_;
  std::vector<weir::Value> values_;
  bool only_reads_;
  bool has_unread_rows_ = false;
  weir::Schema columns_;
  std::vector<MYSQL_BIND> bindings_;
  std::vector<Slot> slots_;
  Cells cells_;
};

// None if there is no such table.
std::optional<std::vector<ColumnFacts>> facts_of_table(Connection& connection, std::string_view table);

weir::Schema schema_of(const std::vector<ColumnFacts>& facts);

}  // namespace mysql
