#include "writing.hpp"

#include <weir/kit/decimal.hpp>
#include <weir/kit/print.hpp>
#include <weir/kit/server_sql.hpp>
#include <weir/kit/sqlite_sql.hpp>
#include <weir/kit/utf8.hpp>
#include <weir/kit/visit.hpp>

#include <charconv>
#include <cmath>

namespace sqlite {

namespace {

namespace kit = weir::kit;
using kit::double_digits;
using weir::Column;
using weir::Error;

// What a table's column does to a number that it is given as text.
enum class Affinity : uint8_t { keeps_text, makes_number, makes_real, none };

Affinity affinity_of(std::string_view declaration) {
  const std::string name = weir::ascii_lower(declaration);
  const auto has = [&name](std::string_view part) { return name.contains(part); };
  if (has("int")) return Affinity::makes_number;
  if (has("char") || has("clob") || has("text")) return Affinity::keeps_text;
  if (name.empty() || has("blob")) return Affinity::none;
  return has("real") || has("floa") || has("doub") ? Affinity::makes_real : Affinity::makes_number;
}

bool holds_integer(Affinity affinity, kit::Int128 value) {
  constexpr int64_t exact_in_double = int64_t{1} << 53;
  return affinity == Affinity::makes_real ? value >= -exact_in_double && value <= exact_in_double
                                          : value >= INT64_MIN && value <= INT64_MAX;
}

// Throws if the column would take this text for a number, and lose some of its digits.
void require_kept(std::string_view given, Affinity affinity) {
  if (given.size() <= double_digits || affinity == Affinity::keeps_text || affinity == Affinity::none) return;
  const std::string_view text = weir::trim(given).substr(weir::trim(given).starts_with('+') ? 1 : 0);
  const char* end = text.data() + text.size();
  double real = 0;
  int64_t integer = 0;
  if (std::from_chars(text.data(), end, real).ptr != end) return;
  const auto whole = std::from_chars(text.data(), end, integer);
  if (whole.ptr == end && whole.ec == std::errc() && holds_integer(affinity, integer)) return;

  std::string digits(text.substr(0, text.find_first_of("eE")));
  std::erase_if(digits, [](char c) { return c < '0' || c > '9'; });
  // A float's own shortest digits come back too, though there may be 17.
  if (digits.find_last_not_of('0') - digits.find_first_not_of('0') < double_digits ||
      kit::to_text(weir::Value::of(WEIR_FLOAT64, real)) == text)
    return;
  throw Error("SQLite would round {} to 15 digits", text)
      .of_kind(WEIR_PROBLEM_DATA)
      .hint("declare the table's column as TEXT, or cast the value to fewer decimals");
}

struct Cell {
  uint32_t kind;  // SQLITE_INTEGER and so on
  uint32_t size;
  union {
    int64_t integer;
    double real;
    size_t offset;
  };
};

// Rows in the form that SQLite takes them, so that only its own work is left to do in turn.
class Cells {
 public:
  explicit Cells(size_t width) : width_(width) {}

  size_t rows() const { return rows_; }
  void clear() { rows_ = text_size_ = 0; }
  // Each column of the new rows is then to be set.
  void add_rows(size_t count) {
    first_new_row_ = std::exchange(rows_, rows_ + count);
    cells_.reserve(rows_ * width_ * sizeof(Cell));
  }

