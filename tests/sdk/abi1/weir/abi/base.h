/* What every table of the weir plugin ABI is made of.
 *
 * Rules that hold for the whole ABI, unless a comment says otherwise:
 *  - Arguments are lent: they are valid until the call returns. Whoever allocates, frees.
 *  - Text is UTF-8, as a pointer and a length, with no terminator.
 *  - A struct that starts with `size` is passed by pointer and only ever grows at its end. Read no
 *    member that lies beyond its `size`. A change that breaks a table gives it a new id.
 *  - The host reads a plugin's structs and tables by their `size`, and gives others full-length copies. A
 *    function is required unless its table calls it optional; then it may be NULL, or lie beyond `size`.
 *    Whatever is added to a table is optional.
 *  - A call that returns WEIR_FAILED has first described why to its `report`.
 *  - Calls on one object never overlap, but successive calls may come from different threads.
 *  - No exception and no longjmp crosses a call.
 */
#ifndef WEIR_ABI_BASE_H
#define WEIR_ABI_BASE_H

#include <stdint.h>

#define WEIR_ABI_VERSION 1

typedef struct weir_str {
  const char* data;
  uint64_t size;
} weir_str;

typedef int32_t weir_status;
enum { WEIR_OK = 0, WEIR_FAILED = 1 };

/* One value in a package file, with its place. Lives as long as the package. Any thread. */
typedef struct weir_node weir_node;

/* One check or run of one task: its variables, transaction and log. Outlives every instance that
 * was created with it, except those that last a whole execution. Any thread. */
typedef struct weir_context weir_context;

enum { WEIR_PROBLEM_OTHER = 0, WEIR_PROBLEM_DATA = 1, WEIR_PROBLEM_CONNECTION = 2 };

enum {
  /* What is missing could be made by an earlier task, so the host suggests `delay_validation`. */
  WEIR_PROBLEM_MAY_APPEAR_LATER = 1,
  /* Not a fault: the package delays this check. Pass it on, and the host drops it. */
  WEIR_PROBLEM_DELAYED = 2,
  /* The reply was lost, so the work may have been committed all the same. It is never retried. */
  WEIR_PROBLEM_IN_DOUBT = 4
};

typedef struct weir_problem {
  uint64_t size;
  weir_str message;       /* what is wrong */
  weir_str hint;          /* what to try; may be empty */
  const weir_node* where; /* NULL: at the task */
  uint32_t kind;
  uint32_t flags;
} weir_problem;

/* Supplied by the caller of anything that can fail. `set` copies the problem. */
typedef struct weir_report {
  void* self;
  void (*set)(void* self, const weir_problem* problem);
} weir_report;

/* Receives text that the callee lends. */
typedef struct weir_text_sink {
  void* self;
  void (*put)(void* self, weir_str text);
} weir_text_sink;

#endif
