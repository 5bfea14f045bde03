#include "effects.hpp"

#include <set>

namespace kit = weir::kit;

namespace {

// Near enough to every dialect to find the words, and with no placeholder to refuse.
constexpr kit::SqlDialect any_dialect{
    .placeholder = "\1", .dollar_quotes = true, .escape_strings = true, .backticks = true, .brackets = true};

bool commits(const kit::SqlChange& change) {
  return change.kind == WEIR_CHANGE_ROWS || change.kind == WEIR_CHANGE_COMMIT;
}

// And so changes what later statements mean.
bool moves_names(const kit::SqlStatement& statement) {
  return kit::is_among(statement.word(0), {"use", "attach"}) ||
         (statement.word(0) == "alter" && statement.word(1) == "session") ||
         (statement.word(0) == "set" && statement.word(1) != "local" &&
          (statement.has_word("search_path") || kit::is_among(statement.word(1), {"schema", "role"})));
}

bool is_setting(const kit::SqlStatement& statement) {
  // Transact-SQL needs no semicolon before the next statement.
  const auto is_work = [](const std::string& word) {
    return kit::is_among(word, {"insert", "update", "delete", "merge", "exec", "execute", "select", "go"});
  };
  return (moves_names(statement) || kit::is_among(statement.word(0), {"set", "pragma"})) &&
         std::ranges::none_of(statement.words, is_work);
}

}  // namespace

ScriptEffects::ScriptEffects(const weir::Sql& script) {
  try {
    statements_ = kit::split_statements(script, any_dialect);
  } catch (const weir::Error&) {
    changes_.push_back({WEIR_CHANGE_ROWS, ""});  // only its own dialect can read it
  }
  bool is_in_transaction = false;
  std::set<std::string> temporary_tables;
  for (const kit::SqlStatement& statement : statements_) {
    if (statement.controls_transaction)
      is_in_transaction = kit::is_among(statement.word(0), {"begin", "start"});
    const std::vector<kit::SqlChange> own = kit::changes_of(statement);
    const bool is_compound = std::count(statement.tokens.begin(), statement.tokens.end(), ";") > 0;
    for (const kit::SqlChange& change : own) {
      if (change.kind == WEIR_CHANGE_TEMPORARY) temporary_tables.insert(change.table);
      const bool is_temporary = !change.table.empty() && temporary_tables.contains(change.table);
      if (change.kind == WEIR_CHANGE_DROP) temporary_tables.erase(change.table);
      if (is_in_transaction && change.kind == WEIR_CHANGE_ROWS) continue;
      // In some databases a definition commits what came before it, even if it fails.
      const bool commits_first = is_in_transaction && !is_temporary && !commits(change);
      if (commits_first) changes_.push_back({WEIR_CHANGE_COMMIT, change.table});
      changes_.push_back(change);
      const bool is_last = &statement == &statements_.back() && &change == &own.back() && !is_compound;
      may_be_half_done_ =
          may_be_half_done_ || commits_first || (commits(change) && !is_temporary && !is_last);
    }
  }
}

void ScriptEffects::announce(const weir::Database& database) const {
  for (const kit::SqlChange& change : changes_) database.note_change(change.kind, change.table);
}

void ScriptEffects::note_settings(const weir::Context& context) const {
  const bool are_all = !statements_.empty() && std::ranges::all_of(statements_, is_setting);
  if (are_all || std::ranges::any_of(statements_, moves_names)) context.note_session_setting(are_all);
}
