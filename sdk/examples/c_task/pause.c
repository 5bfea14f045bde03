/* A task in plain C, with a setting, an error and a cancel. */
#include <weir/abi/host.h>

#include <stdlib.h>
#include <string.h>
#include <threads.h>

#define TEXT(literal) {literal, sizeof(literal) - 1}

static const weir_host* host;

static weir_status fail(const weir_report* report, const char* message) {
  const weir_problem problem = {.size = sizeof problem, .message = {message, strlen(message)}};
  report->set(report->self, &problem);
  return WEIR_FAILED;
}

static void keep_milliseconds(void* target, const weir_value* value) {
  for (size_t i = 0; i < sizeof(int64_t); ++i) ((uint8_t*)target)[i] = value->fixed[i];
}

/* An instance is the number of milliseconds to wait. */
static weir_status create(const weir_extension* self, weir_context* context, const weir_node* given,
                          void** instance, const weir_report* report) {
  (void)self;
  const weir_settings_table* settings = host->table((weir_str)TEXT(WEIR_SETTINGS_TABLE));
  const weir_context_table* contexts = host->table((weir_str)TEXT(WEIR_CONTEXT_TABLE));
  int64_t milliseconds = 0;
  const weir_value_sink sink = {&milliseconds, keep_milliseconds};
  /* On load, a ${{ }} has no value yet. */
  if (contexts->stage(context) != WEIR_STAGE_LOAD &&
      settings->value(context, settings->find(given, (weir_str)TEXT("length")), &sink, report) != WEIR_OK)
    return WEIR_FAILED;
  *instance = malloc(sizeof milliseconds);
  if (*instance == NULL) return fail(report, "there is no memory left");
  *(int64_t*)*instance = milliseconds;
  return WEIR_OK;
}

static weir_status run(void* instance, weir_context* context, const weir_report* report) {
  const weir_context_table* contexts = host->table((weir_str)TEXT(WEIR_CONTEXT_TABLE));
  const int64_t step = 10;
  for (int64_t left = *(int64_t*)instance; left > 0; left -= step) {
    if (contexts->cancelled(context)) return fail(report, "cancelled");
    thrd_sleep(&(struct timespec){.tv_nsec = step * 1000000}, NULL);
  }
  contexts->log(context, WEIR_LOG_INFO, (weir_str)TEXT("rested"));
  return WEIR_OK;
}

static const void* table(const weir_extension* self, weir_str id) {
  static const weir_task_table task = {sizeof task, run};
  (void)self;
  return id.size == strlen(WEIR_TASK_TABLE) && memcmp(id.data, WEIR_TASK_TABLE, id.size) == 0 ? &task : NULL;
}

WEIR_EXPORT const weir_plugin* weir_plugin_entry(const weir_host* given) {
  static const weir_property length = {.size = sizeof length,
                                       .name = TEXT("length"),
                                       .description = TEXT("How long to wait."),
                                       .holds = WEIR_HOLDS_DURATION,
                                       .shapes = WEIR_SHAPE_ONE,
                                       .flags = WEIR_PROPERTY_REQUIRED};
  static const weir_property* const properties[] = {&length};
  static const weir_extension task = {.size = sizeof task,
                                      .kind = TEXT("task"),
                                      .type = TEXT("pause"),
                                      .summary = TEXT("Waits."),
                                      .properties = properties,
                                      .property_count = 1,
                                      .transactions = WEIR_NO_SIDE_EFFECTS,
                                      .table = table,
                                      .create = create,
                                      .destroy = free};
  static const weir_extension* const extensions[] = {&task};
  static const weir_plugin plugin = {sizeof plugin, WEIR_ABI_VERSION, TEXT("pause"),
                                     TEXT("1.0.0"), extensions,       1};
  host = given;
  return &plugin;
}
