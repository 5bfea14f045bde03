// Tells totals and footnotes from the rows of data.
#pragma once

#include "formula.hpp"
#include "sheet.hpp"

namespace excel {

enum class RowKind : uint8_t { empty, data, totals, perhaps_totals, note };

// It is shown the cells of one row after another.
class SummaryWatch {
 public:
  // `is_below_break` is what the watch of the rows above would say after row `row_before`.
  SummaryWatch(const Sheet& sheet, uint32_t row_before, bool is_below_break)
      : sheet_(sheet), row_(row_before), is_below_break_(is_below_break) {}

  void start_row(uint32_t number);
  void add(const Cell& cell);
  RowKind end_row();
  // For one that has no values, but is known to be data.
  RowKind end_row_of_nulls() {
    is_below_break_ = false;
    return RowKind::data;
  }

  // Whether only notes have come since the last totals or empty row.
  bool is_below_break() const { return is_below_break_; }
  // Whether the rows above had a say in what this one is.
  bool has_only_a_text() const { return signs_.filled == 1 && signs_.texts == 1 && sheet_.width > 1; }
  // What marks the row, for a message.
  std::string evidence() const;

 private:
  enum class Label : uint8_t { none, mentions_totals, says_totals, listed };
  struct Signs {
    uint32_t filled = 0;
    uint32_t texts = 0;
    uint32_t figures = 0;
    uint32_t typed_numbers = 0;
    uint32_t dates_and_flags = 0;
    uint32_t texts_examined = 0;  // also those to the left of the range
    Label label = Label::none;
    bool label_leads = false;
    uint32_t label_column = 0;
    Summing read_sum = Summing::no;
    Summing unread_sum = Summing::no;
    uint32_t sum_column = 0;
  };

  void add_text(const Cell& cell);
  void add_number(const Cell& cell);
  Label label_in(std::string_view text) const;
  RowKind kind_by_formula() const;
  RowKind kind_by_label() const;

  const Sheet& sheet_;
  uint32_t row_;
  bool is_below_break_;
  Signs signs_;
  std::string label_;
  std::string scratch_;
};

}  // namespace excel
