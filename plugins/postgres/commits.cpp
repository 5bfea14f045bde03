#include "commits.hpp"

#include "statements.hpp"

#include <thread>

namespace postgres {

namespace {

using weir::Error;

constexpr std::string_view prepared_prefix = "weir:";
constexpr std::string_view flush_at_commit =
    "select set_config('synchronous_commit', 'on', true) where current_setting('synchronous_commit') = "
    "'off';";
// Any user may write this to the server's log, which gives a commit something to flush.
constexpr std::string_view write_to_log = "select pg_logical_emit_message(true, 'weir', ''::text)";

std::string prepared_name(std::string_view id) { return literal(weir::format("{}{}", prepared_prefix, id)); }

// A transaction holds this lock until it ends, even while it is prepared.
std::string lock_key(std::string_view id) {
  return weir::format("hashtextextended({}, 0)", prepared_name(id));
}

std::string_view isolation_clause(uint32_t isolation) {
  switch (isolation) {
    case WEIR_ISOLATION_DEFAULT: return "";
    case WEIR_ISOLATION_SERIALIZABLE: return " isolation level serializable";
    case WEIR_ISOLATION_REPEATABLE_READ:
    case WEIR_ISOLATION_SNAPSHOT: return " isolation level repeatable read";
    default: return " isolation level read committed";
  }
}

// It waits for a transaction that has inserted the same.
bool insert_marker(Link& link, const std::string& table, std::string_view marker) {
  const std::string insert =
      "insert into " + table + " (id) values ($1) on conflict (id) do nothing returning 1";
  return PQntuples(link.run(insert, {{std::string(marker)}}).get()) > 0;
}

bool holds(Link& link, const std::string& condition) { return cell(link.run("select " + condition)) == "t"; }

}  // namespace

void CommittingSession::begin(std::string_view id, uint32_t isolation) {
  is_nested_ = link_.in_transaction();
  has_notified_ = false;
  link_.run(is_nested_ ? "savepoint weir_nested"
                       : weir::format("begin{}; select pg_advisory_xact_lock({})",
                                      isolation_clause(isolation), lock_key(id)));
  id_ = id;
}

void CommittingSession::require_open() {
  link_.make_free();
  if (!link_.in_transaction())
    throw Error("the transaction has ended already").hint("see the error before this one");
}

void CommittingSession::settle() {
  require_open();
  if (!is_nested_) link_.run("set constraints all immediate");
}

void CommittingSession::commit() {
  require_open();
  if (is_nested_) {
    link_.run("release weir_nested");
  } else {
    committing(link_, [this] { require_not_rolled_back(link_.run("commit")); });
  }
  id_.clear();
}

void CommittingSession::rollback() {
  id_.clear();
  try {
    link_.break_off();
    if (link_.in_transaction())
      link_.run(is_nested_ ? "rollback to weir_nested; release weir_nested" : "rollback");
  } catch (const Error&) {
    link_.drop(is_nested_);
  }
}

Link& CommittingSession::second_link() {
  try {
    if (second_link_) second_link_->run(second_link_->in_transaction() ? "rollback" : "select");
  } catch (const Error&) {
    second_link_.reset();
  }
  if (!second_link_) second_link_ = std::make_unique<Link>(link_.context(), link_.address(), false);
  return *second_link_;
}

// Looked for where a new session would look, whatever this one's search path has become.
std::optional<std::string> CommittingSession::marker_table(Link& link) const {
  const std::vector<std::string> found = first_column(link.run(R"(
    select format('%I.%I', nspname, relname) from pg_class c join pg_namespace n on n.oid = relnamespace
    where relname = 'weir_commits' and relpersistence = 'p' and nspname = any ($1::name[])
      and has_table_privilege(c.oid, 'select') and has_table_privilege(c.oid, 'insert')
      and exists (select from pg_constraint join pg_attribute on attrelid = conrelid and conkey = array[attnum]
                  where conrelid = c.oid and contype in ('p', 'u') and not condeferrable and attname = 'id')
    order by array_position($1::name[], nspname))",
                                                               {{link_.first_schemas()}}));
  return found.empty() ? std::nullopt : std::optional(found[0]);
}

// After a crash the server hands out again the ids that its disk had not heard of, and another's commit
// would pass for ours. A later transaction that is flushed rules that out.
void CommittingSession::flush_transaction_ids() {
  second_link().run(weir::format("{}{}", flush_at_commit, write_to_log));
}

