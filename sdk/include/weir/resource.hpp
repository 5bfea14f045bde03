// Something other than a connection that takes part in transactions. <weir/abi/transaction.h> is the
// contract.
#pragma once

#include <weir/abi/transaction.h>
#include <weir/plugin.hpp>

namespace weir {

namespace detail {
inline const weir_transactions_table& transactions() {
  return host_table<weir_transactions_table>(WEIR_TRANSACTIONS_TABLE);
}
}  // namespace detail

struct Transaction {
  std::string id;
  std::string decider;
  bool durable = false;

  static Transaction from(const weir_transaction& given) {
    return {std::string(from_abi(given.id)), std::string(from_abi(given.decider)), given.durable != 0};
  }
};

// For a part of the task that stays out of its transaction. That part's work is kept only after `keep_apart`.
inline Context apart(const Context& context) { return Context(detail::transactions().apart(context.abi())); }
inline void keep_apart(const Context& context) { detail::transactions().keep_apart(context.abi()); }

// Whether the task has joined a transaction that the package asked for.
inline bool in_transaction(const Context& context) {
  return detail::transactions().in_transaction(context.abi()) != 0;
}

// Even reading the file would drop the session's locks on it, and a copy would lack what is uncommitted.
inline void require_no_session(const Context& context, std::string_view path) {
  if (detail::transactions().has_session_on(context.abi(), to_abi(path)) == 0) return;
  throw Error("'{}' is a database that this run has open", path)
      .hint(
          "do this outside the transaction, with no retained connection to it; or copy it with SQL, such as "
          "VACUUM INTO");
}

inline Transaction enlist(const Context& context, std::string_view resource) {
  Transaction result;
  const weir_transaction_sink sink{&result, [](void* self, const weir_transaction* given) {
                                     *static_cast<Transaction*>(self) = Transaction::from(*given);
                                   }};
  call(detail::transactions().enlist, context.abi(), to_abi(resource), &sink);
  return result;
}

// Whether a transaction committed; none if this package has no connection to its decider.
inline std::optional<bool> has_committed(const Context& context, std::string_view decider,
                                         std::string_view id) {
  uint32_t outcome = WEIR_OUTCOME_UNKNOWN;
  call(detail::transactions().outcome, context.abi(), to_abi(decider), to_abi(id), &outcome);
  if (outcome == WEIR_OUTCOME_UNKNOWN) return std::nullopt;
  return outcome == WEIR_OUTCOME_COMMITTED;
}

class Resource : public Object {
 public:
  using Interface = Resource;
  static constexpr std::string_view kind = "resource";

  // Returns whether there is any work to commit.
  virtual bool prepare(const Context& context, const Transaction& transaction) = 0;
  virtual void commit(const Context& context, const Transaction& transaction) = 0;
  virtual void rollback(const Context& context, const Transaction& transaction) = 0;
  virtual void recover(const Context& context) = 0;
  virtual void close(const Context& context) = 0;

  static const void* table(std::string_view id) {
    static constexpr weir_resource_table table{
        sizeof table,
        [](void* self, weir_context* context, const weir_transaction* given, int32_t* has_work,
           const weir_report* report) {
          return guard(report, [&] {
            *has_work =
                static_cast<Resource*>(self)->prepare(Context(context), Transaction::from(*given)) ? 1 : 0;
          });
        },
        end<&Resource::commit>,
        end<&Resource::rollback>,
        detail::with_context<Resource, &Resource::recover>,
        detail::with_context<Resource, &Resource::close>};
    return id == WEIR_RESOURCE_TABLE ? &table : nullptr;
  }

 private:
  template <auto Member>
  static weir_status end(void* self, weir_context* context, const weir_transaction* given,
                         const weir_report* report) {
    return guard(report, [&] {
      (static_cast<Resource*>(self)->*Member)(Context(context), Transaction::from(*given));
    });
  }
};

}  // namespace weir
