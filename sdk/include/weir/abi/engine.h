/* Driving the host, and the kinds of extension that do so. */
#ifndef WEIR_ABI_ENGINE_H
#define WEIR_ABI_ENGINE_H

#include <weir/abi/host.h>

/* A loaded package with its parameters. It runs at most once. */
typedef struct weir_execution weir_execution;

typedef struct weir_load_request {
  uint64_t size;
  weir_str package;
  weir_str environment;       /* a file; may be empty */
  const weir_str* parameters; /* each NAME=VALUE */
  uint64_t parameter_count;
  uint64_t offline;      /* only to be inspected, so required parameters and secrets may be missing */
  uint64_t keeps_faults; /* it loads even if it is unsound, so that `events` can give the faults */
} weir_load_request;

typedef struct weir_counter {
  weir_str name;
  uint64_t value;
} weir_counter;

typedef struct weir_constraint {
  weir_str task;      /* a path */
  weir_str result;    /* "success", "failure" or "completion" */
  weir_str condition; /* may be empty */
} weir_constraint;

typedef struct weir_task_info {
  uint64_t size;
  weir_str path;
  weir_str type;   /* "handler" for the tasks of one event */
  weir_str status; /* "not_run", "skipped", "done_earlier", "succeeded" or "failed" */
  const weir_port* ports;
  uint64_t port_count;
  const weir_counter* counters;
  uint64_t counter_count;
  const weir_constraint* after;
  uint64_t after_count;
  const weir_node* settings;
  uint64_t is_delayed; /* its own delay_validation */
  uint64_t is_disabled;
  uint64_t running; /* how many of its runs have yet to end */
  uint64_t runs;    /* how many have ended */
  double seconds;   /* that those took */
  int64_t started;  /* the first, in microseconds from 1970; 0 for never */
  int64_t ended;    /* the last */
  weir_str error;
} weir_task_info;

typedef struct weir_parameter {
  weir_str name;
  weir_value value; /* NULL if it is sensitive, or has a secret in it */
  uint64_t is_secret;
  uint64_t is_given; /* on the command line */
} weir_parameter;

typedef struct weir_execution_info {
  uint64_t size;
  weir_str id;
  uint64_t was_planned; /* its id was given to `main` */
  int64_t started;
  weir_str name; /* the package's */
  weir_str path;
  weir_str environment;
  const weir_parameter* parameters;
  uint64_t parameter_count;
} weir_execution_info;

typedef struct weir_execution_sink {
  void* self;
  void (*put)(void* self, const weir_execution_info* execution);
} weir_execution_sink;

/* A fault, or what a task has logged. Secrets in it are masked. */
typedef struct weir_event {
  uint64_t size;
  int64_t time;
  weir_str level; /* "info", "warning" or "error" */
  weir_str task;  /* a path; empty for the package */
  weir_str message;
  weir_str hint; /* this and the rest are a fault's */
  weir_str file;
  uint64_t line;
  uint64_t column;
} weir_event;

typedef struct weir_event_sink {
  void* self;
  void (*put)(void* self, const weir_event* event);
} weir_event_sink;

typedef struct weir_task_sink {
  void* self;
  void (*put)(void* self, const weir_task_info* task);
} weir_task_sink;

typedef struct weir_extension_sink {
  void* self;
  void (*put)(void* self, const weir_extension* extension);
} weir_extension_sink;

