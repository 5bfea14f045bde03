/* The host's tables for a running extension. Any thread may call them, also at the same time. */
#ifndef WEIR_ABI_HOST_H
#define WEIR_ABI_HOST_H

#include <weir/abi/plugin.h>

/* SQL arrives in pieces, so that a value never becomes code. */
enum {
  WEIR_PIECE_TEXT = 0,      /* the author's own SQL */
  WEIR_PIECE_PARAMETER = 1, /* a value to bind */
  WEIR_PIECE_IDENTIFIER = 2 /* a name to quote */
};

typedef struct weir_piece {
  uint64_t kind;
  weir_value value;
} weir_piece;

typedef struct weir_piece_sink {
  void* self;
  void (*put)(void* self, const weir_piece* piece);
} weir_piece_sink;

/* Reads the package. Returned text lives as long as the package. */
#define WEIR_SETTINGS_TABLE "weir.settings/1"
typedef struct weir_settings_table {
  uint64_t size;
  /* The setting, its default, or NULL. */
  const weir_node* (*find)(const weir_node* settings, weir_str name);
  uint64_t (*count)(const weir_node* list_or_map);
  const weir_node* (*at)(const weir_node* list_or_map, uint64_t index);
  /* Its key in a map; empty in a list. */
  weir_str (*key)(const weir_node* node);
  /* As it was written. */
  weir_str (*source)(const weir_node* node);
  /* Whether it and all within it are free of ${{ }}. */
  int32_t (*is_constant)(const weir_node* node);
  /* The type whose settings these are, or NULL. */
  const weir_extension* (*extension)(const weir_node* node);
  weir_status (*value)(weir_context* context, const weir_node* node, const weir_value_sink* sink,
                       const weir_report* report);
  /* Splits SQL at each ${{ }} and evaluates those. `text`, if not NULL, stands in for the node's own. */
  weir_status (*pieces)(weir_context* context, const weir_node* node, const weir_str* text,
                        const weir_piece_sink* sink, const weir_report* report);
} weir_settings_table;

enum { WEIR_STAGE_LOAD = 0, WEIR_STAGE_VALIDATE = 1, WEIR_STAGE_RUN = 2 };
enum { WEIR_LOG_DEBUG = 0, WEIR_LOG_INFO = 1, WEIR_LOG_WARNING = 2 };

/* How a run or a pass ended. These are also the program's exit codes. */
enum { WEIR_SUCCEEDED = 0, WEIR_RUN_FAILED = 1, WEIR_REFUSED = 2, WEIR_CANCELLED = 3 };

/* The pass changes only its own copies of the variables around it. */
enum { WEIR_PASS_APART = 1 };

typedef struct weir_binding {
  weir_str name;
  weir_value value;
} weir_binding;

/* An output of a named part of a task. */
typedef struct weir_port {
  weir_str node;
  weir_str name;
  weir_schema columns; /* none, if they are not known on load */
  uint64_t is_main;
  const weir_str* readers; /* the parts that it leads to */
  uint64_t reader_count;
} weir_port;

/* The step of a span in which a thread does no work. */
#define WEIR_STEP_WAIT "wait"

