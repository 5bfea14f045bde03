/* An execution's data taps. They are the shared instance of kind "taps" and type "data_flow". */
#ifndef WEIR_ABI_TAPS_H
#define WEIR_ABI_TAPS_H

#include <weir/abi/engine.h>

typedef struct weir_tap {
  uint64_t size;
  weir_str id; /* the caller's own name for it */
  weir_str task;
  weir_str output;
  weir_str file;     /* absolute; from `list`, the one that it is writing */
  weir_str filter;   /* a row expression; may be empty */
  uint64_t max_rows; /* UINT64_MAX for all */
  uint64_t rows;     /* from `list`: how many it has written, and why it has stopped */
  weir_str problem;
} weir_tap;

typedef struct weir_tap_sink {
  void* self;
  void (*put)(void* self, const weir_tap* tap);
} weir_tap_sink;

/* Any thread, before the run or during it. */
#define WEIR_TAPS_TABLE "weir.taps/1"
typedef struct weir_taps_table {
  uint64_t size;
  /* Fails if the package has no such output, or the filter or the file will not do. Changes nothing. */
  weir_status (*check)(weir_execution* execution, const weir_tap* tap, const weir_report* report);
  /* Checks it and makes its file. A flow that is running writes to it from its next rows on. */
  weir_status (*add)(void* instance, weir_execution* execution, const weir_tap* tap,
                     const weir_report* report);
  void (*list)(void* instance, const weir_tap_sink* sink);
} weir_taps_table;

#endif
