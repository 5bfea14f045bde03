#include <weir/kit/os.hpp>
#include <weir/kit/server_sql.hpp>

#include "duckdb_file.hpp"
#include "engine.hpp"
#include "session.hpp"

#include <filesystem>

namespace adbc {
namespace {

std::string declaration_for(weir::Type type) {
  if (type.id == WEIR_DECIMAL) return type.string();
  constexpr std::array<std::string_view, 21> by_id{
      "",          "boolean",   "tinyint",      "smallint",    "integer", "bigint",  "utinyint",
      "usmallint", "uinteger",  "ubigint",      "float",       "double",  "",        "date",
      "time",      "timestamp", "timestamp_ns", "timestamptz", "uuid",    "varchar", "blob"};
  return std::string(by_id.at(type.id));
}

bool is_write_protected(const std::string& path) {
  try {
    kit::File::open_if_present(path, kit::File::Mode::update);
    return false;
  } catch (const Error&) {
    return true;
  }
}

struct DuckDb : weir::Connector {
  static constexpr std::string_view scheme = "duckdb:";

  weir::Located<weir::Path> path;
  int64_t lock_timeout = 30;

  static void describe(weir::Spec<DuckDb>& spec) {
    spec.type("duckdb").summary("A DuckDB database file.").one_writer();
    spec.field("path", &DuckDb::path)
        .required()
        .doc("The file. A run makes it if it is missing; its folder must exist.");
    spec.field("lock_timeout", &DuckDb::lock_timeout)
        .fallback("30")
        .doc("How many seconds to wait while another program has it open.");
  }

  void check(weir::Context& /*context*/) const {
    if (path.node.source() == ":memory:")
      throw Error("nothing would last from one task to the next")
          .at(path.node)
          .hint("name a file, or use the component sql");
  }

  std::string file() const { return std::filesystem::weakly_canonical(path.value.text); }
  std::string identity() const override { return weir::format("{}{}", scheme, file()); }

  // With one writer at a time, it is always serializable.
  uint32_t isolation_levels() const noexcept override { return UINT32_MAX; }

  bool is_file(std::string_view other) const noexcept override {
    std::error_code missing;
    return std::filesystem::equivalent(path.value.text, other, missing);
  }

  std::unique_ptr<weir::Session> open_identity(weir::Context context,
                                               std::string_view identity) const override {
    if (!identity.starts_with(scheme)) return nullptr;
    DuckDb named;
    named.path.value.text = identity.substr(scheme.size());
    return named.open(context, WEIR_OPEN_EXISTING);
  }

  std::unique_ptr<Database> open_file() const {
    Options options{{"path", file()}, duckdb_true_types};
    // Other sessions of this run share it, so even a reader opens it to write, where it may.
    if (is_write_protected(file())) options.emplace_back("access_mode", "read_only");
    // This would also upgrade an older file.
    if (!kit::status_of(file())) options.emplace_back("storage_compatibility_version", "v1.5.0");
    try {
      return open_duckdb(options);
    } catch (Error& error) {
      throw error.hint("check the connection's path");
    }
  }

  std::unique_ptr<weir::Session> open(weir::Context context, uint32_t flags) const override {
    const bool exists = kit::status_of(file()).has_value();
    if (exists || (flags & (WEIR_OPEN_READ_ONLY | WEIR_OPEN_EXISTING)) != 0) kit::require_file(file());
    const std::string folder = std::filesystem::path(file()).parent_path();
    if (!kit::status_of(folder))
      throw Error("there is no folder '{}' for the database", folder)
          .hint("check the connection's path")
          .may_appear_later();
    const bool stands_in = !exists && (flags & WEIR_OPEN_TO_VALIDATE) != 0;
    return open_session(
        context,
        stands_in
            ? open_duckdb({duckdb_true_types})
            : Database::shared(
                  identity(),
                  [&] { return open_duckdb_alone(context, lock_timeout, [this] { return open_file(); }); }),
        {.dialect = duckdb_dialect, .is_embedded = true, .stages = true, .declare = declaration_for}, flags);
  }
};

}  // namespace
}  // namespace adbc

WEIR_PLUGIN("duckdb", WEIR_VERSION, adbc::DuckDb, weir::Group<adbc::declare_parquet_source>,
            weir::Group<adbc::declare_parquet_destination>, weir::Group<adbc::declare_sql>)
