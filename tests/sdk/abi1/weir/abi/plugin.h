/* How a library tells weir what it provides, and the tables of the simplest kinds of extension. */
#ifndef WEIR_ABI_PLUGIN_H
#define WEIR_ABI_PLUGIN_H

#include <weir/abi/data.h>

/* What a property holds. The host checks it on load, so a plugin never meets a malformed one. */
enum {
  WEIR_HOLDS_TEXT = 0,
  WEIR_HOLDS_BOOL = 1,
  WEIR_HOLDS_INTEGER = 2,
  WEIR_HOLDS_PATH = 3,             /* read as an absolute path; relative ones start at the package */
  WEIR_HOLDS_TYPE = 4,             /* such as decimal(10,2); read as a NULL of that type */
  WEIR_HOLDS_VALUE = 5,            /* a literal, typed by its spelling */
  WEIR_HOLDS_EXPRESSION = 6,       /* over variables; evaluated each time that it is read */
  WEIR_HOLDS_ROW_EXPRESSION = 7,   /* over columns; see weir.expressions/1 */
  WEIR_HOLDS_SQL = 8,              /* its ${{ }} never become text; see weir_settings.pieces */
  WEIR_HOLDS_CONNECTION = 9,       /* the name of one of the package's connections */
  WEIR_HOLDS_TASKS = 10,           /* makes the type a container */
  WEIR_HOLDS_EXTENSIONS = 11,      /* a list of {name, type, ...} of `extension_kind` */
  WEIR_HOLDS_NAMED_EXTENSION = 12, /* stands for one key, which is a type of `extension_kind` */
  WEIR_HOLDS_DURATION = 13,        /* such as 90s or 1h30m; read as an int64 of milliseconds */
  WEIR_HOLDS_VARIABLE = 14,        /* the name of a variable that the task sets */
  WEIR_HOLDS_SETTINGS = 15,        /* a map of the keys in `shared` */
  WEIR_HOLDS_ROWS = 16,            /* the name of a variable of type rows; read as its value */
  WEIR_HOLDS_ROW_SQL = 17          /* SQL whose parameters are row expressions, and are NULL in its pieces */
};

/* The shapes that a property accepts. Where it accepts a list, one value is a list of one. */
enum { WEIR_SHAPE_ONE = 1, WEIR_SHAPE_LIST = 2, WEIR_SHAPE_MAP = 4 };

enum {
  WEIR_PROPERTY_REQUIRED = 1,
  WEIR_PROPERTY_SECRET = 2,    /* the host masks its value, which may be {from_env} or {from_file} */
  WEIR_PROPERTY_FIXED = 4,     /* needed on load, so it may hold no ${{ }} */
  WEIR_PROPERTY_SHORTHAND = 8, /* the map that it belongs to may be given as this property's value alone */
  WEIR_PROPERTY_KEYS_ASSIGNED = 16, /* the keys of this map are variables that the task sets */
  WEIR_PROPERTY_KEYS_DECLARED = 32, /* and those that are not in scope become the task's own */
  WEIR_PROPERTY_RECORDS = 64,       /* an entry of this list may be a map of values */
  WEIR_PROPERTY_CONDITION = 128,    /* an expression that must give a bool, and not NULL */
  WEIR_PROPERTY_GIVEN_ROWS = 256,   /* the variable that it names is given rows */
  WEIR_PROPERTY_SHOWS_NULLS =
      512 /* text for people, where a ${{ }} that is NULL is spelt out and is no fault */
};

typedef struct weir_property {
  uint64_t size;
  weir_str name;
  weir_str description;
  weir_str fallback; /* the default, as a user would write it; data is NULL for none */
  weir_str choices;  /* the allowed values, separated by spaces; empty for any */
  weir_str extension_kind;
  const struct weir_property* const* shared; /* keys that each of the extensions has too */
  uint64_t shared_count;
  uint32_t holds;
  uint32_t shapes;
  uint64_t flags;
} weir_property;

/* A type's transaction support. */
enum {
  WEIR_NOT_TRANSACTIONAL = 0, /* refused inside a transaction */
  WEIR_NO_SIDE_EFFECTS = 1,
  WEIR_TRANSACTIONAL = 2, /* a task works through enlisted resources; a connector commits locally */
  WEIR_TWO_PHASE = 3      /* a resource or connector that can prepare */
};

