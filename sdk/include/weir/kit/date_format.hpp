// A layout of a date and time in .NET's letters, such as dd/MM/yyyy HH:mm. Names are English.
#pragma once

#include <weir/kit/moment.hpp>

namespace weir::kit {

class DateFormat {
 public:
  explicit DateFormat(std::string_view format);

  bool shows_date() const { return has('y') || has('M') || has('d') || has(weekday); }
  bool shows_offset() const { return has('z'); }
  // Why text in this layout cannot be read as that type; empty if it can.
  std::string_view cannot_give(Type type) const;

  // No text is longer.
  size_t most_bytes() const { return most_bytes_; }
  // Returns the end of the text. An offset is written as that of UTC.
  char* write(Moment moment, char* out) const;
  // In UTC, if the text has an offset. None unless the whole text fits and there is such a moment.
  std::optional<Moment> read(std::string_view text) const;

 private:
  static constexpr char literal = 0;
  static constexpr char weekday = 'w';

  struct Field {
    char letter;
    size_t width;
    std::string text;  // of a literal
  };
  struct Reading;

  void add_field(std::string_view letters, std::string_view format);
  bool has(char letter) const { return letters_.contains(letter); }

  std::vector<Field> fields_;
  std::string letters_;  // of the fields that are not literals
  size_t most_bytes_ = 0;
  bool repeats_field_ = false;
};

}  // namespace weir::kit
