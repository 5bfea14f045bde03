#include "core/expression/parser.hpp"

#include <weir/kit/decimal.hpp>
#include <weir/kit/parse.hpp>
#include <weir/kit/spelling.hpp>
#include <weir/kit/utf8.hpp>

#include <charconv>

namespace weir::core {

namespace {

// Parsing, typing and evaluating all recurse this deep.
constexpr int max_height = 500;

// Loosest first. Within a level, an operator comes before any that it starts with.
const std::vector<std::vector<std::string_view>> binary_levels{
    {"||"}, {"&&"}, {"|"}, {"^"}, {"&"}, {"==", "!="}, {"<=", ">=", "<", ">"}, {"+", "-"}, {"*", "/", "%"}};

struct SsisType {
  std::string_view name;
  Type type;
  std::string_view parameters;
};

constexpr std::array<SsisType, 29> ssis_types{{
    {"DT_BOOL", WEIR_BOOL, ""},
    {"DT_I1", WEIR_INT8, ""},
    {"DT_I2", WEIR_INT16, ""},
    {"DT_I4", WEIR_INT32, ""},
    {"DT_I8", WEIR_INT64, ""},
    {"DT_UI1", WEIR_UINT8, ""},
    {"DT_UI2", WEIR_UINT16, ""},
    {"DT_UI4", WEIR_UINT32, ""},
    {"DT_UI8", WEIR_UINT64, ""},
    {"DT_R4", WEIR_FLOAT32, ""},
    {"DT_R8", WEIR_FLOAT64, ""},
    {"DT_CY", Type::decimal(19, 4), ""},
    {"DT_DECIMAL", Type::decimal(29, 0), "scale"},
    {"DT_NUMERIC", WEIR_DECIMAL, "precision,scale"},
    {"DT_STR", WEIR_STRING, "length,code page"},
    {"DT_WSTR", WEIR_STRING, "length"},
    {"DT_TEXT", WEIR_STRING, "code page"},
    {"DT_NTEXT", WEIR_STRING, ""},
    {"DT_BYTES", WEIR_BYTES, "length"},
    {"DT_IMAGE", WEIR_BYTES, ""},
    {"DT_GUID", WEIR_UUID, ""},
    {"DT_DATE", WEIR_TIMESTAMP, ""},
    {"DT_DBDATE", WEIR_DATE, ""},
    {"DT_DBTIME", WEIR_TIME, ""},
    {"DT_DBTIME2", WEIR_TIME, "digits"},
    {"DT_DBTIMESTAMP", WEIR_TIMESTAMP, ""},
    {"DT_DBTIMESTAMP2", WEIR_TIMESTAMP, "digits"},
    {"DT_DBTIMESTAMPOFFSET", WEIR_TIMESTAMPTZ, "digits"},
    {"DT_FILETIME", WEIR_TIMESTAMP, ""},
}};

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool starts_name(char c) { return ((c | ' ') >= 'a' && (c | ' ') <= 'z') || c == '_' || (c & 0x80) != 0; }
bool continues_name(char c) { return starts_name(c) || is_digit(c) || c == '@' || c == '$' || c == '#'; }

Ast literal(Value value) {
  Ast ast;
  ast.value = std::move(value);
  return ast;
}

class Parser {
 public:
  explicit Parser(std::string_view source) : source_(source), rest_(source) {}

  Ast parse() {
    Ast ast = expression();
    skip_space();
    if (!rest_.empty()) unexpected("an operator");
    return ast;
  }

 private:
  [[noreturn]] void unexpected(std::string_view wanted) const {
    Error error("in {}, expected {} {}", kit::in_quotes(source_), wanted,
                rest_.empty() ? "at the end" : "at " + kit::in_quotes(rest_));
    const std::string found = ascii_lower(rest_);
    std::string_view hint = "strings take double quotes, and a name with spaces takes [brackets]";
    if (found.starts_with('=')) hint = "write == to compare";
    if (found.starts_with('>')) hint = "write != in place of <>";
    if (found.starts_with("and ") || found.starts_with("or "))
      hint = "write && and || in place of AND and OR";
    if (found.starts_with('.')) hint = "name a column alone, without its component";
    if (found.empty()) hint = "the expression is incomplete";
    throw error.hint("{}", hint);
  }