#define WEIR_CONTEXT_TABLE "weir.context/1"
typedef struct weir_context_table {
  uint64_t size;
  uint32_t (*stage)(weir_context* context);
  /* Such as each_file/one_file/load. Lives as long as the package. */
  weir_str (*task_path)(weir_context* context);
  weir_str (*execution_id)(weir_context* context);
  /* Where weir keeps what outlasts a run. It may not exist yet. */
  weir_str (*state_folder)(weir_context* context);
  void (*log)(weir_context* context, uint32_t level, weir_str message);
  /* Records a fault and returns, so that a check can name them all. The task will fail. */
  void (*complain)(weir_context* context, const weir_problem* problem);
  /* Long work asks this often, and fails if it is set: the run was cancelled, or the task's time is up. */
  int32_t (*cancelled)(weir_context* context);
  /* Adds to one of the task's named counters. */
  void (*count)(weir_context* context, weir_str counter, uint64_t amount);
  /* Gives the oldest unread message sent to this task through weir.engine/1, if there is one. */
  void (*receive)(weir_context* context, const weir_text_sink* sink);

  /* On load only: a variable for the task's children. If one of that name is in scope, its type wins. */
  weir_status (*declare_variable)(weir_context* context, weir_str name, weir_type type,
                                  const weir_report* report);
  /* On load only: for weir.engine/1 to show. */
  void (*declare_port)(weir_context* context, const weir_port* port);

  /* Converts the value to the variable's type, or fails if that would change it. */
  weir_status (*set_variable)(weir_context* context, const weir_binding* variable, const weir_report* report);
  /* Runs the task's children once, with values for the variables that it declared. If they do not succeed,
   * the task has failed too. After WEIR_CANCELLED, start no further pass. */
  weir_status (*run_children)(weir_context* context, const weir_binding* variables, uint64_t count,
                              uint32_t flags, uint32_t* result, const weir_report* report);

  /* Calls `work` on this thread, and on each thread of the shared pool that is or becomes free before
   * that call returns, up to `most` in all; 0 is the size of the pool. Returns when all have returned. */
  void (*in_parallel)(weir_context* context, uint64_t most, void (*work)(void* self), void* self);

  /* The execution's one instance of a type. A resource is created on first use; for an observer that
   * is not taking part, `instance` is NULL. Such an instance is called from many threads at once. */
  weir_status (*shared)(weir_context* context, weir_str kind, weir_str type, const weir_extension** extension,
                        void** instance, const weir_report* report);

  /* Of the task's package: where its relative paths start, its time zone by IANA name, and its
   * collation, which is empty for the order of code points. They live as long as the package. */
  weir_str (*package_folder)(weir_context* context);
  weir_str (*timezone)(weir_context* context);
  weir_str (*collation)(weir_context* context);

  /* Between these two the thread only waits, so another may use its place in the pool. */
  void (*begin_waiting)(weir_context* context);
  void (*end_waiting)(weir_context* context);

  /* For a progress bar: how far the task has come, in any unit, and rows that it has just read. */
  void (*progress)(weir_context* context, uint64_t done, uint64_t total);
  void (*add_rows)(weir_context* context, uint64_t rows);
  /* Gives the text with every secret masked. The log and problems are masked anyway. */
  void (*mask)(weir_context* context, weir_str text, const weir_text_sink* sink);
  /* Sets the variables that are the keys of a map of expressions, in order, while no other call does. */
  weir_status (*assign)(weir_context* context, const weir_node* map, const weir_report* report);
  /* Does with the package at `path` what the stage calls for: loads it, validates it, or runs it within the
   * task's transaction. `parameters` is a map of values, or NULL. A fault in that package fails the task. */
  weir_status (*call_package)(weir_context* context, const weir_node* path, const weir_node* parameters,
                              const weir_report* report);
  /* Whether an earlier run, which this one resumes, had begun a pass of this task. Its variables are then as
   * that run left them, and the first pass without variables of its own takes up the one that was cut off. */
  int32_t (*is_resuming)(weir_context* context);
  /* Also at its start: the host first finishes the passes with variables that an earlier run left half done.
   */
  int32_t (*has_failed)(weir_context* context);
  /* The task has changed a setting of its session, which later tasks may rely on if that is retained. If it
   * did `nothing_else`, a resumed run does it again; otherwise the run cannot be resumed. */
  void (*note_session_setting)(weir_context* context, int32_t nothing_else);

  /* A span of this thread's work, for a profile: one `step` of a named `part` of the task. Spans nest, and
   * each is left on the thread that entered it. Unless something observes them, they cost only the calls. */
  void (*enter)(weir_context* context, weir_str part, weir_str step);
  void (*leave)(weir_context* context, uint64_t rows);
} weir_context_table;

/* A typed expression with its own working memory: one for each thread. */
typedef struct weir_program weir_program;

#define WEIR_EXPRESSIONS_TABLE "weir.expressions/1"
typedef struct weir_expressions_table {
  uint64_t size;
  /* Types a row expression against `columns`. Variables keep the values that they have now. */
  weir_status (*compile)(weir_context* context, const weir_node* expression, const weir_schema* columns,
                         weir_program** program, const weir_report* report);
  /* A program that casts one column of a batch. */
  weir_status (*compile_cast)(const weir_schema* columns, uint64_t column, weir_type to,
                              weir_program** program, const weir_report* report);
  /* Whether the two can be compared or mixed, and as which type. */
  int32_t (*common_type)(weir_type left, weir_type right, weir_type* common);
  weir_type (*result_type)(const weir_program* program);
  /* The column in `result` may point into `batch`, and lasts until the program's next call. */
  weir_status (*evaluate)(weir_program* program, const struct ArrowArray* batch,
                          const struct ArrowArray** result, const weir_fault_sink* faults,
                          const weir_report* report);
  void (*destroy)(weir_program* program);
  /* Like `compile`, for one of the parameters in a WEIR_HOLDS_ROW_SQL, counting from 0. */
  weir_status (*compile_parameter)(weir_context* context, const weir_node* sql, uint64_t parameter,
                                   const weir_schema* columns, weir_program** program,
                                   const weir_report* report);
} weir_expressions_table;

#endif
