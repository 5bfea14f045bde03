#include <weir/enumerator.hpp>

namespace {

struct MyPlugin : weir::Enumerator {
  std::string text;

  static void describe(weir::Spec<MyPlugin>& spec) {
    spec.type("my_plugin").summary("The words of a text.").no_side_effects();
    spec.field("text", &MyPlugin::text).required().shorthand().doc("Words, with spaces between them.");
  }

  std::vector<weir::Value> list(weir::Context& /*context*/) override {
    std::vector<weir::Value> words;
    for (const std::string& word : weir::split(text, ' ')) {
      if (!word.empty()) words.push_back(weir::Value::of_text(word));
    }
    return words;
  }
};

}  // namespace

WEIR_PLUGIN("my_plugin", "0.1.0", MyPlugin)