std::optional<std::string> CommittingSession::mark(std::string_view marker, bool is_needed) {
  require_open();
  if (is_nested_ || (!is_needed && holds(link_, "pg_current_xact_id_if_assigned() is null")))
    return std::nullopt;
  std::string transaction_id(cell(link_.run(weir::format("{}select pg_current_xact_id()", flush_at_commit))));
  if (const std::optional<std::string> table = marker_table(link_)) {
    insert_marker(link_, *table, marker);
    return "";
  }
  try {
    flush_transaction_ids();
  } catch (Error& error) {
    if (!is_needed) return std::nullopt;
    throw error.within("a second session is needed to make the commit provable")
        .hint("allow one, or have an administrator create the table weir_commits (id text primary key)");
  }
  // That this session still answers also shows that the server has not restarted meanwhile.
  link_.run(std::string(write_to_log));
  return transaction_id;
}

void CommittingSession::wait_until(std::string_view awaited, const std::function<bool()>& is_over) const {
  using namespace std::chrono_literals;
  const auto start = std::chrono::steady_clock::now();
  while (!is_over()) {
    const auto waited = std::chrono::steady_clock::now() - start;
    if (waited > 1s) link_.context().stop_if_cancelled();
    if (waited > std::max(link_.address().lock_timeout, 1s)) {
      throw Error("{} is still open on the server", awaited)
          .of_kind(WEIR_PROBLEM_CONNECTION)
          .hint("run again when its session has ended, or end that with pg_terminate_backend");
    }
    std::this_thread::sleep_for(20ms);
  }
}

bool CommittingSession::has_marker(std::string_view marker, std::string_view proof) {
  Link& link = idle_link();
  if (proof.empty()) {
    const std::optional<std::string> table = marker_table(link);
    if (!table) return false;
    // A SELECT would miss a commit that is still on its way.
    link.run("begin isolation level read committed, read write");
    try {
      const bool is_new = insert_marker(link, *table, marker);
      link.run("rollback");
      return !is_new;
    } catch (const Error&) {
      if (!link.is_lost()) link.run("rollback");
      throw;
    }
  }
  std::string status;
  wait_until(weir::format("transaction {}", proof), [&] {
    status = cell(link.run("select pg_xact_status($1::xid8)", {{std::string(proof)}}));
    return status != "in progress";
  });
  if (status.empty()) {
    throw Error("the server no longer remembers whether transaction {} committed", proof)
        .hint("look for its rows, and settle its files by hand");
  }
  return status == "committed";
}

void CommittingSession::forget_markers(std::string_view prefix) {
  Link& link = idle_link();
  if (const std::optional<std::string> table = marker_table(link))
    link.run("delete from " + *table + " where starts_with(id, $1)", {{std::string(prefix)}});
}

std::optional<std::string> CommittingSession::why_not_prepare() {
  if (holds(link_, "current_setting('max_prepared_transactions') = '0'"))
    return "its server has max_prepared_transactions = 0";
  if (!is_managed()) return std::nullopt;
  if (is_nested_) return "it is within a transaction that the package's own SQL began";
  if (has_notified_) return "its transaction has used NOTIFY or LISTEN";
  const bool has_used_temporary = holds(link_, R"(pg_my_temp_schema() <> 0 and exists (
    select from pg_locks left join pg_class c on c.oid = relation
    where pid = pg_backend_pid()
      and (relpersistence = 't' or (classid = 'pg_namespace'::regclass and objid = pg_my_temp_schema()))))");
  if (has_used_temporary) return "its transaction has used a temporary table";
  return std::nullopt;
}

void CommittingSession::prepare() {
  require_open();
  require_not_rolled_back(link_.run("prepare transaction " + prepared_name(id_)));
  id_.clear();
}

void CommittingSession::finish_prepared(std::string_view id, bool commits) {
  if (id == id_ && !commits) rollback();
  Link& link = idle_link();
  wait_until(weir::format("the transaction {}", id), [&] {
    // With its lock free, nobody can prepare it any more.
    const bool has_ended = holds(link, weir::format("pg_try_advisory_xact_lock({})", lock_key(id)));
    if (!holds(link,
               weir::format("exists (select from pg_prepared_xacts where gid = {})", prepared_name(id))))
      return has_ended;
    try {
      link.run(weir::format("{} prepared {}", commits ? "commit" : "rollback", prepared_name(id)));
      return true;
    } catch (const Error&) {
      // Another session is at work on it, or has just finished it.
      if (link.error_state() != "55000" && link.error_state() != "42704") throw;
      return false;
    }
  });
}

std::vector<std::string> CommittingSession::list_prepared() {
  return first_column(
      idle_link().run("select substr(gid, length($1) + 1) from pg_prepared_xacts "
                      "where database = current_database() and starts_with(gid, $1) order by prepared",
                      {{std::string(prepared_prefix)}}));
}

}  // namespace postgres
