#include "parameters.hpp"

#include <weir/kit/decimal.hpp>
#include <weir/kit/print.hpp>
#include <weir/kit/sqlite_sql.hpp>
#include <weir/kit/utf8.hpp>
#include <weir/kit/visit.hpp>

#include <cmath>

namespace odbc {

namespace {

using weir::Type;

SQLSMALLINT c_type_of(Product product, bool is_wide, Type type) {
  if (type.id == WEIR_BYTES) return SQL_C_BINARY;
  if (type.id == WEIR_STRING) return is_wide ? SQL_C_WCHAR : SQL_C_CHAR;
  if (type.id == WEIR_BOOL) return SQL_C_BIT;
  if (type.is_integer() && type.id != WEIR_UINT64) return SQL_C_SBIGINT;
  // In SQLite, text is greater than any number.
  if (product == Product::sqlite && type.id == WEIR_DECIMAL && type.precision <= kit::double_digits)
    return SQL_C_DOUBLE;
  // PostgreSQL's driver would print a double with too few digits.
  return type.is_float() && product != Product::postgres ? SQL_C_DOUBLE : SQL_C_CHAR;
}

template <class Number>
void add_number(std::string& bytes, Number number) {
  bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
}

template <class Number>
Number first_number(const std::string& bytes) {
  Number number{};
  std::memcpy(&number, bytes.data(), sizeof number);
  return number;
}

// SQLite may misread the last of a real's decimal digits, but scales a whole number by twos exactly.
std::string sqlite_real(double number) {
  if (std::isinf(number)) return number < 0 ? "(-9e999)" : "(9e999)";
  constexpr int mantissa_bits = 53;
  constexpr int longest_shift = 62;
  int exponent = 0;
  const double mantissa = std::ldexp(std::frexp(number, &exponent), mantissa_bits);
  exponent -= mantissa_bits;
  std::string product = weir::format("({} * 1.0", static_cast<int64_t>(mantissa));
  for (int left = std::abs(exponent); left > 0; left -= longest_shift)
    product += weir::format(" {} (1 << {})", exponent < 0 ? '/' : '*', std::min(left, longest_shift));
  return product + ")";
}

}  // namespace

Parameter::Parameter(Product product, bool is_wide, ColumnFacts target)
    : product_(product), target_(std::move(target)), c_type_(c_type_of(product, is_wide, target_.type)) {
  if (c_type_ == SQL_C_WCHAR) to_wide_ = std::make_unique<Transcoder>(Transcoder::utf8, Transcoder::wide);
  if (!target_.code_page.empty())
    to_code_page_ = std::make_unique<Transcoder>(Transcoder::utf8, target_.code_page.c_str());
}

Parameter::Parameter(Product product, bool is_wide, const weir::Value& only_value)
    : Parameter(product, is_wide,
                ColumnFacts{.name = {}, .type_name = {}, .digits = 9, .type = only_value.type()}) {
  kit::ColumnBuilder single;
  single.reset(only_value.type(), 1);
  single.set(0, only_value);
  add(single.finish());
}

void Parameter::add(const weir::Column& column) {
  target_.mysql.require_kept(column);
  const bool is_printed = c_type_ == SQL_C_CHAR || c_type_ == SQL_C_WCHAR;
  const weir::Column text = is_printed ? printer_.print(column, decimals_of(product_, target_)) : column;
  for (size_t row = 0; row < column.size(); ++row) {
    starts_.push_back(bytes_.size());
    if (!column.is_null(row)) add_cell(column, text, row);
    sizes_.push_back(column.is_null(row) ? SQL_NULL_DATA
                                         : static_cast<SQLLEN>(bytes_.size() - starts_.back()));
  }
}

void Parameter::add_cell(const weir::Column& given, const weir::Column& text, size_t row) {
  const Type type = given.type();
  const auto refusal = [&](std::string_view why) {
    return Error("{} {}", kit::in_quotes(text.text(row)), why)
        .of_kind(WEIR_PROBLEM_DATA)
        .hint("correct the data, or the table");
  };
  if (c_type_ == SQL_C_BIT) return add_number(bytes_, static_cast<uint8_t>(given.boolean(row)));
  if (c_type_ == SQL_C_SBIGINT)
    return kit::visit_integer(
        type, [&]<class T>(T) { add_number(bytes_, static_cast<int64_t>(given.values<T>()[row])); });
  if (c_type_ == SQL_C_DOUBLE && type.id == WEIR_DECIMAL)
    return add_number(bytes_, static_cast<double>(given.values<kit::Int128>()[row]) /
                                  static_cast<double>(kit::power_of_ten(type.scale)));
  if (c_type_ == SQL_C_DOUBLE)
    return kit::visit_float(type, [&]<class T>(T) {
      const T number = given.values<T>()[row];
      if (product_ == Product::sqlite && std::isnan(number)) throw kit::sqlite_lacks_nan();
      add_number(bytes_, static_cast<double>(number));
    });

  if (product_ == Product::sql_server && type.id == WEIR_TIMESTAMP && target_.type_name.ends_with("datetime"))
    require_on_tick(target_, given.values<int64_t>()[row]);
  if (product_ == Product::sqlite && type.id == WEIR_DECIMAL && !target_.type_name.empty() &&
      !kit::fits_precision(given.values<kit::Int128>()[row], kit::double_digits))
    throw refusal("has more than the 15 digits that SQLite keeps").hint("declare the table's column as TEXT");
  // These drivers end the text there.
  if (type.id == WEIR_STRING && (product_ == Product::postgres || product_ == Product::sqlite) &&
      text.text(row).contains('\0'))
    throw refusal("has a NUL character, which this driver cannot carry");
  // The server would store a ? or a look-alike.
  if (std::string ignored; to_code_page_ && !to_code_page_->add(text.text(row), ignored))
    throw refusal(weir::format("has a character that {} lacks", target_.code_page))
        .hint("make the table's column an nvarchar");
  if (!to_wide_) {
    bytes_ += text.text(row);
  } else if (!to_wide_->add(text.text(row), bytes_)) {
    throw refusal("is not UTF-8");
  }
  if (type.id == WEIR_TIMESTAMPTZ && product_ != Product::mysql)
    bytes_ += product_ == Product::sql_server ? " +00:00" : "+00:00";
}

std::string Parameter::as_sqlite_constant() const {
  if (sizes_.at(0) == SQL_NULL_DATA) return "(null)";
  if (c_type_ == SQL_C_DOUBLE) return sqlite_real(first_number<double>(bytes_));
  // In ORDER BY, a bare integer would name a column.
  if (c_type_ == SQL_C_BIT) return weir::format("({} + 0)", first_number<uint8_t>(bytes_));
  if (c_type_ == SQL_C_SBIGINT) return weir::format("({} + 0)", first_number<int64_t>(bytes_));
  const std::string hex = kit::to_text(weir::Value::from_bytes(WEIR_BYTES, bytes_));
  // The + takes away the cast's affinity, as a parameter has none.
  return weir::format(c_type_ == SQL_C_BINARY ? "(x'{}')" : "(+cast(x'{}' as text))", hex);
}

void Parameter::clear() {
  bytes_.clear();
  starts_.clear();
  sizes_.clear();
}

Parameter::Declared Parameter::declare(size_t longest) const {
  const Type type = target_.type;
  if (c_type_ == SQL_C_BIT) return {SQL_BIT, 1, 0};
  if (c_type_ == SQL_C_SBIGINT) return {SQL_BIGINT, 19, 0};
  if (c_type_ == SQL_C_DOUBLE) return {SQL_DOUBLE, 15, 0};
  const bool is_sql_server = product_ == Product::sql_server;
  if (type.has_views()) {
    const SQLSMALLINT sql_type = type.id == WEIR_BYTES ? SQL_VARBINARY
                                 : to_wide_            ? SQL_WVARCHAR
                                                       : SQL_VARCHAR;
    const size_t unit = to_wide_ ? 2 : 1;
    // One size for all short values lets SQL Server keep one plan; 0 is its (max).
    constexpr size_t longest_short = 8000;
    if (is_sql_server) return {sql_type, longest > longest_short ? 0 : longest_short / unit, 0};
    return {sql_type, std::max<size_t>(longest / unit, 1), 0};
  }
  // These databases read the text themselves, and their drivers would lose digits of it.
  if (!is_sql_server && product_ != Product::other) return {SQL_VARCHAR, std::max<size_t>(longest, 1), 0};
  // Here the driver reads it, so that the session's language cannot swap the day and the month.
  const SQLSMALLINT digits = is_sql_server || type.id == WEIR_TIMESTAMP7 ? 7 : 6;
  switch (type.id) {
    case WEIR_UINT64: return {SQL_DECIMAL, 20, 0};
    case WEIR_DECIMAL: return {SQL_DECIMAL, type.precision, type.scale};
    case WEIR_DATE: return {SQL_TYPE_DATE, 10, 0};
    case WEIR_TIMESTAMP:
    case WEIR_TIMESTAMP7: return {SQL_TYPE_TIMESTAMP, 20U + digits, digits};
    default: break;
  }
  if (!is_sql_server) return {SQL_VARCHAR, std::max<size_t>(longest, 1), 0};
  if (type.id == WEIR_UUID) return {SQL_GUID, 36, 0};
  return type.id == WEIR_TIME ? Declared{sql_ss_time2, 16, digits}
                              : Declared{sql_ss_timestampoffset, 34, digits};
}

SQLRETURN Parameter::bind(SQLHSTMT statement, size_t position, size_t first_row, size_t end_row) {
  size_t longest = 0;
  for (size_t row = first_row; row < end_row; ++row) longest = std::max(longest, size_of(row));
  const bool is_number = c_type_ == SQL_C_SBIGINT || c_type_ == SQL_C_DOUBLE;
  // Text is followed by a wide terminator, which some drivers look for.
  const size_t width = c_type_ == SQL_C_BIT ? 1 : is_number ? 8 : longest + 2;
  array_.assign(width * (end_row - first_row), '\0');
  for (size_t row = first_row; row < end_row; ++row)
    bytes_.copy(array_.data() + (row - first_row) * width, size_of(row), starts_[row]);
  const Declared declared = declare(longest);
  return SQLBindParameter(statement, static_cast<SQLUSMALLINT>(position + 1), SQL_PARAM_INPUT, c_type_,
                          declared.sql_type, declared.size, declared.digits, array_.data(),
                          static_cast<SQLLEN>(width), &sizes_[first_row]);
}

}  // namespace odbc
