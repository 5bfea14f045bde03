#include <weir/abi/transaction.h>
#include <weir/kit/sql_text.hpp>

namespace weir::kit {

namespace {

// Transact-SQL puts nothing between statements, so every token may start one.
class ChangeFinder {
 public:
  explicit ChangeFinder(const SqlStatement& statement) : tokens_(statement.tokens) {}

  std::vector<SqlChange> find() {
    if (is_among(at(0), {"call", "do", "copy", "load"})) add(WEIR_CHANGE_ROWS, tokens_.size());
    if (at(0) == "end") add(WEIR_CHANGE_COMMIT, tokens_.size());
    for (size_t i = 0; i < tokens_.size(); ++i) {
      // These words lead into a clause, such as ON DELETE, and not into a statement.
      if (!is_among(at(i - 1), {"on", "for", "do", "key", "then", "or", ".", "grant", "revoke"})) look_at(i);
    }
    return std::move(changes_);
  }

 private:
  std::string_view at(size_t i) const { return i < tokens_.size() ? std::string_view(tokens_[i]) : ""; }

  size_t past(size_t i, std::initializer_list<std::string_view> words) const {
    while (is_among(at(i), words)) ++i;
    return i;
  }

  void look_at(size_t i) {
    const std::string_view word = at(i);
    if (word == "commit") return add(WEIR_CHANGE_COMMIT, tokens_.size());
    // Done twice, a swap of two tables is undone.
    const bool swaps = is_among(word, {"rename", "exchange", "switch"}) && (i == 0 || !changes_.empty());
    if (swaps || is_among(word, {"exec", "execute"})) return add(WEIR_CHANGE_ROWS, tokens_.size());
    if (is_among(word, {"insert", "update", "delete", "merge", "truncate", "replace"})) {
      const size_t name = past(i + 1, {"or", "replace", "ignore", "into", "from", "table", "only"});
      // A function has the same name as some of them.
      if (at(name) != "(") add(WEIR_CHANGE_ROWS, name);
      named_ = name;
    } else if (word == "into" && i >= named_) {
      const size_t name = past(i + 1, {"temp", "temporary", "table"});
      add(at(name) == "#" || at(i + 1).starts_with("temp") ? WEIR_CHANGE_TEMPORARY : WEIR_CHANGE_ROWS, name);
    } else if (is_among(word, {"create", "alter", "drop"})) {
      look_at_definition(i);
    }
  }

  void look_at_definition(size_t i) {
    const size_t kind = past(i + 1, {"or", "replace", "local", "global", "unlogged", "temp", "temporary"});
    if (at(kind) != "table") return;
    const bool is_temporary = is_among(at(kind - 1), {"temp", "temporary"});
    for (size_t name = past(kind + 1, {"if", "not", "exists"});; name += at(name) == "#" ? 3 : 2) {
      const bool makes_temporary = at(i) == "create" && (is_temporary || at(name) == "#");
      add(makes_temporary   ? WEIR_CHANGE_TEMPORARY
          : at(i) == "drop" ? WEIR_CHANGE_DROP
                            : WEIR_CHANGE_DEFINITION,
          name);
      if (at(name + (at(name) == "#" ? 2 : 1)) != ",") return;
    }
  }

  void add(uint32_t kind, size_t name) {
    if (at(name).starts_with('@')) return;  // a variable
    if (is_among(at(name), {"temp", "pg_temp"}) && at(name + 1) == ".") name += 2;
    std::string table = ascii_lower(at(name));
    if (table == "#") table += at(++name);
    if (table.size() > 1 && is_among(table.substr(0, 1), {"\"", "`", "["}))
      table = table.substr(1, table.size() - 2);
    changes_.push_back({kind, at(name + 1) == "." ? "" : table});
  }

  const std::vector<std::string>& tokens_;
  size_t named_ = 0;  // where the last change of rows had its table
  std::vector<SqlChange> changes_;
};

}  // namespace

std::vector<SqlChange> changes_of(const SqlStatement& statement) { return ChangeFinder(statement).find(); }

void TemporaryTables::note(const SqlStatement& statement) {
  for (const SqlChange& change : changes_of(statement)) {
    if (change.kind == WEIR_CHANGE_TEMPORARY) names_.push_back(change.table);
    if (change.kind == WEIR_CHANGE_DROP && !change.table.empty()) std::erase(names_, change.table);
  }
}

}  // namespace weir::kit
