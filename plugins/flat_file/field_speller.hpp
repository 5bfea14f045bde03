// Text to a field of any dialect: quoted, escaped or padded so that it reads back the same.
#pragma once

#include <weir/batch.hpp>

#include "column_format.hpp"
#include "dialect.hpp"

namespace flat_file {

class FieldSpeller {
 public:
  FieldSpeller(Dialect dialect, bool quotes_all, bool empty_is_null);

  // Adds the field to `out`. If it cannot be written as it is, this adds a fault, and a NULL or the text cut.
  // `index` is that of the column.
  void add(std::optional<std::string_view> text, size_t index, const ColumnFormat& format, size_t row,
           std::string& out, weir::Faults& faults) const;

  bool has_special(std::string_view text) const {
    return std::ranges::any_of(text, [this](char c) { return is_special_[static_cast<uint8_t>(c)]; });
  }

 private:
  // These return what stands in the way, if anything does.
  std::string_view add_delimited(std::string_view text, std::string_view null_text, std::string& out) const;
  std::string_view add_quoted(std::string_view text, std::string& out) const;

  void add_escaped(std::string_view text, std::string& out) const;
  bool would_split(std::string_view text) const;

  Dialect dialect_;
  bool quotes_all_;
  bool empty_is_null_;
  std::array<bool, 256> is_special_{};
};

}  // namespace flat_file
