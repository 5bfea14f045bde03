#include "run_time.hpp"

#include <weir/component.hpp>
#include <weir/kit/functions.hpp>

#include "connection_string.hpp"
#include "paths.hpp"

namespace ssis {
namespace {

template <class Compute>
void each_text(kit::Call& call, const Compute& compute) {
  call.each_row([&](size_t row) {
    try {
      call.out.set_bytes(row, compute(row));
    } catch (const Error& error) {
      call.fail(row, "{}; {}", error.message(), error.advice());
    }
  });
}

void local_path(kit::Call& call) {
  each_text(call, [&call](size_t row) {
    if (const std::optional<std::string> path = PathMap().localise(call.text(0, row)))
      return call.width() == 1 || path->empty() || path->starts_with('/')
                 ? *path
                 : format("{}/{}", call.text(1, row), *path);
    throw Error("'{}' is a Windows path", call.text(0, row))
        .hint(R"(say where it is here, as in WEIR_PATH_MAP='C:\Data=/srv/data')");
  });
}

void odbc_string(kit::Call& call) {
  each_text(call, [&call](size_t row) {
    ConnectionString text(call.text(0, row));
    for (size_t i = 1; i + 1 < call.width(); i += 2)
      text.add(std::string(call.text(i, row)), std::string(call.text(i + 1, row)));
    return text.for_odbc();
  });
}

constexpr std::array<kit::FunctionEntry, 2> functions{
    {{"LOCAL_PATH(path [, start]): a Windows path as this machine spells it, by WEIR_PATH_MAP. A relative "
      "one begins at `start`.",
      "s|s", WEIR_STRING, local_path},
     {"ODBC_STRING(text [, key, value]...): the ODBC equal of an OLE DB or ADO.NET string for SQL Server, "
      "with those keys set.",
      "s+", WEIR_STRING, odbc_string}}};

struct Unconverted {
  std::string reason;
  std::string advice;
  std::string source;
  Texts variables;
  Texts columns;
  bool was_disabled = false;

  template <class T>
  static void describe_unconverted(weir::Spec<T>& spec) {
    spec.type("unconverted")
        .summary("Stands where a part of an SSIS package was, and refuses the run.")
        .no_side_effects();
    spec.field("reason", &Unconverted::reason).required().doc("Why it was not converted.");
    spec.field("advice", &Unconverted::advice).doc("What could take its place.");
    spec.field("source", &Unconverted::source).doc("The file with the original.");
    spec.field("variables_used", &Unconverted::variables).doc("Those that it used.");
    spec.field("columns", &Unconverted::columns).doc("Those that it read or made.");
    spec.field("was_disabled", &Unconverted::was_disabled)
        .fallback("false")
        .doc("It refuses the run only once it is enabled.");
  }
  void check(weir::Context& /*context*/) const {
    if (!was_disabled) throw refusal();
  }
  void validate(weir::Context& /*context*/) const { throw refusal(); }
  Error refusal() const {
    return Error("it was not converted: {}", reason)
        .hint("{}", advice.empty() ? "write what takes its place" : advice);
  }
};

struct UnconvertedTask : Unconverted {
  static void describe(weir::Spec<UnconvertedTask>& spec) { describe_unconverted(spec); }
  void run(weir::Context& /*context*/) const { throw refusal(); }
};

struct UnconvertedComponent : weir::Component, Unconverted {
  std::vector<weir::Located<std::string>> inputs;
  Texts outputs;

  static void describe(weir::Spec<UnconvertedComponent>& spec) {
    describe_unconverted(spec);
    spec.field("inputs", &UnconvertedComponent::inputs).fixed().doc("The outputs that it read.");
    spec.field("outputs", &UnconvertedComponent::outputs).fixed().doc("The names of its own.");
  }
  void ports(weir::Ports& ports) override {
    for (const auto& input : inputs) ports.input(input.node);
    for (const std::string& output : outputs) ports.output(output, 0);
    ports.produces().consumes();
  }
  std::vector<weir::Schema> bind(weir::Context& /*context*/) override { return {}; }
  std::unique_ptr<weir::Worker> worker(weir::Context& /*context*/) override { throw refusal(); }
};

}  // namespace

weir::Declarations declare_functions() { return kit::declare_functions(functions); }
weir::Declarations declare_unconverted() {
  return weir::declare_all<UnconvertedTask, UnconvertedComponent>();
}

}  // namespace ssis
