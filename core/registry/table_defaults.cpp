#include "core/registry/table_defaults.hpp"

#include <weir/abi/component.h>
#include <weir/abi/engine.h>
#include <weir/abi/function.h>
#include <weir/abi/sql.h>
#include <weir/abi/transaction.h>
#include <weir/error.hpp>

#include <tuple>

namespace weir::core {

namespace {

constexpr auto nothing_to_do = [](auto... /*arguments*/) -> weir_status { return WEIR_OK; };

// Where doing nothing would lose rows.
constexpr auto not_offered = [](auto... arguments) -> weir_status {
  return guard(std::get<sizeof...(arguments) - 1>(std::tuple(arguments...)), [] {
    throw Error("its plugin lacks a function that this needs").hint("report this to the plugin's author");
  });
};

void fill(auto& /*table without optional functions*/) {}

void fill(weir_enumerator_table& table) {
  table.item_type = [](void*, weir_context*, weir_str, weir_type* type, const weir_report*) -> weir_status {
    *type = {WEIR_STRING, 0, 0, 0};
    return WEIR_OK;
  };
}

void fill(weir_component_table& table) {
  table.open = table.finish = table.publish = nothing_to_do;
  table.flush = nothing_to_do;
  table.claim = not_offered;
  table.produce = not_offered;
  table.process = not_offered;
}

void fill(weir_connector_table& table) {
  table.is_file = [](void*, weir_str) { return 0; };
  table.open_identity = [](void*, weir_context*, weir_str, void** session,
                           const weir_report*) -> weir_status {
    *session = nullptr;
    return WEIR_OK;
  };
}

void fill(weir_sql_table& table) { table.try_execute = not_offered; }

void fill(weir_observer_table& table) {
  table.end = nothing_to_do;
  table.enter = [](void*, weir_str, weir_str, weir_str) {};
  table.leave = [](void*, uint64_t) {};
}

template <class Table>
TableDefaults defaults_of(std::string_view kind, std::string_view id, bool is_optional = false) {
  static Table table{};
  table.size = sizeof table;
  fill(table);
  return {kind, id, &table, sizeof table, is_optional};
}

}  // namespace

std::span<const TableDefaults> table_defaults() {
  static const std::array all{defaults_of<weir_task_table>("task", WEIR_TASK_TABLE),
                              defaults_of<weir_enumerator_table>("enumerator", WEIR_ENUMERATOR_TABLE),
                              defaults_of<weir_function_table>("function", WEIR_FUNCTION_TABLE),
                              defaults_of<weir_collation_table>("collation", WEIR_COLLATION_TABLE),
                              defaults_of<weir_component_table>("component", WEIR_COMPONENT_TABLE),
                              defaults_of<weir_connector_table>("connector", WEIR_CONNECTOR_TABLE),
                              defaults_of<weir_sql_table>("connector", WEIR_SQL_TABLE, true),
                              defaults_of<weir_resource_table>("resource", WEIR_RESOURCE_TABLE),
                              defaults_of<weir_command_table>("command", WEIR_COMMAND_TABLE),
                              defaults_of<weir_observer_table>("observer", WEIR_OBSERVER_TABLE),
                              defaults_of<weir_observer_table>("recorder", WEIR_OBSERVER_TABLE)};
  return all;
}

}  // namespace weir::core
