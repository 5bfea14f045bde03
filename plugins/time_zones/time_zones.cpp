// The clock, and local time in the zones of the IANA database.
#include <cctz/time_zone.h>
#include <weir/kit/functions.hpp>
#include <weir/kit/moment.hpp>
#include <weir/kit/print.hpp>
#include <weir/kit/utf8.hpp>

namespace {

namespace kit = weir::kit;
using kit::Call;

constexpr int64_t million = 1'000'000;

struct Zone {
  explicit Zone(std::string_view name) {
    // cctz would also take a file's path, or the host's own zone.
    const bool is_name = !name.empty() && name[0] >= 'A' && name[0] <= 'Z' &&
                         name.find_first_of({".:\0", 3}) == std::string_view::npos;
    if (!is_name || !cctz::load_time_zone(std::string(name), &rules)) {
      throw weir::Error("{} is not a time zone", kit::in_quotes(name))
          .hint("use an IANA name, such as Europe/Oslo or UTC; all but UTC need the tzdata package");
    }
  }

  // Both count microseconds.
  int64_t local_time(int64_t instant) const {
    const cctz::time_point<cctz::seconds> second(cctz::seconds(kit::floor_divide(instant, million)));
    return instant + rules.lookup(second).offset * million;
  }

  cctz::time_zone rules;
};

std::string_view zone_name(const Call& call, size_t row) {
  return call.width() > 1 ? call.text(1, row) : call.context.timezone();
}

void check_zone(weir::CallSite& site) {
  if (site.arguments.size() < 2) std::ignore = Zone(site.context.timezone());
  kit::check_literal<Zone, 1>(site);
}

void set_result(Call& call, size_t row, int64_t microseconds) {
  if (kit::Moment::from_ticks<million>(microseconds).is_in_range()) return call.set(row, microseconds);
  call.fail(row, "the result is outside the years 1 to 9999");
}

void to_local(Call& call) {
  call.each_row([&](size_t row) {
    if (const auto* zone = call.compiled<Zone>(zone_name(call, row), row))
      set_result(call, row, zone->local_time(call.integer(0, row)));
  });
}

void bind_to_local(weir::CallSite& site) {
  if (site.arguments[0].id != WEIR_TIMESTAMPTZ) {
    throw weir::Error("argument 1 must be a timestamptz, not {}", site.arguments[0])
        .hint(R"(say which zone it is in first, as in UTCTIME(x, "UTC"))");
  }
  check_zone(site);
}

// For a local time that the clocks skipped or showed twice.
bool is_choice(std::string_view word) { return word == "error" || word == "earlier" || word == "later"; }
constexpr std::string_view not_a_choice = R"({} is not "earlier", "later" or "error")";

void to_utc(Call& call) {
  call.each_row([&](size_t row) {
    const std::string_view choice = call.width() > 2 ? call.text(2, row) : "error";
    if (!is_choice(choice)) return call.fail(row, not_a_choice, kit::in_quotes(choice));
    const auto* zone = call.compiled<Zone>(zone_name(call, row), row);
    if (zone == nullptr) return;
    const int64_t local = call.integer(0, row);
    const int64_t seconds = kit::floor_divide(local, million);
    const auto found = zone->rules.lookup(cctz::civil_second() + seconds);
    if (found.kind != cctz::time_zone::civil_lookup::UNIQUE && choice == "error") {
      return call.fail(row, R"(the clocks of {} {} {}; choose with "earlier" or "later" as argument 3)",
                       zone_name(call, row),
                       found.kind == cctz::time_zone::civil_lookup::SKIPPED ? "skipped" : "repeated",
                       kit::to_text(call[0].value(row)));
    }
    const auto instant =
        choice == "later" ? std::max(found.pre, found.post) : std::min(found.pre, found.post);
    set_result(call, row, local + (instant.time_since_epoch().count() - seconds) * million);
  });
}

void bind_to_utc(weir::CallSite& site) {
  if (site.arguments[0].id == WEIR_TIMESTAMPTZ)
    throw weir::Error("argument 1 is a timestamptz already").hint("for the time in a zone, use LOCALTIME");
  site.arguments[0] = WEIR_TIMESTAMP;
  check_zone(site);
  if (const auto choice = kit::literal_text(site, 2); choice && !is_choice(*choice))
    throw weir::Error(not_a_choice, kit::in_quotes(*choice));
}

// SSIS's clock shows milliseconds.
int64_t ssis_now() { return kit::microseconds_now() / 1000 * 1000; }

template <int64_t (*Read)()>
void utc_clock(Call& call) {
  call.each_row([&, now = Read()](size_t row) { call.set(row, now); });
}

void local_clock(Call& call) {
  call.each_row([&, now = ssis_now()](size_t row) {
    if (const auto* zone = call.compiled<Zone>(zone_name(call, row), row))
      call.set(row, zone->local_time(now));
  });
}

constexpr kit::FunctionEntry entries[] = {
    {"GETDATE(): the time in the package's timezone, to the millisecond.", "", WEIR_TIMESTAMP, local_clock,
     check_zone},
    {"GETUTCDATE(): the time in UTC as a timestamp, to the millisecond.", "", WEIR_TIMESTAMP,
     utc_clock<ssis_now>},
    {"NOW(): the time as a timestamptz, to the microsecond.", "", WEIR_TIMESTAMPTZ,
     utc_clock<kit::microseconds_now>},
    {"LOCALTIME(timestamptz [, zone]): what the clocks showed in that zone, by default the package's.", "*|s",
     WEIR_TIMESTAMP, to_local, bind_to_local},
    {"UTCTIME(timestamp [, zone [, choice]]): the timestamptz at which the zone's clocks showed it. "
     "A skipped or repeated time is an error, unless the choice is \"earlier\" or \"later\".",
     "d|ss", WEIR_TIMESTAMPTZ, to_utc, bind_to_utc},
};

}  // namespace

WEIR_PLUGIN("time_zones", WEIR_VERSION, kit::FunctionTable<entries>)
