#include "rows.hpp"

#include <weir/kit/parse.hpp>

#include "types.hpp"

namespace postgres {

namespace kit = weir::kit;
using weir::Error;

Query::Query(Link& link, const weir::Sql& sql) {
  const std::vector<kit::SqlStatement> statements = kit::split_statements(sql, dialect);
  const std::string_view verb = statements.size() == 1 ? statements[0].word(0) : "";
  if (verb != "select" && verb != "with" && verb != "values" && verb != "table") throw kit::not_one_query();
  // The server refuses a subquery that changes rows or makes a table.
  text = statements[0].text;
  try {
    bound = bind_values(link, "select * from (" + text + ") as query", statements[0].values);
  } catch (const Error&) {
    const bool writes = statements[0].has_word("returning") || statements[0].has_word("into");
    if (writes && (link.error_state() == "0A000" || link.error_state() == "42601"))
      throw kit::not_one_query();
    throw;
  }
  if (width() == 0) throw kit::not_one_query();
}

std::optional<weir::Type> Query::native_type(size_t column) const {
  const auto index = static_cast<int>(column);
  return ServerType{PQftype(bound.columns.get(), index), PQfmod(bound.columns.get(), index)}.native();
}

// A failure that another caller met must not look like the end of the rows.
template <class Work>
auto Rows::guarded(Work work) -> decltype(work()) {
  try {
    return work();
  } catch (...) {
    failure_ = Error::current();
    if (link_.is_occupied_by(*this)) link_.abandon();
    throw;
  }
}

Rows::Rows(Link& link, const Query& query, const weir::Schema& columns)
    : link_(link),
      columns_(columns),
      is_copy_(query.bound.parameters.values.empty()),
      fields_(columns.size()),
      spool_(columns) {
  if (query.width() != columns.size()) throw Error("the query's columns have changed since it was checked");
  std::vector<std::string> aliases;
  std::vector<std::string> selected;
  for (size_t i = 0; i < columns.size(); ++i) {
    const std::string& alias = aliases.emplace_back(weir::format("c{}", i));
    comes_as_text_.push_back(query.native_type(i) != columns[i].type ? 1 : 0);
    // A cast to text spells some types differently, and IS NULL holds for a row of NULLs too.
    selected.push_back(comes_as_text_.back() != 0
                           ? weir::format("case when num_nulls({}) = 0 then concat({}) end", alias, alias)
                           : alias);
  }
  const std::string select = weir::format("select {} from ({}) as query ({})", weir::join(selected),
                                          query.text, weir::join(aliases));
  if (is_copy_) {
    link.run("copy (" + select + ") to stdout (format binary)");
  } else {
    link.start_rows(select, query.bound.parameters, true);
  }
  link.occupy(*this);
  // The query has its snapshot once it has given a row.
  is_row_waiting_ = guarded([this] { return receive_row(); });
}

Rows::~Rows() {
  if (link_.is_occupied_by(*this)) link_.abandon();
}

const ArrowArray* Rows::fetch(size_t max_rows) {
  batch_rows_ = max_rows;
  if (failure_) throw Error(*failure_);
  if (spool_.read(reading_)) return spool_.unpack(reading_);
  return guarded([this] { return receive_batch(reading_); });
}

const ArrowArray* Rows::fetch_into(kit::Spool::Reading& into, size_t max_rows, size_t rows_before) {
  batch_rows_ = max_rows;
  rows_read_ = rows_before;
  return receive_batch(into);
}

void Rows::make_way() {
  guarded([this] { spool_.write_all([this](kit::Spool::Reading& ahead) { return receive_batch(ahead); }); });
}

bool Rows::receive_row() {
  if (has_ended_) return false;
  if (!link_.is_occupied_by(*this))
    throw Error("the query was broken off").hint("see the error before this one");
  has_ended_ = !(is_copy_ ? receive_copied_row() : receive_single_row());
  if (has_ended_) link_.leave();
  return !has_ended_;
}

bool Rows::receive_copied_row() {
  std::string_view row = link_.get_copy();
  if (!std::exchange(has_header_, true)) row = row.substr(copy_header.size());
  if (row == copy_trailer) row = link_.get_copy();
  if (!row.empty()) split_row(row, fields_);
  return !row.empty();
}

bool Rows::receive_single_row() {
  single_row_ = link_.next_row();
  if (PQresultStatus(single_row_.get()) != PGRES_SINGLE_TUPLE) return false;
  for (int i = 0; i < PQnfields(single_row_.get()); ++i)
    fields_[static_cast<size_t>(i)] =
        PQgetisnull(single_row_.get(), 0, i) != 0 ? Bytes() : cell(single_row_, 0, i);
  return true;
}

const ArrowArray* Rows::receive_batch(kit::Spool::Reading& into) {
  constexpr size_t most_bytes = 8 << 20;
  into.start(columns_, batch_rows_);
  size_t rows = 0;
  for (size_t bytes = 0; rows < batch_rows_ && bytes < most_bytes; ++rows) {
    if (!std::exchange(is_row_waiting_, false) && !receive_row()) break;
    bytes += store_row(into.builders, rows);
  }
  return into.finish(rows);
}

size_t Rows::store_row(std::vector<kit::ColumnBuilder>& builders, size_t row) {
  ++rows_read_;
  size_t size = 0;
  size_t i = 0;
  try {
    for (; i < fields_.size(); ++i) {
      size += fields_[i].size();
      if (fields_[i].data() == nullptr) {
        builders[i].set_null(row);
      } else if (comes_as_text_[i] == 0 || builders[i].type().id == WEIR_BYTES) {
        decode(fields_[i], builders[i], row);
      } else {
        kit::parse_into(fields_[i], {}, builders[i], row, faults_);
        if (!faults_.empty()) throw Error("{}", faults_[0].message);
      }
    }
  } catch (Error& error) {
    throw error.within(weir::format("row {} of the query: column '{}'", rows_read_, columns_[i].name))
        .of_kind(WEIR_PROBLEM_DATA)
        .hint("give the column another type under 'columns', such as string, or correct the data");
  }
  return size;
}

}  // namespace postgres