  static Error too_deep() {
    return Error("the expression is nested more than {} deep", max_height).hint("split it into several");
  }

  void skip_space() {
    while (true) {
      rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
      const size_t end = rest_.starts_with("/*") ? rest_.find("*/", 2) : std::string_view::npos;
      if (end == std::string_view::npos) return;
      rest_.remove_prefix(end + 2);
    }
  }
  bool accept(std::string_view token) {
    skip_space();
    const bool is_half =
        (token == "|" && rest_.starts_with("||")) || (token == "&" && rest_.starts_with("&&"));
    if (is_half || !rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }
  void expect(std::string_view token) {
    if (!accept(token)) unexpected(format("'{}'", token));
  }
  std::string_view take(size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
  }
  std::string_view take_while(bool (*fits)(char)) {
    return take(static_cast<size_t>(std::ranges::find_if_not(rest_, fits) - rest_.begin()));
  }

  static void add_operand(Ast& ast, Ast operand) {
    ast.height = std::max(ast.height, operand.height + 1);
    if (ast.height > max_height) throw too_deep();
    ast.operands.push_back(std::move(operand));
  }
  template <class... Operands>
  static Ast make(Ast::Kind kind, std::string_view text, Operands... operands) {
    Ast ast;
    ast.kind = kind;
    ast.text = text;
    (add_operand(ast, std::move(operands)), ...);
    return ast;
  }

  // Counts how deep the parser has recursed.
  struct Descent {
    explicit Descent(int& counter) : depth(counter) {
      if (++depth > max_height) throw too_deep();
    }
    Descent(const Descent&) = delete;
    Descent& operator=(const Descent&) = delete;
    ~Descent() { --depth; }
    int& depth;
  };

  Ast expression() {
    const Descent descent(depth_);
    Ast condition = binary(0);
    if (!accept("?")) return condition;
    Ast if_true = expression();
    expect(":");
    return make(Ast::Kind::conditional, "?", std::move(condition), std::move(if_true), expression());
  }

  // Takes operators of this level and tighter ones.
  Ast binary(size_t loosest) {
    Ast left = unary();
    for (size_t level = binary_levels.size(); level-- > loosest;) {
      const auto& operators = binary_levels[level];
      const auto is_next = [this](std::string_view token) { return accept(token); };
      for (auto found = operators.begin();
           (found = std::ranges::find_if(operators, is_next)) != operators.end();) {
        left = make(Ast::Kind::binary, *found, std::move(left), binary(level + 1));
      }
    }
    return left;
  }

  Ast unary() {
    const Descent descent(depth_);
    for (const std::string_view token : {"-", "!", "~"}) {
      if (accept(token)) return make(Ast::Kind::unary, token, unary());
    }
    if (!accept("(")) return primary();
    skip_space();
    if (rest_.starts_with("DT_") || at_type_name()) {
      const CastTarget target = type_specification();
      Ast cast = make(Ast::Kind::cast, "", unary());
      cast.target = target;
      return cast;
    }
    Ast inner = expression();
    expect(")");
    return inner;
  }

  static const SsisType* find_type(std::string_view name) {
    const auto* found = std::ranges::find_if(
        ssis_types, [upper = ascii_upper(name)](const SsisType& type) { return type.name == upper; });
    return found == ssis_types.end() ? nullptr : found;
  }
  bool at_type_name() const {
    return find_type({rest_.begin(), std::ranges::find_if_not(rest_, continues_name)}) != nullptr;
  }

  // Includes the closing parenthesis.
  CastTarget type_specification() {
    skip_space();
    const std::string_view name = take_while(continues_name);
    const SsisType* known = find_type(name);
    if (known == nullptr) {
      std::vector<std::string> names;
      for (const SsisType& type : ssis_types) names.emplace_back(type.name);
      throw Error("'{}' is not a type", name).hint("{}", kit::suggest(name, names, "types"));
    }
    CastTarget target{known->type, known->name};
    if (known->name == "DT_DBTIME") target.second_digits = 0;
    for (const std::string& parameter : split(known->parameters, ',')) {
      if (!accept(","))
        throw Error("{} needs its {}", known->name, parameter)
            .hint("write ({},{})", known->name, known->parameters);
      skip_space();
      if (rest_.empty() || !is_digit(rest_[0])) unexpected("the " + parameter);
      const auto number = kit::parse_value(take_while(is_digit), WEIR_INT32).as<int32_t>();
      if (!set_parameter(target, parameter, number))
        throw Error("{} cannot have the {} {}", known->name, parameter, number);
    }
    expect(")");
    return target;
  }

  static bool set_parameter(CastTarget& target, std::string_view parameter, int number) {
    if (parameter == "precision") {
      target.type.precision = static_cast<uint8_t>(number);
      return number >= 1 && number <= kit::max_precision;
    }
    if (parameter == "scale") {
      target.type.scale = static_cast<uint8_t>(number);
      return number <= (target.name == "DT_DECIMAL" ? 28 : target.type.precision);
    }
    if (parameter == "digits") {
      target.second_digits = number;
      if (number == 7 && target.type.id == WEIR_TIMESTAMP) target.type = WEIR_TIMESTAMP7;
      return number <= 7;
    }
    if (parameter == "length" && target.type.id == WEIR_STRING)
      target.type.length = static_cast<uint32_t>(number);
    if (target.type.id == WEIR_BYTES) target.most_bytes = number;
    return number > 0;
  }

  std::string_view name() {
    if (!rest_.starts_with('[')) {
      if (rest_.empty() || !starts_name(rest_[0])) unexpected("a value");
      return take_while(continues_name);
    }
    const size_t end = rest_.find(']');
    if (end == std::string_view::npos) unexpected("a ']' for the name");
    return take(end + 1).substr(1, end - 1);
  }

  Ast primary() {
    if (accept("\"")) return literal(string_literal());
    if (!rest_.empty() &&
        (is_digit(rest_[0]) || (rest_.size() > 1 && rest_[0] == '.' && is_digit(rest_[1])))) {
      return literal(number_literal());
    }
    if (accept("@")) {
      std::string_view variable = name();
      for (const std::string_view space : {"User::", "$Package::", "$Project::"}) {
        if (variable.starts_with(space)) variable.remove_prefix(space.size());
      }
      return make(Ast::Kind::variable, variable);
    }
    const bool bracketed = rest_.starts_with('[');
    const std::string_view word = name();
    const std::string upper = ascii_upper(word);
    if (!accept("(")) {
      if (!bracketed && (upper == "TRUE" || upper == "FALSE"))
        return literal(Value::of(WEIR_BOOL, upper == "TRUE"));
      return make(Ast::Kind::name, word);
    }
    if (upper == "NULL") {
      const CastTarget target = type_specification();
      Ast null = literal(Value(target.type));
      null.target = target;
      return null;
    }
    Ast call = make(Ast::Kind::call, upper);
    if (accept(")")) return call;
    do {
      add_operand(call, expression());
    } while (accept(","));
    expect(")");
    return call;
  }

  // After the opening quote.
  Value string_literal() {
    std::string text;
    while (!rest_.starts_with('"')) {
      if (rest_.empty()) unexpected("a closing quote");
      const char c = take(1)[0];
      text += c == '\\' ? escape() : std::string(1, c);
    }
    take(1);
    return Value::of_text(text);
  }

  std::string escape() {
    constexpr std::string_view letters = "abfnrtv\"\\";
    constexpr std::string_view meanings = "\a\b\f\n\r\t\v\"\\";
    if (const size_t index = rest_.empty() ? std::string_view::npos : letters.find(rest_[0]);
        index != std::string_view::npos) {
      take(1);
      return {meanings[index]};
    }
    char32_t code_point = utf16_unit();
    if (code_point >= 0xD800 && code_point < 0xDC00 && rest_.starts_with('\\')) {
      take(1);
      const char32_t low = utf16_unit();
      if (low >= 0xDC00 && low < 0xE000)
        code_point = 0x10000 + ((code_point - 0xD800) << 10) + (low - 0xDC00);
    }
    if (code_point >= 0xD800 && code_point < 0xE000)
      throw Error("in {}, an escape is half of a surrogate pair", kit::in_quotes(source_));
    return kit::encode_character(code_point);
  }

  char32_t utf16_unit() {
    uint16_t unit = 0;
    if (!rest_.starts_with('x') || rest_.size() < 5 ||
        std::from_chars(&rest_[1], &rest_[1] + 4, unit, 16).ptr != &rest_[1] + 4 || unit == 0) {
      throw Error("in {}, a backslash starts no known escape", kit::in_quotes(source_))
          .hint(R"(write \\ for a backslash, or \x and four hexadecimal digits)");
    }
    take(5);
    return unit;
  }

  Value number_literal() {
    if (rest_.starts_with("0x") || rest_.starts_with("0X")) {
      take(2);
      uint64_t number = 0;
      const auto [end, problem] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), number, 16);
      if (problem != std::errc()) unexpected("hexadecimal digits");
      take(static_cast<size_t>(end - rest_.data()));
      return integer_literal(std::to_string(number));
    }
    const char* start = rest_.data();
    const std::string_view whole = take_while(is_digit);
    const bool has_point = rest_.starts_with('.');
    if (has_point) take(1);
    const size_t scale = take_while(is_digit).size();
    const bool has_exponent = rest_.starts_with('e') || rest_.starts_with('E');
    if (has_exponent) {
      take(rest_.size() > 1 && (rest_[1] == '+' || rest_[1] == '-') ? 2 : 1);
      take_while(is_digit);
    }
    const std::string_view digits(start, rest_.data());
    if (!has_point && !has_exponent) return integer_literal(digits);

