#include "reading.hpp"

#include <weir/kit/spelling.hpp>

#include "slices.hpp"

namespace postgres {

namespace {

namespace kit = weir::kit;

class Cursor : public weir::Cursor {
 public:
  Cursor(Link& link, const Query& query, const weir::Schema& columns) : rows_(link, query, columns) {}
  const ArrowArray* fetch(size_t max_rows) override { return rows_.fetch(max_rows); }

 private:
  Rows rows_;
};

}  // namespace

weir::Schema describe_query(Link& link, const weir::Sql& sql, const weir::Schema& declared) {
  const Query query(link, sql);
  weir::Schema columns;
  for (size_t i = 0; i < query.width(); ++i) {
    const std::optional<size_t> given = weir::find_column(declared, query.name(i));
    const weir::Type type = given ? declared[*given].type : query.native_type(i).value_or(weir::Type());
    kit::add_column(columns, {query.name(i), type}, nullptr);
  }
  return columns;
}

std::unique_ptr<weir::Cursor> open_cursor(Link& link, const weir::Sql& sql, const weir::Schema& columns) {
  const Query query(link, sql);
  if (std::unique_ptr<weir::Cursor> sliced = read_in_slices(link, query, columns)) return sliced;
  return std::make_unique<Cursor>(link, query, columns);
}

}  // namespace postgres