/* The host's. It writes diagnostics to standard error, as `weir run` does. */
#define WEIR_ENGINE_TABLE "weir.engine/1"
typedef struct weir_engine_table {
  uint64_t size;
  /* Checks the structure too. */
  weir_status (*load)(const weir_load_request* request, weir_execution** execution,
                      const weir_report* report);
  void (*destroy)(weir_execution* execution);
  /* Gives every task, each before those within it or in a package that it calls. Any thread, at any time. */
  weir_status (*inspect)(weir_execution* execution, const weir_task_sink* sink, const weir_report* report);
  /* Checks the outside world. */
  weir_status (*validate)(weir_execution* execution, int32_t* valid, const weir_report* report);
  /* Validates and runs the task at `path`, or the package if that is empty, with variables set first. */
  weir_status (*run)(weir_execution* execution, weir_str path, const weir_binding* variables, uint64_t count,
                     uint32_t* result, const weir_report* report);
  /* Any thread. */
  void (*cancel)(weir_execution* execution);
  /* Queues a message for a task to receive, now or when it runs. Any thread. */
  weir_status (*send)(weir_execution* execution, weir_str path, weir_str message, const weir_report* report);
  /* Gives every type of every plugin, and the keys that the host handles, as types of the kind "keys". */
  weir_status (*declarations)(const weir_extension_sink* sink, const weir_report* report);
  /* The context of the package as a whole, by which to reach the execution's shared instances. */
  weir_context* (*context)(weir_execution* execution);
  /* In place of `run`: tries that one task in a transaction which is then rolled back. Its `if`, retry and
   * handlers are passed over, and nothing is recovered or recorded. A variable's text is read as its type. */
  weir_status (*rehearse)(weir_execution* execution, weir_str path, const weir_binding* variables,
                          uint64_t count, uint32_t* result, const weir_report* report);
  /* Reads a YAML file that is no package, such as a command's own. Its nodes last as long as the process; use
   * `count`, `at`, `key` and `source` of weir.settings/1 on them. */
  weir_status (*read_yaml)(weir_str path, const weir_node** root, const weir_report* report);
  /* A WEIR_SHAPE_, or 0 for YAML's null. */
  uint32_t (*shape_of)(const weir_node* node);
  uint64_t (*line_of)(const weir_node* node);
  /* Makes a row expression of a user's text, for weir.expressions/1. It lasts as long as the process. */
  weir_status (*parse_expression)(weir_str text, const weir_node** expression, const weir_report* report);

  /* Any thread may call these two. */
  weir_status (*describe)(weir_execution* execution, const weir_execution_sink* sink,
                          const weir_report* report);
  /* Gives each once. Of each level, an execution keeps its first 10,000. */
  void (*events)(weir_execution* execution, const weir_event_sink* sink);

  /* "state_folder", "machine" or "user"; or "interrupted", which is empty until Ctrl-C or SIGTERM. */
  void (*fact)(weir_str name, const weir_text_sink* sink);
  weir_status (*find_type)(weir_str kind, weir_str type, const weir_extension** extension,
                           const weir_report* report);
  /* Before anything is loaded: in this process, the packages in `copy` stand in for their namesakes in
   * `folder`. */
  void (*overlay)(weir_str folder, weir_str copy);
  /* For other code, such as SQL: the path to read it from. Fails if it is within that folder, and has no
   * copy. */
  weir_status (*locate_code)(weir_str path, const weir_text_sink* sink, const weir_report* report);
  /* Gives an id that no execution has had. */
  void (*new_id)(const weir_text_sink* sink);
  /* Does what the program does with these arguments. A run takes `id`, which nothing else may have used. */
  weir_status (*main)(const weir_str* arguments, uint64_t count, weir_str id, uint32_t* exit_code,
                      const weir_report* report);
} weir_engine_table;

/* Kind "command": `weir TYPE ARGUMENT...`.
 *
 * Kind "reader" has the same table. Its type is the extension of a package's file, such as dtsx. It is given
 * that file and then the whole command line, which it repeats through `main` with a translation in the file's
 * place. */
#define WEIR_COMMAND_TABLE "weir.command/1"
typedef struct weir_command_table {
  uint64_t size;
  weir_status (*main)(void* instance, const weir_str* arguments, uint64_t count, uint32_t* exit_code,
                      const weir_report* report);
} weir_command_table;

/* Kind "observer". Its properties are options of `weir run` (max_rows is --max-rows, and a bool is a flag),
 * and it takes part in an execution when one of them is given.
 *
 * Kind "recorder" has the same table, and takes part in every `weir run`, even of a package that has not
 * loaded, when `context` is NULL. Its failures are only warnings. */
#define WEIR_OBSERVER_TABLE "weir.observer/1"
typedef struct weir_observer_table {
  uint64_t size;
  /* Before validation. A failure refuses the run. */
  weir_status (*attach)(void* instance, weir_context* context, weir_execution* execution,
                        const weir_report* report);
  /* After validation, before the first task. A failure refuses the run. */
  weir_status (*start)(void* instance, weir_context* context, const weir_report* report);
  /* Last, with the exit code. Optional. */
  weir_status (*end)(void* instance, uint32_t result, const weir_report* report);
  /* Optional, on any thread, and not for a recorder: each span of weir.context/1. One with no `part` is a run
   * of the task itself. */
  void (*enter)(void* instance, weir_str task, weir_str part, weir_str step);
  void (*leave)(void* instance, uint64_t rows);
} weir_observer_table;

#endif