    const std::string suffix = ascii_upper(take_while(starts_name));
    if (suffix == "F") return kit::parse_value(digits, WEIR_FLOAT32);
    if (suffix == "L" || (suffix.empty() && has_exponent)) return kit::parse_value(digits, WEIR_FLOAT64);
    if (!suffix.empty())
      throw Error("'{}{}' is not a number", digits, suffix).hint("a fraction may end in F or L");
    const size_t precision =
        std::max<size_t>(whole.size() - std::min(whole.find_first_not_of('0'), whole.size()) + scale, 1);
    if (precision > kit::max_precision) throw Error("{} has more than {} digits", digits, kit::max_precision);
    return kit::parse_value(digits, Type::decimal(static_cast<int>(precision), static_cast<int>(scale)));
  }

  Value integer_literal(std::string_view digits) {
    const std::string suffix = ascii_upper(take_while(starts_name));
    const bool is_unsigned_long = suffix == "UL" || suffix == "LU";
    if (!suffix.empty() && suffix != "U" && suffix != "L" && !is_unsigned_long) {
      throw Error("'{}{}' is not a number", digits, suffix).hint("an integer may end in U, L or UL");
    }
    try {
      return kit::parse_value(digits, is_unsigned_long ? WEIR_UINT64
                                      : suffix == "U"  ? WEIR_UINT32
                                      : suffix == "L"  ? WEIR_INT64
                                                       : WEIR_INT32);
    } catch (Error& error) {
      throw error.hint("end it in L for an int64, or in a point for a decimal");
    }
  }

  std::string_view source_;
  std::string_view rest_;
  int depth_ = 0;
};

}  // namespace

Ast parse_expression(std::string_view source) { return Parser(source).parse(); }

}  // namespace weir::core
