#include <weir/files.hpp>
#include <weir/kit/file_selection.hpp>
#include <weir/kit/header.hpp>
#include <weir/kit/os.hpp>
#include <weir/kit/print.hpp>
#include <weir/kit/row_errors.hpp>
#include <weir/kit/spelling.hpp>
#include <weir/resource.hpp>

#include "engine.hpp"

namespace adbc {
namespace {

// DuckDB takes every path for a pattern.
std::string literal_path(const std::string& path) {
  std::string escaped;
  for (const char letter : path)
    escaped +=
        !std::string_view("*?[").contains(letter) ? std::string{letter} : std::string{'[', letter, ']'};
  return quote_text(escaped);
}

// What the file says of a column, and DuckDB's view of it hides.
struct StoredColumn {
  std::string name;  // DuckDB renames one that differs from another only in letter case
  bool is_int96 = false;
  bool is_too_long = false;  // it is or holds a decimal that DuckDB would give as a float
};

std::vector<StoredColumn> stored_columns(Connection& connection, const std::string& path) {
  const Connection::Rows nodes = connection.run(weir::format(
      "select name, type, coalesce(num_children, 0), (precision > 38)::int from parquet_schema({})",
      literal_path(path)));
  std::vector<StoredColumn> columns;
  // After the root, each column is followed by all that it holds.
  int64_t parts_to_come = 0;
  for (size_t i = 1; i < nodes.size(); ++i) {
    const std::vector<std::string>& node = nodes[i];
    if (parts_to_come == 0) {
      columns.push_back({node[0], node[1] == "INT96"});
      parts_to_come = 1;
    }
    parts_to_come += std::stoll(node[2]) - 1;
    if (node[3] == "1") columns.back().is_too_long = true;
  }
  return columns;
}

// One file's columns, and how each is asked for.
class ParquetFile {
 public:
  ParquetFile(Connection& connection, const std::string& path)
      // A folder such as year=2026 would add a column, or take the place of one. No timestamp of DuckDB's has
      // both the years and the nanoseconds of an INT96.
      : table_(weir::format("read_parquet({}, hive_partitioning = false, int96_as = 'struct')",
                            literal_path(path))),
        stored_(stored_columns(connection, path)) {
    const Connection::Rows types = connection.run("select column_type from (describe from " + table_ + ")");
    Statement empty(connection, "from " + table_ + " limit 0");
    empty.query();
    for (const std::vector<std::string>& row : types) {
      const ArrowSchema& column = *(*empty.schema())->children[columns_.size()];
      const StoredColumn& stored = stored_.at(columns_.size());
      const std::string name = kit::quote_name(column.name, duckdb_dialect);
      std::optional<weir::Type> type = kit::find_type_of_arrow(column);
      if (row[0] == "UUID") type = WEIR_UUID;
      Selection selection{name, name};
      if (stored.is_int96 && std::string_view(column.format) == "+s") {
        type = WEIR_TIMESTAMP;
        selection.usual = selection.for_string = weir::format("{}['date'] || ' ' || {}['time']", name, name);
      } else if (!type) {
        selection.usual = selection.for_string =
            weir::format(column.format[0] == '+' ? "to_json({})::varchar" : "{}::varchar", name);
      } else if (std::string_view(column.format).starts_with("tsn")) {
        // Only text holds every nanosecond.
        selection.for_string = name + "::varchar";
      }
      columns_.push_back({stored.name.empty() ? column.name : stored.name, type.value_or(weir::Type())});
      selections_.push_back(std::move(selection));
      is_untyped_.push_back(row[0] == "\"NULL\"" || std::string_view(column.format) == "n");
    }
  }

  const weir::Schema& columns() const { return columns_; }

  // Unless they were declared, the wanted types are only another file's.
  std::string query_for(const weir::Schema& wanted, bool is_declared) const {
    std::vector<std::string> chosen;
    const std::vector<std::string> names = weir::names_of(wanted);
    for (const weir::Field& column : wanted) {
      const size_t position = position_of(column.name, names);
      if (stored_[position].is_too_long)
        throw Error("the column '{}' has more than 38 digits", column.name).hint("leave it out of 'columns'");
      if (!is_declared && !is_untyped_[position] && columns_[position].type != column.type) {
        throw Error("its column '{}' is {}, and the first file's is {}", column.name, columns_[position].type,
                    column.type)
            .hint("declare the type to read in 'columns'");
      }
      const Selection& selection = selections_[position];
      chosen.push_back(column.type.id == WEIR_STRING ? selection.for_string : selection.usual);
    }
    return weir::format("select {} from {}", weir::join(chosen), table_);
  }

