#include <weir/plugin.hpp>

namespace {

struct MyPlugin {
  std::string guest;
  weir::Located<int64_t> times;

  static void describe(weir::Spec<MyPlugin>& spec) {
    // Take out no_side_effects() as soon as it changes anything.
    spec.type("my_plugin").summary("Logs a greeting.").no_side_effects();
    spec.field("guest", &MyPlugin::guest).fallback("world").doc("Who is greeted.");
    spec.field("times", &MyPlugin::times).fallback("1").doc("How often.");
  }

  // Comes before the run, unless validation is delayed, and again before use. It must change nothing.
  void validate(weir::Context& /*context*/) const {
    if (times.value < 1) throw weir::Error("nobody would be greeted").at(times.node).hint("give 1 or more");
  }

  void run(weir::Context& context) const {
    for (int64_t i = 0; i < times.value; ++i) {
      context.stop_if_cancelled();
      context.info("Hello, {}!", guest);
    }
  }
};

}  // namespace

WEIR_PLUGIN("my_plugin", "0.1.0", MyPlugin)
