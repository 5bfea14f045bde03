#include "store.hpp"

#include <libpq-fe.h>
#include <poll.h>

namespace catalog {
namespace {

using weir::Error;
using Clock = std::chrono::steady_clock;

class PostgresStore : public Store {
 public:
  static void describe(weir::Spec<PostgresStore>& spec) {
    spec.type("postgres").summary("Keeps the catalog on a server that a team shares.").no_side_effects();
  }

  void open(const std::string& address, std::chrono::milliseconds patience) override {
    patience_ = patience;
    // libpq's own message would quote the URL, with any password in it.
    PQconninfoOption* options = PQconninfoParse(address.c_str(), nullptr);
    if (options == nullptr) throw Error("its URL is not one that PostgreSQL takes");
    PQconninfoFree(options);
    const std::string seconds = std::to_string(patience / std::chrono::seconds(1));
    const std::array<const char*, 5> keys{"connect_timeout", "application_name", "dbname", "client_encoding",
                                          nullptr};
    const std::array<const char*, 5> values{seconds.c_str(), "weir catalog", address.c_str(), "UTF8",
                                            nullptr};
    connection_.reset(PQconnectdbParams(keys.data(), values.data(), 1));
    require(PQstatus(connection_.get()) == CONNECTION_OK && PQsetnonblocking(connection_.get(), 1) == 0);
    // A run that hangs within a transaction must not keep its locks from the others.
    run("select set_config('datestyle', 'iso', false), set_config('client_min_messages', 'error', false), "
        "set_config('idle_in_transaction_session_timeout', '1min', false), set_config('statement_timeout', "
        "$1, false), "
        "set_config('default_transaction_isolation', 'read committed', false)",
        {std::to_string(patience.count())});
  }

  Rows run(const std::string& sql, const Row& values) override {
    std::vector<const char*> texts;
    for (const Cell& value : values) texts.push_back(value ? value->c_str() : nullptr);
    PGconn* link = connection_.get();
    require(PQsendQueryParams(link, sql.c_str(), static_cast<int>(texts.size()), nullptr, texts.data(),
                              nullptr, nullptr, 0) == 1);
    const Clock::time_point deadline = Clock::now() + patience_;
    const Result result = next_result(deadline);
    while (next_result(deadline)) {
    }
    if (const char* problem = PQresultErrorField(result.get(), PG_DIAG_MESSAGE_PRIMARY))
      throw Error("{}", problem);
    require(PQresultStatus(result.get()) != PGRES_FATAL_ERROR);
    Rows rows(static_cast<size_t>(PQntuples(result.get())));
    for (int row = 0; row < PQntuples(result.get()); ++row) {
      for (int i = 0; i < PQnfields(result.get()); ++i)
        rows[static_cast<size_t>(row)].push_back(
            PQgetisnull(result.get(), row, i) != 0 ? Cell() : PQgetvalue(result.get(), row, i));
    }
    return rows;
  }

 private:
  using Result = std::unique_ptr<PGresult, void (*)(PGresult*)>;

  void require(bool is_well) const {
    if (is_well) return;
    const std::string_view message = PQerrorMessage(connection_.get());
    throw Error("{}", message.substr(0, message.find('\n')));
  }

  Result next_result(Clock::time_point deadline) {
    PGconn* link = connection_.get();
    while (PQisBusy(link) != 0) {
      const int unsent = PQflush(link);
      require(unsent >= 0);
      const auto left = static_cast<int>((deadline - Clock::now()) / std::chrono::milliseconds(1));
      if (left <= 0) throw Error("the server did not answer in time");
      pollfd socket{PQsocket(link), static_cast<short>(unsent > 0 ? POLLIN | POLLOUT : POLLIN), 0};
      poll(&socket, 1, left);
      require(PQconsumeInput(link) == 1);
    }
    return {PQgetResult(link), PQclear};
  }

  std::unique_ptr<PGconn, void (*)(PGconn*)> connection_{nullptr, PQfinish};
  std::chrono::milliseconds patience_{};
};

}  // namespace
}  // namespace catalog

WEIR_PLUGIN("catalog_postgres", WEIR_VERSION, catalog::PostgresStore)