enum {
  /* A task that takes effect whole or not at all: outside a transaction, the host gives each run of
   * it a private one, which flushes nothing and commits its databases one after another. */
  WEIR_EXTENSION_ATOMIC = 1,
  /* A connector whose transaction locks the whole database against other sessions. */
  WEIR_EXTENSION_ONE_WRITER = 2,
  /* A function that uses an argument only where those before it are NULL. Its other faults do not count. */
  WEIR_EXTENSION_FALLS_BACK = 4,
  /* A connector whose columns take values of any type, so that a bulk write is not converted for it. */
  WEIR_EXTENSION_LOOSE_TYPES = 8,
  /* A two-phase connector that is better left to commit last, unprepared, if no other must. */
  WEIR_EXTENSION_COMMITS_LAST = 16,
  /* A task that always has transaction: required. */
  WEIR_EXTENSION_NEEDS_TRANSACTION = 32
};

/* One type, declared once. The struct and its tables live for ever and may be used on any thread. */
typedef struct weir_extension {
  uint64_t size;
  weir_str kind; /* "task", "component", "connector", ...; a plugin may invent kinds */
  weir_str type;
  weir_str summary;
  const weir_property* const* properties;
  uint64_t property_count;
  uint32_t transactions;
  uint32_t flags;

  /* The table with this id, such as "weir.task/1", or NULL. Its calls take an instance. */
  const void* (*table)(const struct weir_extension* self, weir_str id);

  /* Makes an instance from `settings` (NULL for a kind that has none), with the values of this
   * moment. It must not touch the outside world. */
  weir_status (*create)(const struct weir_extension* self, weir_context* context, const weir_node* settings,
                        void** instance, const weir_report* report);
  void (*destroy)(void* instance);

  /* Checks the structure, once, on load, when settings that hold ${{ }} have no value. May be NULL. */
  weir_status (*check)(void* instance, weir_context* context, const weir_report* report);

  /* Checks the outside world and changes nothing: before the run unless that is delayed, and again
   * just before the instance is used. NULL declares that the type has nothing to validate. */
  weir_status (*validate)(void* instance, weir_context* context, const weir_report* report);
} weir_extension;

typedef struct weir_plugin {
  uint64_t size;
  uint64_t abi_version; /* these two members stay first in every version */
  weir_str name;
  weir_str version;
  const weir_extension* const* extensions;
  uint64_t extension_count;
} weir_plugin;

typedef struct weir_host {
  uint64_t size;
  uint64_t abi_version;
  const void* (*table)(weir_str id); /* NULL if the host has none with this id; any thread */
} weir_host;

/* The one symbol that a plugin exports. `host` lives for ever, and the library is never unloaded.
 * It only declares: a build tool calls it too, with a host that has no tables. NULL is a failure. */
#define WEIR_ENTRY_NAME "weir_plugin_entry"
typedef const weir_plugin* weir_entry(const weir_host* host);

#if defined(_WIN32)
#define WEIR_EXPORT __declspec(dllexport)
#else
#define WEIR_EXPORT __attribute__((visibility("default")))
#endif

/* Kind "task". An instance is created, validated, run once and destroyed. */
#define WEIR_TASK_TABLE "weir.task/1"
typedef struct weir_task_table {
  uint64_t size;
  weir_status (*run)(void* instance, weir_context* context, const weir_report* report);
} weir_task_table;

/* Kind "enumerator": the items of a loop. */
#define WEIR_ENUMERATOR_TABLE "weir.enumerator/1"
typedef struct weir_enumerator_table {
  uint64_t size;
  /* Optional: strings. Called on load. If items have columns, it is asked for the type of this one. */
  weir_status (*item_type)(void* instance, weir_context* context, weir_str column, weir_type* type,
                           const weir_report* report);
  /* Gives every item, before the first pass. A WEIR_ROWS value stands for an item for each of its rows. */
  weir_status (*list)(void* instance, weir_context* context, const weir_value_sink* items,
                      const weir_report* report);
} weir_enumerator_table;

#endif
