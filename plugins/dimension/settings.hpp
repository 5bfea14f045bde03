// A slowly changing dimension as the package describes it.
#pragma once

#include <weir/kit/row_errors.hpp>
#include <weir/kit/sorter.hpp>
#include <weir/kit/spelling.hpp>

namespace dimension {

namespace kit = weir::kit;

struct Settings : kit::TextRule, kit::MemoryLimit, kit::ErrorPolicy {
  using Name = weir::Located<std::string>;

  weir::ConnectionName connection;
  Name table_name;
  kit::ColumnChoice keys;
  kit::ColumnChoice history;
  kit::ColumnChoice overwrite;
  Name valid_from;
  Name valid_to;
  Name current;
  Name inferred;
  weir::RowExpression as_of;
  Name first_from;
  Name open_end;

  template <class T>
  static void describe_dimension(weir::Spec<T>& spec) {
    spec.field("connection", &Settings::connection).required().doc("One of the package's connections.");
    spec.field("table", &Settings::table_name)
        .required()
        .doc("TABLE or SCHEMA.TABLE. It makes its own surrogate keys.");
    spec.field("keys", &Settings::keys)
        .or_list()
        .required()
        .fixed()
        .doc("The business key: a list of columns, or TABLE_COLUMN: COLUMN.");
    spec.field("history", &Settings::history)
        .or_list()
        .fixed()
        .doc("Type 2 columns, given likewise. A change starts a new version.");
    spec.field("overwrite", &Settings::overwrite)
        .or_list()
        .fixed()
        .doc("Type 1 columns. A change is made in every version.");
    spec.field("valid_from", &Settings::valid_from)
        .fixed()
        .doc("The table's column for when a version starts.");
    spec.field("valid_to", &Settings::valid_to).fixed().doc("The one for when the next starts.");
    spec.field("current", &Settings::current)
        .fixed()
        .doc("A flag that is kept set on the current version alone.");
    spec.field("inferred", &Settings::inferred)
        .fixed()
        .doc("A flag on members that a lookup has inserted. Their first row fills them in.");
    spec.field("as_of", &Settings::as_of)
        .doc("When a row's values took effect. By default, the second in which the run started.");
    spec.field("first_from", &Settings::first_from)
        .doc("The start of a new member, such as 1900-01-01. By default, `as_of`.");
    spec.field("open_end", &Settings::open_end)
        .doc("The end of a current version, such as 9999-12-31. By default, NULL.");
    describe_text_rule(spec);
    describe_memory(spec);
    describe_errors(spec);
  }

  void require_sense() const {
    const bool has_dates = valid_from.node && valid_to.node;
    if (has_dates ||
        (history.empty() && !valid_from.node && !valid_to.node && !first_from.node && !open_end.node))
      return;
    throw weir::Error("a history needs both 'valid_from' and 'valid_to'")
        .hint("name the table's columns for them");
  }
};

}  // namespace dimension
