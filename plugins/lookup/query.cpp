#include "query.hpp"

#include <weir/kit/print.hpp>

#include <set>

namespace lookup {

using weir::Value;

namespace {

// Databases differ on the case of all but ASCII's letters, so any other character may stand for anything.
std::string pattern_for(std::string text) {
  std::ranges::replace_if(text, [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); }, '%');
  text.erase(std::ranges::unique(text, [](char a, char b) { return a == '%' && b == '%'; }).begin(),
             text.end());
  return text;
}

}  // namespace

Query::Query(const weir::Database& database, weir::Sql sql, weir::Schema declared)
    : sql_(std::move(sql)),
      declared_(std::move(declared)),
      columns_(database.describe(sql_, declared_)),
      has_loose_types_(database.has_loose_types()) {}

std::string Query::text() const {
  std::string text;
  for (const weir::Piece& piece : sql_.pieces())
    text += weir::format("{} {} {}:{}\n", piece.kind, piece.value.type(), piece.value.bytes().size(),
                         kit::to_text(piece.value));
  return text;
}

bool Query::narrow_by(const weir::Schema& input, const kit::KeyColumns& ours, const kit::KeyColumns& theirs,
                      const kit::TextRule& rule) {
  rule_ = rule;
  for (size_t i = 0; i < ours.size(); ++i) {
    const weir::Type type = input[ours[i].position].type;
    const weir::Field& column = columns_[theirs[i].position];
    // Where a date is kept as text, it has more spellings than one.
    const bool is_compared_alike =
        (type.is_integer() && column.type.is_integer()) ||
        (type.id == column.type.id &&
         (type.id == WEIR_STRING ||
          (!has_loose_types_ && (type.id == WEIR_DATE || type.id == WEIR_DECIMAL || type.id == WEIR_UUID))));
    if (is_compared_alike && !weir::find_column(declared_, column.name))
      filters_.push_back({ours[i].position, column.name});
  }
  return !filters_.empty();
}

size_t Query::keys_at_once() const {
  constexpr size_t most_parameters = 128;  // SQLite takes time with their square
  return filters_.empty() ? SIZE_MAX : std::max<size_t>(most_parameters / filters_.size(), 1);
}

void Query::add_filter(weir::Sql& sql, const Filter& filter, const weir::Column& values,
                       std::span<const uint32_t> rows) const {
  const bool is_text = values.type().id == WEIR_STRING;
  // A term that is always false, to start with, would keep SQLite from using an index.
  std::string_view joint = " and (";
  const auto next_term = [&]() -> weir::Sql& { return sql.code(std::exchange(joint, " or ")); };
  const auto compared = [&]() -> weir::Sql& {
    const bool lowers = is_text && rule_.ignore_case;
    const bool trims = is_text && rule_.ignore_trailing_spaces;
    next_term().code(lowers ? "lower(" : "").code(trims ? "rtrim(" : "").identifier(filter.name);
    return sql.code(trims ? ")" : "").code(lowers ? ")" : "");
  };
  std::set<std::string> exact;
  std::set<std::string> patterns;
  bool has_null = false;
  std::string room;
  for (const uint32_t row : rows) {
    has_null = has_null || values.is_null(row);
    if (values.is_null(row)) continue;
    const std::string bytes(is_text ? rule_.compared(values.text(row), room) : values.bytes(row));
    const bool is_foreign =
        is_text && rule_.ignore_case && std::ranges::any_of(bytes, [](char c) { return (c & 0x80) != 0; });
    is_foreign ? patterns.insert(pattern_for(bytes)) : exact.insert(bytes);
  }
  if (has_null) next_term().identifier(filter.name).code(" is null");
  for (const std::string& pattern : patterns) compared().code(" like ").value(Value::of_text(pattern));
  for (const std::string& bytes : exact) {
    (&bytes == &*exact.begin() ? compared().code(" in (") : sql.code(", "))
        .value(Value::from_bytes(is_text ? weir::Type() : values.type(), bytes));
    // A column with no type may hold it as a number, which equals no text.
    if (has_loose_types_ && is_text && !bytes.empty() &&
        bytes.find_first_not_of("-.0123456789") == std::string::npos)
      sql.code(", 0 + ").value(Value::of_text(bytes));
  }
  sql.code(exact.empty() ? ")" : "))");
}

void Query::read(const weir::Database& database, const weir::Sql& sql, const Take& take) const {
  constexpr size_t rows_at_once = 1024;
  weir::Database::Reader reader(database, sql, columns_);
  while (const std::optional<weir::Batch> batch = reader.next(rows_at_once)) take(*batch);
}

void Query::read_all(const weir::Database& database, const Take& take) const { read(database, sql_, take); }

void Query::read_for(const weir::Database& database, const weir::Batch& batch, std::span<const uint32_t> rows,
                     const Take& take) const {
  if (filters_.empty()) return read_all(database, take);
  weir::Sql sql = sql_;
  if (weir::Piece& last = sql.pieces().back(); last.kind == WEIR_PIECE_TEXT)
    last.value =
        Value::of_text(last.value.text().substr(0, last.value.text().find_last_not_of("; \t\r\n") + 1));
  sql.pieces().insert(sql.pieces().begin(), {WEIR_PIECE_TEXT, Value::of_text("select * from (")});
  sql.code("\n) weir_reference where 1 = 1");
  for (const Filter& filter : filters_) add_filter(sql, filter, batch[filter.position], rows);
  read(database, sql, take);
}

}  // namespace lookup
