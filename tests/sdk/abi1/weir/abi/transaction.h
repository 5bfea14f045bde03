/* Connections, transactional resources, and the host's table that hands them out. */
#ifndef WEIR_ABI_TRANSACTION_H
#define WEIR_ABI_TRANSACTION_H

#include <weir/abi/plugin.h>

enum {
  WEIR_OPEN_READ_ONLY = 1,
  WEIR_OPEN_TO_VALIDATE = 2, /* change nothing; a database that a run would create looks empty */
  WEIR_OPEN_EXISTING = 4     /* fail rather than create the database */
};

enum {
  WEIR_ISOLATION_DEFAULT = 0, /* the database's own */
  WEIR_ISOLATION_READ_UNCOMMITTED = 1,
  WEIR_ISOLATION_READ_COMMITTED = 2,
  WEIR_ISOLATION_REPEATABLE_READ = 4,
  WEIR_ISOLATION_SERIALIZABLE = 8,
  WEIR_ISOLATION_SNAPSHOT = 16
};

/* Why a commit is to be marked. */
enum {
  WEIR_MARK_NEEDED =
      0, /* it decides for other resources: make what that takes, or fail and say what to make */
  WEIR_MARK_WANTED =
      1 /* only so that it cannot be in doubt: decline rather than fail, or leave a new table */
};

/* Kind "connector". The host opens sessions and owns their transactions; tasks use them through the
 * connector's other tables, such as weir.sql/1. A session does not refer to its instance.
 *
 * Of a transaction's databases, one commits last, and that commit decides. It is marked first, so that
 * anyone can ask later whether it took effect. The others are prepared before it, and finished after. An
 * `id` has up to 64 letters, digits and dashes, and no two sessions are ever given the same one. */
#define WEIR_CONNECTOR_TABLE "weir.connector/1"
typedef struct weir_connector_table {
  uint64_t size;
  /* Names the database and user, without any secret. Connections with one identity share a session. */
  weir_status (*identity)(void* instance, const weir_text_sink* sink, const weir_report* report);
  /* `context` lasts as long as the session, which watches it for a cancel. */
  weir_status (*open)(void* instance, weir_context* context, uint32_t flags, void** session,
                      const weir_report* report);
  /* Rolls back what is open. */
  void (*close)(void* session);
  int32_t (*in_transaction)(void* session);
  /* Whether it has a transaction or temporary tables, which a new session would lack. */
  int32_t (*has_state)(void* session);
  /* The levels that it offers, each as it is named or stricter. */
  uint32_t (*isolation_levels)(void* instance);
  /* Until it ends, the session refuses transaction control from users, and notices anything else that ends
   * it. If they have a transaction of their own open, this one nests within it. */
  weir_status (*begin)(void* session, weir_str id, uint32_t isolation, const weir_report* report);
  /* Does what it can of the commit, short of committing: called when several databases commit in a row. */
  weir_status (*settle)(void* session, const weir_report* report);
  /* Ties `marker` to the open transaction, so that from now on `has_marker` waits for its end, and makes
   * its commit a fully flushed one. `proof` is given what `has_marker` will need, which is best left
   * empty; or it is not called, if the mark is declined. */
  weir_status (*mark)(void* session, weir_str marker, uint32_t reason, const weir_text_sink* proof,
                      const weir_report* report);
  /* Fails unless it has committed, with WEIR_PROBLEM_IN_DOUBT if it may have. */
  weir_status (*commit)(void* session, const weir_report* report);
  /* Not after `prepare`. It succeeds if the connection is lost, as the server then rolls back. */
  weir_status (*rollback)(void* session, const weir_report* report);
  /* Whether the commit with this marker took effect, for certain: it waits for one that still could. With an
   * empty proof and nowhere that markers are kept, it did not. The session may have a transaction open. */
  weir_status (*has_marker)(void* session, weir_str marker, weir_str proof, int32_t* found,
                            const weir_report* report);
  weir_status (*forget_markers)(void* session, weir_str prefix, const weir_report* report);

  /* Gives the reason, if the session or its open transaction could not be prepared now; or else nothing. */
  weir_status (*why_not_prepare)(void* session, const weir_text_sink* reason, const weir_report* report);
  /* The transaction then outlasts the session and the server, under its id. */
  weir_status (*prepare)(void* session, const weir_report* report);
  /* Commits or rolls back one that was, or was about to be, prepared by this session or by one that is gone.
   * It succeeds once there is none with this id and there can never be: it waits for a prepare under way. */
  weir_status (*finish_prepared)(void* session, weir_str id, int32_t commits, const weir_report* report);
  /* Gives the id of each that weir has prepared in this database. */
  weir_status (*list_prepared)(void* session, const weir_text_sink* ids, const weir_report* report);

  /* These two are optional. Whether the database is this local file, which nothing else may then touch. */
  int32_t (*is_file)(void* instance, weir_str path);
  /* For recovery, when no connection matches: a session on the existing database with this identity.
   * `session` is NULL if the identity is not this connector's, or is not enough to connect with. */
  weir_status (*open_identity)(void* instance, weir_context* context, weir_str identity, void** session,
                               const weir_report* report);
} weir_connector_table;

