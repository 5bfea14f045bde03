#include "commits.hpp"
#include "reading.hpp"
#include "statements.hpp"
#include "tables.hpp"
#include "writing.hpp"

namespace postgres {
namespace {

namespace kit = weir::kit;
using weir::Error;

class Session : public CommittingSession {
 public:
  using CommittingSession::CommittingSession;

  bool has_state() noexcept override {
    try {
      return in_transaction() ||
             cell(link().run(
                 "select count(*) from pg_catalog.pg_class where relnamespace = pg_my_temp_schema()")) != "0";
    } catch (const Error&) {
      return has_named_temporary_;
    }
  }

  void execute(const weir::Sql& script, weir::Results& results) override {
    const std::vector<kit::SqlStatement> statements = kit::split_statements(script, dialect);
    for (const kit::SqlStatement& statement : statements) {
      try {
        if (&statement != statements.data()) link().context().stop_if_cancelled();
        if (is_managed() && statement.controls_transaction) throw kit::transaction_control_refused();
        take_note_of(statement);
        execute_statement(link(), statement, results);
        if (is_managed() && !in_transaction()) throw kit::transaction_control_refused();
      } catch (Error& error) {
        throw statement.locate(error);
      }
    }
  }

  weir::Schema describe(const weir::Sql& query, const weir::Schema& declared) override {
    return describe_query(link(), query, declared);
  }
  std::unique_ptr<weir::Cursor> read(const weir::Sql& query, const weir::Schema& columns) override {
    return open_cursor(link(), query, columns);
  }

  std::optional<weir::Schema> describe_table(std::string_view table) override {
    weir::Schema schema;
    for (const TableColumn& column : shape_of_table(link(), table).columns)
      schema.push_back({column.name, column.type.native().value_or(weir::Type())});
    return schema.empty() ? std::nullopt : std::optional(schema);
  }
  std::vector<std::string> primary_key(std::string_view table) override {
    return primary_key_of(link(), table);
  }
  void create_table(const weir::Table& table) override { postgres::create_table(link(), table); }
  std::unique_ptr<weir::Bulk> write(const weir::Table& table) override { return open_bulk(link(), table); }

 private:
  void take_note_of(const kit::SqlStatement& statement) {
    const std::string_view verb = statement.word(0);
    if (verb == "notify" || verb == "listen" || verb == "unlisten" || statement.has_word("pg_notify"))
      note_notification();
    for (const char* word : {"temp", "temporary", "pg_temp"})
      has_named_temporary_ |= statement.has_word(word);
  }

  bool has_named_temporary_ = false;  // all that can be known once the connection is lost
};

struct Postgres : weir::Connector {
  weir::Located<std::string> url;
  std::string password;
  int64_t lock_timeout = 30;
  int64_t connect_timeout = 10;
  int64_t read_connections = 1;

  static void describe(weir::Spec<Postgres>& spec) {
    spec.type("postgres").summary("A PostgreSQL database.").two_phase().commits_last();
    spec.field("url", &Postgres::url)
        .required()
        .doc("postgresql://USER@HOST:PORT/DATABASE, with any of libpq's parameters after a `?`.");
    spec.field("password", &Postgres::password).secret().doc("It takes the place of one in the url.");
    spec.field("lock_timeout", &Postgres::lock_timeout)
        .fallback("30")
        .doc("How many seconds to wait for a lock that another session holds.");
    spec.field("connect_timeout", &Postgres::connect_timeout)
        .fallback("10")
        .doc("How many seconds to wait for each host to let it in, unless the url says.");
    spec.field("read_connections", &Postgres::read_connections)
        .fallback("2")
        .doc(
            "How many connections share the reading of a large table, up to 16. With 1, no other is opened.");
  }

  void check(weir::Context& /*context*/) const {
    if (url.node.is_constant()) address();
  }

  Address address() const {
    constexpr int64_t day = 86'400;
    try {
      Address parsed(url.value);
      if (!password.empty()) parsed.options["password"] = password;
      parsed.options.try_emplace("connect_timeout",
                                 std::to_string(std::clamp<int64_t>(connect_timeout, 1, day)));
      parsed.lock_timeout = std::chrono::seconds(std::clamp<int64_t>(lock_timeout, 0, day));
      parsed.read_connections = static_cast<size_t>(std::clamp<int64_t>(read_connections, 1, 16));
      return parsed;
    } catch (Error& error) {
      throw error.at(url.node);
    }
  }

  std::string identity() const override { return address().identity(); }

  uint32_t isolation_levels() const noexcept override { return UINT32_MAX; }

  std::unique_ptr<weir::Session> open(weir::Context context, uint32_t flags) const override {
    return std::make_unique<Session>(context, address(), (flags & WEIR_OPEN_READ_ONLY) != 0);
  }

  // It is enough where libpq finds the password by itself, as in ~/.pgpass.
  std::unique_ptr<weir::Session> open_identity(weir::Context context,
                                               std::string_view identity) const override {
    if (!identity.starts_with("postgresql://")) return nullptr;
    Postgres named;
    named.url.value = identity;
    try {
      return named.open(context, 0);
    } catch (const Error& error) {
      context.debug("{}: {}", identity, error.message());
      return nullptr;
    }
  }
};

}  // namespace
}  // namespace postgres

WEIR_PLUGIN("postgres", WEIR_VERSION, postgres::Postgres)