  void set_column(size_t index, const Column& column, Affinity affinity) {
    const weir::Type type = column.type();
    const auto each = [&](auto set) {
      Cell* cell = cells() + first_new_row_ * width_ + index;
      for (size_t row = 0, rows = column.size(); row < rows; ++row, cell += width_) {
        if (column.is_null(row)) {
          cell->kind = SQLITE_NULL;
        } else {
          set(*cell, row);
        }
      }
    };
    const auto as_text = [&](const Column& text) {
      each([&](Cell& cell, size_t row) {
        if (type.id == WEIR_STRING) require_kept(text.text(row), affinity);
        set_text(cell, text.text(row), type.id == WEIR_BYTES ? SQLITE_BLOB : SQLITE_TEXT);
      });
    };
    if (type.has_views()) {
      as_text(column);
    } else if (type.id == WEIR_BOOL) {
      each([&](Cell& cell, size_t row) { set_integer(cell, column.boolean(row) ? 1 : 0); });
    } else if (!type.is_number() || (affinity == Affinity::keeps_text && !type.is_integer())) {
      kit::print_column(column, printed_);
      as_text(printed_.finish());
    } else if (type.id == WEIR_FLOAT64) {
      each([&](Cell& cell, size_t row) { set_real(cell, column.values<double>()[row]); });
    } else if (type.id == WEIR_FLOAT32) {
      // By way of its digits, or 0.1 would become 0.10000000149.
      kit::print_column(column, printed_);
      each([&, digits = printed_.finish()](Cell& cell, size_t row) {
        const std::string_view text = digits.text(row);
        double real = 0;
        std::from_chars(text.data(), text.data() + text.size(), real);
        set_real(cell, real);
      });
    } else if (type.id == WEIR_DECIMAL) {
      each([&](Cell& cell, size_t row) {
        if (!set_decimal(cell, column.values<kit::Int128>()[row], type.scale, affinity))
          set_digits(cell, column, row, affinity);
      });
    } else {
      kit::visit_integer(type, [&]<class T>(T) {
        each([&](Cell& cell, size_t row) {
          const T value = column.values<T>()[row];
          holds_integer(affinity, value) ? set_integer(cell, static_cast<int64_t>(value))
                                         : set_digits(cell, column, row, affinity);
        });
      });
    }
  }

  void bind(sqlite3_stmt* statement, int first_index, size_t first_row, size_t rows,
            sqlite3_destructor_type lifetime) const {
    const Cell* cell = cells() + first_row * width_;
    for (int index = first_index, end = first_index + static_cast<int>(rows * width_); index < end;
         ++index, ++cell) {
      int result = SQLITE_OK;
      switch (cell->kind) {
        case SQLITE_INTEGER: result = sqlite3_bind_int64(statement, index, cell->integer); break;
        case SQLITE_FLOAT: result = sqlite3_bind_double(statement, index, cell->real); break;
        case SQLITE_TEXT:
          result = sqlite3_bind_text(statement, index, text_.data() + cell->offset,
                                     static_cast<int>(cell->size), lifetime);
          break;
        case SQLITE_BLOB:
          result = sqlite3_bind_blob(statement, index, text_.data() + cell->offset,
                                     static_cast<int>(cell->size), lifetime);
          break;
        default: result = sqlite3_bind_null(statement, index);
      }
      if (result != SQLITE_OK) throw Error("SQLite refused a value: {}", sqlite3_errstr(result));
    }
  }

  std::string describe(size_t row, size_t index) const {
    const Cell& cell = cells()[row * width_ + index];
    if (cell.kind == SQLITE_INTEGER) return std::to_string(cell.integer);
    if (cell.kind == SQLITE_FLOAT) return kit::to_text(weir::Value::of(WEIR_FLOAT64, cell.real));
    return cell.kind == SQLITE_NULL ? "NULL" : kit::in_quotes({text_.data() + cell.offset, cell.size});
  }

 private:
  Cell* cells() const { return reinterpret_cast<Cell*>(cells_.data()); }

  static void set_integer(Cell& cell, int64_t value) {
    cell.kind = SQLITE_INTEGER;
    cell.integer = value;
  }
  static void set_real(Cell& cell, double value) {
    if (std::isnan(value)) throw kit::sqlite_lacks_nan();
    cell.kind = SQLITE_FLOAT;
    cell.real = value;
  }
  void set_text(Cell& cell, std::string_view text, uint32_t kind) {
    text_.reserve(text_size_ + text.size());
    cell.kind = kind;
    cell.size = static_cast<uint32_t>(text.size());
    cell.offset = text_size_;
    text_size_ += text.copy(text_.data() + text_size_, text.size());
  }

