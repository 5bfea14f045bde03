#include <weir/kit/os.hpp>

#include "session.hpp"

#include <filesystem>

namespace odbc {
namespace {

bool is_sqlite(const ConnectionString& text) { return text.library().contains("sqlite"); }

// These drivers' own defaults would change values, or hide an error from a transaction.
void set_driver_options(ConnectionString& text, int64_t lock_timeout, uint32_t flags) {
  const std::string library = text.library();
  if (library.starts_with("psqlodbc")) {
    for (const char* option : {"ByteaAsLongVarBinary", "UseServerSidePrepare"}) text.set(option, "1");
    for (const char* option : {"BoolsAsChar", "LFConversion", "TrueIsMinus1", "Parse", "UseDeclareFetch"})
      text.set(option, "0");
    text.set("Fetch", "4096");
    text.set("Protocol", "7.4-0");
  } else if (library.starts_with("libmaodbc")) {
    constexpr unsigned long counts_found_rows = 2;
    text.set("CHARSET", "utf8mb4");
    text.set("OPTION",
             std::to_string(std::strtoul(text.find("OPTION").c_str(), nullptr, 10) | counts_found_rows));
  } else if (is_sqlite(text)) {
    text.set("BigInt", "1");
    text.set("StepAPI", "1");
    text.set("Timeout", std::to_string(lock_timeout * 1000));
    if (kit::status_of(text.find("Database"))) return;
    // A database that a run would create looks empty.
    if ((flags & (WEIR_OPEN_READ_ONLY | WEIR_OPEN_EXISTING)) != 0) kit::require_file(text.find("Database"));
    if ((flags & WEIR_OPEN_TO_VALIDATE) != 0) text.set("Database", ":memory:");
  }
}

struct Odbc : weir::Connector {
  weir::Located<std::string> connection_string;
  std::string password;
  int64_t lock_timeout = 30;
  int64_t connect_timeout = 15;

  static void describe(weir::Spec<Odbc>& spec) {
    spec.type("odbc").summary("A database that an ODBC driver reaches, such as SQL Server.").transactional();
    spec.field("connection_string", &Odbc::connection_string)
        .required()
        .doc("KEY=VALUE;KEY=VALUE, with a Driver or a DSN.");
    spec.field("password", &Odbc::password).secret().doc("Takes the place of PWD in the connection_string.");
    spec.field("lock_timeout", &Odbc::lock_timeout)
        .fallback("30")
        .doc("How many seconds to wait for a lock that another session holds.");
    spec.field("connect_timeout", &Odbc::connect_timeout)
        .fallback("15")
        .doc("How many seconds to wait for the server to answer at first.");
  }

  ConnectionString given() const {
    try {
      ConnectionString text(connection_string.value);
      // The driver would look from the current folder, which recovery may not share.
      if (const std::string file = is_sqlite(text) ? text.find("Database") : ""; !file.empty())
        text.set("Database", kit::real_path(std::filesystem::absolute(file)));
      return text;
    } catch (Error& error) {
      throw error.at(connection_string.node);
    }
  }

  void check(weir::Context& /*context*/) const {
    if (connection_string.node.is_constant()) given();
  }

  std::string identity() const override { return given().identity(); }

  uint32_t isolation_levels() const noexcept override { return UINT32_MAX; }

  bool is_file(std::string_view path) const noexcept override {
    try {
      const ConnectionString text = given();
      return is_sqlite(text) && std::filesystem::equivalent(text.find("Database"), path);
    } catch (const std::exception&) {
      return false;
    }
  }

  std::unique_ptr<weir::Session> open(weir::Context context, uint32_t flags) const override {
    Settings settings{given(), identity(), kit::finite_seconds(lock_timeout),
                      kit::finite_seconds(connect_timeout), (flags & WEIR_OPEN_READ_ONLY) != 0};
    if (!password.empty()) settings.text.set_password(password);
    set_driver_options(settings.text, settings.lock_timeout, flags);
    return open_session(context, settings);
  }
};

}  // namespace
}  // namespace odbc

WEIR_PLUGIN("odbc", WEIR_VERSION, odbc::Odbc)
