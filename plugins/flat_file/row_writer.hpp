// Turns batches into a file's bytes.
#pragma once

#include <weir/kit/csv_encoder.hpp>
#include <weir/kit/row_errors.hpp>
#include <weir/kit/spelling.hpp>

#include "column_printer.hpp"
#include "encoding.hpp"
#include "field_speller.hpp"

namespace flat_file {

struct WriteRules {
  weir::kit::ChosenColumns columns;
  std::vector<ColumnFormat> formats;
  Dialect dialect;
  std::string line_end;
  Encoding encoding;
  bool quotes_all = false;
  bool empty_is_null = false;
};

class RowWriter {
 public:
  static constexpr size_t error_output = 0;

  RowWriter(const WriteRules& rules, const weir::kit::ErrorPolicy& policy);

  // What a file starts with.
  std::string opening(bool has_mark, bool has_header);
  void add(const weir::Batch& batch, weir::Emitter& emitter);

  std::string_view bytes() const { return encoder_ ? encoded_ : text(); }
  void clear();

 private:
  std::string_view text() const { return csv_ ? csv_->text() : text_; }
  weir::Column prepare(weir::Column column, size_t index);
  void find_unencodable(Encoder& encoder, const weir::Column& strings, weir::Faults& faults) const;
  // For the CSV encoder, when it has no quote.
  void find_unspellable(const weir::Column& texts, size_t index);
  // With NULL in place of each value at fault.
  weir::Column without(std::span<const weir::Fault> faults, const weir::Column& column, size_t index);
  void spell_rows(size_t first, size_t end);
  void add_good_rows();
  void encode(Encoder& encoder, std::string_view text);

  const WriteRules& rules_;
  std::optional<weir::kit::CsvEncoder> csv_;  // much quicker, if the dialect is the usual one
  FieldSpeller speller_;
  std::optional<Encoder> encoder_;
  std::vector<ColumnPrinter> printers_;
  std::vector<weir::kit::ColumnBuilder> builders_;
  std::vector<weir::Column> columns_;
  std::vector<weir::Faults> faults_;  // of each column
  weir::kit::RowErrors errors_;
  std::string text_;
  std::string encoded_;
};

}  // namespace flat_file
