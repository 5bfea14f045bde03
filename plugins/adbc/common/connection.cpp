#include "connection.hpp"

#include <weir/kit/print.hpp>
#include <weir/kit/utf8.hpp>

#include <map>

namespace adbc {

namespace {

uint32_t kind_of(AdbcStatusCode status, std::string_view state) {
  const std::string_view group = state.substr(0, 2);
  if (kit::is_among(group, {"22", "23"}) || status == ADBC_STATUS_INTEGRITY ||
      status == ADBC_STATUS_INVALID_DATA)
    return WEIR_PROBLEM_DATA;
  const bool has_state = state[0] != '\0';
  const bool is_lost = has_state ? group == "08" || state.starts_with("57P") : status == ADBC_STATUS_IO;
  return is_lost || status == ADBC_STATUS_TIMEOUT ? WEIR_PROBLEM_CONNECTION : WEIR_PROBLEM_OTHER;
}

// Splits TABLE or SCHEMA.TABLE.
std::pair<std::string, std::string> parts_of(std::string_view name) {
  const size_t dot = name.find('.');
  return {std::string(name.substr(0, dot == std::string_view::npos ? 0 : dot)),
          std::string(name.substr(dot + 1))};
}

}  // namespace

Error failure_saying(std::string_view message) {
  // DuckDB adds the statement, with a mark under it. Its kind of error is only in the words.
  std::string line(weir::trim(message.substr(0, message.find("\n\nLINE "))));
  std::ranges::replace(line, '\n', ' ');
  if (line.contains("Expected PGCOPY signature"))
    return Error("the server refused the query, and the driver lost its reason")
        .hint("see the server's log; a query may not write on a read_only connection");
  Error error("{}", line);
  for (const char* words : {"Constraint Error", "Conversion Error", "Out of Range Error"}) {
    if (message.starts_with(words)) error.of_kind(WEIR_PROBLEM_DATA);
  }
  return error.hint(error.kind() == WEIR_PROBLEM_DATA ? "correct the data, or the types"
                                                      : "see the database's manual for this message");
}

void check(const std::function<AdbcStatusCode(AdbcError*)>& call) {
  Owned<AdbcError> failure;
  const AdbcStatusCode status = call(&*failure);
  if (status == ADBC_STATUS_OK) return;
  Error error = failure_saying(failure->message != nullptr ? failure->message : "the driver gave no reason");
  if (const uint32_t kind = kind_of(status, {failure->sqlstate, 5}); kind != WEIR_PROBLEM_OTHER)
    error.of_kind(kind);
  throw Error(error);
}

Database::Database(Make given_make, const Load& load, const Options& options) : make(given_make) {
  check([&](AdbcError* error) { return load(&driver, error); });
  try {
    check([&](AdbcError* error) { return driver.DatabaseNew(&handle, error); });
    for (const auto& option : options) {
      check([&](AdbcError* error) {
        return driver.DatabaseSetOption(&handle, option.first.c_str(), option.second.c_str(), error);
      });
    }
    check([&](AdbcError* error) { return driver.DatabaseInit(&handle, error); });
  } catch (const Error&) {
    release();
    throw;
  }
}

Database::~Database() { release(); }

// The driver stays loaded, as its threads may outlast it.
void Database::release() {
  if (handle.private_data != nullptr) driver.DatabaseRelease(&handle, &*Owned<AdbcError>());
}

std::shared_ptr<Database> Database::shared(const std::string& identity,
                                           const std::function<std::unique_ptr<Database>()>& open) {
  struct Use {
    std::mutex mutex;  // also held while it closes
    std::unique_ptr<Database> database;
    size_t count = 0;
  };
  static std::mutex mutex;
  static std::map<std::string, Use> uses;
  std::unique_lock finding(mutex);
  Use& use = uses[identity];
  finding.unlock();
  const std::scoped_lock lock(use.mutex);
  if (!use.database) use.database = open();
  ++use.count;
  return {use.database.get(), [&use](Database* /*database*/) {
            const std::scoped_lock relock(use.mutex);
            if (--use.count == 0) use.database.reset();
          }};
}

Statement::Statement(Connection& connection) : connection_(connection), driver_(connection.database->driver) {
  connection.clear();
  check([&](AdbcError* error) { return driver_.StatementNew(&connection.handle, &handle_, error); });
}

Statement::Statement(Connection& connection, const std::string& text, const std::vector<weir::Value>& values)
    : Statement(connection) {
  check([&](AdbcError* error) { return driver_.StatementSetSqlQuery(&handle_, text.c_str(), error); });
  if (values.empty()) return;
  weir::Schema schema;
  std::deque<kit::ColumnBuilder> builders;
  weir::ColumnList columns;
  for (const weir::Value& value : values) {
    schema.push_back({std::to_string(schema.size() + 1), value.type()});
    builders.emplace_back().reset(value.type(), 1);
    builders.back().set(0, value);
    columns.add(builders.back().finish());
  }
  parameters_ = Layout(schema);
  values_.push_back(parameters_.copy(columns.batch(1)));
  check([&](AdbcError* error) { return driver_.StatementPrepare(&handle_, error); });
  bind(feed_.emplace(parameters_, values_));
}

Statement::~Statement() {
  last_ = {};
  stream_ = {};
  driver_.StatementRelease(&handle_, &*Owned<AdbcError>());
}

void Statement::set(const std::string& option, const std::string& value) {
  check([&](AdbcError* error) {
    return driver_.StatementSetOption(&handle_, option.c_str(), value.c_str(), error);
  });
}

void Statement::bind(Feed& feed) {
  check([&](AdbcError* error) { return driver_.StatementBindStream(&handle_, feed.stream(), error); });
}

int64_t Statement::update() {
  const kit::CancelWatch::Scope watched(connection_.watch);
  int64_t rows = -1;
  check([&](AdbcError* error) { return driver_.StatementExecuteQuery(&handle_, nullptr, &rows, error); });
  return rows;
}

Owned<ArrowSchema> Statement::foresee() {
  Owned<ArrowSchema> schema;
  if (feed_ || driver_.StatementExecuteSchema == nullptr) return schema;
  check([&](AdbcError* error) -> AdbcStatusCode {
    const AdbcStatusCode status = driver_.StatementExecuteSchema(&handle_, &*schema, error);
    return status == ADBC_STATUS_NOT_IMPLEMENTED ? ADBC_STATUS_OK : status;
  });
  return schema;
}

void Statement::query() {
  const kit::CancelWatch::Scope watched(connection_.watch);
  check([&](AdbcError* error) { return driver_.StatementExecuteQuery(&handle_, &*stream_, nullptr, error); });
  start_reading();
}

void Statement::list_tables(const char* schema, const char* pattern) {
  check([&](AdbcError* error) {
    return driver_.ConnectionGetObjects(&connection_.handle, ADBC_OBJECT_DEPTH_TABLES, nullptr, schema,
                                        pattern, nullptr, nullptr, &*stream_, error);
  });
  start_reading();
}

void Statement::start_reading() {
  schema_ = std::make_shared<Owned<ArrowSchema>>();
  check_stream(stream_->get_schema(&*stream_, &**schema_));
}

void Statement::check_stream(int code) {
  if (code == 0) return;
  const char* message = stream_->get_last_error(&*stream_);
  throw failure_saying(message != nullptr ? message : "the driver's result broke off");
}

Slice Statement::next(size_t max_rows) {
  last_.start += last_.rows;
  while (stream_ && (!last_.batch || last_.start == (*last_.batch)->length)) {
    const kit::CancelWatch::Scope watched(connection_.watch);
    last_ = {std::make_shared<Owned<ArrowArray>>()};
    check_stream(stream_->get_next(&*stream_, &**last_.batch));
    // A driver may end the rows early for a cancel.
    connection_.context.stop_if_cancelled();
    if (!*last_.batch) stream_ = {};
  }
  last_.rows = stream_ ? std::min(static_cast<int64_t>(max_rows), (*last_.batch)->length - last_.start) : 0;
  return last_;
}

Connection::Connection(weir::Context given_context, std::shared_ptr<Database> given_database,
                       const kit::SqlDialect& given_dialect)
    : context(given_context),
      database(std::move(given_database)),
      dialect(given_dialect),
      watch(context, [this] {
        if (database->driver.ConnectionCancel != nullptr)
          database->driver.ConnectionCancel(&handle, &*Owned<AdbcError>());
      }) {
  const AdbcDriver& driver = database->driver;
  check([&](AdbcError* error) { return driver.ConnectionNew(&handle, error); });
  try {
    check([&](AdbcError* error) { return driver.ConnectionInit(&handle, &database->handle, error); });
  } catch (const Error&) {
    driver.ConnectionRelease(&handle, &*Owned<AdbcError>());
    throw;
  }
}

Connection::~Connection() { database->driver.ConnectionRelease(&handle, &*Owned<AdbcError>()); }

void Connection::clear() {
  if (is_stuck_)
    throw Error("the connection's last transaction could not be ended")
        .of_kind(WEIR_PROBLEM_CONNECTION)
        .hint("run again");
  if (Occupant* last = std::exchange(occupant, nullptr)) last->make_way();
}

Connection::Rows Connection::rows_of(const std::string& text, const std::vector<weir::Value>& values) {
  Statement statement(*this, text, values);
  if (!text.starts_with("select")) return statement.update(), Rows();
  statement.query();
  Importer importer(statement.schema(), schema_of(**statement.schema()));
  Rows rows;
  for (Slice slice = statement.next(1); slice.rows > 0; slice = statement.next(1)) {
    const weir::Batch batch = importer.take(slice);
    rows.emplace_back();
    for (size_t i = 0; i < batch.width(); ++i)
      rows.back().push_back(batch[i].is_null(0) ? "" : kit::to_text(batch[i].value(0)));
  }
  return rows;
}

// Where a table is looked for if no schema is named. An empty name stands for all.
std::vector<std::string> Connection::searched_schemas() {
  if (database->make == Make::other) {
    std::array<char, 1024> name{};
    size_t size = name.size();
    const auto get = database->driver.ConnectionGetOption;
    if (get != nullptr)
      get(&handle, ADBC_CONNECTION_OPTION_CURRENT_DB_SCHEMA, name.data(), &size, &*Owned<AdbcError>());
    return {name.data()};
  }
  std::vector<std::string> names;
  for (auto& row : run("select distinct s from unnest(current_schemas(true)) t(s) where s <> 'pg_catalog'"))
    names.push_back(std::move(row[0]));
  return names;
}

bool Connection::has_table(std::string_view name) {
  const auto [schema, table] = parts_of(name);
  if (!schema.empty()) return lists_table(schema, table);
  for (const std::string& searched : searched_schemas()) {
    if (lists_table(searched, table)) return true;
  }
  return false;
}

bool Connection::lists_table(const std::string& schema, const std::string& table) {
  std::string in_any_case = table;
  std::ranges::replace_if(in_any_case, [](char letter) { return static_cast<uint8_t>(letter) < 0x80; }, '_');
  Statement listing(*this);
  listing.list_tables(schema.empty() ? nullptr : schema.c_str(), in_any_case.c_str());
  // Each catalog has a list of schemas, and each of those a list of tables.
  const auto tables_in = [](const auto& catalogs) {
    return catalogs.children[1]->children[0]->children[1]->children[0];
  };
  kit::ColumnBuilder names(WEIR_STRING);
  weir::Faults none;
  for (Slice slice = listing.next(INT32_MAX); slice.rows > 0; slice = listing.next(INT32_MAX))
    kit::import_column(*tables_in(**listing.schema())->children[0], *tables_in(**slice.batch), 0, names,
                       none);
  const weir::Column found = names.finish();
  for (size_t row = 0; row < found.size(); ++row) {
    if (!found.is_null(row) && weir::ascii_lower(found.text(row)) == weir::ascii_lower(table)) return true;
  }
  return false;
}

void Connection::set_autocommit(bool is_on) {
  check([&](AdbcError* error) {
    return database->driver.ConnectionSetOption(
        &handle, ADBC_CONNECTION_OPTION_AUTOCOMMIT,
        is_on ? ADBC_OPTION_VALUE_ENABLED : ADBC_OPTION_VALUE_DISABLED, error);
  });
}

void Connection::start_transaction() {
  clear();
  try {
    set_autocommit(false);
  } catch (Error& error) {
    throw error.within("a transaction cannot begin, so a failed task could not be undone");
  }
}

// It cannot fail, as it may follow a commit.
void Connection::leave_transaction() {
  try {
    set_autocommit(true);
  } catch (const Error&) {
    is_stuck_ = true;
  }
}

void Connection::commit_transaction() {
  check([&](AdbcError* error) { return database->driver.ConnectionCommit(&handle, error); });
  leave_transaction();
}

// Turning autocommit on would commit, so after a failure the work waits for the connection to close.
void Connection::undo_transaction() {
  if (database->driver.ConnectionRollback(&handle, &*Owned<AdbcError>()) == ADBC_STATUS_OK)
    return leave_transaction();
  is_stuck_ = true;
}

// Some drivers cannot take a stream with no batch in it.
void Connection::create_table(std::string_view table, const weir::Schema& columns) {
  std::deque<kit::ColumnBuilder> builders;
  weir::ColumnList no_rows;
  for (const weir::Field& column : columns) no_rows.add(builders.emplace_back(column.type).finish());
  const Layout layout(columns);
  std::deque<Owned<ArrowArray>> batches;
  batches.push_back(layout.copy(no_rows.batch(0)));
  ingest(table, "create", layout, batches);
}

void Connection::ingest(std::string_view name, std::string_view mode, const Layout& layout,
                        std::deque<Owned<ArrowArray>>& batches, bool is_temporary) {
  const auto [schema, table] = parts_of(name);
  Feed feed(layout, batches);
  Statement statement(*this);
  statement.set(ADBC_INGEST_OPTION_TARGET_TABLE, table);
  if (!schema.empty()) statement.set(ADBC_INGEST_OPTION_TARGET_DB_SCHEMA, schema);
  if (is_temporary) statement.set(ADBC_INGEST_OPTION_TEMPORARY, ADBC_OPTION_VALUE_ENABLED);
  statement.set(ADBC_INGEST_OPTION_MODE, weir::format("adbc.ingest.mode.{}", mode));
  statement.bind(feed);
  statement.update();
}

}  // namespace adbc
