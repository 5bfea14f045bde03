// Turns a block of a file into batches, a column at a time.
#pragma once

#include <weir/kit/row_errors.hpp>

#include "column_parser.hpp"
#include "layout.hpp"

namespace flat_file {

// What holds for each of a source's files.
struct RowRules {
  weir::Schema fields;  // the columns that come from fields
  weir::Schema output;  // those, then the file's name and the line's number if they are wanted
  bool adds_file = false;
  bool adds_line = false;
  Encoding encoding;
  bool keeps_empty_rows = false;
  bool pads_short_rows = false;
  bool drops_extra_fields = false;
  bool joins_extra_fields = false;
  bool trims = false;
  bool empty_is_null = true;
};

struct OpenFile {
  std::string path;
  Layout layout;
  std::vector<ColumnFormat> formats;
};

// The rows that were let through or left out without an error.
struct Tally {
  size_t empty = 0;
  size_t padded = 0;
  size_t long_rows = 0;
};

class RowReader {
 public:
  static constexpr size_t main_output = 0;
  static constexpr size_t error_output = 1;

  RowReader(const RowRules& rules, const weir::kit::ErrorPolicy& policy, size_t batch_rows);

  // The columns as the text that they had, then the cause, then where the row was and its whole text.
  static weir::Schema error_schema(const weir::Schema& fields, const weir::kit::ErrorPolicy& policy);

  Tally emit(Block& block, const OpenFile& source, weir::Emitter& emitter);

 private:
  bool is_readable(Block& block, const OpenFile& source, size_t row);
  std::string undecodable(std::string_view text) const;
  void read_cells(Block& block, size_t field, std::span<weir::kit::Cell> cells);
  void find_nulls(Block& block, size_t field, const ColumnFormat& format,
                  std::span<weir::kit::Cell> cells) const;
  void add_origin(Block& block, const OpenFile& source);
  void emit_batch(Block& block, const OpenFile& source, weir::Emitter& emitter);
  void emit_rejected(Block& block, const OpenFile& source, weir::Emitter& emitter);

  const RowRules& rules_;
  size_t batch_rows_;
  Tally tally_;
  size_t joined_field_ = Layout::absent;
  bool is_utf8_ = true;             // the block
  std::vector<uint32_t> rows_;      // of the block, that are in this batch
  std::vector<uint32_t> readable_;  // the same, with Block::no_row for those that have no sound fields
  std::vector<uint32_t> having_;    // the same, with it too for those that lack one field
  std::vector<weir::kit::Cell> cells_;
  std::vector<weir::kit::ColumnBuilder> builders_;
  ColumnParser parser_;
  std::string file_name_;
  weir::ColumnList columns_;
  weir::Faults faults_;
  weir::kit::RowErrors errors_;
  weir::kit::RowPicker picker_;
};

}  // namespace flat_file
