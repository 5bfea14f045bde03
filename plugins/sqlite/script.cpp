#include "script.hpp"

#include <weir/kit/sql_text.hpp>

#include "writing.hpp"

namespace sqlite {

namespace {

namespace kit = weir::kit;
using weir::Error;

constexpr std::string_view parameter_prefix = ":weir_";
// SQLite finds the end of each statement itself.
constexpr kit::SqlDialect dialect{.split = kit::SqlDialect::Split::never,
                                  .placeholder = parameter_prefix,
                                  .numbers_placeholders = true,
                                  .backticks = true,
                                  .brackets = true};

}  // namespace

Script::Script(const weir::Sql& sql) {
  for (kit::SqlStatement& whole : kit::split_statements(sql, dialect)) {
    text_ = std::string(whole.line - 1, '\n') + whole.text;
    values_ = std::move(whole.values);
  }
}

void Script::bind(const Statement& statement) const {
  for (int index = 1; index <= sqlite3_bind_parameter_count(statement.get()); ++index) {
    const char* given = sqlite3_bind_parameter_name(statement.get(), index);
    const std::string_view name = given == nullptr ? "?" : given;
    const size_t number = name.starts_with(parameter_prefix)
                              ? std::strtoul(given + parameter_prefix.size(), nullptr, 10) - 1
                              : values_.size();
    // SQLite would take it for NULL.
    if (number >= values_.size()) throw kit::parameter_without_value(name);
    bind_value(statement, index, values_[number]);
  }
}

Statement Script::next(const Handle& handle) {
  Statement statement;
  while (!statement && end_ < text_.size()) {
    start_ = end_;
    // With its terminator, SQLite need not copy the rest of the script for each statement.
    std::string_view rest(text_.c_str() + start_, text_.size() - start_ + 1);
    try {
      statement = handle.prepare_next(rest);
    } catch (const Error& error) {
      const bool is_about_parameter =
          error.message().contains(parameter_prefix) || error.message().starts_with("parameters ");
      if (!is_about_parameter) throw;
      throw kit::value_not_allowed_there();
    }
    end_ = static_cast<size_t>(rest.data() - text_.c_str());
  }
  if (statement) bind(statement);
  return statement;
}

Statement Script::query(const Handle& handle) {
  Statement statement = next(handle);
  if (!statement || sqlite3_stmt_readonly(statement.get()) == 0 ||
      sqlite3_column_count(statement.get()) == 0 || next(handle)) {
    throw kit::not_one_query();
  }
  return statement;
}

size_t Script::line() const {
  const auto first_word =
      static_cast<ptrdiff_t>(std::min(text_.find_first_not_of(" \t\r\n", start_), text_.size()));
  return 1 + static_cast<size_t>(std::count(text_.begin(), text_.begin() + first_word, '\n'));
}

}  // namespace sqlite
