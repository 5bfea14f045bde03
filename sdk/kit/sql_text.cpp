#include <weir/kit/sql_text.hpp>

namespace weir::kit {

namespace {

using Split = SqlDialect::Split;
constexpr size_t npos = std::string_view::npos;
// Stands for a ${{ }} while the text is scanned.
constexpr char gap = '\0';

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || (c & 0x80) != 0;
}
bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

struct Token {
  enum Kind : uint8_t { space, comment, quoted, word, other } kind;
  size_t size;
};

// A doubled closer stands for itself.
size_t quoted_size(std::string_view text, size_t opener_size, char closer, bool has_backslashes) {
  for (size_t i = opener_size; i < text.size(); ++i) {
    if (text[i] == closer && (i + 1 == text.size() || text[i + 1] != closer)) return i + 1;
    if (text[i] == closer || (has_backslashes && text[i] == '\\')) ++i;
  }
  return text.size();
}

size_t block_comment_size(std::string_view text, bool nests) {
  size_t depth = 1;
  size_t end = 2;
  while (depth > 0 && end < text.size()) {
    const bool opens = nests && text.substr(end, 2) == "/*";
    const bool closes = text.substr(end, 2) == "*/";
    depth = depth + (opens ? 1 : 0) - (closes ? 1 : 0);
    end += opens || closes ? 2 : 1;
  }
  return end;
}

// 0 if no dollar quote starts here.
size_t dollar_quoted_size(std::string_view text) {
  size_t end = 1;
  while (end < text.size() && (is_letter(text[end]) || (end > 1 && is_digit(text[end])))) ++end;
  if (text.substr(end, 1) != "$") return 0;
  const size_t closer = text.find(text.substr(0, end + 1), end + 1);
  return closer == npos ? text.size() : closer + end + 1;
}

Token first_token(std::string_view text, const SqlDialect& dialect) {
  const char c = text[0];
  if (is_space(c)) return {Token::space, 1};
  const bool has_dashes =
      text.starts_with("--") && (!dialect.mysql_comments || text.size() == 2 || is_space(text[2]));
  if (has_dashes || (dialect.mysql_comments && c == '#'))
    return {Token::comment, std::min(text.find('\n'), text.size())};
  if (dialect.mysql_comments && (text.starts_with("/*!") || text.starts_with("/*M!")))
    return {Token::other, std::min(text.find_first_not_of("0123456789", text.find('!') + 1), text.size())};
  if (text.starts_with("/*")) return {Token::comment, block_comment_size(text, dialect.nested_comments)};
  if (c == '\'' || c == '"') return {Token::quoted, quoted_size(text, 1, c, dialect.backslashes)};
  if (dialect.backticks && c == '`') return {Token::quoted, quoted_size(text, 1, c, false)};
  if (dialect.brackets && c == '[') return {Token::quoted, quoted_size(text, 1, ']', false)};
  if (dialect.escape_strings && (text.starts_with("E'") || text.starts_with("e'")))
    return {Token::quoted, quoted_size(text, 2, '\'', true)};
  if (const size_t size = dialect.dollar_quotes && c == '$' ? dollar_quoted_size(text) : 0; size > 0)
    return {Token::quoted, size};
  if (!is_letter(c) && !is_digit(c) && c != '@') return {Token::other, 1};
  size_t end = 1;
  while (end < text.size() && (is_letter(text[end]) || is_digit(text[end]) || text[end] == '$')) ++end;
  return {is_letter(c) ? Token::word : Token::other, end};
}

bool defines_routine(const SqlStatement& statement) {
  if (!is_among(statement.word(0), {"create", "alter"})) return false;
  for (const std::string& word : statement.words) {
    if (is_among(word, {"function", "procedure", "proc", "trigger", "event"})) return true;
    if (is_among(word, {"table", "view", "index", "sequence", "type", "schema", "database"})) break;
  }
  return false;
}

// Follows the parentheses and blocks of one statement, within which a semicolon does not end it.
class Nesting {
 public:
  explicit Nesting(bool has_compound_bodies) : has_compound_bodies_(has_compound_bodies) {}

  bool is_open() const { return parentheses_ > 0 || !blocks_.empty(); }

  // A word comes in lower case, and is among the statement's already.
  void take(std::string_view token, const SqlStatement& statement) {
    if (token == "(") ++parentheses_;
    if (token == ")" && parentheses_ > 0) --parentheses_;
    const bool is_keyword = parentheses_ == 0 && previous_ != ".";
    if (is_keyword && token == "end") close();
    if (is_keyword && previous_ != "end" && opens(token, statement))
      blocks_.emplace_back(token == "case" && !starts_statement() ? case_expression : token);
    previous_ = token;
  }

