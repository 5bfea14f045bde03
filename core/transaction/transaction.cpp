#include "core/transaction/transaction.hpp"

#include "core/runtime/execution.hpp"
#include "core/validation/validation.hpp"

#include <thread>

namespace weir::core {

namespace {

const weir_resource_table& table_for(const Instance* resource) {
  return resource->table<weir_resource_table>(WEIR_RESOURCE_TABLE);
}

Error waits_on_itself(const std::string& identity) {
  return Error(
             "{} is both written and read through a read_only connection, and each would wait for the other",
             identity)
      .hint("read through the connection that writes");
}

// A server that has just dropped a connection is often back in a moment.
template <class Step>
auto patiently(const Execution& execution, Step step) {
  using namespace std::chrono_literals;
  const Clock::time_point deadline = Clock::now() + 3s;
  while (true) {
    try {
      return step();
    } catch (const Error& error) {
      if (error.kind() != WEIR_PROBLEM_CONNECTION || Clock::now() > deadline || execution.is_cancelled())
        throw;
    }
    std::this_thread::sleep_for(200ms);
  }
}

}  // namespace

Transaction::Transaction(TaskContext& starter, bool is_durable)
    : starter_(starter),
      enclosing_(starter.enclosing),
      is_durable_(is_durable),
      id_(starter.execution.next_transaction_id()) {}

void Transaction::release_sessions() {
  for (const Joined& joined : joined_) joined.session->is_managed = false;
}

weir_transaction Transaction::describe() const {
  return {sizeof(weir_transaction), to_abi(id_), to_abi(decider_), is_durable_ ? 1U : 0U};
}

std::shared_ptr<Session> Transaction::session_for(const std::string& identity) {
  const std::scoped_lock lock(mutex_);
  for (const Joined& joined : joined_) {
    if (joined.target().identity == identity) return joined.session;
  }
  return nullptr;
}

std::shared_ptr<Session> Transaction::join(const std::shared_ptr<Session>& offered, const weir_lease& lease,
                                           uint32_t use) {
  const std::scoped_lock lock(mutex_);
  const Target& target = *offered->target();
  if (std::count(read_apart_.begin(), read_apart_.end(), target.identity) > 0)
    throw waits_on_itself(target.identity);
  auto joined = std::ranges::find_if(
      joined_, [&](const Joined& known) { return known.target().identity == target.identity; });
  if (joined == joined_.end())
    joined = joined_.insert(joined, {lease.turn, offered, format("{}-{}", id_, joined_.size())});
  const bool can_begin = target.instance.extension().transactions != WEIR_NOT_TRANSACTIONAL;
  if (!joined->has_begun && (is_durable_ || (use == WEIR_USE_WRITE && can_begin))) {
    target.require_isolation(starter_.task.isolation);
    joined->session->is_managed = true;
    joined->session->begin(lease.context, joined->id, starter_.task.isolation);
    joined->has_begun = true;
    // Only a forecast, which saves a resource a flush if it comes true. Until it is marked, it answers no.
    if (is_durable_) decider_ = choose_decider()->target().identity;
  }
  return joined->session;
}

void Transaction::note_reader(const std::string& identity) {
  if (session_for(identity)) throw waits_on_itself(identity);
  const std::scoped_lock lock(mutex_);
  if (std::count(read_apart_.begin(), read_apart_.end(), identity) == 0) read_apart_.push_back(identity);
}

void Transaction::enlist(const Instance& resource, const weir_transaction_sink& sink) {
  const std::scoped_lock lock(mutex_);
  if (!std::ranges::contains(resources_, &resource)) resources_.push_back(&resource);
  const weir_transaction description = describe();
  sink.put(sink.self, &description);
}

void Transaction::require_decidable() {
  const std::scoped_lock lock(mutex_);
  if (is_durable_) choose_decider();
}

void Transaction::remember(const Frame::Pointer& frame, Slot& slot) {
  std::erase_if(remembered_, [](const Remembered& earlier) { return earlier.frame.expired(); });
  const auto is_same = [&](const Remembered& earlier) { return earlier.slot == &slot; };
  if (std::ranges::none_of(remembered_, is_same)) remembered_.push_back({frame, &slot, slot});
}

// Null if there is no database, or if several will commit one by one.
Transaction::Joined* Transaction::choose_decider() {
  std::vector<Joined*> begun;
  for (Joined& joined : joined_) {
    if (joined.has_begun) begun.push_back(&joined);
  }
  if (begun.size() <= 1 || !is_durable_) return begun.size() == 1 ? begun[0] : nullptr;
  Joined* chosen = begun[0];
  std::vector<Unpreparable> unable;
  for (Joined* joined : begun) {
    const std::optional<std::string> reason = joined->session->why_not_prepare();
    if (reason) unable.push_back({joined->target().connection, *reason});
    if (reason || (unable.empty() && joined->target().has_flag(WEIR_EXTENSION_COMMITS_LAST))) chosen = joined;
  }
  if (unable.size() > 1) throw two_deciders(unable[0], unable[1]);
  return chosen;
}

bool Transaction::mark(Joined& decider, uint32_t reason) {
  const std::optional<std::string> proof = decider.session->mark(id_, reason);
  if (!proof && reason == WEIR_MARK_NEEDED)
    throw Error("{} cannot decide for the others", decider.target().identity).hint("use two transactions");
  if (!proof) return false;
  decider_ = Decider{decider.target().identity, *proof}.string();
  if (proof->empty()) starter_.execution.sessions.note_marker(decider.session->target());
  return true;
}

bool Transaction::prepare_resources() {
  const weir_transaction description = describe();
  bool any_has_work = false;
  for (const Instance* resource : resources_) {
    int32_t has_work = 0;
    call(table_for(resource).prepare, resource->get(), &starter_, &description, &has_work);
    any_has_work = any_has_work || has_work != 0;
  }
  return any_has_work;
}

void Transaction::prepare_databases(const Joined& decider) {
  std::vector<Branch> branches;
  for (const Joined& joined : joined_) {
    if (&joined != &decider) branches.push_back({joined.target().identity, joined.id});
  }
  starter_.execution.prepared.add(id_, decider_, branches);
  is_logged_ = true;
  for (Joined& joined : joined_) {
    if (&joined == &decider) continue;
    joined.may_be_prepared = true;
    joined.session->prepare();
  }
}

void Transaction::decide(Joined& decider, bool is_marked) {
  try {
    decider.session->commit();
  } catch (const Error& failure) {
    // A commit that reports a failure may still have happened. Only the mark can tell.
    std::string silence = "it kept no mark";
    try {
      decider.session->roll_back();
      const auto ask = [&] {
        return starter_.execution.sessions.open(decider.session->target(), WEIR_OPEN_EXISTING)
            ->has_marker(id_, Decider::from(decider_).proof);
      };
      if (is_marked && patiently(starter_.execution, ask)) return;
      is_in_doubt_ = !is_marked && failure.has_flag(WEIR_PROBLEM_IN_DOUBT);
    } catch (const Error& unanswered) {
      is_in_doubt_ = true;
      silence = unanswered.message();
    }
    if (!is_in_doubt_)
      throw Error("{}", failure.message())
          .hint("{}",
                failure.has_flag(WEIR_PROBLEM_IN_DOUBT) ? "it did not commit; run again" : failure.advice())
          .of_kind(failure.kind());
    throw Error("the commit is in doubt: {}; and the database could not say how it ended: {}",
                failure.message(), silence)
        .of_kind(WEIR_PROBLEM_CONNECTION)
        .hint("{}", is_marked ? "change nothing, and run again with --resume, which asks it and then "
                                "finishes or undoes the work"
                              : "see whether the rows are there before running again");
  }
}

void Transaction::commit_one_by_one() {
  std::vector<Joined*> begun;
  for (Joined& joined : joined_) {
    if (joined.has_begun) begun.push_back(&joined);
  }
  // They cannot commit as one, so whatever could stop the later ones is tried before the first.
  for (size_t i = 1; i < begun.size(); ++i) begun[i]->session->settle();
  std::vector<std::string> committed;
  for (Joined* joined : begun) {
    try {
      decide(*joined, false);
    } catch (Error& error) {
      if (!committed.empty())
        error.hint("{} had committed already: take its new rows out before running again",
                   weir::join(committed));
      throw;
    }
    joined->has_begun = false;
    has_committed_some_ = true;
    committed.push_back(joined->target().identity);
  }
}

// Throws for the first that cannot be reached, after trying them all.
void Transaction::finish_prepared(bool commits) {
  std::optional<Error> failure;
  for (const Joined& joined : joined_) {
    if (!joined.may_be_prepared) continue;
    try {
      try {
        joined.session->finish_prepared(joined.id, commits);
      } catch (const Error&) {
        patiently(starter_.execution, [&] {
          starter_.execution.sessions.open(joined.session->target(), WEIR_OPEN_EXISTING)
              ->finish_prepared(joined.id, commits);
        });
      }
    } catch (Error& error) {
      failure = failure.value_or(error.within(format("{} still has it prepared", joined.target().identity)));
    }
  }
  if (failure) throw failure->hint("run weir recover, or the package, once it can be reached");
  if (is_logged_) starter_.execution.prepared.end(id_);
}

void Transaction::commit(const std::function<void(const std::string&)>& before_deciding) {
  Joined* decider = choose_decider();
  if (is_durable_ && decider == nullptr && resources_.size() > 1) {
    throw Error(
        "the transaction has several resources, and no database whose commit could decide for them all")
        .hint("use a connection in it, or give each resource a transaction of its own");
  }
  const bool is_shared = is_durable_ && decider != nullptr && joined_.size() > 1;
  bool is_marked = decider != nullptr && mark(*decider, is_shared ? WEIR_MARK_NEEDED : WEIR_MARK_WANTED);
  // With no database to decide, a resource's prepare is the decision.
  const bool resources_decide = decider_.empty();
  if (resources_decide) before_deciding("");
  if (prepare_resources() && is_durable_ && decider != nullptr && !is_marked) {
    is_marked = mark(*decider, WEIR_MARK_NEEDED);
    prepare_resources();
  }
  if (is_shared) prepare_databases(*decider);
  if (!resources_decide) before_deciding(is_marked ? decider_ : "");
  decider != nullptr ? decide(*decider, is_marked) : commit_one_by_one();

  // It has committed, so a fault from here on must not make it look failed and be done again.
  const auto finish = [&](const auto& step) {
    try {
      step();
      return true;
    } catch (...) {
      starter_.execution.sessions.keep_markers();
      starter_.log(WEIR_LOG_WARNING,
                   format("committed, but the next run must finish it: {}", Error::current().message()));
      return false;
    }
  };
  // Later tasks would not see those rows.
  if (!finish([&] { finish_prepared(true); })) starter_.execution.halt();
  const weir_transaction description = describe();
  for (const Instance* resource : resources_)
    finish([&] { call(table_for(resource).commit, resource->get(), &starter_, &description); });
}

void Transaction::roll_back() {
  Execution& execution = starter_.execution;
  if (is_in_doubt_) {
    execution.sessions.keep_markers();
    execution.halt();
    return;
  }
  const weir_transaction description = describe();
  const auto attempt = [&](const auto& step) {
    try {
      step();
    } catch (...) {
      execution.diagnostics.error(Error::current().within(starter_.task.title() + ": while rolling back"),
                                  starter_.task.node->place);
      execution.diagnostics.flush();
      // Later tasks would work on top of changes that recovery has yet to undo.
      execution.halt();
    }
  };
  for (const Joined& joined : joined_) {
    if (joined.has_begun && !joined.may_be_prepared) attempt([&] { joined.session->roll_back(); });
  }
  attempt([&] { finish_prepared(false); });
  for (const Instance* resource : resources_)
    attempt([&] { call(table_for(resource).rollback, resource->get(), &starter_, &description); });
  if (is_durable_) starter_.log(WEIR_LOG_INFO, "rolled back");

  const std::scoped_lock lock(execution.mutex);
  for (Remembered& earlier : remembered_) {
    if (!earlier.frame.expired()) *earlier.slot = std::move(earlier.before);
  }
}

}  // namespace weir::core
