#include "statements.hpp"

#include <weir/kit/decimal.hpp>
#include <weir/kit/parse.hpp>
#include <weir/kit/print.hpp>
#include <weir/kit/utf8.hpp>

#include "types.hpp"

#include <charconv>

namespace postgres {

namespace {

namespace kit = weir::kit;
using weir::Error;
using weir::Value;

std::optional<std::string> parameter_text(const Value& value) {
  if (value.is_null()) return std::nullopt;
  if (value.type().id == WEIR_BOOL) return value.as<bool>() ? "1" : "0";
  const std::string text = kit::to_text(value);
  if (text.contains('\0')) {
    throw Error("PostgreSQL's text cannot hold the NUL character in {}", kit::in_quotes(text))
        .of_kind(WEIR_PROBLEM_DATA)
        .hint("remove it, or bind the value as bytes");
  }
  return value.type().id == WEIR_BYTES ? "\\x" + text : text;
}

// A value whose place gives it no type is given its own.
Result describe_with(Link& link, const std::string& sql, std::vector<Oid>& types,
                     const std::vector<Oid>& own) {
  while (true) {
    try {
      Result columns;
      link.attempt([&] { columns = link.describe(sql, types); });
      return columns;
    } catch (const Error& error) {
      const size_t dollar = error.message().rfind('$');
      if (link.error_state() != "42P18" || dollar == std::string::npos) throw;
      const size_t index = std::strtoul(error.message().c_str() + dollar + 1, nullptr, 10) - 1;
      if (index >= types.size() || types[index] != 0) throw;
      types[index] = own[index];
    }
  }
}

template <class Float>
Value parse_float(weir::Type type, std::string_view text) {
  Float number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return Value::of(type, number);
}

// What weir's type lacks, such as an infinite date, stays text.
Value result_value(const Result& row, int column) {
  const ServerType given{PQftype(row.get(), column), PQfmod(row.get(), column)};
  weir::Type type = given.native().value_or(weir::Type());
  if (PQgetisnull(row.get(), 0, column) != 0) return Value(type);
  const std::string_view text = cell(row, 0, column);
  if (type.id == WEIR_FLOAT32) return parse_float<float>(type, text);
  if (type.id == WEIR_FLOAT64) return parse_float<double>(type, text);
  if (given.oid == numeric_oid && type.id != WEIR_DECIMAL) {
    const size_t scale = text.size() - std::min(text.find('.'), text.size() - 1) - 1;
    if (scale <= kit::max_precision) type = weir::Type::decimal(kit::max_precision, static_cast<int>(scale));
  }
  try {
    if (type.id != WEIR_STRING) return kit::parse_value(text.substr(type.id == WEIR_BYTES ? 2 : 0), type);
  } catch (const Error&) {
    return Value::of_text(text);
  }
  return Value::of_text(text);
}

// Returns the statement's last result.
Result relay_rows(Link& link, weir::Results& results) {
  Result reply = link.next_row();
  std::vector<std::string> names;
  for (int i = 0; i < PQnfields(reply.get()); ++i) names.emplace_back(PQfname(reply.get(), i));
  if (!names.empty()) results.columns(names);
  for (bool is_wanted = !names.empty(); PQresultStatus(reply.get()) == PGRES_SINGLE_TUPLE;
       reply = link.next_row()) {
    if (!is_wanted) continue;
    weir::Row row;
    for (int i = 0; i < PQnfields(reply.get()); ++i) row.push_back(result_value(reply, i));
    is_wanted = results.row(row);
  }
  return reply;
}

// The server would only warn of the first two.
void require_sensible(const Link& link, const kit::SqlStatement& statement) {
  const bool begins = statement.word(0) == "begin" || statement.word(0) == "start";
  if (begins && link.in_transaction())
    throw Error("a transaction is open already").hint("end that one first, or use a savepoint");
  if (statement.controls_transaction && !begins && statement.word(1) != "prepared" &&
      !link.in_transaction()) {
    throw Error("no transaction is active")
        .hint(
            "begin one first; to carry it from task to task, the connection needs retain_same_connection: "
            "true");
  }
  if (statement.word(0) == "copy" && (statement.has_word("stdin") || statement.has_word("stdout")))
    throw Error("a script's COPY has no client to give or take its rows").hint("use a data flow");
}

}  // namespace

Bound bind_values(Link& link, const std::string& sql, const std::vector<Value>& values) {
  Bound bound;
  std::vector<Oid> own;
  std::vector<Oid> open_text;
  for (const Value& value : values) {
    bound.parameters.values.push_back(parameter_text(value));
    own.push_back(counterpart_of(value.type()).oid);
    open_text.push_back(own.back() == text_oid ? 0 : own.back());
  }
  // Text is taken as a quoted literal is. Failing that, all values are, or none.
  std::optional<Error> first_refusal;
  for (const std::vector<Oid>& types : {open_text, std::vector<Oid>(own.size()), own}) {
    try {
      bound.parameters.types = types;
      bound.columns = describe_with(link, sql, bound.parameters.types, own);
      return bound;
    } catch (const Error& error) {
      if (values.empty() || !link.error_state().starts_with("42")) throw;
      if (!first_refusal) first_refusal = error;
    }
  }
  throw Error(first_refusal.value());
}

void committing(const Link& link, const std::function<void()>& work) {
  try {
    work();
  } catch (Error& error) {
    if (!link.is_lost()) throw;
    throw error.flagged(WEIR_PROBLEM_IN_DOUBT).hint("it may have committed: look before running it again");
  }
}

void require_not_rolled_back(const Result& reply) {
  if (std::string_view(PQcmdStatus(reply.get())) != "ROLLBACK") return;
  throw Error("PostgreSQL rolled the transaction back, as a statement in it had failed")
      .hint("see the error before this one");
}

void execute_statement(Link& link, const kit::SqlStatement& statement, weir::Results& results) {
  require_sensible(link, statement);
  if (link.is_lost() && statement.controls_transaction && statement.words.size() == 1 &&
      statement.word(0) == "rollback")
    return link.drop(false);
  // Even with no values, this finds a dead connection before anything can be in doubt.
  const bool is_bound = !statement.values.empty() || !link.in_transaction();
  const Parameters parameters =
      is_bound ? bind_values(link, statement.text, statement.values).parameters : Parameters();
  const std::string_view verb = statement.word(0);
  const bool commits =
      statement.controls_transaction && (verb == "commit" || verb == "end" || verb == "prepare");
  const bool commits_itself =
      !link.in_transaction() && !statement.controls_transaction && !link.is_read_only();

  Result reply;
  const auto run = [&] {
    link.start_rows(statement.text, parameters, false);
    reply = relay_rows(link, results);
  };
  link.make_free();
  commits || commits_itself ? committing(link, run) : run();
  if (commits) require_not_rolled_back(reply);

  const std::string_view tag = PQcmdStatus(reply.get());
  for (const std::string_view change : {"INSERT", "UPDATE", "DELETE", "MERGE"}) {
    if (tag.starts_with(change)) results.affected(std::strtoull(PQcmdTuples(reply.get()), nullptr, 10));
  }
  const bool resets = (verb == "reset" || verb == "discard") && statement.word(1) == "all";
  if (resets || !link.speaks_utf8()) link.apply_settings();
}

}  // namespace postgres
