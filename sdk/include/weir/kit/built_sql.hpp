// SQL whose text an expression builds, with values for its ? marks.
#pragma once

#include <weir/spec.hpp>
#include <weir/sql.hpp>

namespace weir::kit {

// Which bytes are outside quotes, [brackets] and comments.
std::vector<bool> find_code(std::string_view sql);

// The text around each ? that is code.
std::vector<std::string_view> split_at_marks(std::string_view sql);

// A base of each task or component that takes it.
struct BuiltSql {
  Expression sql_expression;
  std::vector<Expression> arguments;

  template <class T>
  static void describe_built_sql(Spec<T>& spec) {
    spec.field("sql_expression", &BuiltSql::sql_expression).doc("An expression whose text is run as it is.");
    spec.field("arguments", &BuiltSql::arguments)
        .doc("A value to bind for each ? in the text of `sql_expression`.");
  }

  void check_built_sql() const;
  Sql built_sql(const Context& context) const;
};

}  // namespace weir::kit
