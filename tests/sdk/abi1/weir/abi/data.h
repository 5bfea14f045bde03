/* Types, single values and batches of rows. */
#ifndef WEIR_ABI_DATA_H
#define WEIR_ABI_DATA_H

#include <weir/abi/base.h>

/* The Apache Arrow C Data Interface. The guard lets other projects' copies coexist with this one. */
#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

struct ArrowSchema {
  const char* format;
  const char* name;
  const char* metadata;
  int64_t flags;
  int64_t n_children;
  struct ArrowSchema** children;
  struct ArrowSchema* dictionary;
  void (*release)(struct ArrowSchema*);
  void* private_data;
};

struct ArrowArray {
  int64_t length;
  int64_t null_count;
  int64_t offset;
  int64_t n_buffers;
  int64_t n_children;
  const void** buffers;
  struct ArrowArray** children;
  struct ArrowArray* dictionary;
  void (*release)(struct ArrowArray*);
  void* private_data;
};

#endif

/* A batch is an Arrow struct array with a child for each column. Every array has offset 0, and its
 * values are aligned to their own width.
 *
 * Batches are lent like any other argument, so that a worker can refill the same memory while it is
 * still in the cache: the callee never calls `release`, and copies the rows that it keeps. To hand
 * one to an Arrow library for the length of a call, copy the structs with a `release` that frees
 * nothing. Each type has exactly one Arrow format, given here. */
enum {
  WEIR_BOOL = 1,         /* b */
  WEIR_INT8 = 2,         /* c */
  WEIR_INT16 = 3,        /* s */
  WEIR_INT32 = 4,        /* i */
  WEIR_INT64 = 5,        /* l */
  WEIR_UINT8 = 6,        /* C */
  WEIR_UINT16 = 7,       /* S */
  WEIR_UINT32 = 8,       /* I */
  WEIR_UINT64 = 9,       /* L */
  WEIR_FLOAT32 = 10,     /* f */
  WEIR_FLOAT64 = 11,     /* g */
  WEIR_DECIMAL = 12,     /* d:precision,scale */
  WEIR_DATE = 13,        /* tdD */
  WEIR_TIME = 14,        /* ttn */
  WEIR_TIMESTAMP = 15,   /* tsu: */
  WEIR_TIMESTAMP7 = 16,  /* l, counting 100 ns ticks from 1970 */
  WEIR_TIMESTAMPTZ = 17, /* tsu:UTC */
  WEIR_UUID = 18,        /* w:16 */
  WEIR_STRING = 19,      /* vu */
  WEIR_BYTES = 20,       /* vz */
  /* Only a variable holds this. Its text is a uint64 count of columns, a cell with each one's name, and the
   * cells of row after row. A cell is a weir_type, a uint64 size that is all ones for NULL, and the bytes. */
  WEIR_ROWS = 21
};

typedef struct weir_type {
  uint16_t id;
  uint8_t precision; /* decimal */
  uint8_t scale;     /* decimal */
  uint32_t length;   /* string: the most characters it may hold; 0 for any number */
} weir_type;

typedef struct weir_value {
  weir_type type;
  uint64_t is_null;
  uint8_t fixed[16]; /* as in a column's buffer; a bool is one byte, 0 or 1 */
  weir_str text;     /* string and bytes */
} weir_value;

typedef struct weir_value_sink {
  void* self;
  void (*put)(void* self, const weir_value* value);
} weir_value_sink;

typedef struct weir_field {
  weir_str name;
  weir_type type;
} weir_field;

typedef struct weir_schema {
  const weir_field* fields;
  uint64_t count;
} weir_schema;

typedef struct weir_schema_sink {
  void* self;
  void (*put)(void* self, const weir_schema* schema);
} weir_schema_sink;

/* A bad row is data: the callee names it here, in any order, and carries on. An error leaves the
 * row's value NULL; a truncation leaves it cut. */
enum { WEIR_FAULT_ERROR = 0, WEIR_FAULT_TRUNCATION = 1 };

typedef struct weir_fault_sink {
  void* self;
  void (*put)(void* self, uint64_t row, uint32_t kind, weir_str message);
} weir_fault_sink;

#endif
