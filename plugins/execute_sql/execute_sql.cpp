#include <weir/database.hpp>
#include <weir/engine.hpp>
#include <weir/kit/built_sql.hpp>
#include <weir/kit/os.hpp>
#include <weir/kit/spelling.hpp>
#include <weir/kit/utf8.hpp>

#include "effects.hpp"

namespace {

using weir::Error;
namespace kit = weir::kit;

class Collector : public weir::Results {
 public:
  static constexpr size_t max_size = 256 << 20;

  struct Set {
    std::vector<std::string> columns;
    weir::RowsWriter all;
    weir::Row first{};
    size_t count = 0;
  };

  // It keeps the first row of that many sets, and the others too if it `keeps_all`.
  Collector(size_t wanted_sets, bool keeps_all) : wanted_sets_(wanted_sets), keeps_all_(keeps_all) {}

  void columns(const std::vector<std::string>& names) override {
    if (++set_count <= wanted_sets_) sets.push_back({names, weir::RowsWriter(names)});
  }
  bool row(const weir::Row& values) override {
    if (set_count > wanted_sets_) return false;
    Set& set = sets.back();
    if (++set.count == 1) set.first = values;
    if (keeps_all_) set.all.add(values);
    return keeps_all_ ? set.all.size_in_bytes() <= max_size : set.count < 2;
  }
  void affected(uint64_t rows) override { rows_affected += rows; }

  std::vector<Set> sets;
  size_t set_count = 0;
  uint64_t rows_affected = 0;

 private:
  size_t wanted_sets_;
  bool keeps_all_;
};

struct ExecuteSql : kit::BuiltSql {
  weir::ConnectionName connection;
  weir::SqlText sql;
  weir::Located<weir::Path> sql_file;
  std::vector<weir::Named<std::string>> into;
  std::string on_no_rows;
  std::string on_more_rows;
  std::vector<weir::VariableName> rows_into;
  weir::VariableName affected_into;

  static void describe(weir::Spec<ExecuteSql>& spec) {
    spec.type("execute_sql").summary("Runs SQL statements.").transactional();
    spec.field("connection", &ExecuteSql::connection).required().doc("One of the package's connections.");
    spec.field("sql", &ExecuteSql::sql)
        .doc("Statements. ${{ x }} is a bound parameter, and ${{ IDENTIFIER(x) }} a quoted name.");
    spec.field("sql_file", &ExecuteSql::sql_file).doc("A UTF-8 file that holds the same.");
    describe_built_sql(spec);
    spec.field("into", &ExecuteSql::into)
        .keys_are_assigned()
        .doc("VARIABLE: COLUMN, from the one row that the statements return.");
    spec.field("on_no_rows", &ExecuteSql::on_no_rows)
        .choices("fail ignore set_null")
        .fallback("fail")
        .doc("What `into` does if there is no row. `ignore` leaves the variables as they are.");
    spec.field("on_more_rows", &ExecuteSql::on_more_rows)
        .choices("fail first")
        .fallback("fail")
        .doc("What `into` does if there are several.");
    spec.field("rows_into", &ExecuteSql::rows_into)
        .given_rows()
        .doc("A variable of type rows for each result set, of up to 256 MiB.");
    spec.field("affected_into", &ExecuteSql::affected_into)
        .doc("A variable for the rows that all the statements inserted, updated or deleted.");
  }

  void check(weir::Context& /*context*/) const {
    check_built_sql();
    if (!into.empty() && !rows_into.empty())
      throw Error("it has both 'into' and 'rows_into'").at(rows_into[0]).hint("keep one");
    if ((sql ? 1 : 0) + (sql_file.node ? 1 : 0) + (sql_expression ? 1 : 0) == 1) return;
    throw Error("it needs exactly one of 'sql', 'sql_file' and 'sql_expression'")
        .hint("say what it should run, once");
  }

  // One that an expression names may be data, such as a file in an inbox.
  std::string file_to_read() const {
    return sql_file.node.is_constant() ? weir::host::locate_code(sql_file.value.text) : sql_file.value.text;
  }

  // As in SSIS, the connection is checked and the statements are not.
  void validate(weir::Context& context) const {
    try {
      if (sql_file.node) kit::require_file(file_to_read());
    } catch (Error& error) {
      context.complain(error.at(sql_file.node));
    }
    const weir::Database database(context, connection, WEIR_USE_READ);
  }

  weir::Sql script(const weir::Context& context) const {
    if (sql) return {context, sql};
    if (sql_expression) return built_sql(context);
    std::string text = kit::File(file_to_read(), kit::File::Mode::read).read_all();
    if (!kit::is_utf8(text)) throw Error("'{}' is not UTF-8", sql_file.value).hint("save it as UTF-8");
    if (text.starts_with(kit::byte_order_mark)) text.erase(0, kit::byte_order_mark.size());
    return {context, sql_file.node, text};
  }

  void store_row(const weir::Context& context, const Collector::Set& set) const {
    if ((set.count > 1 && on_more_rows == "fail") || (set.count == 0 && on_no_rows == "fail")) {
      throw Error("'into' needs exactly one row, and there {}", set.count == 0 ? "was none" : "were more")
          .of_kind(WEIR_PROBLEM_DATA)
          .hint("use an aggregate, such as max or count, or {}",
                set.count == 0 ? "set on_no_rows" : "rows_into");
    }
    for (const weir::Named<std::string>& entry : into) {
      const size_t position = kit::require_name(set.columns, entry.value, entry.node);
      if (set.count > 0 || on_no_rows == "set_null")
        context.set_variable(entry.name, set.count > 0 ? set.first[position] : weir::Value());
    }
  }

  void store_rows(const weir::Context& context, const Collector::Set& set, weir::Node variable) const {
    if (set.all.size_in_bytes() > Collector::max_size) {
      throw Error("the rows for '{}' take more than {} MiB", variable.source(), Collector::max_size >> 20)
          .at(variable)
          .hint("select fewer, or move them with a data flow");
    }
    context.set_variable(variable.source(), set.all.value());
  }

  void run(weir::Context& context) const {
    const weir::Database database(context, connection, WEIR_USE_READ);
    try {
      const size_t wanted_sets = into.empty() ? rows_into.size() : 1;
      Collector results(wanted_sets, into.empty());
      const weir::Sql statements = script(context);
      const ScriptEffects effects(statements);
      effects.announce(database);
      try {
        database.execute(statements, results);
      } catch (const Error& error) {
        if (!error.has_flag(WEIR_PROBLEM_IN_DOUBT) && !effects.may_be_half_done())
          database.note_change(WEIR_CHANGE_WITHDRAWN);
        throw;
      }
      effects.note_settings(context);
      if (wanted_sets > 0 && results.set_count != wanted_sets) {
        throw Error("'{}' needs {} result set{}, and the SQL gave {}", into.empty() ? "rows_into" : "into",
                    wanted_sets, wanted_sets == 1 ? "" : "s", results.set_count)
            .hint(
                "give rows_into a variable for each query, or move the other queries to a task of their own");
      }
      if (!into.empty()) store_row(context, results.sets[0]);
      for (size_t i = 0; i < rows_into.size(); ++i) store_rows(context, results.sets[i], rows_into[i]);
      if (affected_into)
        context.set_variable(affected_into.source(), weir::Value::of(WEIR_UINT64, results.rows_affected));
      if (results.rows_affected > 0) context.count("rows affected", results.rows_affected);
    } catch (Error& error) {
      throw error.at(sql).at(sql_expression).at(sql_file.node);
    }
  }
};

}  // namespace

WEIR_PLUGIN("execute_sql", WEIR_VERSION, ExecuteSql)
