#include "catalog.hpp"

#include <weir/kit/moment.hpp>
#include <weir/kit/os.hpp>
#include <weir/kit/print.hpp>
#include <weir/kit/utf8.hpp>

#include <xxhash.h>

#include <filesystem>

namespace catalog {

namespace kit = weir::kit;
using weir::Error;

Cell time_cell(int64_t microseconds) {
  return microseconds == 0 ? Cell() : kit::to_text(weir::Value::of(WEIR_TIMESTAMP, microseconds));
}

Cell now() { return time_cell(kit::microseconds_now()); }

std::string digest_of(std::string_view text) {
  XXH128_canonical_t bytes;
  XXH128_canonicalFromHash(&bytes, XXH3_128bits(text.data(), text.size()));
  return kit::to_text(weir::Value::of(WEIR_BYTES, bytes));
}

bool looks_secret(std::string_view name, std::string_view value) {
  const std::string key = weir::ascii_lower(name);
  std::string text = weir::ascii_lower(value);
  std::erase(text, ' ');
  for (const std::string_view word :
       {"password", "passwd", "pwd", "secret", "token", "api_key", "apikey", "accountkey"}) {
    if (key.ends_with(word) || text.contains(weir::format("{}=", word))) return true;
  }
  const size_t scheme = text.find("://");
  const size_t at = text.rfind('@');
  return scheme != std::string::npos && at != std::string::npos && text.find(':', scheme + 1) < at;
}

void make_private_folder(const std::string& path) {
  std::error_code shows_later;
  if (std::filesystem::create_directories(path, shows_later)) kit::set_permissions(path, 0700);
}

std::string Catalog::address() {
  const char* given = std::getenv("WEIR_CATALOG");
  std::string text = given == nullptr ? "" : given;
  if (text.empty()) return weir::host::fact("state_folder") + "/catalog.db";
  if (text == "off") return "";
  if (text.starts_with("postgres://") || text.starts_with("postgresql://") ||
      std::filesystem::path(text).is_absolute())
    return text;
  throw Error("WEIR_CATALOG is not the name of a catalog")
      .hint("give a postgresql:// URL, a file's full path, or off");
}

Catalog::Catalog(std::chrono::milliseconds patience)
    : address_(address()),
      is_postgres_(address_.starts_with("postgres")),
      type_(weir::host::find_type(Store::kind, is_postgres_ ? "postgres" : "sqlite")),
      patience_(patience),
      store_(std::in_place, type_, nullptr, nullptr) {
  if (address_.empty()) throw Error("there is no catalog, as WEIR_CATALOG is off").hint("unset it");
}

Rows Catalog::ask(const std::string& sql, const Row& values) {
  Rows rows;
  const RowSink sink{&rows, [](void* self, const weir_str* cells, uint64_t count) {
                       static_cast<Rows*>(self)->push_back(copy_of(cells, count));
                     }};
  const weir::Instance& store = store_.value();
  weir::call(store.table<StoreTable>(StoreTable::id).run, store.get(), weir::to_abi(sql), lend(values).data(),
             values.size(), &sink);
  return rows;
}

// Returns false if there are none yet.
bool Catalog::read_settings() {
  if (ask(is_postgres_ ? "select 1 where to_regclass('weir_stored_settings') is not null"
                       : "select 1 from sqlite_schema where name = 'weir_stored_settings'")
          .empty())
    return false;
  for (const Row& row : ask("select name, value from weir_stored_settings")) {
    const std::string value = row[1].value_or("");
    if (row[0] == "format" && value != format_version)
      throw Error("it has the format {}, and this weir knows only {}", value, format_version)
          .hint("use a newer weir");
    if (row[0] == "retention_days") retention_days_ = value;
    if (row[0] == "purged") purged_ = value;
  }
  return true;
}

void Catalog::connect() {
  if (is_connected_) return;
  try {
    if (!is_postgres_) make_private_folder(std::filesystem::path(address_).parent_path());
    const weir::Instance& store = store_.emplace(type_, nullptr, nullptr);
    weir::call(store.table<StoreTable>(StoreTable::id).open, store.get(), weir::to_abi(address_),
               static_cast<uint64_t>(patience_.count()));
    if (!read_settings()) {
      // Outside the transaction, so that this sees the tables of whoever had the lock before.
      if (is_postgres_) ask("select pg_advisory_lock(2003134834)");
      ask(is_postgres_ ? "begin" : "begin immediate");
      if (!read_settings()) {
        for (const std::string& statement : statements_to_create(is_postgres_)) ask(statement);
      }
      ask("commit");
      if (is_postgres_) ask("select pg_advisory_unlock_all()");
      read_settings();
    }
    is_connected_ = true;
  } catch (Error& error) {
    store_.reset();
    throw error.within(is_postgres_ ? "the catalog" : weir::format("the catalog '{}'", address_));
  }
}

Rows Catalog::run(const std::string& sql, const Row& values) {
  connect();
  try {
    return ask(sql, values);
  } catch (Error& error) {
    // Closing rolls back, whatever state the connection is in.
    is_connected_ = false;
    store_.reset();
    throw error.within("the catalog");
  }
}

void Catalog::transaction(const std::function<void()>& work) {
  run(is_postgres_ ? "begin" : "begin immediate");
  try {
    work();
  } catch (...) {
    is_connected_ = false;
    store_.reset();
    throw;
  }
  run("commit");
}

void Catalog::apply(const std::vector<Change>& changes) {
  for (const Change& change : changes) {
    Row values(change.begin() + 1, change.end());
    // A path need not be UTF-8, and a server would refuse it for ever.
    for (Cell& value : values) {
      if (value && (!kit::is_utf8(*value) || value->contains('\0'))) value = kit::printable(*value);
    }
    run(statement_to_apply(change), values);
  }
}

std::string Catalog::retention_days() {
  connect();
  return retention_days_;
}

void Catalog::set_retention(uint32_t days) {
  run("update weir_stored_settings set value = $1 where name = 'retention_days'", {std::to_string(days)});
  retention_days_ = std::to_string(days);
  purged_.clear();
}

bool Catalog::purge_if_due(size_t most) {
  constexpr int64_t microseconds_per_day = kit::seconds_per_day * 1'000'000;
  const int64_t days = std::strtoll(retention_days().c_str(), nullptr, 10);
  const std::string today = now().value_or("").substr(0, 10);
  if (days <= 0 || purged_ == today) return false;
  const Cell cutoff = time_cell(kit::microseconds_now() - days * microseconds_per_day);
  transaction([&] {
    const Rows old =
        run("select execution_id from weir_executions where created < $1 and status <> 'running' order by "
            "created limit $2",
            {cutoff, std::to_string(most)});
    for (const std::string& table : tables_of_executions()) {
      for (const Row& id : old) run(weir::format("delete from {} where execution_id = $1", table), id);
    }
    if (old.size() < most)
      run("update weir_stored_settings set value = $1 where name = 'purged'", {purged_ = today});
  });
  return purged_ != today;
}

}  // namespace catalog
