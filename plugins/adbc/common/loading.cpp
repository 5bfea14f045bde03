#include "loading.hpp"

#include <weir/kit/server_sql.hpp>

#include "postgres_checks.hpp"

namespace adbc {

namespace {

struct Chunk : weir::BulkChunk {
  explicit Chunk(const Layout& given) : layout(given) {}

  void add(const ArrowArray* batch) override {
    const weir::Batch rows_given(layout.columns, batch);
    batches.push_back(layout.copy(batch));
    for (size_t i = 0; i < rows_given.width(); ++i) {
      bytes += rows_given.rows() * rows_given[i].type().width();
      if (layout.formats[i] == "u" || layout.formats[i] == "z")
        bytes += static_cast<const uint32_t*>(batches.back()->children[i]->buffers[1])[rows_given.rows()];
    }
  }

  const Layout& layout;
  std::deque<Owned<ArrowArray>> batches;
  size_t bytes = 0;
};

class Bulk final : public kit::CountingBulk, Occupant {
 public:
  Bulk(Connection& connection, const weir::Table& table, bool stages)
      : connection_(connection),
        table_(table),
        layout_(table.columns),
        stages_(stages || !table.keys.empty()) {
    // The table's own layouts, so that no driver has to round a time.
    const Layout whole = layout_of_table(connection, table.name);
    for (size_t i = 0; i < table.columns.size(); ++i) {
      layout_.formats[i] = whole.formats[weir::find_column(whole.columns, table.columns[i].name).value()];
      if (!layout_.formats[i].starts_with('+')) continue;
      throw Error("the column '{}' holds lists or structures, and the database would round what is in them",
                  table.columns[i].name)
          .hint("load the text into another table, and cast it in SQL");
    }
  }
  ~Bulk() override {
    if (connection_.occupant == this) connection_.occupant = nullptr;
  }

  std::unique_ptr<weir::BulkChunk> chunk() const override { return std::make_unique<Chunk>(layout_); }

  // Each statement has a cost, so chunks are gathered.
  void send(weir::BulkChunk& given) override {
    constexpr size_t enough_bytes = size_t{32} << 20;
    if (connection_.occupant != this) connection_.clear();
    connection_.occupant = this;
    auto& chunk = static_cast<Chunk&>(given);
    for (Owned<ArrowArray>& batch : std::exchange(chunk.batches, {})) {
      rows_ += static_cast<size_t>(batch->length);
      waiting_.push_back(std::move(batch));
    }
    bytes_ += std::exchange(chunk.bytes, 0);
    if (bytes_ >= enough_bytes) finish();
  }

  void try_send(weir::BulkChunk& chunk) override {
    try {
      send(chunk);
      finish();
    } catch (const Error& error) {
      throw no_way_back(error);
    }
  }

  void finish() override {
    if (connection_.occupant == this) connection_.clear();
    if (failure_) throw Error(*failure_);
  }

 private:
  void make_way() override {
    bytes_ = 0;
    try {
      if (rows_ > 0) numbering(std::exchange(rows_, 0), [this] { write(); });
    } catch (const Error& error) {
      failure_ = error;
      throw;
    }
  }

  void write() {
    if (!stages_) return connection_.ingest(table_.name, "append", layout_, waiting_);
    const kit::SqlDialect& dialect = connection_.dialect;
    connection_.ingest("weir_staged", "create", layout_, waiting_, true);
    if (connection_.database->make == Make::postgres)
      require_times_fit(connection_, "weir_staged", table_.name, layout_);
    connection_.run(weir::format("insert into {} ({}) select * from weir_staged where true{}",
                                 kit::quote_table(table_.name, dialect),
                                 kit::quote_names(weir::names_of(table_.columns), dialect),
                                 table_.keys.empty() ? "" : kit::on_conflict_clause(table_, dialect)));
    connection_.run("drop table weir_staged");
  }

  Connection& connection_;
  weir::Table table_;
  Layout layout_;
  bool stages_;
  std::deque<Owned<ArrowArray>> waiting_;
  size_t rows_ = 0;
  size_t bytes_ = 0;
  std::optional<Error> failure_;
};

weir::Type type_to_load(const ArrowSchema& column) {
  // DuckDB would round text into these, and has no cast from a decimal to a bignum.
  const std::string_view extension = kit::arrow_extension(column);
  if (extension == "uhugeint") return weir::Type::decimal(38, 0);
  if (extension == "bignum") return WEIR_INT64;
  return kit::find_type_of_arrow(column).value_or(weir::Type());
}

}  // namespace

Layout layout_of_table(Connection& connection, std::string_view table) {
  Statement statement(
      connection, weir::format("select * from {} where 1 = 0", kit::quote_table(table, connection.dialect)));
  statement.query();
  const ArrowSchema& schema = **statement.schema();
  const std::span columns(schema.children, static_cast<size_t>(schema.n_children));
  weir::Schema types;
  for (const ArrowSchema* column : columns) types.push_back({column->name, type_to_load(*column)});
  Layout layout(types);
  for (size_t i = 0; i < types.size(); ++i) {
    if (columns[i]->format[0] == '+' ||
        (!types[i].type.has_views() && kit::arrow_extension(*columns[i]).empty()))
      layout.formats[i] = columns[i]->format;
  }
  return layout;
}

std::unique_ptr<weir::Bulk> open_bulk(Connection& connection, const weir::Table& table, bool stages) {
  return std::make_unique<Bulk>(connection, table, stages);
}

Error no_way_back(const Error& refusal) {
  if (refusal.kind() != WEIR_PROBLEM_DATA) return refusal;
  return Error("{}; this connection has no savepoints, so it cannot set that row aside and go on",
               refusal.message())
      .hint("find such rows earlier in the flow, with a lookup or a conditional_split");
}

}  // namespace adbc
