// Arithmetic on dates, and their parts.
#include <weir/kit/moment.hpp>
#include <weir/kit/spelling.hpp>
#include <weir/kit/utf8.hpp>

#include "functions.hpp"

namespace functions {

namespace {

using kit::Moment;

// In the order of the table below.
enum class Part : uint8_t {
  year,
  quarter,
  month,
  week,
  iso_week,
  day,
  day_of_year,
  weekday,
  hour,
  minute,
  second,
  millisecond,
  microsecond,
  nanosecond
};

struct PartFacts {
  std::string_view names;
  int64_t span;  // in months up to `month`, in days up to `weekday`, and then in nanoseconds
};

constexpr std::array<PartFacts, 14> parts{{{"year yy yyyy", 12},
                                           {"quarter qq q", 3},
                                           {"month mm m", 1},
                                           {"week wk ww", 7},
                                           {"iso_week isowk isoww", 7},
                                           {"day dd d", 1},
                                           {"dayofyear dy y", 1},
                                           {"weekday dw w", 1},
                                           {"hour hh", 3'600'000'000'000},
                                           {"minute mi n", 60'000'000'000},
                                           {"second ss s", 1'000'000'000},
                                           {"millisecond ms", 1'000'000},
                                           {"microsecond mcs", 1'000},
                                           {"nanosecond ns", 1}}};

constexpr int64_t span_of(Part part) { return parts[static_cast<size_t>(part)].span; }
constexpr bool counts_months(Part part) { return part <= Part::month; }
constexpr bool is_of_clock(Part part) { return part >= Part::hour; }

template <bool Exact>
struct NamedPart {
  explicit NamedPart(std::string_view name) {
    std::vector<std::string> known;
    for (size_t i = 0; i < parts.size(); ++i) {
      const std::vector<std::string> names = weir::split(parts[i].names, ' ');
      known.push_back(names[0]);
      if (std::ranges::find(names, weir::ascii_lower(name)) == names.end()) continue;
      part = static_cast<Part>(i);
      if (Exact || part <= Part::millisecond) return;
      throw weir::Error("it works in steps of 1/300 s, and has no {}", names[0])
          .hint("use DATEADD_EXACT or DATEPART_EXACT");
    }
    throw weir::Error("{} is not a date part", kit::in_quotes(name))
        .hint("{}", kit::suggest(name, known, "parts"));
  }

  Part part{};
};

// Calls `compute(row, part)` with the part that the first argument names.
template <bool Exact, class Compute>
void each_part(Call& call, Compute compute) {
  call.each_row([&](size_t row) {
    if (const auto* named = call.compiled<NamedPart<Exact>>(call.text(0, row), row))
      compute(row, named->part);
  });
}

// As SQL Server's datetime holds it: in steps of 1/300 s, each shown to the nearest millisecond.
Moment in_datetime_steps(Moment moment) {
  const int64_t steps = (moment.nanosecond * 3 + 5'000'000) / 10'000'000;
  const int64_t last_step = kit::seconds_per_day * 300 - (moment.day == kit::last_day ? 1 : 0);
  return Moment{moment.day}.after((std::min(steps, last_step) * 10 + 1) / 3 * 1'000'000);
}

int64_t month_number(Moment moment) {
  const std::chrono::year_month_day date = moment.date();
  return int{date.year()} * 12 + static_cast<int>(unsigned{date.month()}) - 1;
}

// That day of the month, or its last day if it is shorter. It is out of range if the month is.
int64_t day_in_month(int64_t month_number, unsigned day) {
  if (month_number < 12 || month_number >= 12 * 10'000) return kit::last_day + 1;
  const auto month =
      std::chrono::year(static_cast<int>(month_number / 12)) / static_cast<int>(month_number % 12 + 1);
  const std::chrono::sys_days date =
      month / std::min(std::chrono::day(day), (month / std::chrono::last).day());
  return date.time_since_epoch().count();
}

Moment start_of(Part part, Moment moment) {
  if (counts_months(part)) return {day_in_month(month_number(moment) / span_of(part) * span_of(part), 1)};
  if (is_of_clock(part)) return {moment.day, moment.nanosecond / span_of(part) * span_of(part)};
  return {moment.day - (part == Part::week       ? moment.weekday()
                        : part == Part::iso_week ? (moment.weekday() + 6) % 7
                                                 : 0)};
}

int64_t part_of(Part part, Moment moment) {
  switch (part) {
    case Part::year: return int{moment.date().year()};
    case Part::quarter: return month_number(moment) % 12 / 3 + 1;
    case Part::month: return unsigned{moment.date().month()};
    case Part::week: return (moment.day - start_of(part, start_of(Part::year, moment)).day) / 7 + 1;
    case Part::iso_week: {
      const Moment thursday{start_of(part, moment).day + 3};
      return (thursday.day - start_of(Part::year, thursday).day) / 7 + 1;
    }
    case Part::day: return unsigned{moment.date().day()};
    case Part::day_of_year: return moment.day - start_of(Part::year, moment).day + 1;
    case Part::weekday: return moment.weekday() + 1;
    case Part::hour: return moment.nanosecond / span_of(Part::hour);
    case Part::minute: return moment.nanosecond / span_of(Part::minute) % 60;
    case Part::second: return moment.nanosecond / span_of(Part::second) % 60;
    default: return moment.nanosecond % kit::nanoseconds_per_second / span_of(part);
  }
}

// The result may be out of range.
Moment add(Part part, int64_t count, Moment moment) {
  if (is_of_clock(part)) {
    const int64_t per_day = kit::nanoseconds_per_day / span_of(part);
    return Moment{moment.day + count / per_day, moment.nanosecond}.after(count % per_day * span_of(part));
  }
  const int64_t spans = std::clamp<int64_t>(count, INT32_MIN, INT32_MAX) * span_of(part);
  return {counts_months(part) ? day_in_month(month_number(moment) + spans, unsigned{moment.date().day()})
                              : moment.day + spans,
          moment.nanosecond};
}

// None if there are too many to count.
std::optional<int64_t> boundaries_between(Part part, Moment from, Moment to) {
  const int64_t span = span_of(part);
  if (counts_months(part)) return month_number(to) / span - month_number(from) / span;
  if (!is_of_clock(part)) return (start_of(part, to).day - start_of(part, from).day) / span;
  int64_t count = 0;
  if (__builtin_mul_overflow(to.day - from.day, kit::nanoseconds_per_day / span, &count) ||
      __builtin_add_overflow(count, to.nanosecond / span - from.nanosecond / span, &count))
    return std::nullopt;
  return count;
}

void set_result(Call& call, size_t row, Moment moment) {
  if (!moment.is_in_range()) return call.fail(row, "the result is outside the years 1 to 9999");
  if (!kit::set_moment(call.out, row, moment))
    call.fail(row, "the result is finer than {} holds; cast the date to (DT_DBTIMESTAMP2,7) first",
              call.out.type());
}

template <Part Wanted>
void fixed_part(Call& call) {
  call.each_row([&](size_t row) {
    call.set(row, static_cast<int32_t>(part_of(Wanted, kit::moment_at(call[0], row))));
  });
}

template <bool Exact>
void date_part(Call& call) {
  each_part<Exact>(call, [&](size_t row, Part part) {
    if (call[1].type().id == WEIR_TIME && !is_of_clock(part))
      return call.fail(row, "a time has no {}", kit::in_quotes(call.text(0, row)));
    const Moment moment = kit::moment_at(call[1], row);
    call.set(row, static_cast<int32_t>(part_of(part, Exact ? moment : in_datetime_steps(moment))));
  });
}

template <bool Exact>
void date_add(Call& call) {
  each_part<Exact>(call, [&](size_t row, Part part) {
    const Moment given = kit::moment_at(call[2], row);
    const Moment sum = add(part, call.integer(1, row), Exact ? given : in_datetime_steps(given));
    set_result(call, row, Exact || !sum.is_in_range() ? sum : in_datetime_steps(sum));
  });
}

template <class Count>
void date_difference(Call& call) {
  each_part<true>(call, [&](size_t row, Part part) {
    const std::optional<int64_t> count =
        boundaries_between(part, kit::moment_at(call[1], row), kit::moment_at(call[2], row));
    if (count && std::in_range<Count>(*count)) return call.set(row, static_cast<Count>(*count));
    call.fail(row, "the result does not fit {}; use {}", call.out.type(),
              count ? "DATEDIFF_BIG" : "a longer part");
  });
}

void date_truncate(Call& call) {
  each_part<true>(call, [&](size_t row, Part part) {
    set_result(call, row, start_of(part, kit::moment_at(call[1], row)));
  });
}

void end_of_month(Call& call) {
  call.each_row([&](size_t row) {
    set_result(call, row, {day_in_month(month_number(kit::moment_at(call[0], row)), 31)});
  });
}

void date_from_parts(Call& call) {
  call.each_row([&](size_t row) {
    const auto part = [&](size_t argument) {
      return static_cast<unsigned>(std::clamp<int64_t>(call.integer(argument, row), 0, INT32_MAX));
    };
    if (const std::optional<int32_t> day = kit::day_number(part(0), part(1), part(2)))
      return call.set(row, *day);
    call.fail(row, "there is no day {} in month {} of the year {}", call.integer(2, row),
              call.integer(1, row), call.integer(0, row));
  });
}

constexpr auto check_ssis_part = kit::check_literal<NamedPart<false>, 0>;
constexpr auto check_part = kit::check_literal<NamedPart<true>, 0>;

void keep_date_type(weir::CallSite& site) {
  check_part(site);
  site.result = site.arguments.back();
}

constexpr kit::FunctionEntry entries[] = {
    {"YEAR(date): its year.", "d", WEIR_INT32, fixed_part<Part::year>},
    {"MONTH(date): its month, from 1 to 12.", "d", WEIR_INT32, fixed_part<Part::month>},
    {"DAY(date): its day of the month.", "d", WEIR_INT32, fixed_part<Part::day>},
    {"DATEPART(part, date): that part of it, once rounded to 1/300 s as in SSIS.", "st", WEIR_INT32,
     date_part<false>, check_ssis_part},
    {"DATEPART_EXACT(part, date): that part of it, with no rounding.", "st", WEIR_INT32, date_part<true>,
     check_part},
    {"DATEADD(part, count, date): a timestamp that much later, rounded to 1/300 s as in SSIS.", "sid",
     WEIR_TIMESTAMP, date_add<false>, check_ssis_part},
    {"DATEADD_EXACT(part, count, date): that much later, with its type and all its digits.",
     "sid",
     {},
     date_add<true>,
     keep_date_type},
    {"DATEDIFF(part, from, to): how many boundaries of that part lie between them.", "sdd", WEIR_INT32,
     date_difference<int32_t>, check_part},
    {"DATEDIFF_BIG(part, from, to): DATEDIFF as an int64.", "sdd", WEIR_INT64, date_difference<int64_t>,
     check_part},
    {"DATETRUNC(part, date): the start of the year, month, hour or other part that it is in.",
     "sd",
     {},
     date_truncate,
     keep_date_type},
    {"EOMONTH(date): the last day of its month.", "d", WEIR_DATE, end_of_month},
    {"DATEFROMPARTS(year, month, day): that date.", "iii", WEIR_DATE, date_from_parts},
};

}  // namespace

weir::Declarations declare_date_functions() { return kit::declare_functions(entries); }

}  // namespace functions
