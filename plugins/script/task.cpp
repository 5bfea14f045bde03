#include "script.hpp"
#include "values.hpp"

namespace script {
namespace {

struct Task : Script {
  std::vector<weir::VariableName> outputs;

  static void describe(weir::Spec<Task>& spec) {
    spec.type("script")
        .summary("Runs Python. Of what it does, only its sql() is undone by a rollback.")
        .atomic();
    describe_script(spec);
    spec.field("outputs", &Task::outputs)
        .doc("Variables, each of which takes the value that the script gave its name.");
  }

  void run(weir::Context& context) {
    start(context);
    with_names(context, [&](py::dict& names) {
      for (const weir::Node output : outputs) {
        const py::str name(output.source());
        if (!names.contains(name))
          throw weir::Error("the script gave '{}' no value", output.source())
              .at(output)
              .hint("assign it at the top level");
        context.set_variable(output.source(), from_python(names[name]));
      }
    });
  }
};

}  // namespace
}  // namespace script

WEIR_PLUGIN("script", WEIR_VERSION, script::Task, weir::Group<script::declare_component>)
