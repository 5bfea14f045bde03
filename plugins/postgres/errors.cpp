#include "errors.hpp"

#include <weir/kit/sql_text.hpp>
#include <weir/kit/utf8.hpp>

namespace postgres {

namespace {

struct Meaning {
  std::string_view states;  // SQLSTATEs, or their classes
  uint32_t kind;
  std::string_view hint;
  uint32_t flags = 0;
};

// The first that fits counts.
constexpr std::array<Meaning, 10> meanings{{
    {"21 22 23 44 P0001 54000", WEIR_PROBLEM_DATA, "correct the data, or the table"},
    {"55P03", WEIR_PROBLEM_CONNECTION, "another session holds the lock; run again, or raise lock_timeout"},
    {"40", WEIR_PROBLEM_CONNECTION, "it clashed with another transaction; run again, or add a retry"},
    {"08 53 57 58", WEIR_PROBLEM_CONNECTION, "see the server's log, and run again when it is well"},
    {"25006", WEIR_PROBLEM_CONNECTION,
     "check that the connection is not read_only, nor the server a standby"},
    {"25P02", WEIR_PROBLEM_OTHER, "an earlier error has spoilt the transaction; roll it back"},
    {"42501", WEIR_PROBLEM_OTHER, "ask the database's administrator to grant it"},
    {"42P10", WEIR_PROBLEM_OTHER, "check the statement; an upsert needs a unique index on exactly its keys"},
    {"42P01 42703 42883 3F000", WEIR_PROBLEM_OTHER, "check the name, and its letter case",
     WEIR_PROBLEM_MAY_APPEAR_LATER},
    {"", WEIR_PROBLEM_OTHER, "check the statement"},
}};

const Meaning& meaning_of(std::string_view state) {
  for (const Meaning& meaning : meanings) {
    for (const std::string& start : weir::split(meaning.states, ' ')) {
      if (state.starts_with(start)) return meaning;
    }
  }
  return meanings.back();
}

}  // namespace

std::string_view diagnostic(const PGresult* report, int field) {
  const char* text = PQresultErrorField(report, field);
  return text == nullptr ? "" : text;
}

std::string on_one_line(std::string_view message) {
  std::vector<std::string> lines = weir::split(message, '\n');
  for (std::string& line : lines) line = weir::kit::printable(weir::trim(line));
  return weir::join(lines, " ");
}

weir::Error error_from(const PGresult* report) {
  const std::string_view state = diagnostic(report, PG_DIAG_SQLSTATE);
  std::string message(state.empty() ? PQresultErrorMessage(report)
                                    : diagnostic(report, PG_DIAG_MESSAGE_PRIMARY));
  if (state == "42P02" || (state == "42601" && message.contains("\"$")))
    return weir::kit::value_not_allowed_there();
  if (const std::string_view detail = diagnostic(report, PG_DIAG_MESSAGE_DETAIL); !detail.empty())
    message += weir::format(": {}", detail);
  const Meaning& meaning = meaning_of(state);
  const std::string_view own_hint = diagnostic(report, PG_DIAG_MESSAGE_HINT);
  return weir::Error("{}", on_one_line(message))
      .of_kind(meaning.kind)
      .flagged(meaning.flags)
      .hint("{}", on_one_line(own_hint.empty() ? meaning.hint : own_hint));
}

}  // namespace postgres
