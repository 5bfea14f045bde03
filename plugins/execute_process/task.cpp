#include <weir/files.hpp>
#include <weir/kit/os.hpp>
#include <weir/kit/process.hpp>
#include <weir/kit/utf8.hpp>
#include <weir/plugin.hpp>

#include "output.hpp"

namespace execute_process {
namespace {

namespace kit = weir::kit;
using weir::Error;

void require_no_nul(const std::string& text, weir::Node node) {
  if (!text.contains('\0')) return;
  throw Error("the value has a NUL character, at which the program would see it end")
      .at(node)
      .hint("pass it in 'stdin'");
}

// A backslash is special only in a run that ends at a quote.
std::vector<std::string> split_as_windows_does(std::string_view line) {
  std::vector<std::string> arguments;
  bool is_quoted = false;
  bool is_between = true;
  size_t backslashes = 0;
  for (const char letter : line) {
    const size_t run = std::exchange(backslashes, letter == '\\' ? backslashes + 1 : 0);
    const bool separates = !is_quoted && (letter == ' ' || letter == '\t');
    if (std::exchange(is_between, separates) && !separates) arguments.emplace_back();
    if (separates) continue;
    std::string& argument = arguments.back();
    if (letter == '"') argument.resize(argument.size() - (run + 1) / 2);
    if (letter == '"' && run % 2 == 0) {
      is_quoted = !is_quoted;
    } else {
      argument += letter;
    }
  }
  return arguments;
}

struct ExecuteProcess {
  std::vector<weir::Located<std::string>> command;
  weir::Located<std::string> argument_line;
  std::vector<weir::Named<std::string>> environment;
  weir::Located<weir::Path> working_directory;
  std::string input;
  weir::VariableName stdout_into;
  weir::VariableName stderr_into;
  weir::VariableName exit_code_into;
  std::vector<weir::Located<int64_t>> success_codes;

  static void describe(weir::Spec<ExecuteProcess>& spec) {
    spec.type("execute_process").summary("Runs a program, with no shell, and waits for it to end.");
    spec.field("command", &ExecuteProcess::command)
        .required()
        .doc(
            "[PROGRAM, ARG...]. A program with a / in it starts at the package's folder; any other is on "
            "PATH.");
    spec.field("arguments", &ExecuteProcess::argument_line)
        .doc("More arguments in one text, which is split at spaces outside double quotes, as Windows does.");
    spec.field("environment", &ExecuteProcess::environment)
        .doc("NAME: VALUE, added to weir's own environment. The place for a password.");
    spec.field("working_directory", &ExecuteProcess::working_directory)
        .doc("Where the program runs. Left out, the package's folder.");
    spec.field("stdin", &ExecuteProcess::input).doc("Text for its standard input, which is otherwise empty.");
    spec.field("stdout_into", &ExecuteProcess::stdout_into)
        .doc("A variable for its standard output, of up to 16 MiB. Left out, each line is logged.");
    spec.field("stderr_into", &ExecuteProcess::stderr_into).doc("The same for its standard error.");
    spec.field("exit_code_into", &ExecuteProcess::exit_code_into)
        .doc("A variable for its exit code, which is set even if the task fails.");
    spec.field("success_codes", &ExecuteProcess::success_codes)
        .fallback("0")
        .doc("The exit codes that count as a success.");
  }

  void check(weir::Context& /*context*/) const {
    for (const auto& [code, node] : success_codes) {
      if (code < 0 || code > 255)
        throw Error("no program exits with the code {}", code).at(node).hint("codes run from 0 to 255");
    }
    for (const auto& [name, value, node] : environment) {
      if (name.empty() || name.find_first_of(std::string_view("=\0", 2)) != std::string::npos)
        throw Error("'{}' cannot name an environment variable", name).at(node).hint("write NAME: VALUE");
    }
  }

  kit::Launch launch(const weir::Context& context) const {
    const std::string package_folder(context.package_folder());
    kit::Launch result{"",
                       {},
                       kit::own_environment(),
                       working_directory.node ? working_directory.value.text : package_folder,
                       input};
    for (const auto& [text, node] : command) {
      require_no_nul(text, node);
      result.arguments.push_back(text);
    }
    require_no_nul(argument_line.value, argument_line.node);
    for (std::string& argument : split_as_windows_does(argument_line.value))
      result.arguments.push_back(std::move(argument));
    // Shells and some libraries believe PWD.
    result.environment["PWD"] = result.folder;
    for (const auto& [name, value, node] : environment) {
      require_no_nul(value, node);
      result.environment[name] = value;
    }
    weir::Node subject = command[0].node;
    try {
      result.program = kit::find_program(command[0].value, package_folder, result.environment);
      subject = working_directory.node;
      if (subject) kit::require_folder(result.folder);
    } catch (Error& error) {
      throw error.at(subject);
    }
    // Some programs find their own files by this name, and a relative one would start elsewhere for them.
    if (command[0].value.contains('/')) result.arguments[0] = result.program;
    return result;
  }

  void validate(weir::Context& context) const {
    check(context);
    launch(context);
  }

  void run(weir::Context& context) const {
    // So that a program that packs or sends a folder finds no journal in it.
    weir::Files(context).tidy();
    Output output(context, stdout_into, "");
    Output errors(context, stderr_into, "stderr: ");
    const kit::Ending ending = wait_for_program(context, output, errors);

    if (exit_code_into)
      context.set_variable(exit_code_into.source(), weir::Value::of<int32_t>(WEIR_INT32, ending.exit_code));
    if (stderr_into)
      context.set_variable(stderr_into.source(),
                           weir::Value::of_text(kit::escape_invalid(errors.captured())));
    require_success(ending, errors.last_lines());
    if (!stdout_into) return;
    if (!kit::is_utf8(output.captured()))
      throw Error("the program's output is not UTF-8")
          .at(stdout_into)
          .hint("have it write UTF-8, or to a file");
    context.set_variable(stdout_into.source(), weir::Value::of_text(output.captured()));
  }

  kit::Ending wait_for_program(const weir::Context& context, Output& output, Output& errors) const {
    const weir::Waiting waiting(context);
    kit::Ending ending =
        kit::run_program(launch(context), {[&](std::string_view bytes) { output.add(bytes); },
                                           [&](std::string_view bytes) { errors.add(bytes); },
                                           [&] { context.stop_if_cancelled(); }});
    output.end_line();
    errors.end_line();
    return ending;
  }

  void require_success(const kit::Ending& ending, const std::vector<std::string>& last_lines) const {
    const std::string said = last_lines.empty() ? "" : ": " + kit::printable(weir::join(last_lines, " | "));
    if (!ending.signal.empty()) {
      throw Error("'{}' was killed by {}{}", command[0].value, ending.signal, said)
          .at(command[0].node)
          .hint("check whether it crashed or ran out of memory");
    }
    for (const weir::Located<int64_t>& code : success_codes) {
      if (code.value == ending.exit_code) return;
    }
    throw Error("'{}' ended with exit code {}{}", command[0].value, ending.exit_code, said)
        .at(command[0].node)
        .hint("if that is no failure, list it in success_codes");
  }
};

}  // namespace
}  // namespace execute_process

WEIR_PLUGIN("execute_process", WEIR_VERSION, execute_process::ExecuteProcess)