 private:
  struct Selection {
    std::string usual;
    std::string for_string;
  };

  size_t position_of(const std::string& name, const std::vector<std::string>& all_wanted) const {
    kit::Header header(weir::names_of(columns_));
    const std::vector<size_t> found = header.positions_of(name, all_wanted);
    if (found.size() == 1) return found[0];
    throw Error("it has {} column '{}'", found.empty() ? "no" : "more than one", name)
        .hint("{}", kit::suggest(name, header.names(), "columns"));
  }

  std::string table_;
  std::vector<StoredColumn> stored_;
  weir::Schema columns_;
  std::vector<Selection> selections_;
  std::vector<bool> is_untyped_;  // it can hold only NULL
};

class ParquetSource : public weir::Component, public kit::ErrorPolicy {
 public:
  static void describe(weir::Spec<ParquetSource>& spec) {
    spec.type("parquet_source").summary("Reads Parquet files.").no_side_effects();
    spec.field("path", &ParquetSource::paths_)
        .required()
        .doc("A file, a list of files, or a pattern with * ? and [ ] in its name.");
    spec.field("columns", &ParquetSource::declared_)
        .doc("NAME: TYPE, for each column to read. By default, those of the first file.");
    spec.field("file_column", &ParquetSource::file_column_)
        .fixed()
        .doc("Adds a column of this name, with the file's path.");
    describe_errors(spec);
  }

  void ports(weir::Ports& ports) override { add_error_output(ports.produces().output()); }

  void validate(weir::Context& context) {
    files_ = kit::require_files(context, paths_);
    connection_.emplace(context, open_duckdb({{"temp_directory", ""}}), duckdb_dialect);
    try {
      const ParquetFile first(*connection_, files_.at(0));
      columns_ = declared_.empty() ? first.columns() : declared();
      first_query_ = first.query_for(columns_, !declared_.empty());
    } catch (Error& error) {
      throw error.within(files_.at(0)).at(paths_[0].node).may_appear_later();
    }
  }

  std::vector<weir::Schema> bind(weir::Context& /*context*/) override {
    if (!declared_.empty()) columns_ = declared();
    if (columns_.empty()) return {};
    weir::Schema output = columns_;
    weir::Schema texts = columns_;
    for (weir::Field& field : texts) field.type = WEIR_STRING;
    if (file_column_.node) kit::add_column(output, {file_column_.value, WEIR_STRING}, file_column_.node);
    return {output, error_schema(texts, {{"error_file", WEIR_STRING}, {"error_line", WEIR_INT64}})};
  }

  std::unique_ptr<weir::Worker> worker(weir::Context& context) override {
    return std::make_unique<Reader>(*this, context);
  }

 private:
  struct Piece {
    Slice slice;
    std::shared_ptr<Owned<ArrowSchema>> schema;
    size_t file = 0;
    int64_t rows_before = 0;
  };

  class Reader : public weir::Worker {
   public:
    Reader(ParquetSource& source, const weir::Context& context)
        : source_(source), context_(context), errors_(source) {}

    bool claim() override {
      const auto last_schema = std::exchange(piece_, source_.next_piece(context_)).schema;
      if (piece_.schema && piece_.schema != last_schema) importer_.emplace(piece_.schema, source_.columns_);
      return piece_.schema != nullptr;
    }

    void produce(weir::Emitter& emitter) override {
      const weir::Batch typed = importer_.value().take(
          piece_.slice,
          [this](const std::string& column, weir::Faults& faults) { errors_.add(column, faults); });
      context_.add_rows(typed.rows());
      const auto place = [this](size_t row) { return weir::format("{}, row {}", path(), number_of(row)); };
      if (!errors_.settle(typed.rows(), place)) {
        weir::ColumnList all;
        all.add(typed);
        return emit_good(all, typed.rows(), emitter);
      }
      const std::span<const uint32_t> good = errors_.good_rows();
      if (!good.empty()) emit_good(picker_.pick(typed, good), good.size(), emitter);
      emit_bad(importer_.value().as_given(), emitter);
    }

