#include "credentials.hpp"
#include "duckdb_file.hpp"
#include "session.hpp"

#include <arrow-adbc/adbc_driver_manager.h>
#include <xxhash.h>

#include <filesystem>

namespace adbc {
namespace {

struct Adbc : weir::Connector {
  weir::Located<std::string> driver;
  std::string entry_point;
  std::string uri;
  std::string username;
  std::string password;
  std::vector<weir::Named<std::string>> options;

  static void describe(weir::Spec<Adbc>& spec) {
    spec.type("adbc").summary("A database that an ADBC driver reaches.").transactional();
    spec.field("driver", &Adbc::driver)
        .required()
        .doc("An installed driver's name, or the full path of its library.");
    spec.field("entry_point", &Adbc::entry_point)
        .doc("The driver's first function, if its name is not the usual one.");
    spec.field("uri", &Adbc::uri).doc("The database, as the driver spells it.");
    spec.field("username", &Adbc::username).doc("For a driver that takes it apart from the `uri`.");
    spec.field("password", &Adbc::password).secret().doc("For a driver that takes it apart from the `uri`.");
    spec.field("options", &Adbc::options).doc("NAME: VALUE, for each other option of the driver's database.");
  }

  std::string driver_name() const { return std::filesystem::path(driver.value).filename(); }
  bool is_for(std::string_view database) const {
    return weir::ascii_lower(driver_name() + " " + entry_point).contains(database);
  }
  Make make() const {
    if (is_for("duckdb")) return Make::duckdb;
    return is_for("postgres") ? Make::postgres : Make::other;
  }

  void check(weir::Context& /*context*/) const {
    if (is_for("sqlite"))
      throw Error("SQLite's driver guesses a column's type from its first rows, and changes values to fit")
          .at(driver.node)
          .hint("use a connection of type sqlite");
  }

  Options all_but_password() const {
    Options all;
    if (!uri.empty()) all.emplace_back(ADBC_OPTION_URI, uri);
    if (!username.empty()) all.emplace_back(ADBC_OPTION_USERNAME, username);
    for (const weir::Named<std::string>& option : options) all.emplace_back(option.name, option.value);
    return all;
  }

  // Any option may hold a secret, so only their hash is shown.
  std::string identity() const override {
    std::string text;
    for (const auto& [name, value] : all_but_password()) text += weir::format("{}={}\n", name, value);
    return weir::format("adbc:{}:{}", driver_name(), XXH3_64bits(text.data(), text.size()) >> 24);
  }

  uint32_t isolation_levels() const noexcept override { return WEIR_ISOLATION_DEFAULT; }

  Options driver_options() const {
    if (make() == Make::postgres) {
      Options all{{ADBC_OPTION_URI, with_credentials(uri, username, password)}};
      for (const weir::Named<std::string>& option : options) all.emplace_back(option.name, option.value);
      return all;
    }
    Options all = all_but_password();
    if (!password.empty()) all.emplace_back(ADBC_OPTION_PASSWORD, password);
    if (make() == Make::duckdb) all.emplace_back(duckdb_true_types);
    return all;
  }

  std::unique_ptr<Database> open_database() const {
    const Options all = driver_options();
    const auto load = [this](AdbcDriver* table, AdbcError* error) {
      // Never from the current folder.
      constexpr AdbcLoadFlags places = ADBC_LOAD_FLAG_DEFAULT & ~ADBC_LOAD_FLAG_ALLOW_RELATIVE_PATHS;
      return AdbcFindLoadDriver(driver.value.c_str(), entry_point.empty() ? nullptr : entry_point.c_str(),
                                ADBC_VERSION_1_1_0, places, nullptr, table, error);
    };
    try {
      return std::make_unique<Database>(make(), load, all);
    } catch (const Error& error) {
      std::string message = error.message();
      for (const auto& option : all) message = without_passwords(message, option.second);
      throw Error("{}", message)
          .of_kind(error.kind())
          .hint("check that the driver is installed, and the connection's other keys");
    }
  }

  std::unique_ptr<weir::Session> open(weir::Context context, uint32_t flags) const override {
    Product product;
    check(context);
    if (make() == Make::duckdb) product = {.dialect = duckdb_dialect, .is_embedded = true, .stages = true};
    if (make() == Make::postgres) product = {.dialect = kit::postgres_dialect, .stages = true};
    const auto open_anew = [&] {
      if (make() != Make::duckdb) return open_database();
      return open_duckdb_alone(context, 0, [this] { return open_database(); });
    };
    return open_session(context, Database::shared(identity(), open_anew), product, flags);
  }
};

}  // namespace
}  // namespace adbc

WEIR_PLUGIN("adbc", WEIR_VERSION, adbc::Adbc)
