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
  uint64_t offline; /* only to be inspected, so required parameters and secrets may be missing */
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
} weir_task_info;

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
} weir_engine_table;

/* Kind "command": `weir TYPE ARGUMENT...`. */
#define WEIR_COMMAND_TABLE "weir.command/1"
typedef struct weir_command_table {
  uint64_t size;
  weir_status (*main)(void* instance, const weir_str* arguments, uint64_t count, uint32_t* exit_code,
                      const weir_report* report);
} weir_command_table;

/* Kind "observer". Its properties are options of `weir run` (max_rows is --max-rows), and it takes
 * part in an execution when one of them is given. */
#define WEIR_OBSERVER_TABLE "weir.observer/1"
typedef struct weir_observer_table {
  uint64_t size;
  /* Before validation. A failure refuses the run. */
  weir_status (*attach)(void* instance, weir_context* context, weir_execution* execution,
                        const weir_report* report);
  /* After validation, before the first task. A failure refuses the run. */
  weir_status (*start)(void* instance, weir_context* context, const weir_report* report);
} weir_observer_table;

#endif
