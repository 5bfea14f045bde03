#include <weir/component.hpp>
#include <weir/database.hpp>
#include <weir/kit/builder.hpp>
#include <weir/kit/built_sql.hpp>
#include <weir/kit/spelling.hpp>

#include "database.hpp"

namespace {

namespace kit = weir::kit;
using weir::Database;
using weir::Error;

class DbSource : public weir::Component, public kit::BuiltSql {
 public:
  static void describe(weir::Spec<DbSource>& spec) {
    spec.type("db_source")
        .summary("Reads a table or a query, as it was when the flow began.")
        .transactional();
    spec.field("connection", &DbSource::connection_).required().doc("One of the package's connections.");
    spec.field("table", &DbSource::table_).doc("TABLE or SCHEMA.TABLE.");
    spec.field("sql", &DbSource::sql_).doc("One query. ${{ x }} is a bound parameter.");
    describe_built_sql(spec);
    spec.field("columns", &DbSource::declared_)
        .doc("NAME: TYPE, for those whose type the database does not declare, or declares otherwise.");
  }

  void ports(weir::Ports& ports) override { ports.produces().output(); }

  void check(weir::Context& /*context*/) const {
    check_built_sql();
    if ((table_.node ? 1 : 0) + (sql_ ? 1 : 0) + (sql_expression ? 1 : 0) != 1)
      throw Error("a db_source needs either 'table' or 'sql', or else 'sql_expression'")
          .hint("give one of them");
  }

  void validate(weir::Context& context) {
    const Database database(context, connection_, WEIR_USE_READ);
    weir::Schema declared;
    for (const auto& column : declared_) declared.push_back({column.name, column.value});
    try {
      query_ = sql_             ? weir::Sql(context, sql_)
               : sql_expression ? built_sql(context)
                                : weir::Sql().code("select * from ").table(table_.value);
      columns_ = database.describe(query_, declared);
    } catch (Error& error) {
      throw error.at(sql_).at(sql_expression).at(table_.node);
    }
    for (const auto& column : declared_) kit::require_column(columns_, column.name, column.node);
  }

  std::vector<weir::Schema> bind(weir::Context& /*context*/) override {
    if (columns_.empty()) return {};
    return {columns_};
  }

  void open(weir::Context& context) override {
    reader_.emplace(Database(context, connection_, WEIR_USE_READ), query_, columns_);
  }

  std::unique_ptr<weir::Worker> worker(weir::Context& /*context*/) override {
    return std::make_unique<Fetcher>(*this);
  }

  void finish(weir::Context& /*context*/) override { reader_.reset(); }

 private:
  class Fetcher : public weir::Worker {
   public:
    explicit Fetcher(DbSource& source) : source_(source), builders_(source.columns_.size()) {}

    // The batch is copied, since another worker fetches the next while this one is in use.
    bool claim() override {
      const std::optional<weir::Batch> batch = source_.reader_.value().next(source_.batch_rows());
      if (!batch) return false;
      columns_.clear();
      for (size_t i = 0; i < builders_.size(); ++i) {
        builders_[i].reset((*batch)[i].type(), 0);
        builders_[i].append((*batch)[i]);
        columns_.add(builders_[i].finish());
      }
      rows_ = batch->rows();
      return true;
    }
    void produce(weir::Emitter& emitter) override { emitter.emit(0, columns_.batch(rows_)); }

   private:
    DbSource& source_;
    std::vector<kit::ColumnBuilder> builders_;
    weir::ColumnList columns_;
    size_t rows_ = 0;
  };

  weir::ConnectionName connection_;
  weir::Located<std::string> table_;
  weir::SqlText sql_;
  std::vector<weir::Named<weir::Type>> declared_;

  weir::Sql query_;
  weir::Schema columns_;
  std::optional<Database::Reader> reader_;
};

}  // namespace

WEIR_PLUGIN("database", WEIR_VERSION, DbSource, weir::Group<declare_command>,
            weir::Group<declare_destination>)
