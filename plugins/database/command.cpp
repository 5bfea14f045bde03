#include <weir/database.hpp>
#include <weir/kit/row_errors.hpp>
#include <weir/program.hpp>

#include "database.hpp"

namespace {

namespace kit = weir::kit;
using weir::Database;
using weir::Error;

class DbCommand : public weir::Component, public kit::ErrorPolicy {
 public:
  static void describe(weir::Spec<DbCommand>& spec) {
    spec.type("db_command")
        .summary("Runs SQL for each row, in their order, and passes the row on.")
        .transactional();
    spec.field("connection", &DbCommand::connection_).required().doc("One of the package's connections.");
    spec.field("sql", &DbCommand::sql_)
        .required()
        .doc("${{ COLUMN }}, or any row expression, is a bound parameter.");
    spec.field("on_error", &DbCommand::on_error)
        .choices("fail redirect")
        .fallback("fail")
        .doc("For a row that the database refuses, or whose expression fails.");
  }

  void ports(weir::Ports& ports) override {
    on_truncation = on_error;
    add_error_output(ports.input().consumes().output());
  }

  void validate(weir::Context& context) const {
    const Database database(context, connection_, WEIR_USE_WRITE);
  }

  std::vector<weir::Schema> bind(weir::Context& context) override {
    // On load, a name that an expression gives has no value yet.
    if (!context.is_loading() || !sql_.source().contains("IDENTIFIER")) {
      statement_ = weir::Sql(context, sql_);
      for (weir::Piece& piece : statement_.pieces()) {
        if (piece.kind == WEIR_PIECE_PARAMETER)
          parameters_.push_back(
              {weir::Program(context, sql_, parameters_.size(), input_schema()), &piece.value, {}});
      }
    }
    return {input_schema(), error_schema(input_schema())};
  }

  void open(weir::Context& context) override {
    database_.emplace(context, connection_, WEIR_USE_WRITE).note_change(WEIR_CHANGE_ROWS);
  }

  std::unique_ptr<weir::Worker> worker(weir::Context& context) override {
    return std::make_unique<Runner>(*this, context);
  }

 private:
  struct Parameter {
    weir::Program program;
    weir::Value* bound;  // within the statement
    weir::Column values;
  };

  // They take turns, and so share the statement.
  class Runner : public weir::Worker {
   public:
    Runner(DbCommand& owner, const weir::Context& context)
        : owner_(owner), context_(context), errors_(owner) {}

    void process(size_t /*input*/, const weir::Batch& batch, weir::Emitter& emitter) override {
      weir::Faults faults;
      for (Parameter& parameter : owner_.parameters_)
        parameter.values = parameter.program.evaluate(batch, faults);
      std::vector<bool> is_bad(batch.rows());
      for (const weir::Fault& fault : faults) is_bad[fault.row] = true;
      errors_.add("", faults);
      for (size_t row = 0; row < batch.rows(); ++row) {
        const bool has_run = !is_bad[row] && run_for(row);
        if (!has_run && !owner_.redirects()) break;
      }
      errors_.emit(batch, batch, emitter);
    }

   private:
    bool run_for(size_t row) {
      context_.stop_if_cancelled();
      for (const Parameter& parameter : owner_.parameters_) *parameter.bound = parameter.values.value(row);
      try {
        const Database& database = owner_.database_.value();
        weir::Results ignored;
        owner_.redirects() ? database.try_execute(owner_.statement_)
                           : database.execute(owner_.statement_, ignored);
        return true;
      } catch (Error& error) {
        if (error.kind() != WEIR_PROBLEM_DATA) throw error.at(owner_.sql_);
        errors_.add_whole_row(row, error.message());
        return false;
      }
    }

    DbCommand& owner_;
    weir::Context context_;
    kit::RowErrors errors_;
  };

  weir::ConnectionName connection_;
  weir::RowSql sql_;
  weir::Sql statement_;
  std::vector<Parameter> parameters_;
  std::optional<Database> database_;
};

}  // namespace

weir::Declarations declare_command() { return weir::declare_all<DbCommand>(); }
