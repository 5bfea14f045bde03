// A layout of a number in .NET's signs, such as #,##0.00.
#pragma once

#include <weir/batch.hpp>

namespace weir::kit {

class NumberFormat {
 public:
  explicit NumberFormat(std::string_view format);

  // `number` is digits, with perhaps a minus and a point. Ties round away from zero.
  void write(std::string_view number, char decimal_mark, std::string& out) const;
  // Takes off what the format puts around the digits, as make_plain does. False if a % is missing.
  bool read(std::string_view text, std::string& plain) const;

 private:
  void read_digits(std::string_view layout, std::string_view format);

  std::string prefix_;
  std::string suffix_;
  size_t least_whole_ = 0;
  size_t least_decimals_ = 0;
  size_t most_decimals_ = 0;
  bool is_grouped_ = false;
  bool is_percent_ = false;
};

// An amount as people write it, such as ($1,200.50) or 45-, with a plain minus and ASCII digits, and without
// those units at its ends.
void make_plain(std::string_view text, std::initializer_list<std::string_view> units, std::string& plain);

// A float with no exponent. The text lasts until the next call.
class FloatDigits {
 public:
  std::string_view of(const Column& floats, size_t row);

 private:
  std::array<char, 400> digits_{};  // enough for any
};

}  // namespace weir::kit
