// A reference in a database. The database only narrows the rows down: it may give more than match, but never
// fewer.
#pragma once

#include <weir/database.hpp>
#include <weir/kit/keys.hpp>

namespace lookup {

namespace kit = weir::kit;

class Query {
 public:
  using Take = std::function<void(const weir::Batch&)>;

  // `declared` has types in place of the database's.
  Query(const weir::Database& database, weir::Sql sql, weir::Schema declared);

  const weir::Schema& columns() const { return columns_; }
  std::string text() const;

  // Chooses the keys by which the database can be asked. Returns whether there is any.
  bool narrow_by(const weir::Schema& input, const kit::KeyColumns& ours, const kit::KeyColumns& theirs,
                 const kit::TextRule& rule);

  void read_all(const weir::Database& database, const Take& take) const;
  // At least the rows that have the keys of these.
  void read_for(const weir::Database& database, const weir::Batch& batch, std::span<const uint32_t> rows,
                const Take& take) const;
  // How many keys `read_for` should be given.
  size_t keys_at_once() const;

 private:
  struct Filter {
    size_t position;  // in the input
    std::string name;
  };

  void add_filter(weir::Sql& sql, const Filter& filter, const weir::Column& values,
                  std::span<const uint32_t> rows) const;
  void read(const weir::Database& database, const weir::Sql& sql, const Take& take) const;

  weir::Sql sql_;
  weir::Schema declared_;
  weir::Schema columns_;
  bool has_loose_types_;
  std::vector<Filter> filters_;
  kit::TextRule rule_;
};

}  // namespace lookup
