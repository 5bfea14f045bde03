#include <weir/component.hpp>
#include <weir/database.hpp>
#include <weir/kit/conversion.hpp>
#include <weir/kit/row_errors.hpp>
#include <weir/kit/spelling.hpp>
#include <weir/kit/table_columns.hpp>

#include "database.hpp"

#include <xxhash.h>

#include <numeric>
#include <unordered_set>

namespace {

namespace kit = weir::kit;
using weir::Database;
using weir::Error;

// The keys of an upsert so far, each as a 128-bit hash.
class SeenKeys {
 public:
  void check(const weir::Batch& batch, const std::vector<size_t>& keys, const std::vector<bool>& is_bad,
             kit::RowErrors& errors) {
    for (size_t row = 0; row < batch.rows(); ++row) {
      if (is_bad[row]) continue;
      key_.clear();
      bool has_null = false;
      for (const size_t key : keys) {
        has_null = has_null || batch[key].is_null(row);
        if (!has_null)
          key_.append(std::to_string(batch[key].bytes(row).size())).append(":").append(batch[key].bytes(row));
      }
      if (has_null) {
        errors.add_whole_row(row, "its key is NULL, and so matches no row");
      } else if (!seen_.insert(XXH3_128bits(key_.data(), key_.size())).second) {
        errors.add_whole_row(row, "an earlier row has the same key");
      }
    }
  }

 private:
  struct Hashing {
    size_t operator()(const XXH128_hash_t& hash) const noexcept { return hash.low64; }
    bool operator()(const XXH128_hash_t& a, const XXH128_hash_t& b) const {
      return XXH128_isEqual(a, b) != 0;
    }
  };
  std::unordered_set<XXH128_hash_t, Hashing, Hashing> seen_;
  std::string key_;
};

class DbDestination : public weir::Component, public kit::ErrorPolicy {
 public:
  static void describe(weir::Spec<DbDestination>& spec) {
    spec.type("db_destination")
        .summary("Writes rows to a table, and commits only when the whole flow has succeeded.")
        .transactional();
    spec.field("connection", &DbDestination::connection_).required().doc("One of the package's connections.");
    spec.field("table", &DbDestination::table_).required().doc("TABLE or SCHEMA.TABLE.");
    spec.field("columns", &DbDestination::choice_)
        .or_list()
        .doc("A list of columns, or TABLE_COLUMN: COLUMN. By default all, by name.");
    spec.field("mode", &DbDestination::mode_)
        .choices("append replace upsert")
        .fallback("append")
        .fixed()
        .doc(
            "`replace` first deletes the table's rows. `upsert` changes the row that has the same key, if "
            "there is one.");
    spec.field("keys", &DbDestination::keys_)
        .fixed()
        .doc("The table's columns that identify a row; by default, its primary key.");
    spec.field("create", &DbDestination::creates_)
        .fallback("false")
        .doc("Makes the table if it is missing, with `keys` as its primary key.");
    describe_errors(spec);
  }

  void ports(weir::Ports& ports) override {
    ports.input().consumes();
    // Which rows are refused, and which key comes second, depends on their order.
    if (!redirects() && mode_ != "upsert") ports.parallel();
    if (redirects()) add_error_output(ports);
  }

  void check(weir::Context& context) const {
    if (!keys_.empty() && mode_ != "upsert" && !creates_ && context.is_loading())
      throw Error("'keys' would have no effect").at(keys_[0].node).hint("set mode: upsert, or remove them");
  }

  void validate(weir::Context& context) {
    const Database database(context, connection_, WEIR_USE_WRITE);
    is_validated_ = true;
    describe_table(database);
    if (!table_columns_ && !creates_)
      throw Error("there is no table '{}'", table_.value)
          .at(table_.node)
          .hint("check its name, or set create: true")
          .may_appear_later();
  }

  std::vector<weir::Schema> bind(weir::Context& /*context*/) override {
    chosen_ = {input_schema(), choice_};
    if (is_validated_) match_columns();
    if (!redirects()) return {};
    return {error_schema(input_schema())};
  }

  void open(weir::Context& context) override {
    const Database database(context, connection_, WEIR_USE_WRITE);
    if (!table_columns_) {
      database.create_table(target_);
      describe_table(database);
      match_columns();
    }
    if (mode_ != "upsert") target_.keys.clear();
    // Opening comes first, as it refuses a table whose rows a rollback would not bring back.
    writer_.emplace(database, target_);
    weir::Results ignored;
    if (mode_ == "replace") database.execute(weir::Sql().code("delete from ").table(table_.value), ignored);
  }

  std::unique_ptr<weir::Worker> worker(weir::Context& /*context*/) override {
    return std::make_unique<Sender>(*this);
  }

  void finish(weir::Context& /*context*/) override {
    writer_.value().finish();
    writer_.reset();
  }

 private:
  class Sender : public weir::Worker {
   public:
    explicit Sender(DbDestination& destination) : owner_(destination), errors_(destination) {
      for (size_t i = 0; i < owner_.target_.columns.size(); ++i)
        conversions_.emplace_back(owner_.input_schema(), owner_.chosen_.positions[i],
                                  owner_.target_.columns[i].type);
      start_chunk();
    }

