// A row's values are a bit for each NULL, then each column's value or the size of its text, and then the
// texts.
#include <weir/kit/packed_rows.hpp>
#include <weir/kit/visit.hpp>

namespace weir::kit {

namespace {

size_t flags_size(const Schema& schema) { return (schema.size() + 7) / 8; }
size_t slot_size(Type type) { return type.has_views() ? sizeof(uint32_t) : type.width(); }

size_t fixed_size(const Schema& schema) {
  size_t size = flags_size(schema);
  for (const Field& field : schema) size += slot_size(field.type);
  return size;
}

void put_header(char* out, size_t key_size, size_t size) {
  if (size > INT32_MAX) throw Error("a row holds more than 2 GiB").hint("keep fewer columns");
  const std::array<uint32_t, 2> header{static_cast<uint32_t>(key_size), static_cast<uint32_t>(size)};
  std::memcpy(out, header.data(), sizeof header);
}

void put_texts(const Column& column, size_t slot, std::span<char* const> values, std::span<char*> texts) {
  for (size_t row = 0; row < values.size(); ++row) {
    const std::string_view text = column.is_null(row) ? "" : column.text(row);
    const auto size = static_cast<uint32_t>(text.size());
    std::memcpy(values[row] + slot, &size, sizeof size);
    texts[row] += text.copy(texts[row], size);
  }
}

void put_values(const Column& column, size_t slot, std::span<char* const> values) {
  if (column.type().id == WEIR_BOOL) {
    for (size_t row = 0; row < values.size(); ++row) values[row][slot] = column.boolean(row) ? 1 : 0;
    return;
  }
  visit_width(column.type(), [&]<class T>(T) {
    const T* from = column.values<T>();
    for (char* to : values) std::memcpy(to + slot, from++, sizeof(T));
  });
}

}  // namespace

void PackedRows::add(const Keys& keys, const Batch& batch) {
  const size_t rows = batch.rows();
  const size_t fixed = fixed_size(batch.schema());
  const size_t flags = flags_size(batch.schema());
  std::vector<size_t> sizes(rows, PackedRow::header_size + fixed);
  for (size_t i = 0; i < batch.width(); ++i) {
    const Column column = batch[i];
    if (!column.type().has_views()) continue;
    for (size_t row = 0; row < rows; ++row)
      sizes[row] += column.is_null(row) ? 0 : column.values<TextView>()[row].size;
  }
  size_t total = 0;
  for (size_t row = 0; row < rows; ++row) total += sizes[row] += keys[row].size();

  std::vector<char*> values(rows);
  std::vector<char*> texts(rows);
  char* out = extend(total, rows);
  for (size_t row = 0; row < rows; out += sizes[row++]) {
    put_header(out, keys[row].size(), sizes[row]);
    values[row] =
        out + PackedRow::header_size + keys[row].copy(out + PackedRow::header_size, keys[row].size());
    std::fill_n(values[row], flags, 0);
    texts[row] = values[row] + fixed;
  }
  for (size_t i = 0, slot = flags; i < batch.width(); slot += slot_size(batch[i++].type())) {
    const Column column = batch[i];
    column.type().has_views() ? put_texts(column, slot, values, texts) : put_values(column, slot, values);
    for (size_t row = 0; column.validity() != nullptr && row < rows; ++row)
      values[row][i / 8] = static_cast<char>(values[row][i / 8] | (column.is_null(row) ? 1 : 0) << (i % 8));
  }
}

void PackedRows::add_nulls(const Schema& schema) {
  const size_t size = PackedRow::header_size + fixed_size(schema);
  char* out = extend(size, 1);
  std::memset(out, 0, size);
  put_header(out, 0, size);
  std::memset(out + PackedRow::header_size, 0xFF, flags_size(schema));
}

ColumnList& RowUnpacker::unpack(const Schema& schema, const PackedRows& rows) {
  const size_t fixed = fixed_size(schema);
  values_.clear();
  texts_.clear();
  for (PackedRow row = rows.first(); row; row = rows.after(row)) {
    values_.push_back(row.key().data() + row.key().size());
    texts_.push_back(values_.back() + fixed);
  }
  const size_t count = values_.size();
  builders_.resize(schema.size());
  columns_.clear();
  for (size_t i = 0, slot = flags_size(schema); i < schema.size(); slot += slot_size(schema[i++].type)) {
    ColumnBuilder& builder = builders_[i];
    builder.reset(schema[i].type, count);
    if (builder.type().has_views()) {
      const char* base = rows.bytes().data();
      const uint32_t buffer = builder.share({base, rows.bytes().size() + (count > 0 ? Buffer::slack : 0)});
      auto* views = builder.values<TextView>();
      for (size_t row = 0; row < count; ++row) {
        uint32_t size = 0;
        std::memcpy(&size, values_[row] + slot, sizeof size);
        views[row] = make_view(texts_[row], size, buffer, static_cast<uint32_t>(texts_[row] - base));
        texts_[row] += size;
      }
    } else if (builder.type().id == WEIR_BOOL) {
      for (size_t row = 0; row < count; ++row) builder.set_bool(row, values_[row][slot] != 0);
    } else {
      visit_width(builder.type(), [&]<class T>(T) {
        T* to = builder.values<T>();
        for (const char* from : values_) std::memcpy(to++, from + slot, sizeof(T));
      });
    }
    for (size_t row = 0; row < count; ++row) {
      if ((values_[row][i / 8] >> (i % 8) & 1) != 0) builder.set_null(row);
    }
    columns_.add(builder.finish());
  }
  return columns_;
}

}  // namespace weir::kit
