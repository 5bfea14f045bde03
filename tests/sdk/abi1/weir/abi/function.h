/* What extends the expression language. */
#ifndef WEIR_ABI_FUNCTION_H
#define WEIR_ABI_FUNCTION_H

#include <weir/abi/plugin.h>

enum {
  /* Within a batch, equal arguments give equal results, so the host may compute one row for all. */
  WEIR_CALL_REPEATABLE = 1,
  /* An argument is NULL in the rows where it has a fault, and those faults do not count. */
  WEIR_CALL_FORGIVES = 2
};

/* One place in one expression where a function is called. */
typedef struct weir_call_site {
  uint64_t size;
  weir_context* context; /* the package's; it outlives the instance */
  uint64_t count;
  /* The function may change these, and the host then casts the arguments. */
  weir_type* arguments;
  /* For each argument, its value if it is written as a literal, or else NULL. */
  const weir_value* const* literals;
  /* The function sets these two. The type must not depend on any argument's value. */
  weir_type result;
  uint64_t flags;
} weir_call_site;

/* Kind "function"; its type is its name in capitals. An instance serves one call site. */
#define WEIR_FUNCTION_TABLE "weir.function/1"
typedef struct weir_function_table {
  uint64_t size;
  /* Checks the arguments. Many calls may follow, so it reads no clock and nothing else that changes. */
  weir_status (*bind)(void* instance, weir_call_site* site, const weir_report* report);
  /* `arguments` is a batch. The column in `result` may point into it, and lasts until the next call.
   * It may hold rows of a branch that is not taken, so a bad value is a fault and never a failure. */
  weir_status (*call)(void* instance, const struct ArrowArray* arguments, const struct ArrowArray** result,
                      const weir_fault_sink* faults, const weir_report* report);
} weir_function_table;

/* Kind "collation": an order of strings. Only identical strings are equal in it, so that it agrees
 * with ==, with joins and with grouping. Each result lasts until the next call, and is NULL in the rows
 * where a string is. */
#define WEIR_COLLATION_TABLE "weir.collation/1"
typedef struct weir_collation_table {
  uint64_t size;
  /* Takes two string columns, and gives an int8 column: -1 where the left comes first, 0, or 1. */
  weir_status (*compare)(void* instance, const struct ArrowArray* left, const struct ArrowArray* right,
                         const struct ArrowArray** order, const weir_report* report);
  /* Gives a bytes column whose values, compared as unsigned bytes, are in the order of the strings. */
  weir_status (*sort_keys)(void* instance, const struct ArrowArray* strings, const struct ArrowArray** keys,
                           const weir_report* report);
} weir_collation_table;

#endif