    void process(size_t /*input*/, const weir::Batch& input, weir::Emitter& emitter) override {
      const weir::Batch converted = convert(input);
      if (!owner_.target_.keys.empty())
        owner_.seen_.check(converted, owner_.key_positions_, is_bad_, errors_);
      if (!owner_.redirects()) {
        errors_.settle(input);
        return chunk_->add(converted.array());
      }
      // The database is asked only about rows with no fault so far.
      std::vector<uint32_t> rows(input.rows());
      std::ranges::iota(rows, 0);
      const bool has_faults = errors_.settle(input);
      if (has_faults) {
        rows.assign(errors_.good_rows().begin(), errors_.good_rows().end());
        errors_.reopen();
      }
      write_or_split(converted, rows);
      if (errors_.settle(input)) errors_.redirect(input, emitter, 0);
    }

    void flush() override {
      if (!owner_.redirects()) chunk_->send();
    }

   private:
    void start_chunk() { chunk_ = std::make_unique<Database::Writer::Chunk>(owner_.writer_.value()); }

    weir::Batch convert(const weir::Batch& input) {
      columns_.clear();
      is_bad_.assign(owner_.target_.keys.empty() ? 0 : input.rows(), false);
      for (size_t i = 0; i < conversions_.size(); ++i) {
        columns_.add(conversions_[i].apply(input, faults_));
        for (const weir::Fault& fault : faults_) {
          if (!is_bad_.empty() &&
              (fault.kind == WEIR_FAULT_ERROR ? owner_.on_error : owner_.on_truncation) != "ignore")
            is_bad_[fault.row] = true;
        }
        errors_.add(owner_.target_.columns[i].name, faults_);
      }
      return {owner_.target_.columns, columns_.batch(input.rows())};
    }

    // Halves what the database refuses until the rows at fault stand alone.
    void write_or_split(const weir::Batch& batch, std::span<const uint32_t> rows) {
      if (rows.empty()) return;
      try {
        chunk_->add(rows.size() == batch.rows() ? batch.array()
                                                : picker_.pick(batch, rows).batch(rows.size()));
        return chunk_->try_send();
      } catch (const Error& error) {
        if (error.kind() != WEIR_PROBLEM_DATA) throw;
        start_chunk();
        if (rows.size() == 1) return errors_.add_whole_row(rows[0], error.message());
      }
      write_or_split(batch, rows.first(rows.size() / 2));
      write_or_split(batch, rows.subspan(rows.size() / 2));
    }

    DbDestination& owner_;
    kit::RowErrors errors_;
    std::vector<kit::Conversion> conversions_;
    std::unique_ptr<Database::Writer::Chunk> chunk_;
    weir::ColumnList columns_;
    weir::Faults faults_;
    std::vector<bool> is_bad_;
    kit::RowPicker picker_;
  };

  void describe_table(const Database& database) {
    table_columns_ = database.describe_table(table_.value);
    has_loose_types_ = database.has_loose_types();
    if (table_columns_ && mode_ == "upsert" && keys_.empty())
      primary_key_ = database.primary_key(table_.value);
  }

  // A table that has yet to be made takes the columns as they are.
  void match_columns() {
    target_ = {table_.value, {}};
    for (size_t i = 0; i < chosen_.schema.size(); ++i) {
      const weir::Node where = choice_.empty() ? table_.node : choice_[i].node;
      weir::Field column = table_columns_
                               ? kit::column_in(table_.value, *table_columns_, chosen_.schema[i].name, where)
                               : chosen_.schema[i];
      if (has_loose_types_) column.type = chosen_.schema[i].type;
      kit::add_column(target_.columns, column, where);
    }
    std::vector<weir::Located<std::string>> keys = keys_;
    for (const std::string& name : primary_key_) keys.push_back({name, table_.node});
    if (keys.empty() && mode_ == "upsert")
      throw Error("the table '{}' has no primary key to upsert on", table_.value)
          .at(table_.node)
          .hint("name the 'keys'");
    key_positions_.clear();
    for (const weir::Located<std::string>& key : keys) {
      try {
        key_positions_.push_back(kit::require_name(weir::names_of(target_.columns), key.value, key.node));
      } catch (Error& error) {
        throw error.within("each key must be among the columns that are written");
      }
      target_.keys.push_back(target_.columns[key_positions_.back()].name);
    }
  }

  weir::ConnectionName connection_;
  weir::Located<std::string> table_;
  kit::ColumnChoice choice_;
  std::string mode_;
  std::vector<weir::Located<std::string>> keys_;
  bool creates_ = false;

  bool is_validated_ = false;
  bool has_loose_types_ = false;
  std::optional<weir::Schema> table_columns_;
  std::vector<std::string> primary_key_;
  kit::ChosenColumns chosen_;
  weir::Table target_;
  std::vector<size_t> key_positions_;
  SeenKeys seen_;
  std::optional<Database::Writer> writer_;
};

}  // namespace

weir::Declarations declare_destination() { return weir::declare_all<DbDestination>(); }