typedef struct weir_transaction {
  uint64_t size;
  weir_str id;      /* starts with the execution's id */
  weir_str decider; /* the identity of the database whose commit decides it; empty if none so far */
  uint64_t durable; /* 0 for an atomic task's private transaction, which needs no flush */
} weir_transaction;

typedef struct weir_transaction_sink {
  void* self;
  void (*put)(void* self, const weir_transaction* transaction);
} weir_transaction_sink;

/* Kind "resource": something other than a connection that takes part in transactions. An execution
 * has one instance, which serves all of its transactions and is called from many threads at once. */
#define WEIR_RESOURCE_TABLE "weir.resource/1"
typedef struct weir_resource_table {
  uint64_t size;
  /* Makes the work safe to keep or undo after a crash. With a decider, that database then holds the
   * outcome; without one, a successful prepare is itself the decision, unless a rollback follows. */
  weir_status (*prepare)(void* instance, weir_context* context, const weir_transaction* transaction,
                         int32_t* has_work, const weir_report* report);
  weir_status (*commit)(void* instance, weir_context* context, const weir_transaction* transaction,
                        const weir_report* report);
  weir_status (*rollback)(void* instance, weir_context* context, const weir_transaction* transaction,
                          const weir_report* report);
  /* Settles what dead runs left. Called before validation, if the folder resources/TYPE within the
   * state folder has anything in it. */
  weir_status (*recover)(void* instance, weir_context* context, const weir_report* report);
  /* The execution is over. Success promises that the resource will never ask for its outcomes. */
  weir_status (*close)(void* instance, weir_context* context, const weir_report* report);
} weir_resource_table;

enum { WEIR_USE_READ = 0, WEIR_USE_WRITE = 1 };
enum { WEIR_OUTCOME_UNKNOWN = 0, WEIR_OUTCOME_COMMITTED = 1, WEIR_OUTCOME_ROLLED_BACK = 2 };

/* What a task is about to do to a table. A resume never repeats a change that may have been committed. */
enum {
  WEIR_CHANGE_ROWS = 0,
  WEIR_CHANGE_DEFINITION = 1, /* it makes or alters the table */
  WEIR_CHANGE_DROP = 2,
  WEIR_CHANGE_TEMPORARY = 3, /* it makes the table, which lasts only as long as the session */
  WEIR_CHANGE_COMMIT = 4,    /* it commits a transaction of the user's own */
  WEIR_CHANGE_WITHDRAWN = 5  /* afterwards: it failed, and none of what it announced took effect */
};

/* A task's hold on a session, which other tasks and components may hold too. */
typedef struct weir_lease weir_lease;

/* The host's. Any thread. */
#define WEIR_TRANSACTIONS_TABLE "weir.transactions/1"
typedef struct weir_transactions_table {
  uint64_t size;
  /* The session for the connection that `name` names: the transaction's, the retained one, or a new one. */
  weir_status (*lease)(weir_context* context, const weir_node* name, uint32_t use, weir_lease** lease,
                       const weir_extension** connector, const weir_report* report);
  /* Each call on the session stands between a lock and an unlock, on one thread. */
  void* (*lock)(weir_lease* lease);
  void (*unlock)(weir_lease* lease);
  /* Before the instance that took the lease is destroyed. */
  void (*release)(weir_lease* lease);

  /* Whether a session of this run has the file open as its database. */
  int32_t (*has_session_on)(weir_context* context, weir_str path);

  /* Whether the task has joined a transaction that the package asked for. */
  int32_t (*in_transaction)(weir_context* context);
  /* Joins a resource, by its type, to the task's transaction, and describes that. Repeats are harmless. */
  weir_status (*enlist)(weir_context* context, weir_str resource, const weir_transaction_sink* sink,
                        const weir_report* report);
  /* Asks `decider`, through the package's own connectors, how a transaction ended. */
  weir_status (*outcome)(weir_context* context, weir_str decider, weir_str transaction_id, uint32_t* outcome,
                         const weir_report* report);

  /* Not locked. `table` is empty if it is not known. */
  weir_status (*note_change)(weir_lease* lease, uint32_t change, weir_str table, const weir_report* report);
  /* The context for a part of a running task that stays out of the task's transaction, and has a private one.
   * That commits before the task's own ends, even if the task has failed, but only after `keep_apart`. */
  weir_context* (*apart)(weir_context* context);
  void (*keep_apart)(weir_context* context);
  /* Names the database and user that the session is on. */
  void (*identity)(weir_lease* lease, const weir_text_sink* sink);
} weir_transactions_table;

#endif