  static bool set_decimal(Cell& cell, kit::Int128 units, int scale, Affinity affinity) {
    constexpr int exact_powers_of_ten = 22;
    const auto fits_double = [&] {
      return kit::fits_precision(units, double_digits) && scale <= exact_powers_of_ten;
    };
    for (; !fits_double() && scale > 0 && units % 10 == 0; --scale) units /= 10;
    if (scale == 0 && holds_integer(affinity, units)) {
      set_integer(cell, static_cast<int64_t>(units));
    } else if (fits_double()) {
      set_real(cell, static_cast<double>(static_cast<int64_t>(units)) /
                         static_cast<double>(kit::power_of_ten(scale)));
    } else {
      return false;
    }
    return true;
  }

  // For a number that neither holds.
  void set_digits(Cell& cell, const Column& column, size_t row, Affinity affinity) {
    const std::string digits = kit::to_text(column.value(row));
    require_kept(digits, affinity);
    set_text(cell, digits, SQLITE_TEXT);
  }

  size_t width_;
  size_t rows_ = 0;
  size_t first_new_row_ = 0;
  kit::Buffer cells_;
  kit::Buffer text_;
  size_t text_size_ = 0;
  kit::ColumnBuilder printed_;
};

class Chunk : public weir::BulkChunk {
 public:
  Chunk(const weir::Schema& columns, const std::vector<Affinity>& affinities)
      : cells(columns.size()), columns_(columns), affinities_(affinities) {}

  void add(const ArrowArray* array) override {
    const weir::Batch batch(columns_, array);
    cells.add_rows(batch.rows());
    for (size_t i = 0; i < batch.width(); ++i) {
      try {
        cells.set_column(i, batch[i], affinities_[i]);
      } catch (Error& error) {
        throw error.within(weir::format("column '{}'", columns_[i].name));
      }
    }
  }

  Cells cells;

 private:
  const weir::Schema& columns_;
  const std::vector<Affinity>& affinities_;
};

std::pair<std::string_view, std::string_view> split_table_name(std::string_view table) {
  const size_t dot = table.find('.');
  return {dot == std::string_view::npos ? "" : table.substr(0, dot), table.substr(dot + 1)};
}

std::string quote_table(std::string_view table) {
  const auto [schema, name] = split_table_name(table);
  return (schema.empty() ? "" : quote_name(schema) + ".") + quote_name(name);
}

std::string quote_all(std::vector<std::string> names) {
  for (std::string& name : names) name = quote_name(name);
  return weir::join(names);
}

class Bulk : public weir::Bulk {
 public:
  Bulk(Handle& handle, const weir::Table& table)
      : handle_(handle),
        columns_(table.columns),
        upsert_(table.keys.empty() ? "" : kit::on_conflict_clause(table, {})) {
    const std::vector<TableColumn> declared = columns_of_table(handle, table.name);
    for (const weir::Field& column : columns_) {
      const auto found = std::ranges::find_if(declared, [&](const TableColumn& known) {
        return sqlite3_stricmp(known.name.c_str(), column.name.c_str()) == 0;
      });
      affinities_.push_back(found == declared.end() ? Affinity::none : affinity_of(found->declaration));
    }
    insert_ = weir::format("insert into {} ({}) values ", quote_table(table.name),
                           quote_all(weir::names_of(columns_)));
    single_ = prepare_insert(1);
  }

  std::unique_ptr<weir::BulkChunk> chunk() const override {
    return std::make_unique<Chunk>(columns_, affinities_);
  }

  void send(weir::BulkChunk& chunk) override {
    Cells& cells = static_cast<Chunk&>(chunk).cells;
    if (cells.rows() == 0) return;
    handle_.before_writing();
    // Starting a statement costs as much as a row, but compiling a long one pays only in a long load.
    const size_t group = std::max<size_t>(1, 600 / columns_.size());
    if (!grouped_ && rows_sent_ + cells.rows() > 10 * group) grouped_ = prepare_insert(group);
    size_t row = 0;
    for (; grouped_ && row + group <= cells.rows(); row += group) {
      if (insert(grouped_, cells, row, group)) continue;
      // The rows go in again one by one, only to find which was refused.
      const Error refusal = handle_.error();
      if (refusal.kind() == WEIR_PROBLEM_DATA && handle_.in_transaction())
        insert_singly(cells, row, row + group);
      throw Error(refusal);
    }
    insert_singly(cells, row, cells.rows());
    rows_sent_ += cells.rows();
    cells.clear();
  }

