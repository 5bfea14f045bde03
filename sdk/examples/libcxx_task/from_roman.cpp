// A task built with another compiler and standard library than weir's. Its strings and exceptions stay within
// it.
#include <weir/plugin.hpp>

namespace {

struct FromRoman {
  weir::Located<std::string> numeral;
  weir::VariableName into;

  static void describe(weir::Spec<FromRoman>& spec) {
    spec.type("from_roman").summary("Reads a Roman numeral.").no_side_effects();
    spec.field("numeral", &FromRoman::numeral).required().doc("In capitals.");
    spec.field("into", &FromRoman::into).required().doc("The variable for its value.");
  }

  void run(weir::Context& context) const {
    constexpr std::array<int64_t, 7> values{1, 5, 10, 50, 100, 500, 1000};
    int64_t total = 0;
    int64_t previous = 0;
    for (const char letter : numeral.value) {
      const size_t index = std::string_view("IVXLCDM").find(letter);
      if (index == std::string_view::npos)
        throw weir::Error("'{}' is not a Roman numeral", numeral.value)
            .at(numeral.node)
            .hint("use I V X L C D M");
      total += values[index] > previous ? values[index] - 2 * previous : values[index];
      previous = values[index];
    }
    context.set_variable(into.source(), weir::Value::of(WEIR_INT64, total));
  }
};

}  // namespace

WEIR_PLUGIN("from_roman", "1.0.0", FromRoman)
