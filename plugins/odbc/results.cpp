#include "results.hpp"

namespace odbc {

namespace {

SQLSMALLINT c_type_of(const Connection& connection, weir::Type type) {
  if (type.id == WEIR_BYTES) return SQL_C_BINARY;
  if (type.id == WEIR_STRING && connection.is_wide()) return SQL_C_WCHAR;
  // Their drivers hold text already, and would make a number of whatever is there.
  const bool has_text = connection.product() == Product::postgres || connection.product() == Product::sqlite;
  // MariaDB's driver spaces an array of floats as if they were doubles.
  if (type.is_float() && !has_text) return SQL_C_DOUBLE;
  return type.id == WEIR_BOOL && !has_text ? SQL_C_BIT : SQL_C_CHAR;
}

size_t terminator_of(SQLSMALLINT c_type) { return c_type == SQL_C_WCHAR ? 2 : c_type == SQL_C_CHAR ? 1 : 0; }

size_t width_of(Product product, const ColumnFacts& column, SQLSMALLINT c_type) {
  constexpr size_t longest_short = 4000;
  constexpr size_t widest_character = 4;
  if (c_type == SQL_C_BIT) return 1;
  if (c_type == SQL_C_DOUBLE) return sizeof(double);
  // SQLite's columns hold anything, and the size that PostgreSQL's driver gives a numeric may be a guess.
  if (product == Product::sqlite) return 0;
  if (!column.type.has_views()) return column.type.id == WEIR_DECIMAL ? 256 : 64;
  const size_t length = column.type.length;
  return length == 0 || length > longest_short ? 0 : (length + 1) * widest_character;
}

template <class Number, class Spelt = Number>
std::string_view spell(std::string_view bytes, kit::Digits& digits) {
  Number number{};
  std::memcpy(&number, bytes.data(), sizeof number);
  return kit::spell_number(static_cast<Spelt>(number), digits);
}

}  // namespace

Results::Results(Statement& statement, Fetch fetch) : statement_(statement) {
  const Connection& connection = statement.connection();
  const std::vector<ColumnFacts> facts = statement.facts();
  columns_ = schema_of(facts);
  cells_.resize(facts.size());
  for (const ColumnFacts& column : facts) {
    const SQLSMALLINT c_type = c_type_of(connection, column.type);
    slots_.push_back({c_type, width_of(connection.product(), column, c_type)});
    if (c_type == SQL_C_WCHAR && !from_wide_) from_wide_.emplace(Transcoder::wide, Transcoder::utf8);
  }
  const bool are_short = std::ranges::all_of(slots_, [](const Slot& slot) { return slot.width > 0; });
  if (fetch == Fetch::by_array && are_short && !slots_.empty()) bind_arrays();
}

Results::~Results() {
  if (!is_bound_) return;
  SQLFreeStmt(statement_.handle(), SQL_UNBIND);
  SQLSetStmtAttr(statement_.handle(), SQL_ATTR_ROWS_FETCHED_PTR, nullptr, 0);
}

void Results::bind_arrays() {
  constexpr size_t bytes_at_a_time = 1 << 20;
  constexpr size_t most_rows = 1024;
  size_t row_size = 0;
  for (const Slot& slot : slots_) row_size += slot.width;
  const size_t rows = std::clamp<size_t>(bytes_at_a_time / std::max<size_t>(row_size, 1), 1, most_rows);
  const SQLHSTMT handle = statement_.handle();
  if (!SQL_SUCCEEDED(SQLSetStmtAttr(handle, SQL_ATTR_ROW_ARRAY_SIZE, as_attribute(rows), 0))) return;
  is_bound_ = true;
  statement_.check(SQLSetStmtAttr(handle, SQL_ATTR_ROWS_FETCHED_PTR, &fetched_, 0));
  SQLUSMALLINT number = 0;
  for (Slot& slot : slots_) {
    slot.array.resize(rows * slot.width);
    slot.sizes.resize(rows);
    statement_.check(SQLBindCol(handle, ++number, slot.c_type, slot.array.data(),
                                static_cast<SQLLEN>(slot.width), slot.sizes.data()));
  }
}

bool Results::fetch() {
  if (is_bound_ && ++row_ < fetched_) return true;
  row_ = 0;
  Connection& connection = statement_.connection();
  const auto call = [this] { return SQLFetch(statement_.handle()); };
  // That driver has every row in memory by now.
  const SQLRETURN result =
      connection.product() == Product::mysql ? call() : connection.interruptibly(statement_.handle(), call);
  statement_.check(result);
  if (result == SQL_NO_DATA) fetched_ = 0;
  return result != SQL_NO_DATA;
}

std::optional<std::string_view> Results::bound_value(size_t index) const {
  const Slot& slot = slots_[index];
  const SQLLEN size = slot.sizes[row_];
  if (size == SQL_NULL_DATA) return std::nullopt;
  const size_t terminator = terminator_of(slot.c_type);
  if (terminator > 0 && (size < 0 || static_cast<size_t>(size) + terminator > slot.width)) {
    throw Error("column '{}' has a value that is longer than the driver said", columns_[index].name)
        .hint("cast it to the database's type for long text");
  }
  return std::string_view(slot.array.data() + row_ * slot.width,
                          terminator > 0 ? static_cast<size_t>(size) : slot.width);
}

std::optional<std::string_view> Results::value_in_pieces(size_t index) {
  constexpr size_t first_piece = 1024;
  Slot& slot = slots_[index];
  const size_t terminator = terminator_of(slot.c_type);
  if (slot.array.empty()) slot.array.resize(first_piece);
  for (size_t done = 0;;) {
    const size_t room = slot.array.size() - done;
    SQLLEN left = 0;
    const SQLRETURN result =
        SQLGetData(statement_.handle(), static_cast<SQLUSMALLINT>(index + 1), slot.c_type,
                   slot.array.data() + done, static_cast<SQLLEN>(room), &left);
    statement_.check(result);
    if (result == SQL_NO_DATA) return std::string_view(slot.array.data(), done);
    if (left == SQL_NULL_DATA) return std::nullopt;
    if (left != SQL_NO_TOTAL && static_cast<size_t>(left) + terminator <= room)
      return std::string_view(slot.array.data(), done + static_cast<size_t>(left));
    const size_t total = left == SQL_NO_TOTAL ? 2 * slot.array.size() : done + static_cast<size_t>(left);
    done += room - terminator;
    slot.array.resize(total + first_piece);
  }
}

std::string_view Results::as_cell(size_t index, std::string_view bytes) {
  Slot& slot = slots_[index];
  if (slot.c_type == SQL_C_BIT) return spell<uint8_t>(bytes, slot.digits);
  if (slot.c_type == SQL_C_DOUBLE && columns_[index].type.id == WEIR_FLOAT32)
    return spell<double, float>(bytes, slot.digits);
  if (slot.c_type == SQL_C_DOUBLE) return spell<double>(bytes, slot.digits);
  if (slot.c_type != SQL_C_WCHAR) return bytes;
  slot.text.clear();
  if (from_wide_.value().add(bytes, slot.text)) return slot.text;
  throw Error("column '{}' has text with half of a UTF-16 character in it", columns_[index].name)
      .of_kind(WEIR_PROBLEM_DATA)
      .hint("correct the data, or select it as bytes");
}

const Results::Cells* Results::next() {
  if (columns_.empty() || !fetch()) return nullptr;
  for (size_t i = 0; i < slots_.size(); ++i) {
    cells_[i] = is_bound_ ? bound_value(i) : value_in_pieces(i);
    if (cells_[i]) cells_[i] = as_cell(i, *cells_[i]);
  }
  return &cells_;
}

Connection::Rows all_rows(Statement& statement) {
  Connection::Rows rows;
  do {
    Results results(statement, Results::Fetch::by_row);
    while (const Results::Cells* cells = results.next()) {
      rows.emplace_back();
      for (const auto& cell : *cells) rows.back().emplace_back(cell.value_or(""));
    }
  } while (statement.next_result());
  return rows;
}

}  // namespace odbc