  void try_send(weir::BulkChunk& chunk) override {
    handle_.before_writing();
    handle_.run("savepoint weir_rows");
    names_rows_ = false;
    try {
      send(chunk);
    } catch (Error& error) {
      static_cast<Chunk&>(chunk).cells.clear();
      if (!handle_.in_transaction())
        throw error.of_kind(WEIR_PROBLEM_OTHER)
            .hint("the table's ON CONFLICT ROLLBACK has ended the transaction");
      handle_.run("rollback to weir_rows");
      handle_.run("release weir_rows");
      throw;
    }
    handle_.run("release weir_rows");
  }

  void finish() override { handle_.require_unbroken(); }

 private:
  Statement prepare_insert(size_t rows) const {
    const std::string row = "(" + weir::join(std::vector<std::string>(columns_.size(), "?"), ",") + ")";
    return handle_.prepare(insert_ + weir::join(std::vector<std::string>(rows, row), ",") + upsert_);
  }

  static bool insert(const Statement& statement, const Cells& cells, size_t first_row, size_t count) {
    cells.bind(statement.get(), 1, first_row, count, SQLITE_STATIC);
    sqlite3_step(statement.get());
    return sqlite3_reset(statement.get()) == SQLITE_OK;
  }

  void insert_singly(const Cells& cells, size_t first_row, size_t end_row) const {
    constexpr size_t most_shown = 4;
    for (size_t row = first_row; row < end_row; ++row) {
      if (insert(single_, cells, row, 1)) continue;
      if (!names_rows_) throw handle_.error();
      std::vector<std::string> shown;
      for (size_t i = 0; i < std::min(columns_.size(), most_shown); ++i)
        shown.push_back(weir::format("{} = {}", columns_[i].name, cells.describe(row, i)));
      throw handle_.error().within(weir::format("row {}, with {}", rows_sent_ + row + 1, weir::join(shown)));
    }
  }

  Handle& handle_;
  weir::Schema columns_;
  std::string upsert_;
  std::vector<Affinity> affinities_;
  std::string insert_;
  bool names_rows_ = true;
  Statement single_;
  Statement grouped_;
  size_t rows_sent_ = 0;
};

}  // namespace

void bind_value(const Statement& statement, int index, const weir::Value& value) {
  kit::ColumnBuilder single;
  single.reset(value.type(), 1);
  single.set(0, value);
  Cells cells(1);
  cells.add_rows(1);
  cells.set_column(0, single.finish(), Affinity::none);
  cells.bind(statement.get(), index, 0, 1, SQLITE_TRANSIENT);  // NOLINT(performance-no-int-to-ptr)
}

std::vector<TableColumn> columns_of_table(const Handle& handle, std::string_view table) {
  const auto [schema, name] = split_table_name(table);
  const Statement statement = handle.prepare(weir::format(
      "pragma {}table_info({})", schema.empty() ? "" : quote_name(schema) + ".", quote_name(name)));
  const auto text = [&statement](int column) {
    return reinterpret_cast<const char*>(sqlite3_column_text(statement.get(), column));
  };
  std::vector<TableColumn> columns;
  while (handle.step(statement))
    columns.push_back({text(1), text(2), sqlite3_column_int(statement.get(), 5) > 0});
  return columns;
}

void create_table(Handle& handle, const weir::Table& table) {
  std::vector<std::string> parts;
  for (const weir::Field& column : table.columns)
    parts.push_back(quote_name(column.name) + " " + kit::sqlite_declaration(column.type));
  if (!table.keys.empty()) parts.push_back(weir::format("primary key ({})", quote_all(table.keys)));
  handle.before_writing();
  handle.run(weir::format("create table if not exists {} ({})", quote_table(table.name), weir::join(parts)));
}

std::unique_ptr<weir::Bulk> open_bulk(Handle& handle, const weir::Table& table) {
  return std::make_unique<Bulk>(handle, table);
}

}  // namespace sqlite
