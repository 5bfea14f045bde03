// Finds a type that holds every value of a column with nothing lost. In doubt, that is string.
#pragma once

#include <weir/kit/parse.hpp>

namespace flat_file {

// A column's type, and the settings that it needs. One that it does not need is empty.
struct Finding {
  weir::Type type;
  std::string decimal_mark{};
  std::string date_order{};
  std::string null_value{};
  std::string remark{};
};

class TypeFinder {
 public:
  // `known` has the decimal mark and the date order, if the user has given them.
  explicit TypeFinder(const weir::kit::TextFormat& known);

  void add(std::string_view memory, std::span<const weir::kit::Cell> cells);
  // `point_may_group` says that the file may well write a thousand as 1.000.
  Finding result(bool point_may_group) const;

 private:
  // The values as numbers with one decimal mark.
  struct Numbers {
    char mark;
    bool is_possible;
    size_t whole_digits = 1;
    size_t scale = 0;
    bool fit_int64 = true;
    bool fit_float64 = true;
    bool has_exponent = false;
    bool has_doubtful_groups = false;  // as in a telephone number or an address of a host

    void add(std::string_view text, std::string& plain);
    std::optional<weir::Type> type(bool point_may_group) const;
  };
  // The values as dates in one order.
  struct Dates {
    weir::kit::DateOrder order;
    bool is_possible;
  };

  bool is_null_marker(std::string_view text);
  void note_clock(std::string_view text);
  weir::Type date_type() const;
  // The first value that is not of this type, if any.
  std::optional<std::string_view> misfit(std::string_view memory, weir::Type type,
                                         const weir::kit::TextFormat& format);
  void add_numbers(std::string_view memory);
  void add_dates(std::string_view memory);
  std::optional<Finding> as_number(bool point_may_group) const;
  std::optional<Finding> as_date() const;

  bool has_value_ = false;
  bool may_be_bool_ = true;
  bool may_be_uuid_ = true;
  bool may_be_time_ = true;
  std::array<Numbers, 2> numbers_;
  std::array<Dates, 2> dates_;
  bool has_clock_ = false;
  bool has_seven_decimals_ = false;
  bool has_zone_ = false;
  bool lacks_zone_ = false;
  std::string null_marker_;
  std::string first_with_point_;
  std::string first_with_comma_;
  std::string first_needing_order_;

  std::vector<weir::kit::Cell> values_;
  weir::kit::ColumnBuilder parsed_;
};

}  // namespace flat_file
