#include "streams.hpp"

#include <cerrno>

namespace adbc {

namespace {

std::string plain_format(weir::Type type) {
  if (type.id == WEIR_STRING || type.id == WEIR_UUID) return "u";
  if (type.id == WEIR_BYTES) return "z";
  return type.id == WEIR_TIMESTAMP7 ? "tsn:" : kit::arrow_format(type);
}

void refuse(const std::string& column, weir::Faults& faults) {
  throw Error("column '{}': {}", column, faults[0].message)
      .of_kind(WEIR_PROBLEM_DATA)
      .hint("cast it in the query, or declare another type for it");
}

}  // namespace

Layout::Layout(weir::Schema schema) : columns(std::move(schema)) {
  for (const weir::Field& column : columns) formats.push_back(plain_format(column.type));
}

Owned<ArrowArray> Layout::copy(const ArrowArray* batch) const {
  Owned<ArrowArray> copied;
  kit::export_batch({columns, batch}, *copied, formats);
  return copied;
}

Feed::Feed(const Layout& layout, std::function<Owned<ArrowArray>()> next)
    : layout_(layout), next_(std::move(next)) {
  stream_.private_data = this;
  stream_.get_schema = [](ArrowArrayStream* self, ArrowSchema* out) {
    const Layout& given = static_cast<Feed*>(self->private_data)->layout_;
    kit::export_schema(given.columns, *out, given.formats);
    return 0;
  };
  stream_.get_next = [](ArrowArrayStream* self, ArrowArray* out) {
    try {
      *out = static_cast<Feed*>(self->private_data)->next_().give_up();
      return 0;
    } catch (const std::exception&) {
      return ECANCELED;
    }
  };
  stream_.get_last_error = [](ArrowArrayStream* /*self*/) { return "the flow has failed"; };
  stream_.release = [](ArrowArrayStream* self) { self->release = nullptr; };
}

Feed::Feed(const Layout& layout, std::deque<Owned<ArrowArray>>& batches)
    : Feed(layout, [&batches] {
        if (batches.empty()) return Owned<ArrowArray>();
        Owned<ArrowArray> first = std::move(batches.front());
        batches.pop_front();
        return first;
      }) {}

weir::Schema schema_of(const ArrowSchema& schema) {
  weir::Schema columns;
  for (const ArrowSchema* column : std::span(schema.children, static_cast<size_t>(schema.n_children)))
    columns.push_back({column->name == nullptr ? "" : column->name, kit::type_of_arrow(*column)});
  return columns;
}

Importer::Importer(std::shared_ptr<const Owned<ArrowSchema>> given, weir::Schema wanted,
                   const kit::TextFormat& format)
    : given_(std::move(given)),
      native_(schema_of(**given_)),
      wanted_(std::move(wanted)),
      builders_(native_.size()) {
  if (native_.size() != wanted_.size())
    throw Error("the query's columns have changed since it was checked")
        .hint("run again; a PIVOT must list its values with IN");
  for (size_t i = 0; i < native_.size(); ++i) conversions_.emplace_back(native_, i, wanted_[i].type, format);
}

weir::Batch Importer::take(const Slice& slice, const OnFaults& on_faults) {
  ArrowArray part = **slice.batch;
  part.offset += slice.start;
  part.length = slice.rows;
  rows_ = static_cast<size_t>(slice.rows);
  weir::Faults faults;
  const auto report = [&](size_t column) {
    if (!faults.empty()) (on_faults ? on_faults : refuse)(wanted_[column].name, faults);
    faults.clear();
  };
  native_columns_.clear();
  for (size_t i = 0; i < native_.size(); ++i) {
    builders_[i].reset(native_[i].type, 0);
    kit::import_column(*(*given_)->children[i], part, i, builders_[i], faults);
    report(i);
    native_columns_.add(builders_[i].finish());
  }
  columns_.clear();
  for (size_t i = 0; i < native_.size(); ++i) {
    columns_.add(conversions_[i].apply(as_given(), faults));
    report(i);
  }
  return {wanted_, columns_.batch(rows_)};
}

}  // namespace adbc
