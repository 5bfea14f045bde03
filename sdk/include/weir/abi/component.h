/* Kind "component": one step of a data flow. The data flow task is the caller.
 *
 * An instance goes through ports, validate, bind, open, the rows, finish and publish; it may be
 * destroyed after any of them. Rows move in chunks. A thread claims a chunk from a source, carries
 * its batches through everything downstream, and then waits for its turn to flush. Each thread has
 * a worker of its own for each component, so an instance's workers run at the same time.
 *
 * Inputs are delivered one after another, in the order that `ports` named them.
 *
 * `open`, `flush`, `finish` and `publish` are optional. So are `claim` and `produce` if it does not produce,
 * and `process` if it has no input.
 */
#ifndef WEIR_ABI_COMPONENT_H
#define WEIR_ABI_COMPONENT_H

#include <weir/abi/plugin.h>

enum {
  WEIR_OUTPUT_MAIN = 1,        /* what the component's bare name refers to */
  WEIR_OUTPUT_MUST_BE_READ = 2 /* rows are redirected to it, and would be lost */
};

enum {
  WEIR_COMPONENT_PARALLEL = 1, /* otherwise `process` sees one batch at a time, in order */
  WEIR_COMPONENT_PRODUCES = 2, /* `claim` is called once its inputs, if any, have ended */
  WEIR_COMPONENT_CONSUMES = 4  /* rows may end here, as they do in any component that has no outputs */
};

typedef struct weir_ports {
  uint64_t size;
  void* self;
  /* `reference` names another component's output; NULL is the `input` key, or the component above. */
  void (*add_input)(void* self, const weir_node* reference);
  void (*add_output)(void* self, weir_str name, uint32_t flags);
  void (*add_flags)(void* self, uint32_t flags);
} weir_ports;

typedef struct weir_schemas {
  uint64_t size;
  void* self;
  const weir_schema* inputs;
  uint64_t input_count;
  uint64_t batch_rows; /* how many rows a source should put in a batch */
  void (*set_output)(void* self, uint64_t output, const weir_schema* schema);
} weir_schemas;

typedef struct weir_emitter {
  uint64_t size;
  void* self;
  /* 0 if nothing reads the output, which then need not be built. */
  int32_t (*is_read)(void* self, uint64_t output);
  /* Returns once everything downstream has processed the batch. On failure, return that failure. */
  weir_status (*emit)(void* self, uint64_t output, const struct ArrowArray* batch, const weir_report* report);
} weir_emitter;

#define WEIR_COMPONENT_TABLE "weir.component/1"
typedef struct weir_component_table {
  uint64_t size;
  weir_status (*ports)(void* instance, weir_context* context, const weir_ports* ports,
                       const weir_report* report);
  /* Types the outputs from the inputs and from what `validate` found. It is called on load too, with
   * no `validate` before it: leave unset what only the outside world can tell. */
  weir_status (*bind)(void* instance, weir_context* context, const weir_schemas* schemas,
                      const weir_report* report);
  weir_status (*open)(void* instance, weir_context* context, const weir_report* report);

  /* May overlap other workers' calls. Workers are destroyed before `finish`. */
  weir_status (*worker_create)(void* instance, weir_context* context, void** worker,
                               const weir_report* report);
  void (*worker_destroy)(void* worker);
  /* Takes the next chunk, one worker at a time. Leave the heavy work to `produce`. */
  weir_status (*claim)(void* worker, int32_t* claimed, const weir_report* report);
  weir_status (*produce)(void* worker, const weir_emitter* emitter, const weir_report* report);
  weir_status (*process)(void* worker, uint64_t input, const struct ArrowArray* batch,
                         const weir_emitter* emitter, const weir_report* report);
  /* Ends a chunk that the worker took part in: one worker at a time, in the chunks' order. */
  weir_status (*flush)(void* worker, const weir_report* report);

  /* Completes the writing. Every component finishes before any publishes. */
  weir_status (*finish)(void* instance, weir_context* context, const weir_report* report);
  weir_status (*publish)(void* instance, weir_context* context, const weir_report* report);
} weir_component_table;

typedef struct weir_batch_sink {
  void* self;
  void (*put)(void* self, const weir_schema* schema, const struct ArrowArray* batch);
} weir_batch_sink;

/* The execution's shared instance of kind "rehearsal" and type "data_flow". It directs the flow that
 * weir.engine/1 then rehearses: only what leads to a watched output runs. What it is given must last as long
 * as the execution. */
#define WEIR_REHEARSAL_TABLE "weir.rehearsal/1"
typedef struct weir_rehearsal_table {
  uint64_t size;
  /* These rows of text stand in for a source's. They take the types in `columns`, or if that is empty the
   * source's own. */
  void (*give)(void* instance, weir_str source, const weir_schema* columns, const weir_schema* names,
               const struct ArrowArray* texts);
  /* The sink is given a NULL batch first, and then the rows, in order. The flow stops once every sink has had
   * `enough`. A destination's name stands for the rows that reach it. */
  void (*watch)(void* instance, weir_str output, uint64_t enough, const weir_batch_sink* sink);
  /* Gives the message, if the flow failed while its rows moved. */
  void (*failure)(void* instance, const weir_text_sink* sink);
} weir_rehearsal_table;

#endif
