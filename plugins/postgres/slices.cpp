// Each connection is asked for its next slice as soon as its last has been read. A slice fits in a socket's
// buffers, so the server works ahead, and this side needs no thread.
#include "slices.hpp"

#include <deque>

namespace postgres {

namespace {

using weir::Error;

constexpr uint64_t slice_pages = 128;
constexpr uint64_t fewest_pages = 2048;
constexpr std::string_view division_by_zero = "22012";

// The quoted name in `select * from NAME`, or nothing.
std::string whole_table(std::string_view query) {
  constexpr std::string_view opening = "select * from ";
  if (!query.starts_with(opening)) return "";
  query = weir::trim(query.substr(opening.size()));
  bool is_quoted = false;
  for (const char c : query) {
    if (!is_quoted && c != '"' && c != '.' && c != ' ') return "";
    is_quoted = is_quoted != (c == '"');
  }
  return std::string(query);
}

struct View {
  bool operator==(const View&) const = default;

  std::string table_id;
  std::string session;  // all else that decides which rows it reads, and how it spells them
};

// None if the table does not suit, or `condition` does not hold.
std::optional<View> view_of(Link& link, const std::string& table, std::string_view condition = "true") {
  const std::string query = weir::format(R"(
    select oid, concat_ws(' ', pg_postmaster_start_time(), current_database(), current_user, (
        select string_agg(name || '=' || setting, ' ' order by name) from pg_settings where source = 'session'
        and name !~ '^(transaction_|default_transaction_read_only|idle_in_|enable_seqscan|jit|max_parallel_)'))
    from pg_class where oid = to_regclass($1) and relkind = 'r' and relpersistence <> 't'
      and not relhassubclass and not relrowsecurity and has_table_privilege(oid, 'select')
      and relam = (select oid from pg_am where amname = 'heap')
      and pg_relation_size(oid) >= {} * current_setting('block_size')::bigint
      and current_setting('server_version_num')::integer >= 140000 and {})",
                                         fewest_pages, condition);
  Result view;
  link.attempt([&] { view = link.run(query, {{table}}); });
  if (PQntuples(view.get()) != 1) return std::nullopt;
  return View{std::string(cell(view, 0, 0)), std::string(cell(view, 0, 1))};
}

// With no transaction id, the owner has written nothing that only it can see. It will be idle meanwhile,
// which the server must allow. And the helpers must leave half of each limit on connections free, for other
// work.
std::string may_delegate(const Link& owner) {
  return weir::format(R"(
    pg_current_xact_id_if_assigned() is null and current_setting('transaction_isolation') = 'read committed'
    and current_setting('{}', true) = '0'
    and (select bool_and(most < 0 or 2 * (used + {}) <= most) from (
        select current_setting('max_connections')::integer, count(usesysid) from pg_stat_activity
        union all select rolconnlimit, (select count(*) from pg_stat_activity where usename = rolname)
          from pg_roles where rolname = session_user
        union all select datconnlimit, (select count(*) from pg_stat_activity where datid = pg_database.oid)
          from pg_database where datname = current_database()) as limits (most, used)))",
                      owner.in_transaction() ? "idle_in_transaction_session_timeout" : "idle_session_timeout",
                      owner.address().read_connections);
}

class Slices : public weir::Cursor, public Stream {
 public:
  Slices(Link& owner, std::string table, const View& view, weir::Schema columns)
      : owner_(owner),
        table_(std::move(table)),
        table_id_(view.table_id),
        columns_(std::move(columns)),
        spool_(columns_) {
    std::string snapshot;
    while (helpers_.size() < owner.address().read_connections) {
      Link& link = helpers_.emplace_back(owner).link;
      // Waiting for the lock could mean waiting behind someone who waits for the first helper.
      link.run(weir::format(
          "begin isolation level repeatable read; set local idle_in_transaction_session_timeout = 0;"
          "set local enable_seqscan = off; set local jit = off; set local max_parallel_workers_per_gather = "
          "0;"
          "lock table {} in access share mode nowait;{}",
          table_, snapshot.empty() ? "" : "set transaction snapshot " + literal(snapshot)));
      if (view_of(link, table_) != view) throw Error("another session would read it differently");
      if (snapshot.empty()) snapshot = cell(link.run("select pg_export_snapshot()"));
    }
    Link& first = helpers_[0].link;
    const Result pages = first.run(
        "select pg_relation_size($1::regclass) / current_setting('block_size')::integer", {{table_}});
    slice_count_ = (std::stoull(std::string(cell(pages))) + slice_pages - 1) / slice_pages;
    query_.emplace(first, weir::Sql().code("select * from " + table_));
    for (size_t slice = 0; slice < helpers_.size(); ++slice) ask_for(slice);
    owner.occupy(*this);
  }
  ~Slices() override { part(); }

