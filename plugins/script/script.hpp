// What the task and the component share: a script's settings, and running its top level.
#pragma once

#include <weir/database.hpp>

#include "python.hpp"

namespace script {

class Script {
 public:
  Script() = default;
  Script(const Script&) = delete;
  Script& operator=(const Script&) = delete;
  ~Script();

  template <class T>
  static void describe_script(weir::Spec<T>& spec) {
    spec.field("code", &Script::code_)
        .fixed()
        .doc("Python. Values reach it through 'inputs', and never as its text.");
    spec.field("file", &Script::file_).fixed().doc("A file of Python, in place of 'code'.");
    spec.field("inputs", &Script::inputs_)
        .doc("NAME: EXPRESSION, for each name that the script starts with.");
    spec.field("connection", &Script::connection_).doc("Where sql() runs, in the task's transaction.");
  }

  void check(weir::Context& context);
  void validate(weir::Context& context);

 protected:
  void start(const weir::Context& context);
  // Calls `body` with the script's names, and the interpreter's lock.
  void with_names(const weir::Context& context, const std::function<void(py::dict& names)>& body);
  // The Run of runtime.py. Only for a `body`.
  const py::object& run_state() const { return run_state_; }
  const std::string& code() const { return code_.value; }

 private:
  // A script may keep sql() and print() for longer than its task lasts.
  struct Services;

  void compile(const weir::Context& context);

  weir::Located<std::string> code_;
  weir::Located<weir::Path> file_;
  std::vector<weir::Named<weir::Expression>> inputs_;
  weir::ConnectionName connection_;
  std::shared_ptr<Services> services_;
  std::optional<py::dict> names_;
  py::object run_state_;
};

weir::Declarations declare_component();

}  // namespace script
