// Functions that write and read dates and numbers in a given layout.
#include <weir/kit/date_format.hpp>
#include <weir/kit/format_text.hpp>
#include <weir/kit/functions.hpp>
#include <weir/kit/number_format.hpp>
#include <weir/kit/parse.hpp>
#include <weir/kit/print.hpp>

namespace formats {
namespace {

namespace kit = weir::kit;
using kit::bad_format;
using kit::Call;
using kit::DateFormat;
using kit::NumberFormat;

// Why a value of that type cannot be written in a format; empty if it can.
std::string_view cannot_show(const DateFormat& format, weir::Type type) {
  if (format.shows_date() && type.id == WEIR_TIME) return "there is a date, which a time does not have";
  return format.shows_offset() && type.id != WEIR_TIMESTAMPTZ
             ? "there is an offset, which needs a timestamptz"
             : "";
}

std::string_view cannot_read(const DateFormat& format, weir::Type type) { return format.cannot_give(type); }

using Objection = std::string_view (*)(const DateFormat&, weir::Type);

// Calls `compute(row, format)` for the rows whose format suits the type.
template <class Compute>
void each_format(Call& call, Objection objection, weir::Type type, Compute compute) {
  call.each_row([&](size_t row) {
    const auto* format = call.compiled<DateFormat>(call.text(1, row), row);
    if (format == nullptr) return;
    const std::string_view reason = objection(*format, type);
    reason.empty() ? compute(row, *format)
                   : call.fail(row, "{}", bad_format(call.text(1, row), reason).message());
  });
}

void check_format(const weir::CallSite& site, Objection objection, weir::Type type) {
  const auto format = kit::literal_text(site, 1);
  const std::string_view reason = format ? objection(DateFormat(*format), type) : "";
  if (!reason.empty()) throw bad_format(*format, reason);
}

void format_date(Call& call) {
  each_format(call, cannot_show, call[0].type(), [&](size_t row, const DateFormat& format) {
    char* start = call.out.begin_text(format.most_bytes());
    call.out.end_text(row, static_cast<size_t>(format.write(kit::moment_at(call[0], row), start) - start));
  });
}

void bind_format_date(weir::CallSite& site) { check_format(site, cannot_show, site.arguments[0]); }

template <bool Tries>
void parse_date(Call& call) {
  each_format(call, cannot_read, call.out.type(), [&](size_t row, const DateFormat& format) {
    const std::optional<kit::Moment> moment = format.read(call.text(0, row));
    // Asking for a date is asking to drop the time of day.
    if (moment && (kit::set_moment(call.out, row, *moment) || call.out.type().id == WEIR_DATE)) return;
    if (Tries) return call.out.set_null(row);
    call.fail(row, moment ? "{} has more decimals than a {} holds" : "{} is not a {} in the format {}",
              kit::in_quotes(call.text(0, row)), call.out.type(), kit::in_quotes(call.text(1, row)));
  });
}

void bind_parse_date(weir::CallSite& site) { check_format(site, cannot_read, site.result); }

bool is_mark(std::string_view text) { return text == "." || text == ","; }
constexpr std::string_view not_a_mark = R"(the decimal mark is "." or ",", not {})";

void check_mark(const weir::CallSite& site, size_t argument) {
  if (const auto mark = kit::literal_text(site, argument); mark && !is_mark(*mark))
    throw weir::Error(not_a_mark, kit::in_quotes(*mark));
}

// Calls `compute(row, mark)` with the decimal mark in that argument, or with a point if there is none.
template <class Compute>
void each_mark(Call& call, size_t argument, Compute compute) {
  call.each_row([&](size_t row) {
    const std::string_view mark = argument < call.width() ? call.text(argument, row) : ".";
    is_mark(mark) ? compute(row, mark[0]) : call.fail(row, not_a_mark, kit::in_quotes(mark));
  });
}

void format_number(Call& call) {
  const weir::Column numbers = call[0];
  kit::ColumnBuilder& printed = call.scratch(0);
  if (!numbers.type().is_float()) kit::print_column(numbers, printed);
  const weir::Column exact = numbers.type().is_float() ? weir::Column() : printed.finish();
  kit::FloatDigits floats;
  std::string text;
  each_mark(call, 2, [&](size_t row, char mark) {
    const auto* format = call.compiled<NumberFormat>(call.text(1, row), row);
    if (format == nullptr) return;
    const std::string_view number = numbers.type().is_float() ? floats.of(numbers, row) : exact.text(row);
    if (!kit::is_digit(number.back())) return call.fail(row, "{} is not a finite number", number);
    format->write(number, mark, text);
    call.out.set_bytes(row, text);
  });
}

void bind_format_number(weir::CallSite& site) {
  kit::check_literal<NumberFormat, 1>(site);
  check_mark(site, 2);
}

// The currency that an amount has, if any.
std::string_view currency_in(std::string_view text) {
  for (const std::string_view currency : {"$", "€", "£", "¥"}) {
    if (text.contains(currency)) return currency;
  }
  return {};
}

template <bool Tries>
void parse_number(Call& call) {
  for (size_t i = 0; i < std::min<size_t>(call.width(), 2); ++i) call.out.inherit_nulls(call[i]);
  std::string plain;
  weir::Faults faults;
  each_mark(call, 1, [&](size_t row, char mark) {
    kit::make_plain(call.text(0, row), {currency_in(call.text(0, row))}, plain);
    kit::parse_into(plain, {.decimal_mark = mark}, call.out, row, faults);
    if (faults.empty()) return;
    Tries ? call.out.set_null(row) : call.fail(row, "{}", faults[0].message);
    faults.clear();
  });
}

void bind_parse_number(weir::CallSite& site) {
  check_mark(site, 1);
  if (site.arguments.size() > 2) site.result = site.arguments[2];
}

constexpr weir::Type any_amount = weir::Type::decimal(38, 10);

constexpr kit::FunctionEntry entries[] = {
    {R"(FORMAT_DATE(date, format): a date, time or timestamp as text, in a format such as "yyyyMMdd_HHmmss".)",
     "ts", WEIR_STRING, format_date, bind_format_date},
    {R"(PARSE_DATE(text, format): the date that it spells in a format such as "dd/MM/yyyy".)", "ss",
     WEIR_DATE, parse_date<false>, bind_parse_date},
    {R"(PARSE_TIME(text, format): the time that it spells in a format such as "HHmmss".)", "ss", WEIR_TIME,
     parse_date<false>, bind_parse_date},
    {"PARSE_TIMESTAMP(text, format): the timestamp that it spells in that format.", "ss", WEIR_TIMESTAMP,
     parse_date<false>, bind_parse_date},
    {"PARSE_TIMESTAMP7(text, format): the timestamp(7) that it spells in that format.", "ss", WEIR_TIMESTAMP7,
     parse_date<false>, bind_parse_date},
    {"PARSE_TIMESTAMPTZ(text, format): the timestamptz that it spells in a format with zzz.", "ss",
     WEIR_TIMESTAMPTZ, parse_date<false>, bind_parse_date},
    {"TRY_PARSE_DATE(text, format): PARSE_DATE, or NULL if the text does not fit.", "ss", WEIR_DATE,
     parse_date<true>, bind_parse_date},
    {"TRY_PARSE_TIME(text, format): PARSE_TIME, or NULL if the text does not fit.", "ss", WEIR_TIME,
     parse_date<true>, bind_parse_date},
    {"TRY_PARSE_TIMESTAMP(text, format): PARSE_TIMESTAMP, or NULL if the text does not fit.", "ss",
     WEIR_TIMESTAMP, parse_date<true>, bind_parse_date},
    {"TRY_PARSE_TIMESTAMP7(text, format): PARSE_TIMESTAMP7, or NULL if the text does not fit.", "ss",
     WEIR_TIMESTAMP7, parse_date<true>, bind_parse_date},
    {"TRY_PARSE_TIMESTAMPTZ(text, format): PARSE_TIMESTAMPTZ, or NULL if the text does not fit.", "ss",
     WEIR_TIMESTAMPTZ, parse_date<true>, bind_parse_date},
    {R"(FORMAT_NUMBER(number, format [, decimal_mark]): as text, in a format such as "#,##0.00".)", "ns|s",
     WEIR_STRING, format_number, bind_format_number},
    {"PARSE_NUMBER(text [, decimal_mark [, like]]): the amount that it spells, such as ($1,200.50). "
     "It is a decimal(38,10), or has the type of `like`, such as NULL(DT_I4).",
     "s|sn", any_amount, parse_number<false>, bind_parse_number, kit::FunctionEntry::takes_nulls},
    {"TRY_PARSE_NUMBER(text [, decimal_mark [, like]]): PARSE_NUMBER, or NULL if the text is no such number.",
     "s|sn", any_amount, parse_number<true>, bind_parse_number, kit::FunctionEntry::takes_nulls},
};

}  // namespace
}  // namespace formats

WEIR_PLUGIN("formats", WEIR_VERSION, weir::kit::FunctionTable<formats::entries>)
