#include "core/runtime/host_tables.hpp"

#include <weir/abi/transaction.h>
#include <weir/kit/print.hpp>

#include "core/checkpoint/step.hpp"
#include "core/expression/typing.hpp"
#include "core/output/secrets.hpp"
#include "core/runtime/calls.hpp"
#include "core/runtime/execution.hpp"
#include "core/runtime/pass.hpp"
#include "core/transaction/transaction.hpp"

namespace weir::core {

namespace {

const weir_node* find_setting(const weir_node* settings, weir_str name) {
  for (const weir_node& child : settings->children) {
    // A named extension stands under its own key, not its property's.
    if (child.property != nullptr && from_abi(child.property->name) == from_abi(name)) return &child;
  }
  return nullptr;
}

void give_pieces(const TaskContext& context, const Template& parts, bool are_kept, bool is_for_rows,
                 const weir_piece_sink& sink) {
  const auto put = [&sink](uint64_t kind, const Value& value) {
    const weir_piece piece{kind, value.abi()};
    sink.put(sink.self, &piece);
  };
  for (const TemplatePart& part : parts) {
    put(WEIR_PIECE_TEXT, Value::of_text(part.text));
    if (!part.expression) continue;
    const Value value = is_for_rows && !part.is_identifier
                            ? Value()
                            : evaluate_for_database(context, *part.expression, are_kept);
    if (!part.is_identifier) {
      put(WEIR_PIECE_PARAMETER, value);
    } else if (value.is_null()) {
      throw Error("IDENTIFIER was given NULL").hint("give it a name").may_appear_later();
    } else {
      put(WEIR_PIECE_IDENTIFIER, Value::of_text(kit::to_text(value)));
    }
  }
}

constexpr weir_settings_table settings_table{
    .size = sizeof settings_table,
    .find = find_setting,
    .count = [](const weir_node* node) -> uint64_t { return node->children.size(); },
    .at = [](const weir_node* node,
             uint64_t index) { return index < node->children.size() ? &node->children[index] : nullptr; },
    .key = [](const weir_node* node) { return to_abi(node->key); },
    .source = [](const weir_node* node) { return to_abi(node->text); },
    .is_constant = [](const weir_node* node) -> int32_t { return node->is_constant ? 1 : 0; },
    .extension = [](const weir_node* node) { return node->extension; },
    .value =
        [](weir_context* context, const weir_node* node, const weir_value_sink* sink,
           const weir_report* report) {
          return guard(report, [&] {
            const Value value = value_of(*context, *node);
            const weir_value lent = value.abi();
            sink->put(sink->self, &lent);
          });
        },
    .pieces =
        [](weir_context* context, const weir_node* node, const weir_str* text, const weir_piece_sink* sink,
           const weir_report* report) {
          return guard(report, [&] {
            try {
              const bool is_for_rows =
                  node->property != nullptr && node->property->holds == WEIR_HOLDS_ROW_SQL;
              if (text == nullptr && node->parts)
                return give_pieces(*context, *node->parts, true, is_for_rows, *sink);
              give_pieces(*context, parse_template(text == nullptr ? node->text : from_abi(*text), true),
                          false, is_for_rows, *sink);
            } catch (Error& error) {
              throw error.at(node);
            }
          });
        }};

Task& task_being_loaded(const TaskContext& context) {
  if (context.stage != WEIR_STAGE_LOAD) throw Error("variables and ports are declared on load");
  return *context.task.package->tasks[context.task.index];
}

void declare_variable(const TaskContext& context, std::string_view name, Type type) {
  Task& task = task_being_loaded(context);
  const std::optional<Frame::Found> namesake = Frame::find(context.variables, name);
  task.child_variables.add({.name = std::string(name),
                            .value = Value(namesake ? namesake->slot.value.type() : type),
                            .has_value = false,
                            .keeps_given = !namesake && type.id == WEIR_STRING});
}

constexpr weir_context_table context_table{
    .size = sizeof context_table,
    .stage = [](weir_context* context) { return context->stage; },
    .task_path = [](weir_context* context) { return to_abi(context->task.path); },
    .execution_id = [](weir_context* context) { return to_abi(context->execution.id); },
    .state_folder = [](weir_context* context) { return to_abi(context->execution.state_folder); },
    .log = [](weir_context* context, uint32_t level,
              weir_str message) { context->log(level, from_abi(message)); },
    .complain = [](weir_context* context,
                   const weir_problem* problem) { context->complain(Error::from(*problem)); },
    .cancelled = [](weir_context* context) -> int32_t { return context->is_cancelled() ? 1 : 0; },
    .count =
        [](weir_context* context, weir_str counter, uint64_t amount) {
          const std::scoped_lock lock(context->execution.mutex);
          add_to(context->counters, from_abi(counter), amount);
          add_to(context->task.result.counters, from_abi(counter), amount);
        },
    .receive =
        [](weir_context* context, const weir_text_sink* sink) {
          const std::scoped_lock lock(context->execution.mutex);
          std::vector<std::string>& messages = context->task.result.messages;
          if (messages.empty()) return;
          sink->put(sink->self, to_abi(messages.front()));
          messages.erase(messages.begin());
        },
    .declare_variable =
        [](weir_context* context, weir_str name, weir_type type, const weir_report* report) {
          return guard(report, [&] { declare_variable(*context, from_abi(name), type); });
        },
    .declare_port =
        [](weir_context* context, const weir_port* port) {
          context->attempt([&] { task_being_loaded(*context).ports.push_back(Port::from(*port)); });
        },
    .set_variable =
        [](weir_context* context, const weir_binding* variable, const weir_report* report) {
          return guard(report,
                       [&] { set_variable(*context, from_abi(variable->name), Value(variable->value)); });
        },
    .run_children =
        [](weir_context* context, const weir_binding* variables, uint64_t count, uint32_t flags,
           uint32_t* result, const weir_report* report) {
          return guard(report, [&] { *result = run_children(*context, {variables, count}, flags); });
        },
    .in_parallel =
        [](weir_context* context, uint64_t most, void (*work)(void*), void* self) {
          Workers& workers = context->execution.workers;
          Workers::Team team(workers, [=] { work(self); });
          team.offer((most == 0 ? workers.slots() : most) - 1);
          team.work_and_wait();
        },
    .shared =
        [](weir_context* context, weir_str kind, weir_str type, const weir_extension** extension,
           void** instance, const weir_report* report) {
          return guard(report, [&] {
            const Instance* found = context->execution.shared(from_abi(kind), from_abi(type));
            *extension = found == nullptr ? nullptr : &found->extension();
            *instance = found == nullptr ? nullptr : found->get();
          });
        },
    .package_folder =
        [](weir_context* context) { return to_abi(context->task.package->file->document.folder); },
    .timezone = [](weir_context* context) { return to_abi(context->task.package->timezone); },
    .collation = [](weir_context* context) { return to_abi(context->task.package->collation); },
    .begin_waiting = [](weir_context* context) { context->execution.workers.begin_waiting(); },
    .end_waiting = [](weir_context* context) { context->execution.workers.end_waiting(); },
    .progress =
        [](weir_context* context, uint64_t done, uint64_t total) {
          const std::scoped_lock lock(context->execution.mutex);
          context->task.result.done = done;
          context->task.result.total = total;
        },
    .add_rows =
        [](weir_context* context, uint64_t rows) {
          const std::scoped_lock lock(context->execution.mutex);
          context->task.result.rows += rows;
        },
    .mask = [](weir_context* /*context*/, weir_str text,
               const weir_text_sink* sink) { sink->put(sink->self, to_abi(mask(from_abi(text)))); },
    .assign = [](weir_context* context, const weir_node* map,
                 const weir_report* report) { return guard(report, [&] { assign(*context, *map); }); },
    .call_package =
        [](weir_context* context, const weir_node* path, const weir_node* parameters,
           const weir_report* report) {
          return guard(report, [&] { call_package(*context, *path, parameters); });
        },
    .is_resuming = [](weir_context* context) -> int32_t {
      return context->step != nullptr && context->step->was_begun() ? 1 : 0;
    },
    .has_failed = [](weir_context* context) -> int32_t { return context->failed ? 1 : 0; },
    .note_session_setting = [](weir_context* context,
                               int32_t nothing_else) { RunStep::note_setting(*context, nothing_else != 0); },
    .enter =
        [](weir_context* context, weir_str part, weir_str step) {
          context->execution.spans.enter(context->task.path, from_abi(part), from_abi(step));
        },
    .leave = [](weir_context* context, uint64_t rows) { context->execution.spans.leave(rows); }};

const Ast& parameter_in(const YamlNode& sql, uint64_t number) {
  for (size_t i = 0; sql.parts && i < sql.parts->size(); ++i) {
    const TemplatePart& part = (*sql.parts)[i];
    if (part.expression && !part.is_identifier && number-- == 0) return *part.expression;
  }
  throw Error("the SQL has no such parameter");
}

constexpr weir_expressions_table expressions_table{
    .size = sizeof expressions_table,
    .compile =
        [](weir_context* context, const weir_node* node, const weir_schema* columns, weir_program** program,
           const weir_report* report) {
          return guard(report, [&] {
            try {
              if (!node->parts) throw Error("'{}' is not an expression", node->key);
              *program =
                  compile(*context, node->parts->front().expression.value(), from_abi(*columns)).release();
            } catch (Error& error) {
              throw error.at(node);
            }
          });
        },
    .compile_cast =
        [](const weir_schema* columns, uint64_t column, weir_type to, weir_program** program,
           const weir_report* report) {
          return guard(report, [&] { *program = new weir_program(from_abi(*columns), column, to); });
        },
    .common_type = [](weir_type left, weir_type right, weir_type* common) -> int32_t {
      const std::optional<Type> found = common_type(left, right);
      *common = found.value_or(Type());
      return found ? 1 : 0;
    },
    .result_type = [](const weir_program* program) -> weir_type { return program->type(); },
    .evaluate =
        [](weir_program* program, const ArrowArray* batch, const ArrowArray** result,
           const weir_fault_sink* sink, const weir_report* report) {
          return guard(report, [&] {
            Faults faults;
            *result = program->evaluate(batch, faults).array();
            pass_on(faults, sink);
          });
        },
    .destroy = [](weir_program* program) { delete program; },
    .compile_parameter =
        [](weir_context* context, const weir_node* node, uint64_t parameter, const weir_schema* columns,
           weir_program** program, const weir_report* report) {
          return guard(report, [&] {
            try {
              *program = compile(*context, parameter_in(*node, parameter), from_abi(*columns)).release();
            } catch (Error& error) {
              throw error.at(node);
            }
          });
        }};

constexpr weir_transactions_table transactions_table{
    .size = sizeof transactions_table,
    .lease =
        [](weir_context* context, const weir_node* name, uint32_t use, weir_lease** lease,
           const weir_extension** connector, const weir_report* report) {
          return guard(report, [&] {
            *lease = context->execution.sessions.lease(*context, *name, use).release();
            *connector = &(*lease)->session->connector();
          });
        },
    .lock =
        [](weir_lease* lease) {
          lease->session->lock(lease->context);
          return lease->session->handle();
        },
    .unlock = [](weir_lease* lease) { lease->session->unlock(); },
    .release = [](weir_lease* lease) { Sessions::release(std::unique_ptr<weir_lease>(lease)); },
    .has_session_on = [](weir_context* context, weir_str path) -> int32_t {
      return context->execution.sessions.has_session_on(from_abi(path)) ? 1 : 0;
    },
    .in_transaction = [](weir_context* context) -> int32_t {
      return context->transaction != nullptr && context->transaction->is_durable() ? 1 : 0;
    },
    .enlist =
        [](weir_context* context, weir_str resource, const weir_transaction_sink* sink,
           const weir_report* report) {
          return guard(report, [&] {
            if (context->transaction == nullptr || context->stage != WEIR_STAGE_RUN) {
              throw Error("the task has no transaction for '{}' to join", from_abi(resource))
                  .hint("its plugin should declare it atomic, and change nothing while validating");
            }
            context->transaction->enlist(*context->execution.shared("resource", from_abi(resource)), *sink);
          });
        },
    .outcome =
        [](weir_context* context, weir_str decider, weir_str id, uint32_t* outcome,
           const weir_report* report) {
          return guard(report, [&] {
            *outcome = context->execution.sessions.outcome(*context, from_abi(decider), from_abi(id));
          });
        },
    .note_change =
        [](weir_lease* lease, uint32_t change, weir_str table, const weir_report* report) {
          return guard(report, [&] { Sessions::note_change(*lease, change, from_abi(table)); });
        },
    .apart =
        [](weir_context* context) {
          if (!context->apart) context->apart = std::make_shared<PartApart>(*context);
          return &context->apart->context;
        },
    .keep_apart =
        [](weir_context* context) {
          if (context->apart) context->apart->is_kept = true;
        },
    .identity =
        [](weir_lease* lease, const weir_text_sink* sink) {
          sink->put(sink->self, to_abi(lease->session->target()->identity));
        }};

const void* find_table(weir_str given) {
  const std::string_view id = from_abi(given);
  if (id == WEIR_SETTINGS_TABLE) return &settings_table;
  if (id == WEIR_CONTEXT_TABLE) return &context_table;
  if (id == WEIR_EXPRESSIONS_TABLE) return &expressions_table;
  if (id == WEIR_TRANSACTIONS_TABLE) return &transactions_table;
  return id == WEIR_ENGINE_TABLE ? &engine_table : nullptr;
}

}  // namespace

const weir_host host{sizeof host, WEIR_ABI_VERSION, find_table};

Registry& registry() {
  static Registry instance(Registry::standard_folders(), host);
  return instance;
}

}  // namespace weir::core
