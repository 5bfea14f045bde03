#include "stored.hpp"

#include <weir/kit/print.hpp>
#include <weir/kit/utf8.hpp>

namespace dimension {

using weir::Error;

namespace {

constexpr size_t rows_at_once = 1024;

void require_version(const Layout& layout, std::vector<Version> versions, const weir::Row& written) {
  Member member(layout);
  member.versions = std::move(versions);
  const Version* current = member.find_current();
  if (current == nullptr) throw Error("the table does not give it back under that key");
  for (size_t i = layout.key_end; i < written.size(); ++i) {
    if (layout.are_same(current->values[i], written[i])) continue;
    throw Error("'{}' was given {}, and gives back {}", layout.columns[i].name,
                kit::in_quotes(kit::to_text(written[i])), kit::in_quotes(kit::to_text(current->values[i])));
  }
}

}  // namespace

weir::Row values_of(const weir::Batch& batch, size_t row, size_t first, size_t end) {
  weir::Row values;
  values.reserve(end - first);
  for (size_t i = first; i < end; ++i) values.push_back(batch[i].value(row));
  return values;
}

Stored::Stored(const weir::Context& context, const weir::Database& database, const Settings& settings,
               const Binding& binding, size_t memory_limit)
    : width_(binding.layout.columns.size()),
      columns_(binding.layout.columns),
      sorted_(context, memory_limit) {
  weir::Sql query;
  for (const weir::Field& field : columns_)
    query.code(&field == columns_.data() ? "select " : ", ").identifier(field.name);
  for (const weir::Field& field : binding.identity) {
    const std::string alias = weir::format("weir_identity_{}", columns_.size());
    query.code(", ").identifier(field.name).code(" as ").identifier(alias);
    columns_.push_back({alias, field.type});
  }
  query.code(" from ").table(settings.table_name.value);
  kit::KeyEncoder encoder(context, columns_, binding.key_at(0), settings, kit::KeyEncoder::Use::equality);
  try {
    weir::Database::Reader reader(database, query, database.describe(query, columns_));
    while (const std::optional<weir::Batch> batch = reader.next(rows_at_once)) {
      context.stop_if_cancelled();
      picked_.add(encoder.encode(*batch), *batch);
      sorted_.take(picked_);
    }
  } catch (Error& error) {
    if (error.kind() == WEIR_PROBLEM_DATA)
      error.hint("correct the table's value, or give the input's column the table's type");
    throw error.at(settings.table_name.node);
  }
}

size_t Stored::pick(std::string_view key) {
  for (; sorted_.top() && sorted_.top().key() <= key; sorted_.pop()) {
    if (sorted_.top().key() == key) picked_.add(sorted_.top());
  }
  starts_.push_back(picked_.count());
  return starts_.size() - 2;
}

std::vector<Version> Stored::versions_of(size_t member) {
  const weir::Batch rows = unpacked_ ? *unpacked_ : unpacked_.emplace(unpacker_.batch(columns_, picked_));
  std::vector<Version> versions;
  for (size_t row = starts_[member]; row < starts_[member + 1]; ++row) {
    const weir::Row values = values_of(rows, row, 0, width_);
    versions.push_back({values, values, values_of(rows, row, width_, columns_.size())});
  }
  return versions;
}

void Stored::clear() {
  picked_.clear();
  starts_.resize(1);
  unpacked_.reset();
}

void require_written(Stored& stored, const Binding& binding, const kit::Tape& written) {
  kit::Tape::Reader reader(written);
  kit::PackedRows rows;
  kit::RowUnpacker unpacker;
  for (kit::PackedRow next = reader.next(); next; rows.clear(), stored.clear()) {
    for (; next && !rows.is_full(rows_at_once) && !stored.is_full(); next = reader.next()) {
      rows.add(next);
      stored.pick(next.key());
    }
    const weir::Batch batch = unpacker.batch(binding.layout.columns, rows);
    for (size_t row = 0; row < batch.rows(); ++row) {
      try {
        require_version(binding.layout, stored.versions_of(row), values_of(batch, row, 0, batch.width()));
      } catch (Error& error) {
        throw error
            .within(weir::format("after writing the member with {}",
                                 kit::describe_key(batch, row, binding.key_at(0))))
            .of_kind(WEIR_PROBLEM_DATA)
            .hint(
                "give values as the table spells them; for char(n), set ignore_trailing_spaces; and let "
                "nothing else in the flow write to it");
      }
    }
  }
}

}  // namespace dimension
