#include "sqlite_rows.hpp"

#include <weir/kit/decimal.hpp>
#include <weir/kit/sqlite_sql.hpp>

namespace odbc {

namespace {

using weir::format;

std::string tagging_query(const std::string& query, size_t width) {
  std::vector<std::string> names;
  std::vector<std::string> values;
  for (size_t i = 0; i < width; ++i) {
    const std::string& name = names.emplace_back(format("c{}", i));
    values.push_back(
        format("case typeof({}) when 'integer' then 'i' || {} when 'real' then printf('r%!.20e', {}) "
               "when 'blob' then 'b' || hex({}) when 'text' then case when instr({}, char(0)) then 'n' "
               "else 't' || {} end end",
               name, name, name, name, name, name));
  }
  // The OFFSET keeps SQLite from computing a column anew for each mention of it.
  return format("with weir_query ({}) as ({}) select {} from (select * from weir_query limit -1 offset 0)",
                weir::join(names), query, weir::join(values));
}

template <class Number>
Number number_in(std::string_view text) {
  Number number{};
  if (std::from_chars(text.data(), text.data() + text.size(), number).ec != std::errc())
    throw Error("SQLite gave '{}' for a number", text).hint("use the sqlite connector");
  return number;
}

}  // namespace

weir::Sql with_sqlite_constants(Connection& connection, const weir::Sql& query) {
  // Text is spelt as its bytes, which the database reads in its own encoding.
  if (connection.run("pragma encoding").at(0).at(0) != "UTF-8") return query;
  weir::Sql spelt;
  for (const weir::Piece& piece : query.pieces()) {
    if (piece.kind == WEIR_PIECE_TEXT) spelt.code(piece.value.text());
    if (piece.kind == WEIR_PIECE_IDENTIFIER) spelt.identifier(piece.value.text());
    if (piece.kind == WEIR_PIECE_PARAMETER)
      spelt.code(Parameter(connection.product(), connection.is_wide(), piece.value).as_sqlite_constant());
  }
  return spelt;
}

SqliteRows::SqliteRows(Connection& connection, const kit::SqlStatement& query, weir::Schema columns)
    : statement_(connection),
      columns_(std::move(columns)),
      cells_(columns_.size()),
      digits_(columns_.size()),
      blobs_(columns_.size()) {
  statement_.set_cursor_type(SQL_CURSOR_FORWARD_ONLY);
  statement_.run(tagging_query(query.text, columns_.size()), query.values);
  tagged_ = std::make_unique<Results>(statement_, Results::Fetch::by_row);
}

void SqliteRows::type_by_first_row(const std::vector<ColumnFacts>& facts) {
  const Cells* row = first_row_.emplace(tagged_->next());
  for (size_t i = 0; row != nullptr && i < facts.size(); ++i) {
    const char tag = (*row)[i].value_or("t").at(0);
    if (!may_lack_declaration(facts[i])) continue;
    if (tag == 'i') columns_[i].type = WEIR_INT64;
    if (tag == 'r') columns_[i].type = WEIR_FLOAT64;
    if (tag == 'b') columns_[i].type = WEIR_BYTES;
  }
}

std::string_view SqliteRows::decode(size_t index, std::string_view tagged) {
  const std::string_view text = tagged.substr(1);
  const weir::Field& column = columns_[index];
  kit::Digits& digits = digits_[index];
  switch (tagged[0]) {
    case 'r':
      if (column.type.id != WEIR_DECIMAL) return kit::spell_number(number_in<double>(text), digits);
      // A decimal is stored to 15 digits, and anything beyond them is noise from arithmetic.
      return {digits.data(), std::to_chars(digits.begin(), digits.end(), number_in<double>(text),
                                           std::chars_format::general, kit::double_digits)
                                 .ptr};
    case 'i':
      if (column.type.id != WEIR_FLOAT64 ||
          static_cast<kit::Int128>(static_cast<double>(number_in<int64_t>(text))) == number_in<int64_t>(text))
        return text;
      throw Error("column '{}': a float64 would round {}", column.name, text)
          .of_kind(WEIR_PROBLEM_DATA)
          .hint("give the column another type under 'columns'");
    case 'b': return blobs_[index] = kit::parse_value(text, WEIR_BYTES).bytes();
    case 'n':
      throw Error("column '{}' has text with a NUL character, which this driver cannot carry", column.name)
          .of_kind(WEIR_PROBLEM_DATA)
          .hint("use the sqlite connector");
    default: return text;
  }
}

const SqliteRows::Cells* SqliteRows::next() {
  const Cells* row = first_row_ ? *first_row_ : tagged_->next();
  first_row_.reset();
  // The driver is interrupted only in a long call, and may end the rows early for that.
  statement_.connection().context.stop_if_cancelled();
  if (row == nullptr) return nullptr;
  for (size_t i = 0; i < cells_.size(); ++i) {
    const std::optional<std::string_view>& tagged = (*row)[i];
    cells_[i] = tagged ? std::optional(decode(i, *tagged)) : std::nullopt;
  }
  return &cells_;
}

}  // namespace odbc
