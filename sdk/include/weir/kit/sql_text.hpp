// Users' SQL as the statements that a database takes, with its values kept apart.
#pragma once

#include <weir/sql.hpp>

namespace weir::kit {

// By default, standard SQL with ? for a value.
struct SqlDialect {
  enum class Split : uint8_t { at_semicolons, at_go_lines, never };

  Split split = Split::at_semicolons;
  std::string_view placeholder = "?";
  bool numbers_placeholders = false;      // from 1 in each statement
  std::string_view name_quotes = "\"\"";  // what opens and what closes a name that weir quotes
  std::string_view joining_example = "'text' || ${{ x }}";

  bool dollar_quotes = false;    // $tag$ ... $tag$
  bool escape_strings = false;   // E'\''
  bool backslashes = false;      // '\'' and "\""
  bool backticks = false;        // `name`
  bool brackets = false;         // [name]
  bool nested_comments = false;  // /* /* */ */
  bool mysql_comments = false;   // # starts one, -- only before a space, and /*! holds code
  bool compound_bodies = false;  // BEGIN, IF, LOOP and their like; otherwise only BEGIN ATOMIC
};

inline constexpr SqlDialect postgres_dialect{.placeholder = "$",
                                             .numbers_placeholders = true,
                                             .dollar_quotes = true,
                                             .escape_strings = true,
                                             .nested_comments = true};
inline constexpr SqlDialect mysql_dialect{.name_quotes = "``",
                                          .joining_example = "concat('text', ${{ x }})",
                                          .backslashes = true,
                                          .backticks = true,
                                          .mysql_comments = true,
                                          .compound_bodies = true};
inline constexpr SqlDialect tsql_dialect{.split = SqlDialect::Split::at_go_lines,
                                         .name_quotes = "[]",
                                         .joining_example = "'text' + ${{ x }}",
                                         .brackets = true,
                                         .nested_comments = true};

inline bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::contains(words, word);
}

struct SqlStatement {
  std::string text;                 // from its first token to its last, with no terminator
  std::vector<Value> values;        // one for each placeholder
  std::vector<std::string> words;   // those outside quotes and comments, in lower case
  std::vector<std::string> tokens;  // those words, and all else but spaces and comments
  size_t line = 1;                  // of its first token
  // Whether it begins or ends a transaction. Savepoints do not count.
  bool controls_transaction = false;

  // Empty past the last.
  std::string_view word(size_t index) const {
    return index < words.size() ? std::string_view(words[index]) : std::string_view();
  }
  bool has_word(std::string_view wanted) const { return std::ranges::contains(words, wanted); }
  // Adds the line to an error that the statement met.
  Error& locate(Error& error) const {
    return line > 1 ? error.within(format("line {} of the SQL", line)) : error;
  }
};

// What a statement's own words show that it changes.
struct SqlChange {
  uint32_t kind;      // a WEIR_CHANGE_
  std::string table;  // in lower case; empty for a procedure, or a name with a schema
};
std::vector<SqlChange> changes_of(const SqlStatement& statement);

// A session's temporary tables, for a database that cannot list them.
class TemporaryTables {
 public:
  void note(const SqlStatement& statement);
  bool any() const { return !names_.empty(); }

 private:
  std::vector<std::string> names_;
};

// Leaves out statements that are only comments. Throws if a ${{ }} stands where it would be taken for text,
// or the author has written a placeholder of their own.
std::vector<SqlStatement> split_statements(const Sql& sql, const SqlDialect& dialect);

std::string quote_name(std::string_view name, const SqlDialect& dialect);
// With commas between them.
std::string quote_names(const std::vector<std::string>& names, const SqlDialect& dialect);
// TABLE or SCHEMA.TABLE.
std::string quote_table(std::string_view table, const SqlDialect& dialect);

// What every connector says in these cases.
Error transaction_control_refused();
Error value_not_allowed_there();
Error not_one_query();
Error parameter_without_value(std::string_view name);

}  // namespace weir::kit
