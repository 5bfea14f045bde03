#include "row_writer.hpp"

#include <weir/kit/print.hpp>
#include <weir/kit/utf8.hpp>

#include <numeric>

namespace flat_file {

namespace {

namespace kit = weir::kit;
using weir::Column;
using weir::Error;

bool suits_csv_encoder(const WriteRules& rules) {
  // It does not look for the delimiter in numbers and dates.
  constexpr std::string_view delimiters = ",;\t|^~!#$%&*/<=>?@\\_`\x01\x1F";
  const Dialect& dialect = rules.dialect;
  const auto has_marker = [](const ColumnFormat& format) { return !format.null_values.empty(); };
  return dialect.is_plain() && delimiters.contains(dialect.delimiter) &&
         (dialect.quote == "\"" || dialect.quote.empty()) && dialect.newline == '\n' &&
         std::ranges::none_of(rules.formats, has_marker);
}

}  // namespace

RowWriter::RowWriter(const WriteRules& rules, const kit::ErrorPolicy& policy)
    : rules_(rules),
      speller_(rules.dialect, rules.quotes_all, rules.empty_is_null),
      printers_(rules.formats.size()),
      builders_(rules.formats.size()),
      faults_(rules.formats.size()),
      errors_(policy) {
  using enum kit::CsvStyle::Quotes;
  if (suits_csv_encoder(rules))
    csv_.emplace(kit::CsvStyle{rules.dialect.delimiter[0], rules.line_end == "\r\n",
                               rules.dialect.quote.empty() ? never
                               : rules.quotes_all          ? always
                                                           : where_needed,
                               rules.empty_is_null});
  if (!rules.encoding.is_utf8()) encoder_.emplace(rules.encoding);
}

std::string RowWriter::opening(bool has_mark, bool has_header) {
  const std::string& own_mark = rules_.encoding.mark;
  std::string text(has_mark && own_mark.empty() ? kit::byte_order_mark : "");
  const weir::Schema& schema = rules_.columns.schema;
  for (size_t i = 0; has_header && i < schema.size(); ++i) {
    weir::Faults faults;
    speller_.add(schema[i].name, i, {WEIR_STRING}, 0, text, faults);
    // A source knows a name that was cut to its width.
    if (!faults.empty() && faults[0].kind != WEIR_FAULT_TRUNCATION)
      throw Error("in the header, {}", faults[0].message).hint("give the column another name in 'columns'");
    text += i + 1 < schema.size() ? rules_.dialect.delimiter : rules_.line_end;
  }
  if (!encoder_) return text;
  encode(*encoder_, text);
  return own_mark + std::exchange(encoded_, {});
}

void RowWriter::add(const weir::Batch& batch, weir::Emitter& emitter) {
  columns_.clear();
  for (const size_t position : rules_.columns.positions)
    columns_.push_back(prepare(batch[position], columns_.size()));
  const size_t start = text_.size();
  if (!csv_) spell_rows(0, batch.rows());
  for (size_t i = 0; i < faults_.size(); ++i) errors_.add(rules_.columns.schema[i].name, faults_[i]);
  if (errors_.settle(batch)) {
    text_.resize(start);
    add_good_rows();
    errors_.redirect(batch, emitter, error_output);
  } else if (csv_) {
    csv_->add(columns_, 0, batch.rows());
  }
  if (!encoder_) return;
  encode(*encoder_, text());
  csv_ ? csv_->clear() : text_.clear();
}

void RowWriter::clear() {
  csv_ ? csv_->clear() : text_.clear();
  encoded_.clear();
}

Column RowWriter::prepare(Column column, size_t index) {
  const ColumnFormat& format = rules_.formats[index];
  weir::Faults& faults = faults_[index];
  if (ColumnPrinter::is_needed_for(format)) {
    column = printers_[index].print(column, format, faults);
  } else if (column.type().id == WEIR_STRING) {
    if (encoder_) find_unencodable(*encoder_, column, faults);
    if (csv_ && rules_.dialect.quote.empty()) find_unspellable(column, index);
    return without(faults, column, index);
  } else if (!csv_) {
    kit::print_column(column, builders_[index]);
    return builders_[index].finish();
  }
  // What a format has printed may hold the delimiter, and no bytes at all would read as NULL.
  if (!csv_ || !rules_.dialect.quote.empty() || !column.type().has_views()) return column;
  const size_t earlier = faults.size();
  find_unspellable(column, index);
  return without(std::span(faults).subspan(earlier), column, index);
}

void RowWriter::find_unencodable(Encoder& encoder, const Column& strings, weir::Faults& faults) const {
  for (size_t row = 0; row < strings.size(); ++row) {
    if (strings.is_null(row)) continue;
    const std::string_view lacking = encoder.first_lost(strings.text(row));
    if (lacking.empty()) continue;
    faults.push_back(
        {row, WEIR_FAULT_ERROR,
         weir::format("{} cannot be written in {}, which has no {}", kit::in_quotes(strings.text(row)),
                      rules_.encoding.name, kit::in_quotes(lacking))});
  }
}

void RowWriter::find_unspellable(const Column& texts, size_t index) {
  std::string unused;
  for (size_t row = 0; row < texts.size(); ++row) {
    if (texts.is_null(row)) continue;
    const std::string_view text = texts.text(row);
    if (text.empty() || (texts.type().id == WEIR_STRING && speller_.has_special(text)))
      speller_.add(text, index, rules_.formats[index], row, unused, faults_[index]);
  }
}

Column RowWriter::without(std::span<const weir::Fault> faults, const Column& column, size_t index) {
  if (faults.empty()) return column;
  std::vector<uint32_t> rows(column.size());
  std::ranges::iota(rows, 0);
  for (const weir::Fault& fault : faults) rows[fault.row] = kit::ColumnBuilder::no_row;
  builders_[index].take(column, rows);
  return builders_[index].finish();
}

void RowWriter::spell_rows(size_t first, size_t end) {
  for (size_t row = first; row < end; ++row) {
    for (size_t i = 0; i < columns_.size(); ++i) {
      const Column& column = columns_[i];
      speller_.add(column.is_null(row) ? std::nullopt : std::optional(column.text(row)), i, rules_.formats[i],
                   row, text_, faults_[i]);
      for (const char c : i + 1 < columns_.size() ? rules_.dialect.delimiter : rules_.line_end) text_ += c;
    }
  }
}

void RowWriter::add_good_rows() {
  const std::span<const uint32_t> good = errors_.good_rows();
  for (size_t first = 0, last = 0; first < good.size(); first = ++last) {
    while (last + 1 < good.size() && good[last + 1] == good[last] + 1) ++last;
    csv_ ? csv_->add(columns_, good[first], good[last] + 1) : spell_rows(good[first], good[last] + 1);
  }
  // Any that they have are ones that are ignored.
  for (weir::Faults& faults : faults_) faults.clear();
}

// The strings have been checked, so what fails here comes from a setting or a column's name.
void RowWriter::encode(Encoder& encoder, std::string_view text) {
  const std::string_view lacking = encoder.encode(text, encoded_);
  if (lacking.empty()) return;
  throw Error("{} has no {}", rules_.encoding.name,
              lacking == kit::byte_order_mark ? "byte order mark" : kit::in_quotes(lacking))
      .hint("keep it out of the columns' names and the settings, or choose another 'encoding'");
}

}  // namespace flat_file