 private:
  static constexpr std::string_view case_expression = "case expression";

  bool is_in(std::string_view block) const { return !blocks_.empty() && blocks_.back() == block; }

  bool starts_statement() const {
    if (!has_compound_bodies_ || is_in(case_expression)) return false;
    if (blocks_.empty()) return is_among(previous_, {"", ":", ")", "row", "do"});
    return is_among(previous_, {";", ":", "begin", "atomic", "then", "else", "do", "loop", "repeat"});
  }

  bool opens(std::string_view token, const SqlStatement& statement) const {
    if (token == "case") return !blocks_.empty() || starts_statement();
    if (token == "atomic")
      return blocks_.empty() && is_among(previous_, {"begin", "not"}) && statement.has_word("begin");
    if (!has_compound_bodies_ || !is_among(token, {"begin", "if", "while", "loop", "repeat", "for"}))
      return false;
    if (token == "begin" && !blocks_.empty())
      return !is_among(previous_, {",", "select", "set", "=", "where"});
    if (token == "begin") return previous_ == ":" || defines_routine(statement);
    return starts_statement() && (!blocks_.empty() || statement.words.size() == 1 || previous_ == ":" ||
                                  (token != "for" && defines_routine(statement)));
  }

  // Elsewhere, END is a column's name.
  void close() {
    if (blocks_.empty()) return;
    if (is_in(case_expression) || is_in("repeat") || is_among(previous_, {";", "begin", "atomic"}))
      blocks_.pop_back();
  }

  bool has_compound_bodies_;
  size_t parentheses_ = 0;
  std::vector<std::string> blocks_;
  std::string previous_;
};

bool controls_transaction_at(const SqlStatement& statement, size_t index, bool is_batch) {
  const std::string_view word = statement.word(index);
  const std::string_view next = statement.word(index + 1);
  if (word == "begin")
    return is_batch ? is_among(next, {"tran", "transaction", "distributed"}) : next != "not";
  if (word == "rollback")
    return is_batch ? !statement.has_word("save") : next != "to" && statement.word(index + 2) != "to";
  if (word == "set")
    return is_among(next, {"autocommit", "implicit_transactions"}) ||
           (is_among(next, {"session", "local"}) && statement.word(index + 2) == "autocommit");
  if (is_batch) return word == "commit";
  return is_among(word, {"commit", "end", "abort", "xa"}) ||
         (is_among(word, {"start", "prepare"}) && next == "transaction");
}

// A batch holds many statements, with nothing between them.
bool controls_transaction(const SqlStatement& statement, bool is_batch) {
  const size_t starts = is_batch && !defines_routine(statement) ? statement.words.size() : 1;
  for (size_t i = 0; i < starts; ++i) {
    if (controls_transaction_at(statement, i, is_batch)) return true;
  }
  return false;
}

class Splitter {
 public:
  Splitter(const Sql& sql, const SqlDialect& dialect) : dialect_(dialect), nesting_(dialect.compound_bodies) {
    for (const Piece& piece : sql.pieces()) {
      if (piece.kind != WEIR_PIECE_PARAMETER && piece.value.text().contains('\0'))
        throw Error("the SQL has a NUL character in it").hint("if it comes from a file, save that as UTF-8");
      if (piece.kind == WEIR_PIECE_TEXT) {
        text_ += piece.value.text();
      } else {
        text_ += gap;
        gaps_.push_back(&piece);
      }
    }
  }

  std::vector<SqlStatement> split() {
    for (size_t position = 0; position < text_.size();) {
      const Token token = first_token(std::string_view(text_).substr(position), dialect_);
      const std::string_view text = std::string_view(text_).substr(position, token.size);
      if (token.kind == Token::space || token.kind == Token::comment) {
        skip(text);
      } else if (is_terminator(text, position)) {
        end_statement();
      } else {
        if (text_.compare(position, dialect_.placeholder.size(), dialect_.placeholder) == 0 &&
            token.kind == Token::other)
          refuse_placeholder(position);
        add(token.kind, text);
      }
      line_ += static_cast<size_t>(std::count(text.begin(), text.end(), '\n'));
      position += token.size;
    }
    end_statement();
    return std::move(statements_);
  }

