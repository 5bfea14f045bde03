// A lookup as the package describes it.
#pragma once

#include <weir/kit/sorter.hpp>
#include <weir/kit/spelling.hpp>

namespace lookup {

namespace kit = weir::kit;

struct Settings : kit::TextRule, kit::MemoryLimit {
  weir::Located<std::string> reference;
  weir::ConnectionName connection;
  weir::Located<std::string> target;  // the table
  weir::SqlText sql;
  std::vector<weir::Named<weir::Type>> declared;
  std::vector<weir::Named<std::string>> keys;
  weir::Deferred<WEIR_HOLDS_SETTINGS> range;
  kit::ColumnChoice add;
  std::string on_no_match;
  std::vector<weir::Named<weir::RowExpression>> inferred;
  std::string on_duplicate;
  bool match_nulls = false;
  weir::Located<std::string> cache;

  template <class T>
  static void describe_lookup(weir::Spec<T>& spec) {
    spec.field("reference", &Settings::reference)
        .fixed()
        .doc("The output to look rows up in. It is read whole, first.");
    spec.field("connection", &Settings::connection).doc("Or a database, with `table` or `sql`.");
    spec.field("table", &Settings::target)
        .doc("TABLE or SCHEMA.TABLE. With `sql`, it is only where inferred members go.");
    spec.field("sql", &Settings::sql).doc("One query. ${{ x }} is a bound parameter.");
    spec.field("columns", &Settings::declared).doc("NAME: TYPE, as for a `db_source`.");
    spec.field("keys", &Settings::keys)
        .or_list()
        .doc("COLUMN: REFERENCE_COLUMN, or a list of names that both have.");
    weir::Property& range =
        spec.field("range", &Settings::range).doc("A value that must lie between two of the reference's.");
    range.shared_key("column").required().fixed().doc("The row's number, date or time.");
    range.shared_key("from").required().fixed().doc(
        "The reference's first value in the range; NULL is no limit.");
    range.shared_key("to").required().fixed().doc("Its first value past the range; NULL is no limit.");
    range.shared_key("includes_to", WEIR_HOLDS_BOOL)
        .fallback("false")
        .fixed()
        .doc("`to` is the last value in the range.");
    spec.field("add", &Settings::add)
        .or_list()
        .fixed()
        .doc("A list of the reference's columns, or NEW_NAME: REFERENCE_COLUMN.");
    spec.field("on_no_match", &Settings::on_no_match)
        .choices("fail redirect ignore insert")
        .fallback("fail")
        .doc(
            "Such a row fails the task, goes to the `no_match` output, gets NULLs, or has its key added to "
            "`table`.");
    spec.field("inferred", &Settings::inferred)
        .doc("TABLE_COLUMN: EXPRESSION, for what is inserted along with a key.");
    spec.field("on_duplicate", &Settings::on_duplicate)
        .choices("fail first")
        .fallback("fail")
        .doc("What to do if the reference has a key twice, or ranges that overlap.");
    spec.field("match_nulls", &Settings::match_nulls).fallback("false").doc("A NULL key matches another.");
    describe_text_rule(spec);
    spec.field("cache", &Settings::cache)
        .choices("full shared partial none")
        .fallback("full")
        .doc(
            "A database is read whole, or so once for the whole run; or is asked for the keys that come, "
            "which may be kept.");
    describe_memory(spec, "Such as 64MiB or 2GiB. A partial cache starts anew once it is this large.");
  }

  bool inserts() const { return on_no_match == "insert"; }
  bool asks_by_key() const { return cache.value == "partial" || cache.value == "none"; }

  void require_sense() const {
    using weir::Error;
    if ((reference.node != nullptr) == (connection != nullptr) ||
        (connection != nullptr) != (target.node || sql))
      throw Error("it needs either 'reference', or 'connection' with 'table' or 'sql'")
          .hint("give one of them");
    if (reference.node && (asks_by_key() || cache.value == "shared" || !declared.empty()))
      throw Error("'cache' and 'columns' are for a reference in a database")
          .at(reference.node)
          .hint("remove them");
    if (keys.empty() && !range)
      throw Error("it needs 'keys' or 'range'").hint("write keys: {COLUMN: REFERENCE_COLUMN}");
    if (inserts() && (!target.node || keys.empty()))
      throw Error("on_no_match: insert needs 'keys', and a 'table' to add them to")
          .hint("name them, with a 'connection'");
    if (inserts() && cache.value == "shared")
      throw Error("a shared cache would keep members that a rollback has taken back")
          .at(cache.node)
          .hint("use cache: full or partial");
    if (!inferred.empty() && !inserts() && !on_no_match.empty())
      throw Error("'inferred' would have no effect").at(inferred[0].node).hint("set on_no_match: insert");
    if (asks_by_key() && on_duplicate == "first")
      throw Error("which row is first would be up to the database")
          .at(cache.node)
          .hint("use cache: full, or make the query's keys unique");
  }
};

}  // namespace lookup
