// weir eval and weir plugins.
#include <weir/kit/print.hpp>

#include "core/cli/commands.hpp"
#include "core/runtime/execution.hpp"

#include <cstdio>

namespace weir::core {

std::string padded(std::string_view text, size_t width) {
  return std::string(text).append(width - std::min(text.size(), width - 1), ' ');
}

void print_result(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw Error("cannot write to standard output");
  }
}

std::string option_name(const weir_property& property) {
  std::string name = format("--{}", from_abi(property.name));
  std::ranges::replace(name, '_', '-');
  return name;
}

uint32_t eval_command(const std::string& expression, const LoadRequest& request) {
  Execution execution(request, 1);
  if (!execution.is_sound()) return WEIR_REFUSED;
  const auto program = compile(execution.own_context(), parse_expression(expression));
  try {
    const Value value = program->evaluate();
    const bool is_bool = value.type().id == WEIR_BOOL && !value.is_null();
    print_result((is_bool ? (value.as<bool>() ? "True" : "False") : kit::to_text(value)) + "\n");
    return WEIR_SUCCEEDED;
  } catch (const Error& error) {
    log(diagnose(error));
    return WEIR_RUN_FAILED;
  }
}

uint32_t plugins_command() {
  uint32_t exit_code = WEIR_SUCCEEDED;
  for (const Registry::Library& library : registry().load_all()) {
    if (library.fault) {
      const Document file{library.path, "", {}};
      log(diagnose(*library.fault, {&file}));
      exit_code = WEIR_REFUSED;
      continue;
    }
    std::string text = format("{} {}  {}\n", from_abi(library.plugin->name),
                              from_abi(library.plugin->version), library.path);
    for (const weir_extension* extension : library.extensions()) {
      text += format("  {}{}{}\n", padded(from_abi(extension->kind), 12),
                     padded(from_abi(extension->type), 23), from_abi(extension->summary));
    }
    print_result(text);
  }
  return exit_code;
}

}  // namespace weir::core