 private:
  bool is_terminator(std::string_view token, size_t position) const {
    if (dialect_.split == Split::at_semicolons) return token == ";" && !nesting_.is_open();
    if (dialect_.split == Split::never || ascii_lower(token) != "go") return false;
    const size_t start = text_.rfind('\n', position) + 1;
    const std::string_view line = std::string_view(text_).substr(start, text_.find('\n', position) - start);
    return trim(line.substr(0, line.find("--"))).size() == token.size();
  }

  // A routine or a prepared statement may number its own arguments.
  void refuse_placeholder(size_t position) const {
    const size_t digits = position + dialect_.placeholder.size();
    const size_t end = std::min(text_.find_first_not_of("0123456789", digits), text_.size());
    if (dialect_.numbers_placeholders &&
        (end == digits || current_.word(0) == "prepare" || defines_routine(current_)))
      return;
    throw parameter_without_value(text_.substr(position, end - position));
  }

  void skip(std::string_view text) {
    for (const char c : text) {
      if (c == gap) ++next_gap_;
      if (!current_.text.empty()) skipped_ += c == gap ? ' ' : c;
    }
  }

  void add(Token::Kind kind, std::string_view text) {
    if (current_.text.empty()) current_.line = line_;
    current_.text += std::exchange(skipped_, {});
    if (text[0] == gap) {
      fill_gap(*gaps_[next_gap_++]);
      nesting_.take("?", current_);
      return;
    }
    if (text.contains(gap)) {
      throw Error("a ${{ }} stands inside quotes, where it would be taken for text")
          .hint("leave the quotes out; to join it to text, write {}", dialect_.joining_example);
    }
    current_.text += text;
    if (kind == Token::word) text = current_.words.emplace_back(ascii_lower(text));
    current_.tokens.emplace_back(text);
    nesting_.take(text, current_);
  }

  // The spaces keep it from running into a neighbour.
  void fill_gap(const Piece& piece) {
    current_.text += ' ';
    if (piece.kind == WEIR_PIECE_IDENTIFIER) {
      current_.text += current_.tokens.emplace_back(quote_name(piece.value.text(), dialect_));
    } else {
      current_.tokens.emplace_back("?");
      current_.values.push_back(piece.value);
      current_.text += dialect_.placeholder;
      if (dialect_.numbers_placeholders) current_.text += std::to_string(current_.values.size());
    }
    current_.text += ' ';
  }

  void end_statement() {
    current_.controls_transaction = controls_transaction(current_, dialect_.split == Split::at_go_lines);
    if (!current_.text.empty()) statements_.push_back(std::move(current_));
    current_ = {};
    skipped_.clear();
    nesting_ = Nesting(dialect_.compound_bodies);
  }

  const SqlDialect& dialect_;
  std::string text_;
  std::vector<const Piece*> gaps_;
  size_t next_gap_ = 0;
  size_t line_ = 1;
  Nesting nesting_;
  SqlStatement current_;
  std::string skipped_;  // since the last token
  std::vector<SqlStatement> statements_;
};

}  // namespace

std::vector<SqlStatement> split_statements(const Sql& sql, const SqlDialect& dialect) {
  return Splitter(sql, dialect).split();
}

std::string quote_name(std::string_view name, const SqlDialect& dialect) {
  std::string quoted(1, dialect.name_quotes.front());
  for (const char c : name) quoted.append(c == dialect.name_quotes.back() ? 2 : 1, c);
  return quoted + dialect.name_quotes.back();
}

std::string quote_names(const std::vector<std::string>& names, const SqlDialect& dialect) {
  std::vector<std::string> quoted;
  for (const std::string& name : names) quoted.push_back(quote_name(name, dialect));
  return join(quoted);
}

std::string quote_table(std::string_view table, const SqlDialect& dialect) {
  const size_t dot = table.find('.');
  return (dot == npos ? "" : quote_name(table.substr(0, dot), dialect) + ".") +
         quote_name(table.substr(dot + 1), dialect);
}

Error transaction_control_refused() {
  return Error("a statement would begin or end a transaction, inside one that weir manages")
      .hint("remove it, or take the task out of transaction: required");
}

Error value_not_allowed_there() {
  return Error("a ${{ }} is a bound value, and the statement cannot take one there")
      .hint("for a name write ${{ IDENTIFIER(x) }}; for anything else, use sql_expression");
}

Error not_one_query() {
  return Error("the SQL must be one query, which changes nothing")
      .hint("run other statements in an execute_sql task");
}

Error parameter_without_value(std::string_view name) {
  return Error("the parameter {} has no value", name).hint("write ${{ name }} in its place");
}

}  // namespace weir::kit