  const ArrowArray* fetch(size_t max_rows) override {
    batch_rows_ = max_rows;
    if (spool_.read(reading_)) return spool_.unpack(reading_);
    return receive(reading_);
  }

  // The owner's next statement could need a lock that the helpers are in the way of.
  void make_way() override {
    spool_.write_all([this](weir::kit::Spool::Reading& ahead) { return receive(ahead); });
  }

 private:
  struct Helper {
    explicit Helper(const Link& owner) : link(owner.context(), owner.address(), true) {}
    Link link;
    std::optional<Rows> rows;
  };

  Helper& helper_for(size_t slice) { return helpers_[slice % helpers_.size()]; }

  void ask_for(size_t slice) {
    if (slice >= slice_count_) return;
    // Each statement looks the name up anew, and the lock does not keep a schema from being renamed.
    query_->text = weir::format(
        "select * from only {} where ctid >= '({},0)' and ctid < '({},0)' and 1 / ({}::regclass::oid = "
        "{})::integer = 1",
        table_, slice * slice_pages, (slice + 1) * slice_pages, literal(table_), table_id_);
    Helper& helper = helper_for(slice);
    try {
      helper.rows.emplace(helper.link, *query_, columns_);
    } catch (const Error&) {
      if (helper.link.error_state() != division_by_zero) throw;
      throw Error("{} came to name another table while it was being read", table_)
          .of_kind(WEIR_PROBLEM_CONNECTION)
          .hint("run again, or set read_connections: 1");
    }
  }

  const ArrowArray* receive(weir::kit::Spool::Reading& into) {
    // A failure that another caller met must not look like the end of the rows.
    if (failure_) throw Error(*failure_);
    try {
      for (; current_ < slice_count_; ask_for(current_++ + helpers_.size())) {
        if (const ArrowArray* batch = helper_for(current_).rows->fetch_into(into, batch_rows_, rows_read_)) {
          rows_read_ += static_cast<size_t>(batch->length);
          return batch;
        }
      }
    } catch (...) {
      failure_ = Error::current();
      part();
      throw;
    }
    // A session may outlive its connection for a moment, and its lock must not.
    for (Helper& helper : helpers_) helper.link.run("rollback");
    part();
    return nullptr;
  }

  void part() {
    helpers_.clear();
    if (owner_.is_occupied_by(*this)) owner_.leave();
  }

  Link& owner_;
  std::string table_;
  std::string table_id_;
  weir::Schema columns_;
  std::deque<Helper> helpers_;
  std::optional<Query> query_;
  size_t slice_count_ = 0;
  size_t current_ = 0;
  size_t batch_rows_ = 1024;
  size_t rows_read_ = 0;
  std::optional<Error> failure_;
  weir::kit::Spool spool_;
  weir::kit::Spool::Reading reading_;
};

}  // namespace

std::unique_ptr<weir::Cursor> read_in_slices(Link& link, const Query& query, const weir::Schema& columns) {
  const std::string table = link.address().read_connections > 1 ? whole_table(query.text) : "";
  if (table.empty()) return nullptr;
  // A failure of what was under way is not this function's to pass over.
  link.make_free();
  try {
    const std::optional<View> view = view_of(link, table, may_delegate(link));
    if (!view) return nullptr;
    auto slices = std::make_unique<Slices>(link, table, *view, columns);
    link.context().debug("{} is read on {} connections", table, link.address().read_connections);
    return slices;
  } catch (const Error& error) {
    link.context().debug("{} is read on one connection: {}", table, error.message());
    return nullptr;
  }
}

}  // namespace postgres
