#include "core/transaction/sessions.hpp"

#include "core/checkpoint/step.hpp"
#include "core/output/log.hpp"
#include "core/runtime/execution.hpp"
#include "core/transaction/transaction.hpp"

namespace weir::core {

using namespace std::chrono_literals;

Target::Target(const Connection& declared, TaskContext& context)
    : connection(declared),
      instance(*declared.connector, &context, declared.node),
      table(instance.table<weir_connector_table>(WEIR_CONNECTOR_TABLE)) {
  const weir_text_sink sink = sink_into(identity);
  call(table.identity, instance.get(), &sink);
}

void Target::require_isolation(uint32_t level) const {
  if (level == WEIR_ISOLATION_DEFAULT || (table.isolation_levels(instance.get()) & level) != 0) return;
  std::vector<std::string> offered;
  for (size_t i = 0; i < isolation_names.size(); ++i) {
    if ((table.isolation_levels(instance.get()) >> i & 1) != 0) offered.emplace_back(isolation_names.at(i));
  }
  throw Error("connection '{}' does not offer the transaction's isolation level", connection.name)
      .hint("remove 'isolation', or use one of: {}", join(offered));
}

Session::Session(std::shared_ptr<const Target> target, const TaskContext& opener, uint32_t flags)
    : target_(std::move(target)),
      watched_(opener.execution, opener.execution.package.root(), nullptr, WEIR_STAGE_RUN) {
  watched_.deadline = opener.deadline;
  call(target_->table.open, target_->instance.get(), &watched_, flags, &handle_);
  watched_.deadline = Clock::time_point::max();
}

void Session::lock(const TaskContext& user) {
  mutex_.lock();
  watched_.deadline = user.deadline;
}

void Session::unlock() {
  watched_.deadline = Clock::time_point::max();
  mutex_.unlock();
}

void Session::begin(const TaskContext& user, std::string_view id, uint32_t isolation) {
  lock(user);
  const std::unique_lock held(*this, std::adopt_lock);
  nests_ = target_->table.in_transaction(handle_) != 0;
  call(target_->table.begin, handle_, to_abi(id), isolation);
}

bool Session::note_change(uint32_t change, std::string_view table) {
  const std::scoped_lock guard(mutex_);
  const std::string name = ascii_lower(table);
  if (change == WEIR_CHANGE_TEMPORARY && !name.empty()) temporary_tables_.insert(name);
  const bool is_temporary = change == WEIR_CHANGE_TEMPORARY || temporary_tables_.contains(name);
  if (change == WEIR_CHANGE_DROP) temporary_tables_.erase(name);
  // A transaction of the user's own takes it back, unless a later task commits that.
  const bool is_in_manual = is_managed ? nests_ : target_->table.in_transaction(handle_) != 0;
  return !is_temporary && (change == WEIR_CHANGE_COMMIT || !is_in_manual);
}

bool Session::in_transaction() {
  const std::scoped_lock guard(mutex_);
  return target_->table.in_transaction(handle_) != 0;
}

bool Session::has_state() {
  const std::scoped_lock guard(mutex_);
  return !is_managed && target_->table.has_state(handle_) != 0;
}

bool Session::has_marker(std::string_view marker, std::string_view proof) {
  int32_t found = 0;
  locked(target_->table.has_marker, to_abi(marker), to_abi(proof), &found);
  return found != 0;
}

std::shared_ptr<Session> Sessions::open(const std::shared_ptr<const Target>& target, uint32_t flags,
                                        const TaskContext* opener) {
  auto session = std::make_shared<Session>(target, opener == nullptr ? execution_.own_context() : *opener,
                                           flags | (target->connection.read_only ? WEIR_OPEN_READ_ONLY : 0));
  const std::scoped_lock lock(mutex_);
  std::erase_if(opened_, [](const std::weak_ptr<Session>& earlier) { return earlier.expired(); });
  opened_.push_back(session);
  return session;
}

bool Sessions::has_session_on(std::string_view path) {
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(opened_, [path](const std::weak_ptr<Session>& opened) {
    const std::shared_ptr<Session> session = opened.lock();
    return session && session->target()->table.is_file(session->target()->instance.get(), to_abi(path)) != 0;
  });
}

bool Sessions::have_retained_state() {
  std::unique_lock lock(mutex_);
  const auto sessions = retained_;
  lock.unlock();
  return std::ranges::any_of(sessions, [](const auto& entry) { return entry.second->has_state(); });
}

std::shared_ptr<Session> Sessions::retained(const Target& target) {
  const std::scoped_lock lock(mutex_);
  const auto found = retained_.find({target.identity, target.connection.read_only});
  return found == retained_.end() ? nullptr : found->second;
}

Turn Sessions::wait_for_turn(const TaskContext& context, const Target& target) {
  if (!target.has_one_writer() && !target.connection.retain) return nullptr;
  const void* owner =
      context.transaction != nullptr ? static_cast<const void*>(context.transaction) : &context;
  const auto is_ours = [&](const auto& turn) {
    if (turn.second.count == 0) return false;
    const Transaction* around = context.enclosing;
    while (around != nullptr && around != turn.second.owner) around = around->enclosing();
    return around != nullptr || turn.second.owner == owner;
  };

  std::unique_lock lock(mutex_);
  auto& turn = *turns_.try_emplace(target.identity).first;
  Holder& holder = turn.second;
  // Two that each hold a database and want the other's would wait for ever.
  const auto deadline = std::chrono::steady_clock::now() + 60s;
  while (holder.count > 0 && holder.owner != owner) {
    if (is_ours(turn)) {
      throw Error("a transaction around this task holds {}, and the task would wait for it for ever",
                  target.identity)
          .hint("let the task join that transaction, or move it outside");
    }
    if (context.is_cancelled()) throw Error("cancelled");
    if (std::chrono::steady_clock::now() > deadline && std::ranges::any_of(turns_, is_ours)) {
      throw Error("waited 60 s for another branch to finish with {}, while holding another database",
                  target.identity)
          .hint("run these branches one after the other");
    }
    turn_ended_.wait_for(lock, 50ms);
  }
  holder.owner = owner;
  ++holder.count;
  return {&holder, [this](Holder* ended) {
            const std::scoped_lock relock(mutex_);
            if (--ended->count == 0) turn_ended_.notify_all();
          }};
}

void Sessions::choose_session(weir_lease& lease, const std::shared_ptr<const Target>& target, uint32_t use) {
  const TaskContext& context = lease.context;
  const Connection& connection = target->connection;
  Transaction* transaction = context.transaction;
  std::shared_ptr<Session> joined =
      transaction == nullptr ? nullptr : transaction->session_for(target->identity);
  if (connection.read_only) {
    if (use == WEIR_USE_WRITE) throw Error("it is read_only").hint("write through another connection");
    if (transaction != nullptr && target->has_one_writer() && context.stage == WEIR_STAGE_RUN)
      transaction->note_reader(target->identity);
    transaction = nullptr;
    joined = nullptr;
  }

  std::shared_ptr<Session> kept = retained(*target);
  if (!joined && kept && kept->in_transaction()) {
    if (!connection.retain && target->has_one_writer()) {
      throw Error("connection '{}' has a transaction open on {}, and this one would wait for it",
                  kept->target()->connection.name, target->identity)
          .hint("use that connection, or commit first");
    }
    if (connection.retain && transaction != nullptr && transaction->is_durable()) {
      throw Error("it has a manual transaction open, so it cannot join this one")
          .hint("commit first, or use one kind of transaction only");
    }
  }
  // In a transaction, a retained connection that is used later must find its own session there.
  if (!connection.retain && (transaction == nullptr || (kept && kept->in_transaction()))) kept = nullptr;

  lease.session = joined ? joined : kept;
  if (context.stage != WEIR_STAGE_RUN) {
    if (!lease.session) lease.session = open(target, WEIR_OPEN_TO_VALIDATE, &context);
    return;
  }
  if (!lease.session) lease.session = open(target, 0, &context);
  if (transaction != nullptr) lease.session = transaction->join(lease.session, lease, use);
  lease.is_alone = transaction == nullptr && !connection.retain;
  if (connection.retain) {
    const std::scoped_lock lock(mutex_);
    retained_.try_emplace({target->identity, connection.read_only}, lease.session);
  }
}

std::unique_ptr<weir_lease> Sessions::lease(TaskContext& context, const YamlNode& name, uint32_t use) {
  const Connection* connection = context.task.package->find_connection(name.text);
  try {
    if (connection == nullptr || context.stage == WEIR_STAGE_LOAD) throw Error("it cannot be opened here");
    if (!connection->is_sound) throw reported_already();
    if (context.is_before_run && connection->delay_validation)
      throw Error("its validation is delayed").flagged(WEIR_PROBLEM_DELAYED);
    const auto target = std::make_shared<const Target>(*connection, context);
    auto lease =
        std::make_unique<weir_lease>(weir_lease{context, name, wait_for_turn(context, *target), nullptr});
    choose_session(*lease, target, use);
    if (connection->retain && context.stage == WEIR_STAGE_RUN) RunStep::note_retained(context);
    return lease;
  } catch (Error& error) {
    throw error.at(&name).within(format("connection '{}'", name.text));
  }
}

void Sessions::release(std::unique_ptr<weir_lease> lease) {
  if (!lease->is_alone || !lease->session->in_transaction()) return;
  lease->context.complain(
      Error("it left a transaction open, which was rolled back when connection '{}' closed", lease->name.text)
          .at(&lease->name)
          .hint("set retain_same_connection: true on the connection, or use transaction: required"));
}

void Sessions::note_change(const weir_lease& lease, uint32_t change, std::string_view table) {
  Session& session = *lease.session;
  if (change == WEIR_CHANGE_WITHDRAWN) return RunStep::note_no_effect(lease.context);
  if (!session.note_change(change, table)) return;
  // A definition can safely be made twice.
  const bool could_double = change == WEIR_CHANGE_ROWS || change == WEIR_CHANGE_COMMIT;
  RunStep::note_lasting_change(lease.context, could_double && !session.is_managed);
}

std::vector<std::shared_ptr<const Target>> Sessions::targets(TaskContext& context) {
  std::vector<std::shared_ptr<const Target>> found;
  for (const Package* package : execution_.packages()) {
    for (const auto& [name, connection] : package->connections) {
      try {
        if (connection.is_sound && !connection.read_only)
          found.push_back(std::make_shared<const Target>(
              connection, package == context.task.package ? context : *package->context));
      } catch (const Error&) {
        // It is built from a variable that has no value here.
      }
    }
  }
  return found;
}

std::shared_ptr<const Target> Sessions::find_target(TaskContext& context, std::string_view identity) {
  for (const std::shared_ptr<const Target>& target : targets(context)) {
    if (target->identity == identity) return target;
  }
  return nullptr;
}

// For a connection that is built from a loop's variable, or is in a package that has yet to be called.
std::optional<bool> Sessions::ask_by_identity(const Decider& decider, std::string_view marker) {
  for (const std::string& type : registry().types("connector")) {
    const Instance connector(registry().require("connector", type), &execution_.own_context(), nullptr);
    const auto& table = connector.table<weir_connector_table>(WEIR_CONNECTOR_TABLE);
    void* handle = nullptr;
    call(table.open_identity, connector.get(), &execution_.own_context(), to_abi(decider.identity), &handle);
    const std::unique_ptr<void, void (*)(void*)> session(handle, table.close);
    if (!session) continue;
    int32_t found = 0;
    call(table.has_marker, handle, to_abi(marker), to_abi(decider.proof), &found);
    return found != 0;
  }
  return std::nullopt;
}

uint32_t Sessions::outcome(TaskContext& context, std::string_view decider, std::string_view transaction_id) {
  const Decider asked = Decider::from(decider);
  std::optional<bool> found;
  if (const std::shared_ptr<const Target> target = find_target(context, asked.identity)) {
    const Turn turn = wait_for_turn(context, *target);
    // With one writer, a new session could wait on this run's own.
    std::shared_ptr<Session> session =
        context.transaction == nullptr ? nullptr : context.transaction->session_for(target->identity);
    if (!session) session = retained(*target);
    if (!session || !target->has_one_writer()) session = open(target, WEIR_OPEN_EXISTING);
    found = session->has_marker(transaction_id, asked.proof);
  } else {
    found = ask_by_identity(asked, transaction_id);
  }
  if (!found) return WEIR_OUTCOME_UNKNOWN;
  return *found ? WEIR_OUTCOME_COMMITTED : WEIR_OUTCOME_ROLLED_BACK;
}

void Sessions::close_retained() {
  for (const auto& [key, session] : std::exchange(retained_, {})) {
    if (!session->in_transaction()) continue;
    const Connection& connection = session->target()->connection;
    throw Error("connection '{}' still had a transaction open at the end, so that was rolled back",
                connection.name)
        .at(connection.node)
        .hint("end it on every path, with a task that commits or rolls back");
  }
}

void Sessions::note_marker(const std::shared_ptr<const Target>& target) {
  const std::scoped_lock lock(mutex_);
  with_markers_.try_emplace(target->identity, target);
}

void Sessions::forget_markers() {
  if (keeps_markers_) return;
  for (const auto& [identity, target] : with_markers_) {
    try {
      open(target, WEIR_OPEN_EXISTING)->forget_markers(execution_.id);
    } catch (const Error& error) {
      // A package may well move its finished database away.
      log(WEIR_LOG_DEBUG, identity, "its markers stay: " + error.message());
    }
  }
}

void Sessions::drop_all() {
  retained_.clear();
  with_markers_.clear();
}

}  // namespace weir::core
