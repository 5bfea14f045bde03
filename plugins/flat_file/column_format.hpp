// How each column's values are spelt, and the settings that say so.
#pragma once

#include <weir/kit/date_format.hpp>
#include <weir/kit/number_format.hpp>
#include <weir/kit/parse.hpp>
#include <weir/spec.hpp>

namespace flat_file {

struct ColumnFormat {
  weir::Type type;
  weir::kit::TextFormat text{.compact_dates = true, .blank_is_null = true};
  std::string pattern{};  // of `date` or `number`
  std::optional<weir::kit::DateFormat> date{};
  std::optional<weir::kit::NumberFormat> number{};
  std::vector<std::string> null_values{};
};

class FormatSettings {
 public:
  template <class T>
  static void describe_formats(weir::Spec<T>& spec) {
    spec.field("date_format", &FormatSettings::date_format_)
        .or_list()
        .doc(
            "Such as dd/MM/yyyy. This and the next four take one value, or COLUMN: VALUE, with `*` for the "
            "rest.");
    spec.field("time_format", &FormatSettings::time_format_).or_list().doc("Such as HHmmss.");
    spec.field("timestamp_format", &FormatSettings::timestamp_format_)
        .or_list()
        .doc("Such as dd/MM/yyyy HH:mm. A timestamptz needs zzz.");
    spec.field("number_format", &FormatSettings::number_format_)
        .or_list()
        .doc("Such as $#,##0.00 or 0.0%. It applies to an integer only if it names the column.");
    spec.field("decimal_mark", &FormatSettings::decimal_mark_)
        .or_list()
        .choices(". ,")
        .doc("Decides numbers such as 1,234.");
  }

 protected:
  using PerColumn = std::vector<weir::Named<std::string>>;

  std::vector<ColumnFormat> formats_for(const weir::Schema& schema) const;

  // Each component declares these in its own words, if it has them.
  PerColumn date_order_;
  PerColumn null_values_;

 private:
  void read_date_format(const weir::Field& column, ColumnFormat& format) const;
  void read_number_format(const weir::Field& column, ColumnFormat& format) const;

  PerColumn date_format_;
  PerColumn time_format_;
  PerColumn timestamp_format_;
  PerColumn number_format_;
  PerColumn decimal_mark_;
};

}  // namespace flat_file
