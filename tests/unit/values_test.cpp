// Text to values and back. Files take the quick way where they can, and casts the general one.
#include <gmock/gmock.h>
#include <weir/kit/calendar.hpp>
#include <weir/kit/parse.hpp>
#include <weir/kit/print.hpp>

#include <charconv>
#include <cmath>
#include <ctime>
#include <random>

namespace weir::kit {
namespace {

std::string describe(ColumnBuilder& built, const Faults& faults) {
  std::string value = to_text(built.finish().value(0));
  if (faults.empty()) return value;
  return faults[0].kind == WEIR_FAULT_TRUNCATION ? "cut to " + value : "error";
}

// Both ways, which must agree.
std::string read(const std::string& text, Type type, const TextFormat& format = {}) {
  ColumnBuilder general;
  general.reset(type, 1);
  Faults faults;
  parse_into(text, format, general, 0, faults);
  std::string result = describe(general, faults);

  ColumnBuilder quick;
  faults.clear();
  const std::string block = text + std::string(32, '7');
  const Cell cell{0, static_cast<uint32_t>(text.size())};
  parse_cells(block, {&cell, 1}, type, format, quick, faults);
  EXPECT_EQ(describe(quick, faults), result) << "'" << text << "' as " << type.string();
  return result;
}

TEST(Values, AreReadInTheirOrdinarySpellings) {
  const std::vector<std::array<std::string, 3>> examples{
      {"int8", "-128", "-128"},
      {"int8", "128", "error"},
      {"uint8", "-1", "error"},
      {"int64", "-9223372036854775808", "-9223372036854775808"},
      {"int64", "9223372036854775808", "error"},
      {"uint64", "18446744073709551615", "18446744073709551615"},
      {"int32", " +007 ", "7"},
      {"int32", "3.00", "3"},
      {"int32", "3.5", "error"},
      {"int32", "-", "error"},
      {"int32", "12x", "error"},
      {"int32", "1,234,567", "1234567"},
      {"int32", "1 234", "1234"},
      {"int32", "1,234", "error"},
      {"int32", "12,34,567", "error"},
      {"int64", "1.23457E+11", "error"},
      {"decimal(10,2)", "5", "5.00"},
      {"decimal(10,2)", "-.5", "-0.50"},
      {"decimal(10,2)", "19,90", "19.90"},
      {"decimal(10,2)", "1.234,50", "1234.50"},
      {"decimal(10,2)", "1,234.50", "1234.50"},
      {"decimal(10,2)", "1,234", "error"},
      {"decimal(10,2)", "1.239", "cut to 1.23"},
      {"decimal(10,2)", "1.2300", "1.23"},
      {"decimal(10,2)", "100000000", "error"},
      {"decimal(10,2)", "19.99.0", "error"},
      {"decimal(10,2)", "$5.00", "error"},
      {"decimal(10,6)", "1E-05", "0.000010"},
      {"decimal(38,0)", std::string(38, '9'), std::string(38, '9')},
      {"decimal(38,0)", std::string(39, '9'), "error"},
      {"decimal(38,38)", "-0." + std::string(37, '0') + "1", "-0." + std::string(37, '0') + "1"},
      {"float64", "1e5", "100000"},
      {"float64", "0,25", "0.25"},
      {"float64", "1.7976931348623157e308", "1.7976931348623157e+308"},
      {"float64", "nan", "error"},
      {"float32", "1e39", "error"},
      {"float32", "0.1", "0.1"},
      {"bool", "Yes", "true"},
      {"bool", "0", "false"},
      {"bool", "maybe", "error"},
      {"date", "2024-02-29", "2024-02-29"},
      {"date", "2025-04-31", "error"},
      {"date", "1900-02-29", "error"},
      {"date", "0000-01-01", "error"},
      {"date", "2026/3/2", "2026-03-02"},
      {"date", "2 Mar 2026", "2026-03-02"},
      {"date", "March 2, 2026", "2026-03-02"},
      {"date", "13.04.2026", "2026-04-13"},
      {"date", "4/13/2026", "2026-04-13"},
      {"date", "03/04/2026", "error"},
      {"date", "13/04/26", "error"},
      {"date", "2026-03-02 00:00:00", "2026-03-02"},
      {"date", "2026-03-02 10:00", "cut to 2026-03-02"},
      {"time", "12:05 AM", "00:05:00"},
      {"time", "23:59:59.9999999", "23:59:59.9999999"},
      {"time", "24:00:00", "error"},
      {"timestamp", "0001-01-01T00:00:00", "0001-01-01 00:00:00"},
      {"timestamp", "1969-12-31 23:59:59.50", "1969-12-31 23:59:59.5"},
      {"timestamp", "2026-03-02 10:00:00.1234567", "cut to 2026-03-02 10:00:00.123456"},
      {"timestamp", "2026-03-02 10:00:00+02:00", "error"},
      {"timestamp(7)", "9999-12-31 23:59:59.9999999", "9999-12-31 23:59:59.9999999"},
      {"timestamptz", "2026-03-02T01:00:00+02:00", "2026-03-01 23:00:00+00:00"},
      {"timestamptz", "9999-12-31 23:00:00-02:00", "error"},
      {"uuid", "{6F9619FF-8B86-D011-B42D-00C04FC964FF}", "6f9619ff-8b86-d011-b42d-00c04fc964ff"},
      {"bytes", "0x00FF", "00ff"},
      {"bytes", "abc", "error"},
      {"string", " 00420 ", " 00420 "},
      {"string(3)", "été", "été"},
      {"string(3)", "étés", "cut to été"}};
  for (const auto& [type, text, expected] : examples)
    EXPECT_EQ(read(text, parse_type(type)), expected) << type << " " << text;
}

TEST(Values, FollowTheFormatWhereTheyAreAmbiguous) {
  EXPECT_EQ(read("1,234", Type::decimal(9, 3), {.decimal_mark = ','}), "1.234");
  EXPECT_EQ(read("1.234", Type::decimal(9, 3), {.decimal_mark = ','}), "1234.000");
  EXPECT_EQ(read("1.234", WEIR_FLOAT64, {.decimal_mark = ','}), "1234");
  EXPECT_EQ(read("1,234", WEIR_INT32, {.decimal_mark = '.'}), "1234");
  EXPECT_EQ(read("1.000", WEIR_INT32), "error");
  for (const Type type : {Type(WEIR_FLOAT64), Type::decimal(9, 3)}) {
    EXPECT_EQ(read("1.234", type, {.point_may_group = true}), "error");
    EXPECT_EQ(read("0.234", type, {.point_may_group = true}), "0.234");
    EXPECT_EQ(read("1.234", type, {.decimal_mark = '.', .point_may_group = true}), "1.234");
  }
  EXPECT_EQ(read("03/04/2026", WEIR_DATE, {.date_order = DateOrder::day_first}), "2026-04-03");
  EXPECT_EQ(read("03/04/2026", WEIR_DATE, {.date_order = DateOrder::month_first}), "2026-03-04");
  EXPECT_EQ(read("04/13/2026", WEIR_DATE, {.date_order = DateOrder::day_first}), "error");
}

TEST(Values, OfEveryLengthPrintAsTheyWereRead) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 20'000; ++i) {
    const std::string integer = std::to_string(static_cast<int64_t>(random()) >> (random() % 64));
    ASSERT_EQ(read(integer, WEIR_INT64), integer);
    const size_t scale = random() % 19;
    std::string decimal = integer + (scale > 0 ? "." : "");
    for (size_t digit = 0; digit < scale; ++digit) decimal += static_cast<char>('0' + random() % 10);
    ASSERT_EQ(read(decimal, Type::decimal(38, static_cast<int>(scale))), decimal);
  }
}

