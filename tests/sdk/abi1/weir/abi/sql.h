/* SQL on a connector's session.
 *
 * One session serves every task and component of a transaction, and a server may allow it only one
 * bulk stream at a time. So work is done a chunk at a time: between any two calls marked "locked",
 * any other may come. A connector ends its COPY before it serves another call, and reads through a
 * server's cursor or spools the rest of the rows. A cursor never sees rows written after it opened.
 */
#ifndef WEIR_ABI_SQL_H
#define WEIR_ABI_SQL_H

#include <weir/abi/host.h>

typedef struct weir_sql {
  const weir_piece* pieces;
  uint64_t count;
} weir_sql;

/* Receives what a script's statements give. */
typedef struct weir_result_sink {
  uint64_t size;
  void* self;
  /* A result set starts, even one with no rows. */
  void (*columns)(void* self, const weir_str* names, uint64_t count);
  /* Returns 0 to be given no more of that set's rows. */
  int32_t (*row)(void* self, const weir_value* values, uint64_t count);
  /* A statement has inserted, updated or deleted this many. */
  void (*affected)(void* self, uint64_t rows);
} weir_result_sink;

typedef struct weir_table {
  uint64_t size;
  weir_str name; /* TABLE or SCHEMA.TABLE */
  weir_schema columns;
  const weir_str* keys; /* among the columns */
  uint64_t key_count;
} weir_table;

#define WEIR_SQL_TABLE "weir.sql/1"
typedef struct weir_sql_table {
  uint64_t size;
  /* Locked. Runs one or more statements, split by the connector's own dialect. */
  weir_status (*execute)(void* session, const weir_sql* script, const weir_result_sink* results,
                         const weir_report* report);
  /* Locked. A query's columns, with the types in `declared` in place of the database's. Changes nothing. */
  weir_status (*describe)(void* session, const weir_sql* query, const weir_schema* declared,
                          const weir_schema_sink* sink, const weir_report* report);
  /* Locked. Gives nothing if there is no such table. `table` may be schema.table. A column of a type that
   * weir lacks is a string, in the database's own spelling. */
  weir_status (*describe_table)(void* session, weir_str table, const weir_schema_sink* sink,
                                const weir_report* report);

  /* Locked. Gives the name of each column of the primary key. */
  weir_status (*primary_key)(void* session, weir_str table, const weir_text_sink* names,
                             const weir_report* report);
  /* Locked. Makes the table, with `keys` as its primary key and types that hold every value, unless it
   * exists. Where that would commit the session's transaction, it is done apart from it. */
  weir_status (*create_table)(void* session, const weir_table* table, const weir_report* report);

  /* Locked. `columns` is what `describe` gave. */
  weir_status (*cursor_open)(void* session, const weir_sql* query, const weir_schema* columns, void** cursor,
                             const weir_report* report);
  /* Locked. `batch` is NULL at the end, and otherwise lasts until the next call on the cursor. */
  weir_status (*cursor_fetch)(void* cursor, uint64_t max_rows, const struct ArrowArray** batch,
                              const weir_report* report);
  /* Locked. */
  void (*cursor_close)(void* cursor);

  /* Locked, and in a transaction. Starts writing columns by name; they have the types that `describe_table`
   * gave, unless the connector has loose types. With `keys`, a row replaces those columns of the one with its
   * key, and no key comes twice. A value that the table would round, cut or drop is a WEIR_PROBLEM_DATA. */
  weir_status (*bulk_open)(void* session, const weir_table* table, void** bulk, const weir_report* report);
  /* Not locked, and on many threads at once: each encodes rows into a chunk of its own. */
  weir_status (*chunk_create)(void* bulk, void** chunk, const weir_report* report);
  weir_status (*chunk_add)(void* chunk, const struct ArrowArray* batch, const weir_report* report);
  void (*chunk_destroy)(void* chunk);
  /* Locked. Sends the chunk's rows and empties it. The database's refusal may come with a later call. */
  weir_status (*bulk_send)(void* bulk, void* chunk, const weir_report* report);
  /* Locked. Sends the chunk's rows, waits for the verdict and empties it. After a WEIR_PROBLEM_DATA, none of
   * them is written and the transaction and the bulk go on. One bulk uses either this or `bulk_send`. */
  weir_status (*bulk_try)(void* bulk, void* chunk, const weir_report* report);
  /* Locked. Returns once the database has accepted every row. */
  weir_status (*bulk_finish)(void* bulk, const weir_report* report);
  /* Locked. Comes after the last chunk_destroy. */
  void (*bulk_close)(void* bulk);

  /* Locked, and in a transaction. Like `execute`, but after a WEIR_PROBLEM_DATA the script has changed
   * nothing, and the transaction goes on. Optional. */
  weir_status (*try_execute)(void* session, const weir_sql* script, const weir_report* report);
} weir_sql_table;

#endif
