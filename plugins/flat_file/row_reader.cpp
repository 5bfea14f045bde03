#include "row_reader.hpp"

#include <weir/kit/utf8.hpp>

#include "row_shape.hpp"
#include "utf8_check.hpp"

#include <ranges>

namespace flat_file {

namespace kit = weir::kit;
using kit::Cell;

namespace {

const weir::Schema origin_columns{
    {"error_file", WEIR_STRING}, {"error_line", WEIR_INT64}, {"error_text", WEIR_STRING}};

}

RowReader::RowReader(const RowRules& rules, const kit::ErrorPolicy& policy, size_t batch_rows)
    : rules_(rules),
      batch_rows_(batch_rows),
      cells_(batch_rows),
      builders_(rules.fields.size() + origin_columns.size()),
      errors_(policy) {}

weir::Schema RowReader::error_schema(const weir::Schema& fields, const kit::ErrorPolicy& policy) {
  weir::Schema columns = fields;
  for (weir::Field& field : columns) field.type = WEIR_STRING;
  return policy.error_schema(columns, origin_columns);
}

Tally RowReader::emit(Block& block, const OpenFile& source, weir::Emitter& emitter) {
  block.tokenize();
  is_utf8_ = is_all_utf8(block.text());
  tally_ = {};
  const Layout& layout = source.layout;
  joined_field_ = rules_.joins_extra_fields ? layout.field_count - 1 : Layout::absent;
  const bool count_suffices =
      !block.has_stray_quotes() && layout.named_fields == layout.field_count && !layout.dialect.is_fixed();
  for (size_t row = 0; row < block.rows();) {
    rows_.clear();
    // Most rows need no second look.
    const size_t first = row;
    const size_t end = count_suffices ? std::min(block.rows(), row + batch_rows_) : row;
    while (row < end && block.field_count(row) == layout.field_count && !block.is_blank(row)) ++row;
    rows_.append_range(std::views::iota(static_cast<uint32_t>(first), static_cast<uint32_t>(row)));
    readable_ = rows_;
    for (; row < block.rows() && rows_.size() < batch_rows_; ++row) {
      const bool has_count = block.field_count(row) == layout.field_count;
      if (block.is_blank(row) && !(rules_.keeps_empty_rows && has_count)) {
        ++tally_.empty;
        continue;
      }
      const bool can_read = (count_suffices && has_count) || is_readable(block, source, row);
      readable_.push_back(can_read ? static_cast<uint32_t>(row) : Block::no_row);
      rows_.push_back(static_cast<uint32_t>(row));
    }
    emit_batch(block, source, emitter);
  }
  return tally_;
}

bool RowReader::is_readable(Block& block, const OpenFile& source, size_t row) {
  const Shape shape = shape_of(block, row, source.layout, source.path);
  // Widths count characters, so one bad byte puts all the fields after it in doubt.
  if (!is_utf8_ && source.layout.dialect.is_fixed() && !kit::is_utf8(block.row_text(row))) {
    errors_.add_whole_row(rows_.size(), undecodable(block.row_text(row)));
    return false;
  }
  if (shape == Shape::too_short && rules_.pads_short_rows) {
    ++tally_.padded;
  } else if (shape == Shape::too_long && (rules_.drops_extra_fields || rules_.joins_extra_fields)) {
    ++tally_.long_rows;
  } else if (shape != Shape::sound) {
    errors_.add_whole_row(rows_.size(), describe(shape, block, row, source.layout));
    return false;
  }
  return true;
}

std::string RowReader::undecodable(std::string_view text) const {
  return weir::format("{} is not {}; set 'encoding' to the file's own",
                      kit::in_quotes(spell_bad_bytes(text, rules_.encoding)), rules_.encoding.name);
}

void RowReader::read_cells(Block& block, size_t field, std::span<Cell> cells) {
  if (field == Layout::absent) {
    std::ranges::fill(cells, Cell{0, Cell::null});
    return;
  }
  if (tally_.padded > 0) {
    having_ = readable_;
    for (uint32_t& row : having_) {
      if (row != Block::no_row && field >= block.field_count(row)) row = Block::no_row;
    }
  }
  const std::span<const uint32_t> rows = tally_.padded > 0 ? having_ : readable_;
  block.fields(rows, field, cells.data());
  const std::string_view memory = block.memory();
  for (size_t row = 0; field == joined_field_ && tally_.long_rows > 0 && row < cells.size(); ++row) {
    if (rows[row] == Block::no_row || block.field_count(rows[row]) == field + 1) continue;
    const std::string_view whole = block.row_text(rows[row]);
    const char* start = block.raw_field(rows[row], field).data();
    cells[row] = {static_cast<uint32_t>(start - memory.data()),
                  static_cast<uint32_t>(whole.data() + whole.size() - start)};
  }
  for (size_t row = 0; rules_.trims && row < cells.size(); ++row) {
    if (cells[row].size == Cell::null || block.is_quoted(rows[row], field)) continue;
    const std::string_view text = weir::trim(text_of(memory, cells[row]));
    cells[row] = {static_cast<uint32_t>(text.data() - memory.data()),
                  text.empty() ? Cell::null : static_cast<uint32_t>(text.size())};
  }
  for (size_t row = 0; !rules_.empty_is_null && row < cells.size(); ++row) {
    if (cells[row].size == Cell::null && rows[row] != Block::no_row) cells[row].size = 0;
  }
  for (size_t row = 0; !is_utf8_ && row < cells.size(); ++row) {
    const std::string_view text = text_of(memory, cells[row]);
    if (kit::is_utf8(text)) continue;
    faults_.push_back({row, WEIR_FAULT_ERROR, undecodable(text)});
    cells[row].size = Cell::null;
  }
}

// In a string column, a marker that is quoted or escaped is text.
void RowReader::find_nulls(Block& block, size_t field, const ColumnFormat& format,
                           std::span<Cell> cells) const {
  const bool is_string = format.type.id == WEIR_STRING;
  const std::string_view memory = block.memory();
  for (const std::string_view marker : format.null_values) {
    for (size_t row = 0; row < cells.size(); ++row) {
      if (cells[row].size == Cell::null || cells[row].size < marker.size()) continue;
      const std::string_view text = text_of(memory, cells[row]);
      if ((is_string ? text : weir::trim(text)) != marker) continue;
      if (!is_string || weir::trim(block.raw_field(rows_[row], field)) == weir::trim(marker))
        cells[row].size = Cell::null;
    }
  }
}

void RowReader::add_origin(Block& block, const OpenFile& source) {
  if (rules_.adds_file) {
    kit::ColumnBuilder& files = builders_[rules_.fields.size()];
    file_name_ = kit::escape_invalid(source.path);
    const auto size = static_cast<uint32_t>(file_name_.size());
    file_name_.append(kit::Buffer::slack, '\0');
    files.reset(WEIR_STRING, rows_.size());
    std::fill_n(files.values<weir::TextView>(), rows_.size(),
                kit::make_view(file_name_.data(), size, files.share(file_name_), 0));
    columns_.add(files.finish());
  }
  if (rules_.adds_line) {
    kit::ColumnBuilder& lines = builders_[rules_.fields.size() + 1];
    lines.reset(WEIR_INT64, rows_.size());
    for (size_t row = 0; row < rows_.size(); ++row)
      lines.values<int64_t>()[row] = static_cast<int64_t>(block.line_of(rows_[row]));
    columns_.add(lines.finish());
  }
}

void RowReader::emit_batch(Block& block, const OpenFile& source, weir::Emitter& emitter) {
  const std::span cells(cells_.data(), rows_.size());
  columns_.clear();
  for (size_t i = 0; i < rules_.fields.size(); ++i) {
    read_cells(block, source.layout.fields[i], cells);
    errors_.add(rules_.fields[i].name, faults_);
    find_nulls(block, source.layout.fields[i], source.formats[i], cells);
    parser_.parse(block.memory(), cells, source.formats[i], builders_[i], faults_);
    errors_.add(rules_.fields[i].name, faults_);
    columns_.add(builders_[i].finish());
  }
  add_origin(block, source);

  const ArrowArray* all = columns_.batch(rows_.size());
  const auto place = [&](size_t row) {
    return weir::format("{}:{}", source.path, block.line_of(rows_[row]));
  };
  if (!errors_.settle(rows_.size(), place)) return emitter.emit(main_output, all);
  emitter.emit(main_output,
               picker_.pick({rules_.output, all}, errors_.good_rows()).batch(errors_.good_rows().size()));
  emit_rejected(block, source, emitter);
}

void RowReader::emit_rejected(Block& block, const OpenFile& source, weir::Emitter& emitter) {
  const std::span<const uint32_t> bad = errors_.bad_rows();
  const size_t width = rules_.fields.size();
  for (size_t i = 0; i < builders_.size(); ++i)
    builders_[i].reset(i < width ? WEIR_STRING : origin_columns[i - width].type, bad.size());
  const auto set_text = [this](kit::ColumnBuilder& builder, size_t row,
                               std::optional<std::string_view> text) {
    if (!text) return builder.set_null(row);
    is_utf8_ ? builder.set_bytes(row, *text)
             : builder.set_bytes(row, spell_bad_bytes(*text, rules_.encoding));
  };
  const std::string file = kit::escape_invalid(source.path);
  for (size_t out = 0; out < bad.size(); ++out) {
    const size_t row = rows_[bad[out]];
    for (size_t i = 0; i < width; ++i) set_text(builders_[i], out, block.field(row, source.layout.fields[i]));
    builders_[width].set_bytes(out, file);
    builders_[width + 1].values<int64_t>()[out] = static_cast<int64_t>(block.line_of(row));
    set_text(builders_[width + 2], out, block.row_text(row));
  }
  columns_.clear();
  for (size_t i = 0; i < builders_.size(); ++i) {
    if (i == width) errors_.add_causes(columns_);
    columns_.add(builders_[i].finish());
  }
  emitter.emit(error_output, columns_.batch(bad.size()));
}

}  // namespace flat_file