   private:
    const std::string& path() const { return source_.files_[piece_.file]; }
    int64_t number_of(size_t row) const { return piece_.rows_before + static_cast<int64_t>(row) + 1; }

    weir::Column file_names(size_t count) {
      const weir::Value name = kit::path_as_value(path());
      names_.reset(WEIR_STRING, count);
      for (size_t row = 0; row < count; ++row) names_.set(row, name);
      return names_.finish();
    }

    void emit_good(weir::ColumnList& columns, size_t rows, weir::Emitter& emitter) {
      if (source_.file_column_.node) columns.add(file_names(rows));
      emitter.emit(0, columns.batch(rows));
    }

    void emit_bad(const weir::Batch& given, weir::Emitter& emitter) {
      const std::span<const uint32_t> bad = errors_.bad_rows();
      const weir::Batch picked(given.schema(), picker_.pick(given, bad).batch(bad.size()));
      std::deque<kit::ColumnBuilder> builders;
      weir::ColumnList columns;
      for (size_t i = 0; i < picked.width(); ++i) {
        kit::print_column(picked[i], builders.emplace_back());
        columns.add(builders.back().finish());
      }
      errors_.add_causes(columns);
      columns.add(file_names(bad.size()));
      builders.emplace_back().reset(WEIR_INT64, bad.size());
      for (size_t i = 0; i < bad.size(); ++i) builders.back().values<int64_t>()[i] = number_of(bad[i]);
      columns.add(builders.back().finish());
      emitter.emit(1, columns.batch(bad.size()));
    }

    ParquetSource& source_;
    weir::Context context_;
    kit::RowErrors errors_;
    Piece piece_;
    std::optional<Importer> importer_;
    kit::ColumnBuilder names_;
    kit::RowPicker picker_;
  };

  weir::Schema declared() const {
    weir::Schema columns;
    for (const auto& column : declared_) columns.push_back({column.name, column.value});
    return columns;
  }

  std::string query_for(const std::string& path) {
    const ParquetFile file(connection_.value(), path);
    if (declared_.empty() && file.columns().size() > columns_.size())
      throw Error("it has more columns than '{}'", files_[0]).hint("name those to read in 'columns'");
    return file.query_for(columns_, !declared_.empty());
  }

  void start(const weir::Context& context, const std::string& path) {
    stamp_ = kit::File(path, kit::File::Mode::read).status().stamp;
    if (weir::in_transaction(context)) weir::Files(context).note_read(path, stamp_);
    context.progress(files_done_, files_.size());
    result_.emplace(connection_.value(), files_done_ == 0 ? first_query_ : query_for(path)).query();
    rows_given_ = 0;
  }

  // It has no schema at the end.
  Piece next_piece(const weir::Context& context) {
    for (; files_done_ < files_.size(); ++files_done_) {
      const std::string& path = files_[files_done_];
      try {
        if (!result_) start(context, path);
        const Slice slice = result_.value().next(batch_rows());
        if (slice.rows > 0)
          return {slice, result_.value().schema(), files_done_,
                  std::exchange(rows_given_, rows_given_ + slice.rows)};
      } catch (Error& error) {
        throw error.within(path).of_kind(WEIR_PROBLEM_DATA);
      }
      result_.reset();
      if (!kit::same_stamp(kit::File(path, kit::File::Mode::read).status().stamp, stamp_))
        throw Error("'{}' changed while it was being read", path).hint("run again once it is complete");
    }
    return {};
  }

  std::vector<weir::Located<weir::Path>> paths_;
  std::vector<weir::Named<weir::Type>> declared_;
  weir::Located<std::string> file_column_;

  weir::Schema columns_;
  std::vector<std::string> files_;
  std::string first_query_;
  std::optional<Connection> connection_;
  size_t files_done_ = 0;
  weir_file_stamp stamp_{};
  std::optional<Statement> result_;
  int64_t rows_given_ = 0;
};

}  // namespace

weir::Declarations declare_parquet_source() { return weir::declare_all<ParquetSource>(); }

}  // namespace adbc
