// A query, and its rows as they come on one connection.
#pragma once

#include <weir/kit/spool.hpp>

#include "binary.hpp"
#include "statements.hpp"

namespace postgres {

struct Query {
  Query(Link& link, const weir::Sql& sql);

  size_t width() const { return static_cast<size_t>(PQnfields(bound.columns.get())); }
  std::string name(size_t column) const { return PQfname(bound.columns.get(), static_cast<int>(column)); }
  std::optional<weir::Type> native_type(size_t column) const;

  std::string text;
  Bound bound;
};

// Rows come by COPY, or one to a result where there are parameters, which COPY does not take.
class Rows : public Stream {
 public:
  Rows(Link& link, const Query& query, const weir::Schema& columns);
  ~Rows() override;

  const ArrowArray* fetch(size_t max_rows);
  void make_way() override;
  // In place of both, on a link that nothing else uses. Messages count on from `rows_before`.
  const ArrowArray* fetch_into(weir::kit::Spool::Reading& into, size_t max_rows, size_t rows_before);

 private:
  template <class Work>
  auto guarded(Work work) -> decltype(work());
  bool receive_row();
  bool receive_copied_row();
  bool receive_single_row();
  const ArrowArray* receive_batch(weir::kit::Spool::Reading& into);
  // Returns its size.
  size_t store_row(std::vector<weir::kit::ColumnBuilder>& builders, size_t row);

  Link& link_;
  weir::Schema columns_;
  bool is_copy_;
  std::vector<uint8_t> comes_as_text_;
  std::vector<Bytes> fields_;  // of the row last received
  Result single_row_;
  bool has_header_ = false;
  bool is_row_waiting_ = false;
  bool has_ended_ = false;
  size_t batch_rows_ = 1024;
  size_t rows_read_ = 0;
  weir::Faults faults_;
  std::optional<weir::Error> failure_;
  weir::kit::Spool spool_;
  weir::kit::Spool::Reading reading_;
};

}  // namespace postgres
