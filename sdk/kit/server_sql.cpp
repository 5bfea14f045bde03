#include <weir/kit/server_sql.hpp>

namespace weir::kit {

namespace {

bool is_key(const Table& table, const Field& column) {
  return std::ranges::contains(table.keys, column.name);
}

}  // namespace

std::string create_table_sql(const Table& table, const SqlDialect& dialect,
                             const std::function<std::string(Type, bool)>& declare) {
  std::vector<std::string> parts;
  for (const Field& column : table.columns) {
    const bool is_in_key = is_key(table, column);
    parts.push_back(format("{} {} {}", quote_name(column.name, dialect), declare(column.type, is_in_key),
                           is_in_key ? "not null" : "null"));
  }
  if (!table.keys.empty()) parts.push_back(format("primary key ({})", quote_names(table.keys, dialect)));
  return format("create table {} ({})", quote_table(table.name, dialect), join(parts));
}

std::vector<std::string> changed_columns(const Table& table, const SqlDialect& dialect) {
  std::vector<std::string> names;
  for (const Field& column : table.columns) {
    if (!is_key(table, column)) names.push_back(quote_name(column.name, dialect));
  }
  return names;
}

std::string on_conflict_clause(const Table& table, const SqlDialect& dialect) {
  std::vector<std::string> changes;
  for (const std::string& name : changed_columns(table, dialect))
    changes.push_back(format("{} = excluded.{}", name, name));
  return format(" on conflict ({}) do {}", quote_names(table.keys, dialect),
                changes.empty() ? "nothing" : "update set " + join(changes));
}

void CountingBulk::numbering(size_t rows, const std::function<void()>& send) {
  const size_t first = std::exchange(rows_sent_, rows_sent_ + rows) + 1;
  try {
    send();
  } catch (Error& error) {
    if (error.kind() == WEIR_PROBLEM_DATA)
      error.within(rows == 1 ? format("row {}", first) : format("among rows {} to {}", first, rows_sent_));
    throw;
  }
}

std::string_view isolation_name(uint32_t isolation) {
  switch (isolation) {
    case WEIR_ISOLATION_READ_UNCOMMITTED: return "read uncommitted";
    case WEIR_ISOLATION_READ_COMMITTED: return "read committed";
    case WEIR_ISOLATION_REPEATABLE_READ: return "repeatable read";
    case WEIR_ISOLATION_SNAPSHOT: return "snapshot";
    default: return "serializable";
  }
}

bool only_reads(const SqlStatement& statement) {
  if (!is_among(statement.word(0), {"select", "with", "values", "table", "show", "describe"})) return false;
  for (size_t i = 1; i < statement.words.size(); ++i) {
    const bool is_lock = statement.word(i - 1) == "for" || statement.word(i - 1) == "key";
    if (!is_lock && is_among(statement.word(i), {"into", "update", "delete"})) return false;
  }
  return true;
}

bool commits_implicitly(const SqlStatement& statement) {
  if (is_among(statement.word(0), {"create", "drop"}))
    return statement.word(statement.word(1) == "or" ? 3 : 1) != "temporary" && statement.word(1) != "prepare";
  return is_among(statement.word(0), {"alter", "analyze", "check", "comment", "flush", "grant", "lock",
                                      "optimize", "rename", "repair", "reset", "revoke", "truncate"});
}

Error implicit_commit_refused(const SqlStatement& statement) {
  return Error("{} would commit the transaction, as this database cannot roll it back",
               ascii_upper(statement.word(0)))
      .hint("{}run it in a task before or after the transaction",
            statement.word(0) == "truncate" ? "write DELETE FROM, or " : "");
}

Error transaction_ended_early() {
  return Error("the database has ended the transaction already")
      .hint("see the error before this one; a transaction of your own then needs a ROLLBACK");
}

Error& in_doubt(Error& error) {
  return error.flagged(WEIR_PROBLEM_IN_DOUBT)
      .hint("it may have been committed all the same; look at the database before running it again");
}

}  // namespace weir::kit