template <class Float>
void expect_as_the_standard_library(Float value) {
  std::array<char, 64> text{};
  const std::string shortest(text.data(),
                             std::to_chars(text.begin(), text.end(), value, std::chars_format::fixed).ptr);
  ASSERT_EQ(read(shortest, sizeof value == 4 ? WEIR_FLOAT32 : WEIR_FLOAT64), shortest);
}

TEST(Values, ThatAreFloatsPrintAsTheStandardLibraryDoes) {
  std::mt19937_64 random(4);
  for (int i = 0; i < 30'000 && !HasFailure(); ++i) {
    const double fraction = 1 + std::ldexp(random() >> 12 >> (i % 3 == 0 ? random() % 52 : 0), -52);
    const double value =
        std::ldexp(i % 2 == 0 ? fraction : 2 - fraction + 1, static_cast<int>(random() % 63) - 16);
    expect_as_the_standard_library(i % 5 == 0 ? -value : value);
    expect_as_the_standard_library(static_cast<float>(value));
    // More digits than the value needs.
    read(weir::format("{}.{}", random() % 1000, random() % 10'000'000'000'000'000),
         i % 2 == 0 ? WEIR_FLOAT32 : WEIR_FLOAT64);
  }
}

TEST(Values, AgreeWithTheSystemsCalendar) {
  std::mt19937_64 random(2);
  for (int i = 0; i < 20'000; ++i) {
    const time_t seconds = first_day * seconds_per_day +
                           static_cast<int64_t>(random() % ((last_day - first_day + 1) * seconds_per_day));
    std::array<char, 40> text{};
    tm parts{};
    gmtime_r(&seconds, &parts);
    ASSERT_GT(std::strftime(text.data(), text.size(), "-%m-%d %H:%M:%S", &parts), 0);
    const std::string spelt = std::to_string(10'000 + 1900 + parts.tm_year).substr(1) + text.data();
    ASSERT_EQ(parse_value(spelt, WEIR_TIMESTAMP).as<int64_t>(), seconds * 1'000'000) << spelt;
    ASSERT_EQ(read(spelt, WEIR_TIMESTAMP), spelt);
  }
}

TEST(Values, ThatAreDamagedAreJudgedAlikeBothWays) {
  std::mt19937 random(3);
  const std::vector<std::pair<Type, std::string>> sound{{WEIR_INT32, "-1234567890"},
                                                        {WEIR_UINT8, "200"},
                                                        {WEIR_FLOAT64, "-12345.678"},
                                                        {WEIR_BOOL, "false"},
                                                        {Type::decimal(5, 3), "12.345"},
                                                        {Type::decimal(6, 2), "-1234.56"},
                                                        {Type::decimal(4, 0), "1234"},
                                                        {WEIR_DATE, "2024-02-29"},
                                                        {WEIR_TIMESTAMP7, "2024-12-31T23:59:59.123"}};
  constexpr std::string_view characters = "0123456789-+.,:/ Te\x80\xB0";
  for (int i = 0; i < 60'000 && !HasFailure(); ++i) {
    auto [type, text] = sound[random() % sound.size()];
    for (size_t edits = 1 + random() % 2; edits > 0; --edits) {
      text.replace(random() % text.size(), random() % 2, random() % 2,
                   characters[random() % characters.size()]);
    }
    read(text, type);
  }
}

}  // namespace
}  // namespace weir::kit
