#include "statement.hpp"

#include <weir/kit/decimal.hpp>
#include <weir/kit/server_text.hpp>

#include <mysqld_error.h>

namespace mysql {

namespace {

using weir::Type;

bool is_unsigned(const MYSQL_FIELD& field) { return (field.flags & UNSIGNED_FLAG) != 0; }

Type decimal_type(const MYSQL_FIELD& field) {
  const auto scale = static_cast<int>(field.decimals);
  const int precision = static_cast<int>(field.length) - (scale > 0 ? 1 : 0) - (is_unsigned(field) ? 0 : 1);
  if (precision <= kit::max_precision) return Type::decimal(std::max({precision, scale, 1}), scale);
  // A sum is declared far wider than its values are, and one that does not fit is an error.
  const bool is_computed = field.org_table_length == 0;
  return is_computed && scale < kit::max_precision / 2 ? Type::decimal(kit::max_precision, scale) : Type();
}

Type text_type(const MYSQL_FIELD& field) {
  constexpr unsigned binary_charset = 63;
  MARIADB_CONST_STRING name{};
  if (mariadb_field_attr(&name, &field, MARIADB_FIELD_ATTR_DATA_TYPE_NAME) == 0 &&
      std::string_view(name.str, name.length) == "uuid")
    return WEIR_UUID;
  if (field.charsetnr == binary_charset && field.type != MYSQL_TYPE_JSON && field.type != MYSQL_TYPE_NULL)
    return WEIR_BYTES;
  const bool is_bounded = (field.type == MYSQL_TYPE_VAR_STRING || field.type == MYSQL_TYPE_STRING) &&
                          field.org_table_length > 0 && (field.flags & (ENUM_FLAG | SET_FLAG)) == 0;
  // The length counts four bytes for each character.
  return Type::text(is_bounded ? static_cast<uint32_t>(field.length / 4) : 0);
}

Type type_of(const MYSQL_FIELD& field) {
  const auto integer = [&field](int if_signed) {
    return is_unsigned(field) ? if_signed - WEIR_INT8 + WEIR_UINT8 : if_signed;
  };
  switch (field.type) {
    case MYSQL_TYPE_TINY: return field.length == 1 ? WEIR_BOOL : integer(WEIR_INT8);
    case MYSQL_TYPE_SHORT: return integer(WEIR_INT16);
    case MYSQL_TYPE_YEAR: return WEIR_INT16;
    case MYSQL_TYPE_INT24:
    case MYSQL_TYPE_LONG: return integer(WEIR_INT32);
    case MYSQL_TYPE_LONGLONG: return integer(WEIR_INT64);
    case MYSQL_TYPE_BIT: return field.length == 1 ? WEIR_BOOL : WEIR_UINT64;
    case MYSQL_TYPE_FLOAT: return WEIR_FLOAT32;
    case MYSQL_TYPE_DOUBLE: return WEIR_FLOAT64;
    case MYSQL_TYPE_DECIMAL:
    case MYSQL_TYPE_NEWDECIMAL: return decimal_type(field);
    case MYSQL_TYPE_DATE: return WEIR_DATE;
    case MYSQL_TYPE_TIME: return WEIR_TIME;
    case MYSQL_TYPE_DATETIME: return WEIR_TIMESTAMP;
    case MYSQL_TYPE_TIMESTAMP: return WEIR_TIMESTAMPTZ;
    default: return text_type(field);
  }
}

int decimals_of(const MYSQL_FIELD& field, Type type) {
  constexpr unsigned not_fixed = 31;
  const bool drops_digits = type.is_timestamp() || type.id == WEIR_TIME;
  return drops_digits && field.decimals < not_fixed ? static_cast<int>(field.decimals)
                                                    : kit::ServerText::any_decimals;
}

// How a value of this type is given to the library, and taken from it.
enum_field_types wire_type(Type type) {
  if (type.is_integer() || type.id == WEIR_BOOL) return MYSQL_TYPE_LONGLONG;
  if (type.is_float()) return type.id == WEIR_FLOAT32 ? MYSQL_TYPE_FLOAT : MYSQL_TYPE_DOUBLE;
  return type.id == WEIR_BYTES ? MYSQL_TYPE_BLOB : MYSQL_TYPE_STRING;
}

template <class Number>
Number number_in(const std::string& bytes) {
  Number number{};
  std::memcpy(&number, bytes.data(), sizeof number);
  return number;
}

// Gives the bytes that `binding` is to point at.
std::string bind_value(const weir::Value& value, MYSQL_BIND& binding) {
  const Type type = value.type();
  binding.buffer_type = value.is_null()           ? MYSQL_TYPE_NULL
                        : type.id == WEIR_DECIMAL ? MYSQL_TYPE_NEWDECIMAL
                                                  : wire_type(type);
  binding.is_unsigned = static_cast<my_bool>(type.id == WEIR_UINT64);
  if (value.is_null() || type.is_float() || type.id == WEIR_UINT64) return std::string(value.bytes());
  std::string text = kit::ServerText().print(value);
  if (binding.buffer_type != MYSQL_TYPE_LONGLONG) return text;
  return std::string(kit::parse_value(text, WEIR_INT64).bytes());
}

}  // namespace

Statement::Statement(Connection& connection, const kit::SqlStatement& statement)
    : connection_(connection),
      handle_(mysql_stmt_init(connection.ready())),
      values_(statement.values),
      only_reads_(kit::only_reads(statement)) {
  if (!handle_) throw std::bad_alloc();
  if (only_reads_) kit::clear_mysql_warnings(connection);
  if (mysql_stmt_prepare(handle_.get(), statement.text.data(), statement.text.size()) != 0) {
    const Error error = failure();
    const unsigned number = connection.last_failure();
    const bool is_about_value = number == ER_VIEW_SELECT_VARIABLE || number == ER_UNSUPPORTED_PS ||
                                (number == ER_PARSE_ERROR && error.message().contains("near '?"));
    throw is_about_value && !values_.empty() ? kit::value_not_allowed_there() : error;
  }
  if (mysql_stmt_param_count(handle_.get()) != values_.size()) throw kit::value_not_allowed_there();
}

// Closing reads every row that the server has yet to send.
Statement::~Statement() {
  if (has_unread_rows_ && only_reads_) connection_.interrupt();
}

Error Statement::failure() {
  has_unread_rows_ = false;
  return connection_.failure(mysql_stmt_errno(handle_.get()), mysql_stmt_sqlstate(handle_.get()),
                             mysql_stmt_error(handle_.get()));
}

std::vector<ColumnFacts> Statement::facts() const {
  std::vector<ColumnFacts> facts;
  const MYSQL_FIELD* fields = mariadb_stmt_fetch_fields(handle_.get());
  for (const MYSQL_FIELD& field : std::span(fields, mysql_stmt_field_count(handle_.get()))) {
    const Type type = type_of(field);
    facts.push_back({{field.name, type}, field.type == MYSQL_TYPE_BIT, decimals_of(field, type)});
  }
  return facts;
}

void Statement::execute() {
  std::vector<MYSQL_BIND> bindings(values_.size());
  std::vector<std::string> bytes(values_.size());
  for (size_t i = 0; i < values_.size(); ++i) {
    bytes[i] = bind_value(values_[i], bindings[i]);
    bindings[i].buffer = bytes[i].data();
    bindings[i].buffer_length = bytes[i].size();
    bindings[i].length = &bindings[i].buffer_length;
  }
  if ((!values_.empty() && mysql_stmt_bind_param(handle_.get(), bindings.data()) != 0) ||
      mysql_stmt_execute(handle_.get()) != 0)
    throw failure();
  bind_result();
}

bool Statement::next_result() {
  if (mysql_stmt_more_results(handle_.get()) == 0) return false;
  if (mysql_stmt_next_result(handle_.get()) > 0) throw failure();
  bind_result();
  return true;
}

void Statement::bind_result() {
  constexpr size_t usual_size = 128;
  const std::vector<ColumnFacts> columns = facts();
  columns_ = schema_of(columns);
  has_unread_rows_ = !columns.empty();
  if (columns.empty()) return;
  bindings_.assign(columns.size(), {});
  slots_.assign(columns.size(), {std::string(usual_size, '\0')});
  cells_.resize(columns.size());
  for (size_t i = 0; i < columns.size(); ++i) {
    MYSQL_BIND& binding = bindings_[i];
    slots_[i].is_bit = columns[i].is_bit;
    binding.buffer_type = columns[i].is_bit ? MYSQL_TYPE_BLOB : wire_type(columns_[i].type);
    binding.is_unsigned = static_cast<my_bool>(columns_[i].type.id == WEIR_UINT64);
    binding.buffer = slots_[i].bytes.data();
    binding.buffer_length = usual_size;
    binding.length = &slots_[i].size;
    binding.is_null = &slots_[i].is_null;
  }
  if (mysql_stmt_bind_result(handle_.get(), bindings_.data()) != 0) throw failure();
}

void Statement::fetch_long_values() {
  for (unsigned i = 0; i < slots_.size(); ++i) {
    Slot& slot = slots_[i];
    if (slot.is_null != 0 || slot.size <= slot.bytes.size()) continue;
    slot.bytes.resize(slot.size + slot.size / 4);
    bindings_[i].buffer = slot.bytes.data();
    bindings_[i].buffer_length = slot.bytes.size();
    if (mysql_stmt_fetch_column(handle_.get(), &bindings_[i], i, 0) != 0) throw failure();
  }
  if (mysql_stmt_bind_result(handle_.get(), bindings_.data()) != 0) throw failure();
}

std::string_view Statement::cell(size_t index) {
  Slot& slot = slots_[index];
  switch (bindings_[index].buffer_type) {
    case MYSQL_TYPE_LONGLONG:
      return bindings_[index].is_unsigned != 0
                 ? kit::spell_number(number_in<uint64_t>(slot.bytes), slot.digits)
                 : kit::spell_number(number_in<int64_t>(slot.bytes), slot.digits);
    case MYSQL_TYPE_FLOAT: return kit::spell_number(number_in<float>(slot.bytes), slot.digits);
    case MYSQL_TYPE_DOUBLE: return kit::spell_number(number_in<double>(slot.bytes), slot.digits);
    default: break;
  }
  const std::string_view bytes(slot.bytes.data(), slot.size);
  if (!slot.is_bit) return bytes;
  uint64_t bits = 0;
  for (const char byte : bytes) bits = bits << 8 | static_cast<uint8_t>(byte);
  return kit::spell_number(bits, slot.digits);
}

const Statement::Cells* Statement::next() {
  const int result = mysql_stmt_fetch(handle_.get());
  if (result == MYSQL_NO_DATA) {
    has_unread_rows_ = false;
    if (!only_reads_) return nullptr;
    // An interrupted function, such as SLEEP, gives a value as if it had finished.
    connection_.context.stop_if_cancelled();
    // The library does not count the warnings that follow a prepared statement's rows.
    kit::require_whole_mysql_result(connection_);
    return nullptr;
  }
  if (result == MYSQL_DATA_TRUNCATED) fetch_long_values();
  if (result != 0 && result != MYSQL_DATA_TRUNCATED) throw failure();
  for (size_t i = 0; i < slots_.size(); ++i)
    cells_[i] = slots_[i].is_null != 0 ? std::nullopt : std::optional(cell(i));
  return &cells_;
}

std::optional<std::vector<ColumnFacts>> facts_of_table(Connection& connection, std::string_view table) {
  kit::SqlStatement query;
  query.text = "select * from " + kit::quote_table(table, kit::mysql_dialect);
  connection.restore_settings();
  try {
    const kit::CancelWatch::Scope watched(connection.watch);
    return Statement(connection, query).facts();
  } catch (const Error&) {
    if (connection.last_failure() != ER_NO_SUCH_TABLE) throw;
    return std::nullopt;
  }
}

weir::Schema schema_of(const std::vector<ColumnFacts>& facts) {
  weir::Schema schema;
  for (const ColumnFacts& column : facts) schema.push_back(column.field);
  return schema;
}

}  // namespace mysql
